"""The notebooks under the stock tools: papermill, nbval and a fresh kernel."""

import ast
import re
import sys

import nbformat
import pandas as pd
import papermill
import pytest
from support import NOTEBOOKS, ROOT, curved_table, execute, outputs_of, solutions, tagged

from featurebook.parameters import TABLE_PARAMETERS, Settings

EACH = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
DEFAULTS = Settings().as_values() | {"out": "reports/notebook", "drop_predictor": "auto"}
REGRESSION = ROOT / "notebooks/02_regression.ipynb"
PIPELINE = ROOT / "notebooks/05_pipeline.ipynb"


def stock_papermill(path, folder, status=0, **parameters):
    flags = [word for item in parameters.items() for word in ("-p", *item)]
    line = [sys.executable, "-m", "papermill", path, "done.ipynb", *flags]
    return execute(line, status, cwd=folder)


def texts_of(path):
    """What each output says. For a figure, that is its alt text."""
    return [
        output.get("text")
        or output.metadata.get("image/png", {}).get("alt")
        or output.data["text/plain"]
        for output in outputs_of(path)
    ]


@EACH
def test_papermill_lists_every_parameter_with_the_shared_default(path):
    (cell,) = tagged(path, "parameters")
    listed = papermill.inspect_notebook(str(path))
    assert list(listed) == re.findall(r"^\w+", cell, re.MULTILINE)
    assert set(TABLE_PARAMETERS) < set(listed)
    for name, about in listed.items():
        assert ast.literal_eval(about["default"]) == DEFAULTS[name]
        assert about["help"]


@EACH
def test_begin_is_told_of_every_parameter_that_the_chapter_declares(path):
    declared = set(papermill.inspect_notebook(str(path))) - {*TABLE_PARAMETERS, "out"}
    (set_up,) = (cell.source for cell in nbformat.read(path, 4).cells if "begin(" in cell.source)
    assert set(re.findall(r'"(\w+)"', set_up)) & set(DEFAULTS) == declared


@EACH
def test_stored_outputs_are_complete_clean_and_those_of_the_command(path, default_run):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    # Alone, a chapter names its files with their folder. In a report they lie beside the page.
    stored = [text for text in texts_of(path) if DEFAULTS["out"] not in text]
    fresh = texts_of(default_run / "notebooks" / path.name)
    assert [text for text in stored if text not in fresh] == []
    assert len(fresh) == len(texts_of(path))
    assert not re.search(r"Warning|Text\(|<Figure|<Axes|<matplotlib|<seaborn", "".join(stored))


def test_a_changed_number_fails_nbval(tmp_path):
    text = REGRESSION.read_text(encoding="utf-8")
    (tmp_path / "changed.ipynb").write_text(text.replace("slope -0.5779", "slope -0.5778"), "utf-8")
    line = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "changed.ipynb"]
    assert re.search(r"\b1 failed", execute(line, status=1, cwd=tmp_path).stdout)


@EACH
@pytest.mark.parametrize(
    "parameters",
    [{}, {"data": "penguins", "degree": 3, "scaler": "minmax", "repeats": 2}],
    ids=["banknotes", "penguins"],
)
def test_every_solution_runs_where_it_is_pasted_and_shows_a_result(path, parameters, tmp_path):
    notebook = nbformat.read(path, 4)
    notebook.cells += [nbformat.v4.new_code_cell(code) for code in solutions(path)]
    nbformat.write(notebook, tmp_path / path.name)
    stock_papermill(tmp_path / path.name, tmp_path, **parameters)
    done = nbformat.read(tmp_path / "done.ipynb", 4)
    assert all(cell.outputs for cell in done.cells[-len(solutions(path)) :])
    outputs = outputs_of(tmp_path / "done.ipynb")
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []

    # A chapter that runs alone names only files that it wrote, with their folder.
    said = " ".join(texts_of(tmp_path / "done.ipynb"))
    named = re.findall(r"[\w/]*\b(?:features\w*|predictions|model)\.(?:csv|json)", said)
    assert [name for name in named if not (tmp_path / name).exists()] == []


def test_for_another_table_setting_data_is_enough_and_the_predictor_stays(tmp_path):
    curved_table().rename(columns={"class": "kind"}).to_csv(tmp_path / "mine.csv", index=False)
    stock_papermill(PIPELINE, tmp_path, data="mine.csv", out="here")
    features = pd.read_csv(tmp_path / "here/features.csv")
    assert list(features) == ["m0", "m1_residual", "m2", "m3_contrast", "kind"]
    assert "not the default run" in texts_of(tmp_path / "done.ipynb")[0]


def test_the_lessons_features_do_not_overwrite_a_column_called_contrast(tmp_path):
    curved_table().rename(columns={"m2": "contrast"}).to_csv(tmp_path / "mine.csv", index=False)
    stock_papermill(PIPELINE, tmp_path, data="mine.csv")
    headers = [text.splitlines()[0].split() for text in texts_of(tmp_path / "done.ipynb")]
    assert headers.count(["m0", "contrast", "m1_residual", "m3_contrast"]) == 2


def test_false_means_false(tmp_path):
    stock_papermill(PIPELINE, tmp_path, drop_predictor="false", out="here")
    assert "skewness" in pd.read_csv(tmp_path / "here/features.csv")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"degree": 0}, "from 1 to 10"), ({"degre": 3}, "Did you mean 'degree'")],
)
def test_a_notebook_checks_its_parameters(tmp_path, parameters, message):
    assert message in stock_papermill(REGRESSION, tmp_path, 1, **parameters).stderr


def test_a_notebook_spares_its_input(tmp_path):
    table = (ROOT / "data/banknotes.csv").read_bytes()
    (tmp_path / "features.csv").write_bytes(table)
    done = stock_papermill(PIPELINE, tmp_path, 1, data="features.csv", out=".")
    assert "overwrite the input" in done.stderr
    assert (tmp_path / "features.csv").read_bytes() == table
