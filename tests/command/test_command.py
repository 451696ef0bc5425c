"""Whole runs of the built-in chapters."""

import os
import shutil

import nbformat
import pytest
import yaml
from support import NOTEBOOKS, ROOT, featurebook, page_of, results_of, text_of

from featurebook.parameters import Settings, read_parameters

STORY = "Banknotes, default run."
SAME_ON_REPLAY = ["report.html", "results.json", "parameters.yaml", "model.json"]
SAME_ON_REPLAY += ["features.csv", "features_searched.csv", "predictions.csv"]


def test_what_a_run_writes(default_run):
    files = {*SAME_ON_REPLAY, "figures", "notebooks", ".featurebook-files", ".featurebook-lock"}
    assert {path.name for path in default_run.iterdir()} == files
    for notebook in NOTEBOOKS:
        executed = nbformat.read(default_run / "notebooks" / notebook.name, 4)
        nbformat.validate(executed)
        assert next(c for c in executed.cells if c.cell_type == "code").execution_count == 1
    text, results = text_of(default_run), results_of(default_run)
    advice = results["advice"]
    assert advice in " ".join(text.split())
    order = [advice.partition(":")[0], "Findings", "Parameters", "Contents", "A classifier learns"]
    assert [text.index(part) for part in order] == sorted(text.index(part) for part in order)
    assert results["source"]["sha256"] in text and results["versions"]["pandas"] in text
    assert STORY in text and str(default_run.parent) not in page_of(default_run)


def test_other_parameters_get_their_own_folder_and_can_be_repeated(tmp_path):
    shutil.copy(ROOT / "data/banknotes.csv", tmp_path / "notes.csv")
    options = ["--degree", 3, "--scaler", "minmax", "--repeats", 1]
    printed = featurebook("run", "notes.csv", *options, cwd=tmp_path).stdout
    (first,) = (tmp_path / "reports").iterdir()
    assert first.name.startswith("notes-degree-3-scaler-minmax-repeats-1-")
    assert results_of(first)["advice"] in printed
    assert STORY not in text_of(first)
    assert (first / "features.csv").read_text().startswith("variance,skewness,kurtosis_residual")

    again = tmp_path / "again"
    replay = featurebook("run", "--parameters", first / "parameters.yaml", "--out", again)
    assert "checksum" not in replay.stderr
    figures = [f"figures/{name}" for name in os.listdir(first / "figures")]
    for name in SAME_ON_REPLAY + figures:
        assert (again / name).read_bytes() == (first / name).read_bytes(), name


@pytest.mark.parametrize("stored", sorted(ROOT.glob("tests/stored/*.yaml")), ids=lambda p: p.name)
def test_stored_parameters_open_whole(stored):
    expected = yaml.safe_load(stored.read_bytes())
    assert Settings.from_values(read_parameters(stored)).as_values().items() >= expected.items()


def test_init_then_run_the_edited_notebooks(tmp_path):
    featurebook("init", tmp_path / "mine")
    assert sorted(os.listdir(tmp_path / "mine")) == [notebook.name for notebook in NOTEBOOKS]
    path = tmp_path / "mine/04_scaling.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell("print(f'My note on {scaler}.')"))
    nbformat.write(notebook, path)
    assert "already exists" in featurebook("init", tmp_path / "mine", status=2).stderr
    for other in set(path.parent.iterdir()) - {path}:
        other.unlink()
    featurebook("run", "--notebooks", "mine", "--scaler", "robust", "--out", "out", cwd=tmp_path)
    assert "My note on robust." in text_of(tmp_path / "out")


def test_apply_uses_the_model_of_a_run(tmp_path, default_run):
    out = tmp_path / "scored.csv"
    featurebook("apply", default_run, ROOT / "data/banknotes.csv", "--out", out)
    header, *rows = out.read_text().splitlines()
    assert "probability_1" in header and len(rows) == 1372
    refused = featurebook("apply", tmp_path, "banknotes", "--out", tmp_path / "x.csv", status=2)
    assert "model.json" in refused.stderr
