"""The notebooks under papermill and nbval, as anyone would run them."""

import re
import sys

import nbformat
import pytest
from lessons import chapter
from support import ROOT, curved_table, execute, outputs_of

pytestmark = pytest.mark.slow

REGRESSION = ROOT / "notebooks/02_regression.ipynb"
PIPELINE = ROOT / "notebooks/05_pipeline.ipynb"


def test_a_changed_number_fails_nbval(tmp_path):
    notebook = nbformat.read(REGRESSION, 4)
    last = next(n for n, cell in enumerate(notebook.cells) if "R² of the line" in cell.source)
    del notebook.cells[last + 1 :]
    (output,) = notebook.cells[last].outputs
    output.text = output.text.replace("0.619", "0.618")
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    line = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "changed.ipynb"]
    assert re.search(r"\b1 failed, 2 passed", execute(line, status=1, cwd=tmp_path).stdout)


def test_papermill_runs_a_chapter_on_another_table_and_harms_no_file(tmp_path):
    curved_table().rename(columns={"class": "kind"}).to_csv(tmp_path / "features.csv", index=False)
    before = (tmp_path / "features.csv").read_bytes()
    parameters = {"data": "features.csv", "drop_predictor": "false", "out": "."}
    flags = [word for item in parameters.items() for word in ("-p", *item)]
    execute([sys.executable, "-m", "papermill", PIPELINE, "done.ipynb", *flags], cwd=tmp_path)

    first, features, *_ = (
        o.get("data", {}).get("text/plain") for o in outputs_of(tmp_path / "done.ipynb")
    )
    assert first.startswith("The table is ‘features.csv’, and the target is ‘kind’.")
    assert features.split()[:5] == ["m0", "m2", "m1_residual", "m3_contrast", "kind"]
    assert (tmp_path / "features.csv").read_bytes() == before
    assert [path.name for path in tmp_path.glob("figures/*")] == [
        f.name for f in chapter(5).figures
    ]
