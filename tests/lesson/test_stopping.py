"""What a real kernel does with the cells that follow a refused parameter."""

import time
from contextlib import closing

from jupyter_core.utils import run_sync

from featurebook.command.kernel import Connection

BROWSER_DELAY = 0.2  # seconds


def test_a_cell_that_the_browser_sends_late_is_cancelled_too(tmp_path):
    with closing(Connection(tmp_path)) as connection:
        assert connection.warm_up()
        client = connection.client
        run = run_sync(client.execute_interactive)
        run("from featurebook.lesson import begin", allow_stdin=False, timeout=120)

        client.execute("begin({'degree': 11}, 'degree')")
        time.sleep(BROWSER_DELAY)
        reply = run("print('stale results')", allow_stdin=False, timeout=120)
    assert reply["content"]["status"] == "aborted"
