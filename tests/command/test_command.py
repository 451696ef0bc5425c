import json
import os
import shutil
import signal
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
import yaml
from support import (
    COMMAND,
    NOTEBOOKS,
    ROOT,
    execute,
    featurebook,
    outputs_of,
    page_of,
    results_of,
    snapshot,
    text_of,
    write_notebook,
)

from featurebook import parameters
from featurebook.command.cli import main
from featurebook.command.outputs import Destination


def test_what_a_run_writes(default_run):
    files = {"report.html", "features.csv", "features_searched.csv", "results.json"}
    files |= {"parameters.yaml", "figures", "notebooks", ".featurebook-files"}
    assert {path.name for path in default_run.iterdir()} == files
    for notebook in NOTEBOOKS:
        nbformat.validate(executed := nbformat.read(default_run / "notebooks" / notebook.name, 4))
        assert next(c for c in executed.cells if c.cell_type == "code").execution_count == 1
    assert sorted(os.listdir(default_run / "figures")) == sorted(os.listdir(ROOT / "figures"))
    text, results = text_of(default_run), results_of(default_run)
    order = [results["advice"], "Findings", "Parameters", "Contents", "A classifier learns"]
    assert [text.index(part) for part in order] == sorted(text.index(part) for part in order)
    assert results["source"]["sha256"] in text and results["versions"]["pandas"] in text
    assert "On the banknotes" in text and str(default_run.parent) not in page_of(default_run)


def test_other_parameters_get_their_own_folder_and_can_be_repeated(tmp_path, default_run):
    shutil.copy(ROOT / "data/banknotes.csv", tmp_path / "notes.csv")
    featurebook("run", "notes.csv", "--degree", 3, "--scaler", "minmax", cwd=tmp_path)
    featurebook("run", "--degree", 1, "--keep-predictor", cwd=tmp_path)
    built_in, first = sorted((tmp_path / "reports").iterdir())
    assert built_in.name != default_run.name and "On the banknotes" not in text_of(built_in)
    assert (built_in / "features.csv").read_text().startswith("variance,skewness,kurtosis_residual")
    featurebook("run", "--parameters", first / "parameters.yaml", "--out", tmp_path / "again")
    for name in ("features.csv", "features_searched.csv", "results.json", "report.html"):
        assert (tmp_path / "again" / name).read_bytes() == (first / name).read_bytes()


@pytest.mark.parametrize("stored", sorted(ROOT.glob("tests/stored/*.yaml")), ids=lambda p: p.name)
def test_stored_parameters_open_whole(stored):
    expected = yaml.safe_load(stored.read_bytes())
    assert parameters.complete(parameters.load(stored)).items() >= expected.items()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --degree 11", "degree must be a whole number from 1 to 10"),
        ("run --degree 2.5", "degree must be"),
        ("run --degre 3", "Did you mean '--degree'"),
        ("run --scaler unit", "scaler must be one of"),
        ("run --predictor skewnes", "Did you mean 'skewness'"),
        ("run penguins --predictor island", "cannot be 'island' (text)"),
        ("run penguins --target body_mass_g", "looks continuous"),
        ("run absent.csv", "does not exist"),
        ("run empty.csv", "is empty"),
        ("run --parameters misspelt.yaml", "Did you mean 'degree'"),
        ("run --parameters no.yaml", "put it in quotes"),
        ("run --parameters absent.yaml", "absent.yaml"),
        ("run --notebooks .", "holds no notebooks"),
        ("run --out empty.csv", "is a file"),
        ("sweep --vary degree=1,2,99", "degree must be"),
        ("sweep --vary predictor=skewness,kurtosis", "cannot predict itself"),
        ("sweep --vary degree", "--vary degree=1,2,3"),
    ],
)
def test_bad_input_gets_one_message_before_any_kernel(tmp_path, monkeypatch, capsys, line, message):
    for name, text in {
        "empty.csv": "",
        "misspelt.yaml": "degre: 3",
        "no.yaml": "target: no",
    }.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("featurebook.command.runner.Kernel", None)
    assert main(line.split()) == 2
    (error,) = capsys.readouterr().err.splitlines()
    assert message in error and not (tmp_path / "reports").exists()


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--degree", "0"]])
def test_quick_answers_load_no_heavy_library(arguments):
    line = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    imported = execute(line, status=2 * (len(arguments) > 1)).stderr
    assert "featurebook.command.cli" in imported and "numpy" not in imported


@pytest.fixture
def earlier(default_run, tmp_path):
    return shutil.copytree(default_run, tmp_path / "out")


NOTE_PID = "import os, pathlib; pathlib.Path({!r}).write_text(str(os.getpid()))"


@pytest.mark.parametrize("cell", ["1 / 0", "os._exit(1)", "raise SystemExit(0)"])
def test_a_failure_names_the_notebook_and_spares_the_earlier_result(tmp_path, earlier, cell):
    before, pid = snapshot(earlier), tmp_path / "pid"
    own = write_notebook(tmp_path / "own", NOTE_PID.format(str(pid)), cell, "print('after')")
    done = featurebook("run", "--notebooks", own, "--out", earlier, status=1)
    assert "01_own.ipynb failed" in done.stderr and "Traceback" not in done.stderr
    assert snapshot(earlier) == before and not psutil.pid_exists(int(pid.read_text()))


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_does_too(tmp_path, earlier, stop):
    before, pid = snapshot(earlier), tmp_path / "pid"
    own = write_notebook(tmp_path / "own", NOTE_PID.format(str(pid)), "while True: pass")
    line = [*COMMAND, "run", "--notebooks", own, "--out", earlier]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (pid.exists() and pid.read_text()):
            time.sleep(0.05)
        process.send_signal(stop)
        error = process.communicate(timeout=60)[1]
    assert process.returncode == 130 and "01_own.ipynb" in error and "Traceback" not in error
    assert snapshot(earlier) == before and not psutil.pid_exists(int(pid.read_text()))


def test_only_its_own_files_are_removed(tmp_path, earlier):
    mine = [earlier / "notes.txt", earlier / "figures/mine.png", tmp_path / "outside.txt"]
    for path in mine:
        path.write_text("mine")
    with (earlier / ".featurebook-files").open("a") as manifest:
        manifest.write("\n../outside.txt")
    featurebook("run", "--notebooks", write_notebook(tmp_path / "own", "1"), "--out", earlier)
    assert [path.read_text() for path in mine] == ["mine"] * 3
    assert os.listdir(earlier / "figures") == ["mine.png"]


def test_inputs_and_strangers_are_never_overwritten(tmp_path, earlier):
    before = snapshot(earlier)
    for arguments in ([earlier / "features.csv"], ["--notebooks", earlier / "notebooks"]):
        done = featurebook("run", *arguments, "--out", earlier, status=2)
        assert "overwrite its input" in done.stderr and snapshot(earlier) == before
    (tmp_path / "report.html").write_text("mine")
    assert "not written by featurebook" in featurebook("run", "--out", tmp_path, status=2).stderr
    assert (tmp_path / "report.html").read_text() == "mine"


def test_a_run_that_published_a_moment_ago_is_no_stranger(tmp_path, default_run):
    destination = Destination(tmp_path / "out")
    shutil.copytree(default_run, tmp_path / "out")
    (tmp_path / "staged").mkdir()
    (tmp_path / "staged/report.html").write_text("later")
    destination.receive(tmp_path / "staged")
    assert (tmp_path / "out/report.html").read_text() == "later"


def test_the_users_surroundings_do_not_reach_the_kernel(tmp_path):
    spec = tmp_path / "kernels/python3/kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": ["false"], "display_name": "Other", "language": "python"}))
    own = write_notebook(tmp_path / "{own}", "import seaborn, pylab", "pylab.plot([1, 2]);")
    (own / "seaborn.py").write_text("raise RuntimeError")
    environment = os.environ | {"JUPYTER_PATH": str(tmp_path), "MPLBACKEND": "Agg"}
    featurebook("run", "--notebooks", own, "--out", tmp_path / "{out}", env=environment)
    assert "Figure 1.1" in page_of(tmp_path / "{out}")


def test_an_edited_notebook_leaves_nothing_for_the_next(tmp_path):
    cell = "import helper; print('left' in dir(), helper.used); left = helper.used = True"
    (write_notebook(own := tmp_path / "own", cell) / "helper.py").write_text("used = False")
    for number in range(2, 6):
        shutil.copy(own / "01_own.ipynb", own / f"0{number}_own.ipynb")
    featurebook("run", "--notebooks", own, "--out", tmp_path / "out")
    texts = [outputs_of(path)[0].text for path in tmp_path.glob("out/notebooks/*.ipynb")]
    assert texts == ["False False\n"] * 5


def test_text_that_is_printed_in_pieces_is_one_output(tmp_path):
    own = write_notebook(tmp_path / "own", "print('a', end='', flush=True); print('b')")
    featurebook("run", "--notebooks", own, "--out", tmp_path / "out")
    assert [o.text for o in outputs_of(tmp_path / "out/notebooks/01_own.ipynb")] == ["ab\n"]


def test_init_then_run_the_edited_notebooks(tmp_path):
    featurebook("init", tmp_path / "mine")
    notebook = nbformat.read(path := tmp_path / "mine/04_scaling.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("say(f'My note on {scaler}.')"))
    nbformat.write(notebook, path)
    assert "already exists" in featurebook("init", tmp_path / "mine", status=2).stderr
    featurebook("run", "--notebooks", "mine", "--scaler", "robust", "--out", "out", cwd=tmp_path)
    assert "My note on robust." in text_of(tmp_path / "out")
