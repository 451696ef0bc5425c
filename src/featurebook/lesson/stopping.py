"""End Run All Cells at a refused parameter, where the learner can see why."""

import time

from IPython.core.getipython import get_ipython
from IPython.display import display

# Run All Cells jumps to the end of the notebook, so this waits for that, and then comes back.
SCROLL_HERE = """
for (const wait of [0, 1000]) {
  setTimeout(() => element.closest('.jp-OutputArea')?.scrollIntoView({block: 'center'}), wait);
}
"""
SENDING_SECONDS = 1.5  # enough for a slow browser to send a chapter's cells to the kernel


def stop_here() -> None:
    """Have the running cell's coming error cancel the cells after it, and bring it on screen.

    An error cancels only the cells that the kernel has received. A refusal is quicker than the
    browser, so the rest would run, and show results for the earlier parameters. ipykernel's
    `stop_on_error_timeout` is meant for this, but version 7 ignores it.
    """
    if get_ipython() is not None:
        time.sleep(SENDING_SECONDS)
        display({"application/javascript": SCROLL_HERE}, raw=True)
