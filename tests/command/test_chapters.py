"""Which notebooks and cells a run takes, and with what parameters."""

import shutil
from pathlib import Path

import nbformat
import pytest
from support import NOTEBOOKS, REPORT_NOTEBOOK, ROOT, write_notebook

from featurebook.command import chapters
from featurebook.command.chapters import BUILT_IN_NOTEBOOKS, MAY_FAIL, chapters_for, chapters_in
from featurebook.command.jobs import batches, plan
from featurebook.command.requests import Options, Request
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


def taken_by(data, **options):
    request = Request(Settings.defaults_for(data))
    return chapters_for([request], Options(Path(), **options))[request]


def test_a_plain_run_takes_every_cell_of_every_chapter():
    taken = taken_by("banknotes", lessons=True)
    assert [chapter.path for chapter in taken] == [*NOTEBOOKS, REPORT_NOTEBOOK]
    for chapter in taken:
        assert sources(chapter) == [cell.source for cell in nbformat.read(chapter.path, 4).cells]


def test_a_plain_run_takes_nothing_that_a_learner_saved(folder, monkeypatch):
    expected = [
        (chapter.path.name, sources(chapter)) for chapter in taken_by("banknotes", lessons=True)
    ]
    add_cell(folder / CHAPTER, 3, "1 / 0")
    for name in ("02_regression-Copy1.ipynb", "02_regression_mine.ipynb", "Untitled.ipynb"):
        shutil.copy(folder / CHAPTER, folder / name)
    monkeypatch.setattr(chapters, "FOLDER", folder)
    assert [
        (chapter.path.name, sources(chapter)) for chapter in taken_by("banknotes", lessons=True)
    ] == expected


def test_a_renamed_chapter_is_left_out_with_a_line(folder, monkeypatch, capsys):
    (folder / CHAPTER).rename(folder / "mine.ipynb")
    monkeypatch.setattr(chapters, "FOLDER", folder)
    assert len(taken_by("banknotes", lessons=True)) == len(BUILT_IN_NOTEBOOKS) - 1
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
    return sorted(chapter.path.name for chapter in taken_by(data, **options))


@pytest.mark.parametrize(
    ("data", "lessons", "count"),
    [("penguins", False, 0), ("penguins", True, 6), ("banknotes", True, 14)],
)
def test_a_table_gets_the_report_and_the_chapters_that_suit(folder, data, lessons, count):
    expected = [path.name for path in NOTEBOOKS[:count]]
    assert chosen(data, lessons=lessons) == [*expected, "report.ipynb"]
    write_notebook(folder, "1", name="99_mine.ipynb")
    expected += ["99_mine.ipynb", "report.ipynb"]
    assert chosen(data, lessons=lessons, notebooks=folder) == expected


def test_a_changed_chapter_is_not_left_out_in_silence(folder, capsys):
    add_cell(folder / CHAPTER, 3, "mine")
    assert chosen("penguins", notebooks=folder) == ["report.ipynb"]
    assert "--lessons" in capsys.readouterr().err
    (folder / "report.ipynb").unlink()
    assert chosen("penguins", notebooks=folder) == [path.name for path in NOTEBOOKS]


@pytest.fixture
def planned(tmp_path):
    """The jobs of some settings, for notebooks of a parameters cell and a story, by file name."""

    def planned(notebooks, *settings):
        for name, source in notebooks.items():
            path = write_notebook(tmp_path / "own", source, "story", name=name) / name
            notebook = nbformat.read(path, 4)
            notebook.cells[1].metadata.tags = ["story"]
            nbformat.write(notebook, path)
        options = Options(Path(), notebooks=tmp_path / "own")
        return plan([Request(one) for one in settings], options, tmp_path)

    return planned


def test_settings_share_the_jobs_on_which_they_agree(planned):
    notebooks = {
        "quick.ipynb": 'seed: int = 0\nout = "x"',
        "slow.ipynb": "seed = 0\ndegree = 2  # repeats = 3\nfolds = 5",
    }
    queue = batches(planned(notebooks, Settings(degree=1), Settings(degree=2)))
    assert [(job.chapter.path.stem, job.parameters, len(job.requests)) for (job,) in queue] == [
        ("quick", {"seed": 0, "out": "."}, 2),
        ("slow", {"degree": 1, "seed": 0, "folds": 5}, 1),
        ("slow", {"degree": 2, "seed": 0, "folds": 5}, 1),
    ]


def test_reports_that_differ_only_in_the_recipe_go_to_one_kernel(planned):
    settings = [Settings(degree=degree, seed=seed) for degree in (1, 2) for seed in (0, 1)]
    queue = batches(planned({"report.ipynb": "seed = 0\ndegree = 2"}, *settings))
    assert [[job.parameters["seed"] for job in batch] for batch in queue] == [[0, 0], [1, 1]]


def test_the_capstone_keeps_its_own_table_or_takes_yours_with_all_that_you_said_of_it(planned):
    capstone = {"14_capstone.ipynb": 'data = "penguins"\nignore = []\nseed = 0'}
    (job,) = planned(capstone, Settings(ignore=("variance",), seed=3))
    assert job.parameters == {"seed": 3}
    (job,) = planned(capstone, Settings.from_values({"data": "penguins", "ignore": "sex"}))
    assert job.parameters == {"data": "penguins", "ignore": ["sex"], "seed": 0}


def test_a_story_goes_only_when_its_own_notebooks_parameters_change(planned):
    jobs = planned({"a.ipynb": "degree = 2", "b.ipynb": "seed = 0"}, Settings(degree=3))
    assert ["story" in sources(job.chapter) for job in jobs] == [False, True]
