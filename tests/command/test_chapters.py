"""Which notebooks and cells a run takes, and in what order."""

import shutil
from pathlib import Path

import nbformat
import pytest
from support import NOTEBOOKS, ROOT

from featurebook.command import chapters
from featurebook.command.chapters import MAY_FAIL, Chapter, built_in_chapters, chapters_in
from featurebook.command.jobs import Request, plan, starting_order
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
    taken = built_in_chapters()
    assert [chapter.path for chapter in taken] == NOTEBOOKS
    for chapter in taken:
        assert sources(chapter) == [cell.source for cell in nbformat.read(chapter.path, 4).cells]


def test_a_plain_run_takes_nothing_that_a_learner_saved(folder, monkeypatch):
    expected = [(chapter.path.name, sources(chapter)) for chapter in built_in_chapters()]
    add_cell(folder / CHAPTER, 3, "1 / 0")
    for name in ("02_regression-Copy1.ipynb", "02_regression_mine.ipynb", "Untitled.ipynb"):
        shutil.copy(folder / CHAPTER, folder / name)
    monkeypatch.setattr(chapters, "FOLDER", folder)
    assert [(chapter.path.name, sources(chapter)) for chapter in built_in_chapters()] == expected


def test_a_renamed_chapter_is_left_out_with_a_line(folder, monkeypatch, capsys):
    (folder / CHAPTER).rename(folder / "mine.ipynb")
    monkeypatch.setattr(chapters, "FOLDER", folder)
    assert len(built_in_chapters()) == len(NOTEBOOKS) - 1
    assert f"{CHAPTER} is missing" in capsys.readouterr().err


def test_jupyters_duplicates_are_skipped_with_a_line(folder, capsys):
    for name in ("02_regression-Copy1.ipynb", "Untitled.ipynb", "lone-Copy2.ipynb"):
        shutil.copy(folder / CHAPTER, folder / name)
    names = {chapter.path.name for chapter in chapters_in(folder)}
    assert names - {path.name for path in NOTEBOOKS} == {"Untitled.ipynb", "lone-Copy2.ipynb"}
    assert "Skipped 02_regression-Copy1.ipynb" in capsys.readouterr().err


def test_only_a_learners_cells_among_the_exercises_may_fail(folder):
    add_cell(folder / CHAPTER, 3, "in_the_lesson")
    add_cell(folder / CHAPTER, 1000, "an_attempt")
    (edited,) = [chapter for chapter in chapters_in(folder) if chapter.edited]
    assert edited.path.name == CHAPTER and "in_the_lesson" in sources(edited)
    cells = edited.notebook["cells"]
    may_fail = [cell["source"] for cell in cells if MAY_FAIL in cell["metadata"].get("tags", [])]
    assert may_fail == [["an_attempt"]]


def chapter_with(name, source):
    cell = {"cell_type": "code", "source": source, "metadata": {"tags": ["parameters"]}}
    return Chapter(Path(name), {"cells": [cell]}, edited=False)


def test_settings_share_the_jobs_on_which_they_agree():
    quick = chapter_with("quick", 'seed: int = 0\nout = "x"')
    slow = chapter_with("slow", ["seed = 0\n", "degree = 2  # folds = 3\n", "folds = 5"])
    requests = [Request(f"{n}", Settings(degree=n), Path(f"{n}")) for n in (1, 2)]
    order = starting_order(plan(requests, [quick, slow]), kernels=4)
    assert [(job.chapter.path.name, job.parameters) for job in order] == [
        ("slow", {"degree": 1, "seed": 0, "folds": 5}),
        ("quick", {"seed": 0, "out": "."}),
        ("slow", {"degree": 2, "seed": 0, "folds": 5}),
    ]


@pytest.mark.parametrize(("kernels", "expected"), [(2, "badc"), (4, "dcba")])
def test_two_kernels_end_on_the_slowest_notebooks_and_more_begin_with_them(kernels, expected):
    lines = ["seed = 0\n", "degree = 2\n", "folds = 5\n", "repeats = 5\n"]
    growing = [chapter_with(name, lines[:size]) for size, name in enumerate("abcd", 1)]
    order = starting_order(plan([Request("", Settings(), Path())], growing), kernels)
    assert "".join(job.chapter.path.name for job in order) == expected
