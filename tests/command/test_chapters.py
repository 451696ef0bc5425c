"""Which notebooks and cells a run takes, and with what parameters."""

import shutil
from pathlib import Path

import nbformat
import pytest
from support import NOTEBOOKS, REPORT_NOTEBOOK, ROOT, write_notebook

from featurebook.command import chapters
from featurebook.command.chapters import (
    BUILT_IN_NOTEBOOKS,
    MAY_FAIL,
    Chapter,
    built_in_chapters,
    chapters_in,
)
from featurebook.command.jobs import LessonTable, Options, Request
from featurebook.command.planning import batches, choose_chapters, plan
from featurebook.parameters import Settings

CHAPTER = "02_regression.ipynb"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")


def add_cell(path, position, source):
    notebook = nbformat.read(path, 4)
    notebook.cells.insert(position, nbformat.v4.new_code_cell(source))
    nbformat.write(notebook, path)


def sources(chapter):
    return ["".join(cell["source"]) for cell in chapter.notebook["cells"]]


def test_a_plain_run_takes_every_cell_of_every_chapter():
    taken = built_in_chapters(BUILT_IN_NOTEBOOKS)
    assert [chapter.path for chapter in taken] == [*NOTEBOOKS, REPORT_NOTEBOOK]
    for chapter in taken:
        assert sources(chapter) == [cell.source for cell in nbformat.read(chapter.path, 4).cells]


def test_a_plain_run_takes_nothing_that_a_learner_saved(folder, monkeypatch):
    expected = [
        (chapter.path.name, sources(chapter)) for chapter in built_in_chapters(BUILT_IN_NOTEBOOKS)
    ]
    add_cell(folder / CHAPTER, 3, "1 / 0")
    for name in ("02_regression-Copy1.ipynb", "02_regression_mine.ipynb", "Untitled.ipynb"):
        shutil.copy(folder / CHAPTER, folder / name)
    monkeypatch.setattr(chapters, "FOLDER", folder)
    assert [
        (chapter.path.name, sources(chapter)) for chapter in built_in_chapters(BUILT_IN_NOTEBOOKS)
    ] == expected


def test_a_renamed_chapter_is_left_out_with_a_line(folder, monkeypatch, capsys):
    (folder / CHAPTER).rename(folder / "mine.ipynb")
    monkeypatch.setattr(chapters, "FOLDER", folder)
    assert len(built_in_chapters(BUILT_IN_NOTEBOOKS)) == len(BUILT_IN_NOTEBOOKS) - 1
    assert f"{CHAPTER} is missing" in capsys.readouterr().err


def test_jupyters_duplicates_are_skipped_with_a_line(folder, capsys):
    for name in ("02_regression-Copy1.ipynb", "Untitled.ipynb", "lone-Copy2.ipynb"):
        shutil.copy(folder / CHAPTER, folder / name)
    names = {chapter.path.name for chapter in chapters_in(folder)}
    assert names - set(BUILT_IN_NOTEBOOKS) == {"Untitled.ipynb", "lone-Copy2.ipynb"}
    assert "Skipped 02_regression-Copy1.ipynb" in capsys.readouterr().err


def test_only_a_learners_cells_among_the_exercises_may_fail(folder):
    add_cell(folder / CHAPTER, 3, "in_the_lesson")
    add_cell(folder / CHAPTER, 1000, "an_attempt")
    (edited,) = [chapter for chapter in chapters_in(folder) if chapter.edited]
    assert edited.path.name == CHAPTER and "in_the_lesson" in sources(edited)
    cells = edited.notebook["cells"]
    added = [cell for cell in cells if not chapters.is_own(cell)]
    may_fail = [cell["source"] for cell in added if MAY_FAIL in cell["metadata"].get("tags", [])]
    assert may_fail == [["an_attempt"]]


def chosen(data, **options):
    request = Request("", Settings.defaults_for(data), Path())
    return [c.path.name for c in choose_chapters([request], Options(Path(), **options))[request]]


@pytest.mark.parametrize(
    ("data", "lessons", "count"),
    [("penguins", False, 0), ("penguins", True, 6), ("banknotes", True, 14)],
)
def test_the_report_comes_first_and_then_the_chapters_that_suit(folder, data, lessons, count):
    expected = ["report.ipynb", *(path.name for path in NOTEBOOKS[:count])]
    assert chosen(data, lessons=lessons) == expected
    write_notebook(folder, "1", name="99_mine.ipynb")
    assert chosen(data, lessons=lessons, notebooks=folder) == [*expected, "99_mine.ipynb"]


def test_a_changed_chapter_is_not_left_out_in_silence(folder, capsys):
    add_cell(folder / CHAPTER, 3, "mine")
    assert chosen("penguins", notebooks=folder) == ["report.ipynb"]
    assert "--lessons" in capsys.readouterr().err
    (folder / "report.ipynb").unlink()
    assert chosen("penguins", notebooks=folder) == [path.name for path in NOTEBOOKS]


def chapter_with(name, source):
    cells = [
        {"cell_type": "code", "source": source, "metadata": {"tags": ["parameters"]}},
        {"cell_type": "markdown", "source": "Once upon a time.", "metadata": {"tags": ["story"]}},
    ]
    return Chapter(Path(name), {"cells": cells}, edited=False)


def planned(notebooks, *settings):
    requests = [Request("", one, Path()) for one in settings]
    for_lessons = {request: LessonTable(request.settings) for request in requests}
    return plan(dict.fromkeys(requests, notebooks), for_lessons)


def test_settings_share_the_jobs_on_which_they_agree():
    quick = chapter_with("quick", 'seed: int = 0\nout = "x"')
    slow = chapter_with("slow", ["seed = 0\n", "degree = 2  # repeats = 3\n", "folds = 5"])
    queue = batches(planned([quick, slow], Settings(degree=1), Settings(degree=2)))
    assert sorted((job.chapter.path.name, *job.parameters.items()) for (job,) in queue) == [
        ("quick", ("seed", 0), ("out", ".")),
        ("slow", ("degree", 1), ("seed", 0), ("folds", 5)),
        ("slow", ("degree", 2), ("seed", 0), ("folds", 5)),
    ]


def test_reports_that_differ_only_in_the_recipe_go_to_one_kernel():
    report = chapter_with("report.ipynb", "seed = 0\ndegree = 2")
    settings = [Settings(degree=degree, seed=seed) for degree in (1, 2) for seed in (0, 1)]
    queue = batches(planned([report], *settings))
    assert [[job.parameters["seed"] for job in batch] for batch in queue] == [[0, 0], [1, 1]]


def test_a_later_chapter_keeps_its_own_table_and_defaults():
    later = chapter_with("14_capstone.ipynb", 'data = "penguins"\ncost = 5\nfolds = 4\nseed = 0')
    ((job,),) = planned([later], Settings(folds=3)).values()
    assert job.parameters == {"folds": 3, "seed": 0}
    ((job,),) = planned([later], Settings(data="mine.csv")).values()
    assert job.parameters == {"data": "mine.csv", "seed": 0}


def test_a_story_goes_only_when_its_own_notebooks_parameters_change():
    notebooks = [chapter_with("a", "degree = 2"), chapter_with("b", "seed = 0")]
    (jobs,) = planned(notebooks, Settings(degree=3)).values()
    assert ["Once upon a time." in sources(job.chapter) for job in jobs] == [False, True]
