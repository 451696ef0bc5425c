"""Choose and read the notebooks that a run executes, and those of their cells that count."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from featurebook.command.requests import Options, Request
from featurebook.command.terminal import warn
from featurebook.errors import InputError
from featurebook.locations import HOME
from featurebook.parameters import Settings
from featurebook.wording import listed

FOLDER = HOME / "notebooks"
# Named one by one, because in a clone the folder may also hold a learner's notebooks.
REPORT_NOTEBOOK = "report.ipynb"
FIRST_CHAPTERS = (  # these take any table that has a class and three number columns
    "01_exploration.ipynb",
    "02_regression.ipynb",
    "03_residuals.ipynb",
    "04_scaling.ipynb",
    "05_pipeline.ipynb",
    "06_evaluation.ipynb",
)
LATER_CHAPTERS = (  # each of these names a table of its own
    "07_search.ipynb",
    "08_real_tables.ipynb",
    "09_decisions.ipynb",
    "10_flights.ipynb",
    "11_history.ipynb",
    "12_artists.ipynb",
    "13_concrete.ipynb",
    "14_capstone.ipynb",
)
BUILT_IN_NOTEBOOKS = (*FIRST_CHAPTERS, *LATER_CHAPTERS, REPORT_NOTEBOOK)
OWN_CELL = "featurebook-"  # how the id of each built-in cell starts; Jupyter gives others at random
MAY_FAIL = "raises-exception"  # the tag with which Jupyter's tools let a cell fail

# As JSON gives them, or nbformat.
Cell: TypeAlias = dict[str, Any]
Notebook: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Chapter:
    """A notebook that is ready to execute: a lesson, the report, or one of the user's own."""

    path: Path
    notebook: Notebook  # with the cells that count
    edited: bool  # its code is not the built-in one's, and so may do anything to a kernel

    @property
    def is_report(self) -> bool:
        return self.path.name == REPORT_NOTEBOOK

    @property
    def parameters(self) -> list[str]:
        """The names that its parameters cell sets."""
        cells = [cell for cell in self.notebook["cells"] if "parameters" in tags_of(cell)]
        return re.findall(r"^(\w+) *[:=]", "\n".join(map(_source, cells)), re.MULTILINE)

    def without_story(self) -> "Chapter":
        """The chapter without the cells that are true only of its default parameters."""
        cells = [cell for cell in self.notebook["cells"] if "story" not in tags_of(cell)]
        return replace(self, notebook=self.notebook | {"cells": cells})


def chapters_for(requests: Sequence[Request], options: Options) -> dict[Request, list[Chapter]]:
    """The notebooks that each request runs."""
    wanted = {request: _wanted(request.settings, options) for request in requests}
    if options.notebooks is None:
        paths = built_in_paths(max(wanted.values(), key=len))
        chapters = [Chapter(path, _own_cells(read_notebook(path)), edited=False) for path in paths]
    else:
        chapters = chapters_in(options.notebooks)
        if not any(chapter.is_report for chapter in chapters):
            return dict.fromkeys(requests, chapters)

    unwanted = {request: set(BUILT_IN_NOTEBOOKS) - set(wanted[request]) for request in requests}
    unused = set.intersection(*unwanted.values())
    if changed := [c.path.name for c in chapters if c.edited and c.path.name in unused]:
        warn(
            f"This run leaves out {listed(changed, most=3)}, which you changed. --lessons adds "
            "chapters 1 to 6, and a folder without report.ipynb is run whole."
        )
    return {
        request: [chapter for chapter in chapters if chapter.path.name not in names]
        for request, names in unwanted.items()
    }


def _wanted(settings: Settings, options: Options) -> Sequence[str]:
    if not options.lessons:
        return [REPORT_NOTEBOOK]
    if settings.data == Settings.data:
        return BUILT_IN_NOTEBOOKS
    return [*FIRST_CHAPTERS, REPORT_NOTEBOOK]


def built_in_paths(names: Sequence[str] = BUILT_IN_NOTEBOOKS) -> list[Path]:
    """The files of these built-in notebooks. In a clone, a learner may have renamed one."""
    paths = []
    for name in names:
        if (FOLDER / name).is_file():
            paths.append(FOLDER / name)
        else:
            warn(f"{FOLDER / name} is missing, so it is left out.")
    if not paths:
        raise InputError(f"{FOLDER} lacks the notebooks. Install featurebook again.")
    return paths


def chapters_in(folder: Path) -> list[Chapter]:
    """A user's notebooks with all their cells, in the order of their names."""
    chapters = []
    for path in sorted(folder.glob("[!.]*.ipynb")):
        original = path.with_stem(re.sub(r"(?<=.)-Copy\d+$", "", path.stem))
        if original != path and original.exists():
            warn(f"Skipped {path.name}, a duplicate of {original.name}. Rename it to run it.")
            continue
        notebook = read_notebook(path)
        _let_exercises_fail(notebook)
        chapters.append(Chapter(path, notebook, edited=_is_edited(path.name, notebook)))
    if not chapters:
        raise InputError(f"{folder} holds no notebooks. `featurebook init` copies them out.")
    return chapters


def is_own(cell: Cell) -> bool:
    """Whether a cell came with featurebook."""
    return cell.get("id", "").startswith(OWN_CELL)


def read_notebook(path: Path) -> Notebook:
    """nbformat would do, but it is slow to import, and the kernels have yet to be started."""
    try:
        notebook: Notebook = json.loads(path.read_bytes())
        if not all({"cell_type", "source", "metadata"} <= set(cell) for cell in notebook["cells"]):
            raise ValueError("a cell is incomplete")
    except (ValueError, KeyError, TypeError) as error:
        remedy = "Repair it, or move it out of its folder."
        raise InputError(f"{path} is not a valid notebook ({error}). {remedy}") from error
    return notebook


def _own_cells(notebook: Notebook) -> Notebook:
    return notebook | {"cells": [cell for cell in notebook["cells"] if is_own(cell)]}


def _let_exercises_fail(notebook: Notebook) -> None:
    """What a learner adds after the first exercise is an attempt, which may well not work yet."""
    among_exercises = False
    for cell in notebook["cells"]:
        among_exercises |= "exercise" in tags_of(cell)
        if among_exercises and cell["cell_type"] == "code" and not is_own(cell):
            cell["metadata"]["tags"] = sorted({*tags_of(cell), MAY_FAIL})


def fingerprint(notebook: Notebook) -> str:
    """Of the code in the cells that came with featurebook."""
    return hashlib.sha256(repr(_code(_own_cells(notebook))).encode()).hexdigest()


def _is_edited(name: str, notebook: Notebook) -> bool:
    if name not in BUILT_IN_NOTEBOOKS or not (FOLDER / name).is_file():
        return True
    return _code(notebook) != _code(_own_cells(read_notebook(FOLDER / name)))


def _code(notebook: Notebook) -> list[str]:
    return [_source(cell) for cell in notebook["cells"] if cell["cell_type"] == "code"]


def _source(cell: Cell) -> str:
    return "".join(cell["source"])


def tags_of(cell: Cell) -> list[str]:
    return cell["metadata"].get("tags", [])
