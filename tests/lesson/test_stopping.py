"""What a real kernel does with the cells that follow a bad parameter."""

import time

import pytest
from jupyter_client.manager import run_kernel

pytestmark = pytest.mark.slow

BROWSER_DELAY = 0.2  # seconds


@pytest.fixture(scope="module")
def client():
    with run_kernel() as client:
        run(client, "from featurebook.lesson import begin")
        yield client


def run(client, code):
    return client.execute_interactive(code, allow_stdin=False, timeout=120)["content"]


@pytest.mark.parametrize("bad", ["begin({'degree': 11}, 'degree')", 'degree = "3\nout = "auto"'])
def test_a_cell_that_the_browser_sends_late_is_cancelled_too(client, bad):
    run(client, "degree = 2")
    run(client, "run = begin(globals(), 'degree')")
    client.execute(bad, allow_stdin=True)
    time.sleep(BROWSER_DELAY)
    assert run(client, "print('stale results')")["status"] == "aborted"


def test_a_failed_parameters_cell_stops_the_chapter_until_it_is_mended(client):
    set_up = "run = begin(globals(), 'scaler')"
    assert run(client, 'scaler = "minmax')["ename"] == "SyntaxError"
    assert "Correct the parameters cell" in run(client, set_up)["evalue"]
    run(client, 'scaler = "minmax"')
    assert run(client, set_up)["status"] == "ok"
