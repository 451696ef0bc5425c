"""Keep linear algebra on one thread while NumPy and SciPy take turns.

Each brings its own pool of threads, which stay busy for a while after a call. Taking turns
thousands of times, they starve each other, and a fit of one second takes twenty.
"""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[object]:
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    """Finding the libraries takes longer than a small fit, so it is done once."""
    return ThreadpoolController()
