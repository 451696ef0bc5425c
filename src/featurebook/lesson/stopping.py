"""End Run All Cells at a bad parameter, where the learner can see why.

An error cancels only the cells that the kernel has received. A quick one beats the browser, so the
rest would run, and show results for the earlier parameters. ipykernel's `stop_on_error_timeout` is
meant for this, but version 7 ignores it.
"""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ipykernel.zmqshell import ZMQInteractiveShell
from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import ExecutionResult
from IPython.display import display

from featurebook.errors import InputError

# Run All Cells jumps to the end of the notebook, so this waits for that, and then comes back.
SCROLL_HERE = """
for (const wait of [0, 1000]) {
  setTimeout(() => element.closest('.jp-OutputArea')?.scrollIntoView({block: 'center'}), wait);
}
"""
SENDING_SECONDS = 1.5  # enough for a slow browser to send a chapter's cells to the kernel
SETS_OUT = re.compile("^out *=", re.MULTILINE)  # as every parameters cell does


@contextmanager
def stopping_at_a_refusal() -> Iterator[None]:
    """Have an InputError cancel the cells after this one, and bring it on screen."""
    try:
        yield
    except InputError:
        _stop_here()
        raise


def refuse_after_a_failure() -> None:
    """A slip in the parameters cell, such as a missing quote, leaves the old values in place."""
    shell = get_ipython()
    if shell is None:
        return
    shell.events.register("post_run_cell", _stop_at_failed_parameters)  # for the next Run All
    if not shell.last_execution_succeeded:
        raise InputError(
            "The last cell failed, so the parameters may still be the old ones. "
            "Correct the parameters cell above, and run from there."
        )


def _stop_at_failed_parameters(result: ExecutionResult | None) -> None:
    if result and not result.success and SETS_OUT.search(getattr(result.info, "raw_cell", "")):
        _stop_here()


def _stop_here() -> None:
    shell = get_ipython()
    # Only a person can be asked for input. papermill and nbval stop at an error by themselves.
    if isinstance(shell, ZMQInteractiveShell) and shell.get_parent()["content"].get("allow_stdin"):
        time.sleep(SENDING_SECONDS)
        display({"application/javascript": SCROLL_HERE}, raw=True)
