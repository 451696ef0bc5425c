import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from featurebook.sharing import FOLDER_VARIABLE, shared, shared_pieces


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    return tmp_path


def test_outside_a_command_nothing_is_kept(monkeypatch):
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    assert [shared("key", lambda: 1), shared("key", lambda: 2)] == [1, 2]
    assert shared_pieces("key", [lambda: 3, lambda: 4]) == [3, 4]


def test_a_key_is_worked_out_once_and_a_reader_cannot_spoil_it(scratch):
    shared("key", lambda: np.zeros(3))[0] = 9
    assert shared("key", lambda: np.ones(3)).tolist() == [0, 0, 0]
    assert shared("another", lambda: np.ones(3)).tolist() == [1, 1, 1]


def test_a_failure_is_not_kept(scratch):
    with pytest.raises(ZeroDivisionError):
        shared("key", lambda: 1 / 0)
    assert shared("key", lambda: 2) == 2


def test_a_second_worker_goes_on_past_a_claimed_piece(scratch):
    claimed, passed = threading.Event(), threading.Event()

    def slow():
        claimed.set()
        return "first worker" if passed.wait(30) else "nobody went past"

    def quick():
        passed.set()
        return "second worker"

    first = threading.Thread(target=shared_pieces, args=("key", [slow, lambda: "first worker"]))
    first.start()
    assert claimed.wait(30)
    results = shared_pieces("key", [lambda: "done twice", quick])
    first.join()
    assert results == ["first worker", "second worker"]


def test_a_dead_claimant_s_piece_is_taken_over(scratch):
    program = (
        "import time; from featurebook.sharing import shared_pieces\n"
        "shared_pieces('key', [lambda: (print('claimed', flush=True), time.sleep(60))])"
    )
    line = [sys.executable, "-c", program]
    with subprocess.Popen(line, stdout=subprocess.PIPE, env=os.environ) as claimant:
        assert claimant.stdout.readline().strip() == b"claimed"
        results = shared_pieces("key", [lambda: "taken over", claimant.kill])
    assert results == ["taken over", None]
