"""Spread a run's many small fits over the processor's cores."""

from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

from joblib import Parallel, delayed
from sklearn import config_context
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")
Progress: TypeAlias = Callable[[str], object]  # is told how far the work is


def in_parallel(
    tasks: Sequence[Callable[[], Result]], progress: Progress = lambda words: None
) -> list[Result]:
    """What each task returns, in order."""
    libraries = ThreadpoolController()

    def carry_out(task: Callable[[], Result]) -> Result:
        # The columns were prepared by us, so scikit-learn need not check them hundreds of times.
        unchecked = config_context(assume_finite=True, skip_parameter_validation=True)
        with unchecked, libraries.limit(limits=1, user_api="openmp"):  # each thread has its own
            return task()

    # These fits are too small to gain from threads of their own, and on a busy machine boosting's
    # threads wait for each other so long that a second becomes a minute.
    with libraries.limit(limits=1, user_api="blas"):
        workers = Parallel(n_jobs=-1, prefer="threads", return_as="generator")
        results = []
        for result in workers(delayed(carry_out)(task) for task in tasks):
            results.append(result)
            progress(f"Scoring: {len(results)} of {len(tasks)} steps…")
        return results
