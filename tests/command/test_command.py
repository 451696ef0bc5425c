"""Whole runs of the built-in notebooks."""

import os
import re
import shutil

import nbformat
import pytest
import yaml
from support import (
    NOTEBOOKS,
    REPORT_NOTEBOOK,
    ROOT,
    curved_table,
    page_of,
    results_of,
    tagged,
    text_of,
)

from featurebook.parameters import Settings, read_parameters

SAME_ON_REPLAY = ["report.html", "results.json", "parameters.yaml", "model.json"]
SAME_ON_REPLAY += ["features.csv", "features_searched.csv", "predictions.csv"]


def files_of(run):
    return {path.name for path in run.iterdir()} - {".featurebook-files", ".featurebook-lock"}


@pytest.mark.slow
def test_the_banknotes_give_the_report_and_then_the_course(default_run):
    assert files_of(default_run) == {*SAME_ON_REPLAY, "figures", "notebooks"}
    given = sorted(default_run.parents[1].glob("*.ipynb")) or [*NOTEBOOKS, REPORT_NOTEBOOK]
    titles = []
    for notebook in given:
        executed = nbformat.read(default_run / "notebooks" / notebook.name, 4)
        nbformat.validate(executed)
        assert next(c for c in executed.cells if c.cell_type == "code").execution_count == 1
        titles.append(executed.cells[0].source.splitlines()[0].removeprefix("# "))

    text, page, results = text_of(default_run), page_of(default_run), results_of(default_run)
    assert page.index('class="answer"') < page.index('id="contents"')
    assert [title for title in titles[:-1] if title not in text] == []
    assert page.count('class="story"') == sum(len(tagged(path, "story")) for path in given)
    assert page.count("<img") == len(os.listdir(default_run / "figures"))  # no two share a name
    assert results["source"]["sha256"] in text and results["versions"]["pandas"] in text
    assert str(default_run.parent) not in page


@pytest.mark.slow
def test_an_own_table_gets_a_short_report_and_no_lesson(awkward_run):
    assert files_of(awkward_run) == {*SAME_ON_REPLAY, "figures", "notebooks"}
    assert os.listdir(awkward_run / "notebooks") == ["report.ipynb"]
    page = page_of(awkward_run)
    assert not re.search("<details|<nav|<pre class=.code", page)
    assert not re.search("banknote|penguin|chapter|private-folder", text_of(awkward_run), re.I)
    before_appendix = page[page.index("<body") : page.index('class="appendix"')]
    assert 200 < len(re.sub("<[^>]*>", " ", before_appendix).split()) <= 1500


@pytest.mark.slow
def test_a_sweeps_setting_repeats_a_run_byte_for_byte(command, tmp_path, awkward_run):
    replay = ["--parameters", awkward_run / "parameters.yaml", "--no-code"]
    printed = command("sweep", *replay, "--vary", "degree=1,2", "--out", "out")
    assert "checksum" not in printed.err
    first, again = tmp_path / "out/1-degree-1", tmp_path / "out/2-degree-2"
    figures = [f"figures/{name}" for name in os.listdir(awkward_run / "figures")]
    for name in SAME_ON_REPLAY[1:] + figures:
        assert (again / name).read_bytes() == (awkward_run / name).read_bytes(), name
    setting = r' \(degree=2\)| *<p class="aside">This is the setting.*?</p>\n'
    assert re.sub(setting, "", page_of(again), flags=re.DOTALL) == page_of(awkward_run)
    assert results_of(first)["split_losses"] != results_of(again)["split_losses"]

    index = (tmp_path / "out/index.html").read_text(encoding="utf-8")
    assert "The lowest log loss is" in index and 'href="1-degree-1/report.html"' in index


@pytest.mark.slow
def test_the_report_refuses_a_bad_table_in_one_line(command, tmp_path):
    printed = command("run", "penguins", "--target", "specis", status=2)
    (error,) = [line for line in printed.err.splitlines() if " cells: " not in line]
    assert "Did you mean 'species'" in error and not (tmp_path / "reports").exists()


@pytest.mark.slow
def test_an_edited_chapter_runs_on_an_own_table_and_shows_no_folder(command, tmp_path):
    curved_table().to_csv(tmp_path / "parts.csv", index=False)
    command("init", "all")
    (tmp_path / "mine").mkdir()
    path = shutil.move(tmp_path / "all/04_scaling.ipynb", tmp_path / "mine")
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell("print(f'My note on {scaler}.')"))
    nbformat.write(notebook, path)
    printed = command("run", "parts.csv", "--notebooks", "mine", "--scaler", "robust")
    (out,) = (tmp_path / "reports").iterdir()
    assert out.name.startswith("parts-scaler-robust-") and "predate" not in printed.err
    assert "My note on robust." in text_of(out) and 'class="story"' not in page_of(out)
    assert "featurebook-scratch" not in page_of(out) and str(tmp_path) not in page_of(out)


@pytest.mark.parametrize("stored", sorted(ROOT.glob("tests/stored/*.yaml")), ids=lambda p: p.name)
def test_stored_parameters_open_whole(stored):
    expected = yaml.safe_load(stored.read_bytes())
    assert Settings.from_values(read_parameters(stored)).as_values().items() >= expected.items()


@pytest.mark.slow
def test_apply_and_export_use_the_model_of_a_run(command, tmp_path, default_run):
    table = ROOT / "data/banknotes.csv"
    command("apply", default_run, table, "--reasons", 2, "--decimal", "point", "--out", "new.csv")
    header, *rows = (tmp_path / "new.csv").read_text().splitlines()
    assert {"probability_1", "reason_2"} <= set(header.split(",")) and len(rows) == 1372
    assert "model.json" in command("apply", tmp_path, table, "--out", "x.csv", status=2).err

    sql = ["--to", "sql", "--dialect", "sqlite", "--table", "notes"]
    command("export", default_run, *sql, "--out", "model.sql")
    assert re.search('FROM "?notes', (tmp_path / "model.sql").read_text(encoding="utf-8"))
