"""Publishing harms no other file, and a run leaves nothing behind."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import pytest
from filelock import FileLock
from support import COMMAND, ROOT, featurebook, has_ended, snapshot, write_notebook

from featurebook import InputError
from featurebook.command.terminal import stopping_cleanly
from featurebook.output.destination import LOCK, MANIFEST, Destination, publishing, write_manifest
from featurebook.output.workspace import scratch_folder, staging_folder

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
# A cell that starts a worker, and notes both processes' ids.
NOTE_PIDS = """import os, pathlib, subprocess
worker = subprocess.Popen(["sleep", "600"])
pathlib.Path({!r}).write_text(f"{{os.getpid()}} {{worker.pid}}")"""


def stage(folder, text, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def visible(folder):
    paths = [path for path in folder.rglob("[!.]*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def test_only_its_own_files_are_removed(tmp_path, earlier):
    stage(tmp_path, "mine", "earlier/notes.txt", "earlier/figures/mine.png", "outside/file.txt")
    (earlier / "link").symlink_to(tmp_path / "outside")
    with (earlier / MANIFEST).open("a") as manifest:
        manifest.write(
            f"\n../outside/file.txt\n{tmp_path}/outside/file.txt\nlink/file.txt\nfigures"
        )
    Destination(earlier).receive(stage(tmp_path / "staged", "later", "report.html"))
    expected = {"notes.txt": "mine", "figures/mine.png": "mine", "report.html": "later"}
    assert visible(earlier) == expected and not (earlier / "notebooks").exists()
    assert (tmp_path / "outside/file.txt").read_text() == "mine"


@pytest.mark.slow
def test_inputs_and_strangers_are_never_overwritten(command, tmp_path, earlier):
    shutil.copy(ROOT / "data/banknotes.csv", earlier / "features.csv")
    write_notebook(earlier / "notebooks", "1")
    before = snapshot(earlier)
    for arguments in ([earlier / "features.csv"], ["--notebooks", earlier / "notebooks"]):
        printed = command("run", *arguments, "--out", earlier, status=2)
        assert "overwrite its input" in printed.err and snapshot(earlier) == before
    (tmp_path / "model.json").write_text("mine")
    assert "not written by featurebook" in command("run", "--out", tmp_path, status=2).err
    assert (tmp_path / "model.json").read_text() == "mine"


def test_publishing_is_whole_or_not_at_all(tmp_path, earlier):
    before = snapshot(earlier)
    with pytest.raises(ZeroDivisionError), publishing(earlier) as staged:
        stage(staged, "later", "report.html")
        raise ZeroDivisionError
    with publishing(earlier), publishing(tmp_path / "new/run"):
        pass
    assert snapshot(earlier) == before and not (tmp_path / "new").exists()
    with publishing(earlier) as staged:
        stage(staged, "later", "report.html")
    assert visible(earlier) == {"report.html": "later"}


def test_an_input_is_kept_even_if_an_earlier_run_wrote_it(tmp_path, earlier):
    destination = Destination(earlier, [earlier / "features.csv"])
    destination.receive(stage(tmp_path / "staged", "later", "report.html"))
    assert visible(earlier) == {"features.csv": "earlier", "report.html": "later"}


def test_a_stranger_that_arrives_during_the_run_is_safe(tmp_path, earlier):
    stage(earlier, "mine", "figures/new.png")
    before = snapshot(earlier)
    with pytest.raises(InputError, match="not written by featurebook"):
        Destination(earlier).receive(stage(tmp_path / "staged", "later", "figures/new.png"))
    assert snapshot(earlier) == before


def test_a_sweep_may_replace_a_run_that_has_only_its_own_manifest(tmp_path, earlier):
    staged = stage(tmp_path / "staged", "later", "earlier/report.html")
    write_manifest(staged / "earlier")
    Destination(tmp_path).receive(staged)
    assert visible(earlier) == {"report.html": "later"}


def test_a_run_waits_for_one_that_is_publishing_and_then_replaces_it_whole(tmp_path):
    out = tmp_path / "out"
    staged = stage(tmp_path / "staged", "later", "report.html")
    later = Thread(target=Destination(out).receive, args=[staged])
    with FileLock(out / LOCK):
        later.start()
        later.join(timeout=0.2)
        stage(out, "earlier", "report.html", "figures/a.png")
        (out / MANIFEST).write_text("report.html\nfigures/a.png")
    later.join()
    assert visible(out) == {"report.html": "later"}


def test_a_run_that_is_publishing_is_no_stranger_to_one_that_is_starting(tmp_path):
    out = stage(tmp_path / "out", "earlier", "report.html")
    with ThreadPoolExecutor() as threads, FileLock(out / LOCK):
        check = threads.submit(Destination(out).check, [Path("report.html")])
        wait([check], timeout=0.2)
        (out / MANIFEST).write_text("report.html")
    assert check.exception() is None


@pytest.mark.parametrize("failing_move", range(8))
def test_a_failed_move_puts_the_earlier_result_back(tmp_path, earlier, monkeypatch, failing_move):
    before = visible(earlier), (earlier / MANIFEST).read_text()
    moves = iter(range(100))
    replace = Path.replace

    def unreliable(source, target):
        if next(moves) == failing_move:
            raise PermissionError(errno.EACCES, "in use", str(source))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", unreliable)
    with pytest.raises(PermissionError):
        Destination(earlier).receive(stage(tmp_path / "staged", "later", "report.html", "new.csv"))
    assert (visible(earlier), (earlier / MANIFEST).read_text()) == before


@contextmanager
def endless_run(tmp_path, out):
    """Once a cell that never ends is running: the command, its kernel's id, and a worker's."""
    pid = tmp_path / "pid"
    own = write_notebook(
        tmp_path / "own", NOTE_PIDS.format(str(pid)), "import time; time.sleep(600)"
    )
    line = [*COMMAND, "run", "--notebooks", own, "--out", out]

    def as_in_a_terminal():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    options = {"stderr": subprocess.PIPE, "text": True, "preexec_fn": as_in_a_terminal}
    with subprocess.Popen(line, **options) as process:
        try:
            while not (pid.exists() and pid.read_text()):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.05)
            yield process, *map(int, pid.read_text().split())
        finally:
            process.kill()


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interruption_names_the_notebook_and_leaves_nothing(tmp_path, temporary, earlier, name):
    before = snapshot(earlier)
    with endless_run(tmp_path, earlier) as (process, kernel, worker):
        process.send_signal(signal.Signals[name])
        error = process.communicate(timeout=120)[1]
    assert process.returncode == 130
    assert "interrupted during 01_own.ipynb" in error and "Traceback" not in error
    assert snapshot(earlier) == before and os.listdir(temporary) == []
    assert has_ended(kernel) and has_ended(worker)


@posix_only
def test_a_second_signal_does_not_break_into_the_clean_up():
    with stopping_cleanly():
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
        assert signal.getsignal(signal.SIGINT) == signal.SIG_IGN
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@posix_only
def test_under_nohup_a_closed_terminal_does_not_stop_the_run():
    earlier = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with stopping_cleanly():
            assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    finally:
        signal.signal(signal.SIGHUP, earlier)


@posix_only
@pytest.mark.slow
def test_a_killed_runs_folders_are_cleared_but_not_a_live_ones(tmp_path, temporary, earlier):
    before = snapshot(earlier)
    strangers = ["featurebook-scratch-mine", "featurebook-notes"]
    for name in strangers:
        (temporary / name).mkdir()

    def another_run():
        with scratch_folder(), staging_folder(earlier):
            pass

    with endless_run(tmp_path, earlier) as (process, kernel, worker):
        live = {*temporary.iterdir(), *earlier.iterdir()}
        another_run()
        assert {*temporary.iterdir(), *earlier.iterdir()} == live
        process.kill()
        process.wait()
        os.kill(kernel, signal.SIGKILL)
        os.kill(worker, signal.SIGKILL)
    assert {*temporary.iterdir(), *earlier.iterdir()} == live and snapshot(earlier) != before
    another_run()
    assert snapshot(earlier) == before and sorted(os.listdir(temporary)) == sorted(strangers)


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize(
    ("limit", "cell", "status", "place"),
    [
        (5_000, "1", 2, "temporary/featurebook-scratch-"),
        (500_000, "print('a line of output\\n' * 50_000)", 2, "earlier/.featurebook-staging-"),
        (500_000, "open('big', 'w').write('x' * 10**6)", 1, "earlier or "),
    ],
    ids=["the table", "a document", "a notebook's file"],
)
def test_a_failed_write_names_its_place(tmp_path, temporary, earlier, limit, cell, status, place):
    import resource

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    before = snapshot(earlier)
    own = write_notebook(tmp_path / "own", cell, name="01_exploration.ipynb")
    arguments = ["run", "--notebooks", own, "--out", earlier]
    if "scratch" in place:  # the lessons are then handed a copy of the table
        arguments += ["--group", "none"]
    # Python would cut short the bytecode that it caches, without noticing.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = featurebook(*arguments, status=status, preexec_fn=limit_file_size, env=environment)
    assert f"{tmp_path}/{place}" in done.stderr and "Traceback" not in done.stderr
    assert snapshot(earlier) == before and os.listdir(temporary) == []
