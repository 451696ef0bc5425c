"""The notebooks under the stock tools: papermill, nbval and a fresh kernel."""

import ast
import re
import shlex
import sys

import nbformat
import pandas as pd
import papermill
import pytest
from support import NOTEBOOKS, ROOT, curved_table, execute, featurebook, outputs_of

from featurebook.parameters import DEFAULTS

EACH = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def tagged(path, tag):
    return [c.source for c in nbformat.read(path, 4).cells if tag in c.metadata.get("tags", [])]


def solutions(path, language):
    return re.findall(f"```{language}\n(.*?)```", "".join(tagged(path, "exercise")), re.DOTALL)


def stock_papermill(path, folder, status=0, **parameters):
    flags = [word for item in parameters.items() for word in ("-p", *item)]
    line = [sys.executable, "-m", "papermill", path, "done.ipynb", *flags]
    return execute(line, status, cwd=folder)


@EACH
def test_papermill_lists_every_parameter_with_the_shared_default(path):
    (cell,), listed = tagged(path, "parameters"), papermill.inspect_notebook(str(path))
    assert list(listed) == [line.split()[0] for line in cell.splitlines()]
    for name, about in listed.items():
        assert ast.literal_eval(about["default"]) == (DEFAULTS | {"out": "reports/notebook"})[name]
        assert about["help"]


@EACH
def test_stored_outputs_are_complete_clean_and_those_of_the_command(path, default_run):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    executed = default_run / "notebooks" / path.name
    stored, fresh = (
        [o.get("text") or o.data["text/plain"] for o in outputs_of(p)] for p in (path, executed)
    )
    assert stored == fresh and not re.search(r"Warning|Text\(|<Figure|<Axes", "".join(stored))


def test_a_changed_number_fails_nbval(tmp_path):
    text = NOTEBOOKS[1].read_text(encoding="utf-8")
    (tmp_path / "changed.ipynb").write_text(text.replace("slope -0.5779", "slope -0.5778"), "utf-8")
    line = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "changed.ipynb"]
    assert re.search(r"\b1 failed", execute(line, status=1, cwd=tmp_path).stdout)


@EACH
def test_solutions_run_after_the_chapter_on_other_parameters(path, tmp_path):
    notebook, exercises = nbformat.read(path, 4), "".join(tagged(path, "exercise"))
    assert 2 <= exercises.count("<details>") == len(re.findall(r"^\*\*\d\.", exercises, re.M)) <= 3
    notebook.cells += [nbformat.v4.new_code_cell(code) for code in solutions(path, "python")]
    nbformat.write(notebook, tmp_path / path.name)
    for parameters in ({}, {"data": "penguins", "degree": 3, "scaler": "minmax", "repeats": 2}):
        stock_papermill(tmp_path / path.name, tmp_path, **parameters)
        assert [o for o in outputs_of(tmp_path / "done.ipynb") if o.get("name") == "stderr"] == []


@EACH
def test_the_rerun_exercise_runs(path, tmp_path):
    (line,) = solutions(path, "sh")
    assert "Report:" in featurebook(*shlex.split(line)[1:], cwd=tmp_path).stdout


def test_setting_only_data_is_enough_and_false_means_false(tmp_path):
    curved_table().rename(columns={"class": "kind"}).to_csv(tmp_path / "mine.csv", index=False)
    stock_papermill(NOTEBOOKS[4], tmp_path, data="mine.csv", drop_predictor="false", out="here")
    features = pd.read_csv(tmp_path / "here/features.csv")
    assert list(features) == ["m0", "m1_residual", "m2", "m3_contrast", "kind"]


def test_a_notebook_checks_its_parameters_and_spares_its_input(tmp_path):
    assert "from 1 to 10" in stock_papermill(NOTEBOOKS[1], tmp_path, 1, degree=0).stderr
    (tmp_path / "features.csv").write_bytes(table := (ROOT / "data/banknotes.csv").read_bytes())
    done = stock_papermill(NOTEBOOKS[4], tmp_path, 1, data="features.csv", out=".")
    assert "overwrite the input" in done.stderr
    assert (tmp_path / "features.csv").read_bytes() == table
