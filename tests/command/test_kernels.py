"""Traps in executing notebooks, met with small ones."""

import json
import os
import shutil
import sys

import joblib
import nbformat
import pandas as pd
import psutil
import pytest
import yaml
from jupyter_client.asynchronous import AsyncKernelClient
from support import (
    curved_table,
    has_ended,
    outputs_of,
    page_of,
    results_of,
    snapshot,
    text_of,
    write_notebook,
)

from featurebook.command import chapters

pytestmark = pytest.mark.slow

NOTE_PID = "import os, pathlib; pathlib.Path({!r}).write_text(str(os.getpid()))"
# It saves as the real report does: through a manifest and a lock of its own.
SAVE = """import pathlib
from featurebook.output.destination import publishing
from featurebook.output.replay import provenance, write_records
from featurebook.parameters import Settings
results = provenance(Settings(), "banknotes", "0") | {"advice": "Set `target`."}
results |= {"data": {"notes": ["Read."]}, "cautions": [{"message": "Odd."}]}
with publishing(pathlib.Path(out)) as staged:
    write_records(staged, Settings(), results)
    (staged / "features.csv").write_text("the report's")"""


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


def test_a_notebooks_refusal_is_bad_input_in_one_sentence_with_flags(command, tmp_path):
    cell = "from featurebook import InputError; raise InputError('Lower `degree`.')"
    own = write_notebook(tmp_path / "own", cell, name="report.ipynb")
    assert command("run", "--notebooks", own, status=2).err == "featurebook: Lower --degree.\n"
    assert not (tmp_path / "reports").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize(("ending", "status"), [("pass", 0), ("os._exit(1)", 1)])
def test_a_kernels_workers_end_with_it(command, tmp_path, ending, status):
    start = f"""import os, pathlib, subprocess
pathlib.Path({str(tmp_path / "pid")!r}).write_text(str(subprocess.Popen(["sleep", "600"]).pid))"""
    command("run", "--notebooks", write_notebook(tmp_path / "own", start, ending), status=status)
    assert has_ended(int((tmp_path / "pid").read_text()))


def test_a_kernel_on_its_own_may_use_every_core(command, tmp_path, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    cell = "import os, joblib; print(joblib.cpu_count(), os.environ.get('OMP_NUM_THREADS'))"
    command("run", "--notebooks", write_notebook(tmp_path / "own", cell), "--out", "out")
    assert printed_by(tmp_path / "out") == [f"{joblib.cpu_count()} None\n"]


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
    built_in({"01_exploration.ipynb": notebook, "02_regression.ipynb": notebook})
    command("run", "--out", "out")
    first, second = printed_by(tmp_path / "out")
    assert first == second and " False [] " in first
    assert "Figure 1.1" in page_of(tmp_path / "out") and "Figure 2.1" in page_of(tmp_path / "out")


def test_an_idle_kernel_stops_while_another_works(command, tmp_path, built_in, monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    monkeypatch.setattr("featurebook.command.execution.RESET", "")
    pid = tmp_path / "pid"
    outlast = f"""import pathlib, psutil, time
pid = pathlib.Path({str(pid)!r})
for _ in range(1200):
    if gone := pid.exists() and not psutil.pid_exists(int(pid.read_text() or 1)):
        break
    time.sleep(0.05)
print(gone)"""
    built_in(
        {"01_exploration.ipynb": [outlast], "02_regression.ipynb": [NOTE_PID.format(str(pid))]}
    )
    command("run", "--out", "out")
    assert printed_by(tmp_path / "out") == ["True\n", ""]


def test_one_failure_ends_a_run_without_waiting_for_the_rest(command, tmp_path, monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    own = write_notebook(tmp_path / "own", "import threading; threading.Event().wait(600)")
    write_notebook(own, "1 / 0", name="02_own.ipynb")
    write_notebook(own, f"open({str(tmp_path / 'reached')!r}, 'w')", name="03_own.ipynb")
    printed = command("run", "--notebooks", own, status=1)
    assert "02_own.ipynb failed: cell 1 raised ZeroDivisionError" in printed.err
    assert "01_own.ipynb failed" not in printed.err and not (tmp_path / "reached").exists()


def test_text_that_is_printed_in_pieces_is_one_output(command, tmp_path):
    own = write_notebook(tmp_path / "own", "print('a', end='', flush=True); print('b')")
    command("run", "--notebooks", own, "--out", "out")
    assert [o.text for o in outputs_of(tmp_path / "out/notebooks/01_own.ipynb")] == ["ab\n"]


def test_a_libzmq_without_curve_serves_too(command, tmp_path, monkeypatch):
    monkeypatch.setattr("zmq.has", lambda capability: False)
    command("run", "--notebooks", write_notebook(tmp_path / "own", "print(1)"), "--out", "out")
    assert printed_by(tmp_path / "out") == ["1\n"]


def test_a_failed_start_is_tried_again(command, tmp_path, monkeypatch):
    wait_for_ready = AsyncKernelClient.wait_for_ready
    failures = [RuntimeError("The port is taken.")] * 2

    async def unreliable(client, timeout):
        if failures:
            raise failures.pop()
        await wait_for_ready(client, timeout)

    monkeypatch.setattr(AsyncKernelClient, "wait_for_ready", unreliable)
    command("run", "--notebooks", write_notebook(tmp_path / "own", "print(1)"), "--out", "out")
    assert printed_by(tmp_path / "out") == ["1\n"] and not failures


def test_the_reports_files_win_and_its_manifest_gives_way_to_the_runs(command, tmp_path):
    own = write_notebook(tmp_path / "own", "out = 'elsewhere'", SAVE, name="report.ipynb")
    write_notebook(own, "for name in ('features.csv', 'mine.txt'): open(name, 'w').close()")
    printed = command("run", "--notebooks", own, "--out", "out")
    assert printed.out.splitlines()[:3] == ["Read.", "Caution: Odd.", "Set --target."]
    assert (tmp_path / "out/features.csv").read_text() == "the report's"
    listed = (tmp_path / "out/.featurebook-files").read_text().splitlines()
    assert {"features.csv", "mine.txt", "report.html"} <= set(listed)
    assert not any(name.startswith(".") for name in listed)


def test_a_lesson_is_handed_the_table_already_read(command, tmp_path):
    table = curved_table().assign(patient_id=[f"p{row // 2}" for row in range(300)], skip=1.5)
    table.rename(columns={"class": "ill"}).to_csv(
        tmp_path / "ward.csv", sep=";", decimal=",", index=False
    )
    keep = f"import shutil; shutil.copy(data, {str(tmp_path)!r}); print(target, predictor)"
    parameters = "data = ''\ntarget = ''\npredictor = ''"
    own = write_notebook(tmp_path / "own", parameters, keep, name="01_exploration.ipynb")
    flags = ["--target", "ill", "--ignore", "m2", "--predictor", "M0", "--lessons"]
    command("run", "ward.csv", *flags, "--notebooks", own, "--out", "out")

    handed = pd.read_parquet(tmp_path / "ward.parquet")
    assert list(handed) == ["m0", "m1", "m3", "ill"] and len(handed) == 150
    assert handed["m0"].round(9).isin(table["m0"].round(9)).all()
    assert printed_by(tmp_path / "out") == ["ill m0\n"]
    assert 'data = "ward.parquet"\ntarget = "ill"' in text_of(tmp_path / "out")
    assert "No two of those rows share a ‘patient_id’" in text_of(tmp_path / "out")


def test_banknotes_that_the_lessons_cannot_use_still_give_the_chapters(command, tmp_path):
    own = write_notebook(
        tmp_path / "own", "target = ''", "print(target)", name="01_exploration.ipynb"
    )
    command("run", "--target", "variance", "--task", "number", "--notebooks", own, "--out", "out")
    assert printed_by(tmp_path / "out") == ["class\n"]
    assert "keep their defaults" in text_of(tmp_path / "out")


def test_a_long_step_shows_progress_in_a_log(command, tmp_path, monkeypatch):
    monkeypatch.setattr("featurebook.command.terminal.LOG_SECONDS", 0.01)
    slow = """line = display({"text/plain": ""}, raw=True, display_id=True)
for news in ("half done", ""):
    line.update({"text/plain": news}, raw=True)
    time.sleep(0.5)"""
    own = write_notebook(tmp_path / "own", "import time\ndegree = 2", slow, "pass")
    printed = command("run", "--notebooks", own, "--no-code", "--out", "out")
    assert "2 of 3 cells: 01_own.ipynb (half done)" in printed.err
    assert "4 of 3" not in printed.err and "half done" not in page_of(tmp_path / "out")


def test_a_failing_attempt_at_an_exercise_does_not_fail_the_run(command, tmp_path):
    path = write_notebook(tmp_path / "own", "1", "oops", "print('after')") / "01_own.ipynb"
    notebook = nbformat.read(path, 4)
    exercise = nbformat.v4.new_markdown_cell("Try it.", metadata={"tags": ["exercise"]})
    notebook.cells.insert(1, exercise)
    nbformat.write(notebook, path)
    saved = path.read_bytes()
    command("run", "--notebooks", "own", "--out", "out")
    assert printed_by(tmp_path / "out") == ["after\n"]
    assert "NameError: name 'oops' is not defined" in text_of(tmp_path / "out")
    assert path.read_bytes() == saved


def test_a_replay_on_a_changed_table_says_so(command, tmp_path):
    table = shutil.copy(chapters.HOME / "data/penguins.csv", tmp_path / "birds.csv")
    own = ["--notebooks", write_notebook(tmp_path / "own", "1")]
    command("run", "birds.csv", "--target", "species", *own, "--out", "first")
    saved = yaml.safe_load((tmp_path / "first/parameters.yaml").read_bytes())
    assert saved == results_of(tmp_path / "first")["parameters"] | {"data": str(table)}

    table.write_text(table.read_text().replace("39.1", "39.2"))
    printed = command("run", "--parameters", "first/parameters.yaml", *own, "--out", "again")
    assert "The checksum of birds.csv differs" in printed.err


def test_a_second_sweep_leaves_none_of_the_first_ones_files(command, tmp_path):
    own = write_notebook(tmp_path / "own", "degree = 2", "open('own.txt', 'w').write(str(degree))")
    write_notebook(own, "open('both.txt', 'w')", name="02_own.ipynb")
    out = tmp_path / "out"
    command("sweep", "--notebooks", own, "--vary", "degree=1,2,3", "--out", out)
    assert [path.read_text() for path in sorted(out.glob("*/own.txt"))] == ["1", "2", "3"]
    assert len(list(out.glob("*/both.txt"))) == 3
    (out / "3-degree-3/mine.txt").write_text("mine")

    command("sweep", "--notebooks", own, "--vary", "degree=4", "--out", out)
    folders = {path.name for path in out.iterdir() if path.is_dir()}
    assert folders == {"1-degree-4", "3-degree-3"}
    assert os.listdir(out / "3-degree-3") == ["mine.txt"]


def test_a_dead_kernel_loses_only_its_own_setting(command, tmp_path):
    cells = ["degree = 2", "import os; degree == 1 and os._exit(1)"]
    own = write_notebook(tmp_path / "own", *cells, name="report.ipynb")
    printed = command("sweep", "--vary", "degree=1,2", "--notebooks", own, "--out", "out", status=1)
    assert "degree=1: report.ipynb failed" in printed.err
    assert [path.parent.name for path in tmp_path.glob("out/*/report.html")] == ["2-degree-2"]
    assert "degree=1: failed" in (tmp_path / "out/index.html").read_text(encoding="utf-8")


def test_a_sweep_in_which_all_fail_spares_the_earlier_result(command, tmp_path, earlier):
    before = snapshot(earlier)
    own = write_notebook(tmp_path / "own", "1 / 0")
    printed = command("sweep", "--notebooks", own, "--vary", "seed=1,2", "--out", earlier, status=1)
    assert "seed=2: 01_own.ipynb failed" in printed.err and snapshot(earlier) == before
