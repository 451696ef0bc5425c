"""Traps in executing notebooks, met with small ones."""

import json
import os
import shutil

import nbformat
import psutil
import pytest
import yaml
from jupyter_core.utils import ensure_event_loop
from support import outputs_of, page_of, results_of, snapshot, text_of, write_notebook

from featurebook.command import chapters, kernel
from featurebook.command.kernel import WARM_UP
from featurebook.command.pool import KernelPool

NOTE_PID = "import os, pathlib; pathlib.Path({!r}).write_text(str(os.getpid()))"
SAVE = """import json, pathlib
pathlib.Path("results").mkdir(exist_ok=True)
pathlib.Path("results/{}.json").write_text(json.dumps({}))"""


@pytest.fixture
def one_kernel(monkeypatch):
    monkeypatch.setattr("featurebook.command.pool.MAX_KERNELS", 1)


@pytest.fixture
def built_in(tmp_path, monkeypatch):
    """Make small notebooks, each given as a list of sources, the built-in chapters."""

    def install(*notebooks):
        folder = tmp_path / "built-in"
        names = [f"0{number}_small.ipynb" for number in range(1, len(notebooks) + 1)]
        for name, sources in zip(names, notebooks, strict=True):
            path = (write_notebook(folder, *sources) / "01_own.ipynb").rename(folder / name)
            notebook = nbformat.read(path, 4)
            for number, cell in enumerate(notebook.cells):
                cell.id = f"featurebook-{number}"
            nbformat.write(notebook, path)
        monkeypatch.setattr(chapters, "FOLDER", folder)
        monkeypatch.setattr(chapters, "BUILT_IN_CHAPTERS", names)

    return install


def printed_by(out):
    paths = sorted(out.glob("notebooks/*.ipynb"))
    return ["".join(output.get("text", "") for output in outputs_of(path)) for path in paths]


@pytest.mark.parametrize("cell", ["1 / 0", "os._exit(1)", "raise SystemExit(0)", "input()"])
def test_a_failure_names_the_notebook_and_spares_the_earlier_result(
    command, tmp_path, temporary, earlier, cell
):
    before = snapshot(earlier)
    pid = tmp_path / "pid"
    own = write_notebook(tmp_path / "own", NOTE_PID.format(str(pid)), cell, "print('after')")
    printed = command("run", "--notebooks", own, "--out", earlier, status=1)
    assert "01_own.ipynb failed" in printed.err and "Traceback" not in printed.err
    assert snapshot(earlier) == before and os.listdir(temporary) == []
    assert not psutil.pid_exists(int(pid.read_text()))


def test_a_notebooks_refusal_is_one_sentence_with_flags(command, tmp_path):
    cell = "from featurebook import InputError; raise InputError('Lower `degree`.')"
    printed = command("run", "--notebooks", write_notebook(tmp_path / "own", cell), status=1)
    assert printed.err.endswith("featurebook: 01_own.ipynb failed: Lower --degree.\n")
    assert not (tmp_path / "reports").exists()


def test_the_users_surroundings_do_not_reach_the_kernel(command, tmp_path, monkeypatch):
    spec = tmp_path / "kernels/python3/kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": ["false"], "display_name": "Other", "language": "python"}))
    own = write_notebook(tmp_path / "{own}", "import tqdm, pylab", "pylab.plot([1, 2]);")
    for folder in (own, tmp_path):
        (folder / "tqdm.py").write_text("raise RuntimeError")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("MPLBACKEND", "Agg")
    command("run", "--notebooks", own, "--out", tmp_path / "{out}")
    assert "Figure 1.1" in page_of(tmp_path / "{out}")


def test_an_edited_notebook_leaves_nothing_for_the_next(command, tmp_path, one_kernel):
    cell = "import helper; print('left' in dir(), helper.used); left = helper.used = True"
    own = write_notebook(tmp_path / "own", cell)
    (own / "helper.py").write_text("used = False")
    shutil.copy(own / "01_own.ipynb", own / "02_own.ipynb")
    command("run", "--notebooks", own, "--out", "out")
    assert printed_by(tmp_path / "out") == ["False False\n"] * 2


def test_a_reused_kernel_keeps_no_variable_figure_or_setting(
    command, tmp_path, built_in, one_kernel
):
    look = """import os, sys, warnings, matplotlib.pyplot as plt, numpy as np, pandas as pd, sklearn
print(os.getpid(), "left" in dir(), plt.get_fignums(), plt.rcParams["font.size"], len(sys.path))
print(np.get_printoptions(), pd.options.display.width, sklearn.get_config(), len(warnings.filters))
print(os.listdir(), get_ipython().execution_count)"""
    disturb = """left = True
plt.rcParams["font.size"] = 33
np.set_printoptions(precision=1)
pd.options.display.width = 7
sklearn.set_config(transform_output="pandas")
warnings.filterwarnings("error", "this")
open("left.txt", "w").close()"""
    leave_a_figure = "plt.ioff(); plt.figure();"
    notebook = [look, "plt.plot([1, 2]);", disturb, leave_a_figure]
    built_in(notebook, notebook)
    command("run", "--out", "out")
    first, second = printed_by(tmp_path / "out")
    assert first == second and " False [] " in first
    assert "Figure 1.1" in page_of(tmp_path / "out") and "Figure 2.1" in page_of(tmp_path / "out")


def test_the_warm_up_imports_what_the_chapters_do(command, tmp_path, monkeypatch):
    monkeypatch.setattr(kernel, "WARM_UP", WARM_UP)
    names = {"seaborn", "sklearn", "featurebook.lesson", "featurebook.evaluation"}
    cell = f"import gc, sys; print({names} - set(sys.modules), gc.isenabled())"
    command("run", "--notebooks", write_notebook(tmp_path / "own", cell), "--out", "out")
    assert printed_by(tmp_path / "out") == ["set() True\n"]


def test_a_users_own_allocator_setting_is_kept(command, tmp_path, monkeypatch):
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "4096")
    monkeypatch.delenv("MALLOC_MMAP_THRESHOLD_", raising=False)
    cell = "import os; print(*(os.environ[f'MALLOC_{k}_THRESHOLD_'] for k in ('TRIM', 'MMAP')))"
    command("run", "--notebooks", write_notebook(tmp_path / "own", cell), "--out", "out")
    assert printed_by(tmp_path / "out") == [f"4096 {32 * 2**20}\n"]


def test_a_kernel_stops_once_no_task_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel, "WARM_UP", "")
    with KernelPool(tmp_path, tasks=1) as pool:
        pool.submit(lambda free: psutil.Process(free.connect().manager.provisioner.pid))
        process = pool.next_result()
        pool.stop_when_done()
        _, alive = psutil.wait_procs([process], timeout=60)
    assert alive == []


def test_a_pool_leaves_no_event_loop_open(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel, "WARM_UP", "")
    with KernelPool(tmp_path, tasks=1) as pool:
        pool.submit(lambda free: ensure_event_loop())
        loop = pool.next_result()
    assert loop.is_closed()


def test_text_that_is_printed_in_pieces_is_one_output(command, tmp_path):
    own = write_notebook(tmp_path / "own", "print('a', end='', flush=True); print('b')")
    command("run", "--notebooks", own, "--out", "out")
    assert [o.text for o in outputs_of(tmp_path / "out/notebooks/01_own.ipynb")] == ["ab\n"]


def test_a_libzmq_without_curve_serves_too(command, tmp_path, monkeypatch):
    monkeypatch.setattr("zmq.has", lambda capability: False)
    command("run", "--notebooks", write_notebook(tmp_path / "own", "print(1)"), "--out", "out")
    assert printed_by(tmp_path / "out") == ["1\n"]


def test_a_failed_start_is_tried_again(command, tmp_path, monkeypatch):
    warm_up = kernel.Connection.warm_up
    failures = [False] * 2

    def unreliable(connection):
        return failures.pop() if failures else warm_up(connection)

    monkeypatch.setattr(kernel.Connection, "warm_up", unreliable)
    reused = kernel.Kernel(tmp_path)
    try:
        assert reused.connect().manager.is_alive() and not failures
    finally:
        reused.stop()


def test_results_are_merged_across_chapters_and_printed(command, tmp_path, built_in, one_kernel):
    first = [SAVE.format("data", {"rows": 3}), SAVE.format("advice", "'Early.'")]
    second = [SAVE.format("data", {"notes": ["Set `target`."]}), SAVE.format("advice", "'Late.'")]
    built_in(first, ["degree = 2", *second])  # with a parameter, the second starts first
    printed = command("run", "--out", "out")
    assert results_of(tmp_path / "out")["data"] == {"rows": 3, "notes": ["Set `target`."]}
    assert printed.out.splitlines()[:2] == ["Set --target.", "Late."]


def test_a_long_step_shows_progress_in_a_log(command, tmp_path, monkeypatch):
    monkeypatch.setattr("featurebook.command.progress.LOG_SECONDS", 0.01)
    own = write_notebook(tmp_path / "own", "degree = 2", "import time; time.sleep(0.3)", "pass")
    printed = command("run", "--notebooks", own, "--out", "out")
    assert "2 of 3 cells: 01_own.ipynb" in printed.err and "4 of 3" not in printed.err


def test_a_failing_attempt_at_an_exercise_does_not_fail_the_run(command, tmp_path):
    path = write_notebook(tmp_path / "own", "1", "oops", "print('after')") / "01_own.ipynb"
    notebook = nbformat.read(path, 4)
    exercise = nbformat.v4.new_markdown_cell("Try it.", metadata={"tags": ["exercise"]})
    notebook.cells.insert(1, exercise)
    nbformat.write(notebook, path)
    saved = path.read_bytes()
    command("run", "--notebooks", "own", "--out", "out")
    assert printed_by(tmp_path / "out") == ["NameError: name 'oops' is not defined\nafter\n"]
    assert path.read_bytes() == saved


def test_story_paragraphs_are_kept_only_for_the_default_run(command, tmp_path):
    path = write_notebook(tmp_path / "own", "1") / "01_own.ipynb"
    notebook = nbformat.read(path, 4)
    story = nbformat.v4.new_markdown_cell("Once upon a time.", metadata={"tags": ["default-run"]})
    notebook.cells.append(story)
    nbformat.write(notebook, path)
    command("sweep", "--notebooks", "own", "--vary", "degree=2,3", "--out", "out")
    assert "Once upon" in text_of(tmp_path / "out/1-degree-2")
    assert "Once upon" not in text_of(tmp_path / "out/2-degree-3")


@pytest.mark.parametrize("tag", ["default-run", "example"])
def test_another_run_does_not_even_execute_the_default_runs_code(command, tmp_path, tag):
    path = write_notebook(tmp_path / "own", "1") / "01_own.ipynb"
    notebook = nbformat.read(path, 4)
    source = "open('ran.txt', 'w').close()"
    notebook.cells.append(nbformat.v4.new_code_cell(source, metadata={"tags": [tag]}))
    nbformat.write(notebook, path)
    command("sweep", "--notebooks", "own", "--vary", "degree=2,3", "--out", "out")
    assert (tmp_path / "out/1-degree-2/ran.txt").exists()
    assert not (tmp_path / "out/2-degree-3/ran.txt").exists()


def test_a_replay_on_a_changed_table_says_so(command, tmp_path):
    table = shutil.copy(chapters.HOME / "data/penguins.csv", tmp_path / "birds.csv")
    own = ["--notebooks", write_notebook(tmp_path / "own", "1")]
    command("run", "birds.csv", "--target", "species", *own, "--out", "first")
    saved = yaml.safe_load((tmp_path / "first/parameters.yaml").read_bytes())
    assert saved == results_of(tmp_path / "first")["parameters"] | {"data": str(table)}

    table.write_text(table.read_text().replace("39.1", "39.2"))
    printed = command("run", "--parameters", "first/parameters.yaml", *own, "--out", "again")
    assert "The checksum of birds.csv differs" in printed.err


def test_a_second_sweep_leaves_none_of_the_first_ones_files(command, tmp_path, built_in):
    built_in(["degree = 2", "open('own.txt', 'w').write(str(degree))"], ["open('both.txt', 'w')"])
    out = tmp_path / "out"
    command("sweep", "--vary", "degree=1,2,3", "--out", out)
    assert [path.read_text() for path in sorted(out.glob("*/own.txt"))] == ["1", "2", "3"]
    assert len(list(out.glob("*/both.txt"))) == 3
    (out / "3-degree-3/mine.txt").write_text("mine")

    command("sweep", "--vary", "degree=1,4", "--out", out)
    folders = {path.name for path in out.iterdir() if path.is_dir()}
    assert folders == {"1-degree-1", "2-degree-4", "3-degree-3"}
    assert os.listdir(out / "3-degree-3") == ["mine.txt"]


def test_a_sweep_in_which_all_fail_spares_the_earlier_result(command, tmp_path, earlier):
    before = snapshot(earlier)
    own = write_notebook(tmp_path / "own", "1 / 0")
    printed = command("sweep", "--notebooks", own, "--vary", "seed=1,2", "--out", earlier, status=1)
    assert "seed=2: 01_own.ipynb failed" in printed.err and snapshot(earlier) == before
