"""End Run All Cells at a bad parameter, where the learner can see why."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from IPython.core.getipython import get_ipython
from IPython.display import display

from featurebook.errors import InputError

# Run All Cells jumps to the end of the notebook, so this waits for that, and then comes back.
SCROLL_HERE = """
for (const wait of [0, 1000]) {
  setTimeout(() => element.closest('.jp-OutputArea')?.scrollIntoView({block: 'center'}), wait);
}
"""
SENDING_SECONDS = 1.5  # enough for a slow browser to send a chapter's cells to the kernel


@contextmanager
def stopping_at_a_refusal() -> Iterator[None]:
    """Have an InputError cancel the cells after this one, and bring it on screen.

    An error cancels only the cells that the kernel has received. A refusal is quicker than the
    browser, so the rest would run, and show results for the earlier parameters. ipykernel's
    `stop_on_error_timeout` is meant for this, but version 7 ignores it.
    """
    try:
        yield
    except InputError:
        if get_ipython() is not None:
            time.sleep(SENDING_SECONDS)
            display({"application/javascript": SCROLL_HERE}, raw=True)
        raise


def refuse_after_a_failure() -> None:
    """A slip in the parameters cell, such as a missing quote, leaves the old values in place."""
    shell = get_ipython()
    if shell is not None and not shell.last_execution_succeeded:
        raise InputError(
            "The last cell failed, so the parameters may still be the old ones. "
            "Correct the parameters cell above, and run from there."
        )
