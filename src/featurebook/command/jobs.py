"""What the command is asked for, the notebook executions that this needs, and what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from featurebook.command.chapters import (
    Chapter,
)
from featurebook.parameters import Settings

REPORT = "report.html"
RESULTS = "results.json"
SAVED_PARAMETERS = "parameters.yaml"
SWEEP_INDEX = "index.html"  # the page that compares a sweep's reports

Results: TypeAlias = Mapping[str, Any]
"""The contents of `results.json`."""


@dataclass(frozen=True)
class Options:
    """What all the reports of one command have in common.

    Attributes
    ----------
    out : Path
        The output folder. In a sweep, each report has a folder within it.
    is_sweep : bool
        Whether the reports are to be compared.
    lessons : bool
        Whether chapters follow each report.
    code : bool
        Whether they show the code and the exercises.
    notebooks : Path or None
        A folder of notebooks to run in place of the built-in ones.
    checksum : str or None
        That of the table with which the parameters were saved, if they come from an earlier run.
    """

    out: Path
    is_sweep: bool = False
    lessons: bool = False
    code: bool = True
    notebooks: Path | None = None
    checksum: str | None = None


@dataclass(frozen=True)
class Request:
    """One report to make.

    Attributes
    ----------
    name : str
        The setting within a sweep, such as "degree=2, scaler=none". Empty for a single run.
    settings : Settings
        Its parameters.
    out : Path
        The folder that its files end up in.
    """

    name: str
    settings: Settings
    out: Path


@dataclass(frozen=True)
class Outcome:
    """What came of a request.

    Attributes
    ----------
    request : Request
        What was asked for.
    results : mapping
        The contents of `results.json`. Empty after a failure.
    error : str
        Which notebook failed, and why. Empty after a success.
    refused : bool
        Whether the cause was bad input.
    """

    request: Request
    results: Results = field(default_factory=dict)
    error: str = ""
    refused: bool = False


@dataclass(frozen=True)
class LessonTable:
    """What chapters 1 to 6 are run on.

    Attributes
    ----------
    settings : Settings
        Their parameters, in which `data` is a table that needs no options.
    notes : sequence of str
        How that differs from the request's table.
    """

    settings: Settings
    notes: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Job:
    """One notebook, with values for the parameters that it declares.

    Attributes
    ----------
    chapter : Chapter
    parameters : mapping
        What papermill injects.
    """

    chapter: Chapter
    parameters: Mapping[str, object]
