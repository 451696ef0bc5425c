"""What the command is asked for, the notebook executions that this needs, and what came of it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from featurebook.command.chapters import (
    BUILT_IN_NOTEBOOKS,
    FIRST_CHAPTERS,
    LATER_CHAPTERS,
    REPORT_NOTEBOOK,
    Chapter,
    built_in_chapters,
    chapters_in,
)
from featurebook.command.terminal import warn
from featurebook.parameters import ROLES, Settings

REPORT = "report.html"
RESULTS = "results.json"
SAVED_PARAMETERS = "parameters.yaml"
SWEEP_INDEX = "index.html"  # the page that compares a sweep's reports
RECIPE_PARAMETERS = (*ROLES, "degree", "scaler", "drop_predictor")
FOR_ANY_TABLE = ("degree", "scaler", "folds", "repeats", "cost")  # these name no column or class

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


def choose_chapters(requests: Sequence[Request], options: Options) -> dict[Request, list[Chapter]]:
    """Each request's notebooks, with the report first."""
    wanted = {request: _wanted(request.settings, options) for request in requests}
    if options.notebooks is None:
        chapters = built_in_chapters(max(wanted.values(), key=len))
    else:
        chapters = chapters_in(options.notebooks)
        if not any(chapter.is_report for chapter in chapters):
            return dict.fromkeys(requests, chapters)
        if not options.lessons and any(
            c.edited and c.path.name in FIRST_CHAPTERS for c in chapters
        ):
            warn("The chapters that you changed are left out. --lessons adds chapters 1 to 6.")

    chapters.sort(key=lambda chapter: not chapter.is_report)
    chosen = {}
    for request, names in wanted.items():
        unwanted = set(BUILT_IN_NOTEBOOKS) - set(names)
        chosen[request] = [chapter for chapter in chapters if chapter.path.name not in unwanted]
    return chosen


def _wanted(settings: Settings, options: Options) -> Sequence[str]:
    if not options.lessons:
        return [REPORT_NOTEBOOK]
    if settings.data == Settings.data:
        return BUILT_IN_NOTEBOOKS
    return [*FIRST_CHAPTERS, REPORT_NOTEBOOK]


def plan(
    chapters: Mapping[Request, Sequence[Chapter]], for_lessons: Mapping[Request, LessonTable]
) -> dict[Request, list[Job]]:
    """Each request's jobs. Requests that agree on all of a notebook's parameters share its job."""
    defaults = Settings().as_values()
    known: dict[tuple[Path, str], Job] = {}
    jobs = defaultdict[Request, list[Job]](list)
    for request, own_chapters in chapters.items():
        for chapter in own_chapters:
            is_lesson = chapter.path.name in FIRST_CHAPTERS
            settings = for_lessons[request].settings if is_lesson else request.settings
            values = _values(chapter, settings)
            if any(value != defaults[name] for name, value in values.items()):
                chapter = chapter.without_story()
            if "out" in chapter.parameters:
                values["out"] = "."  # each job runs in a folder of its own, and writes there
            jobs[request].append(
                known.setdefault((chapter.path, repr(values)), Job(chapter, values))
            )
    return dict(jobs)


def _values(chapter: Chapter, settings: Settings) -> dict[str, object]:
    """A later chapter keeps its own table, and its own defaults where the user has chosen none."""
    offered = settings.as_values()
    if chapter.path.name in LATER_CHAPTERS:
        changed = [name for name in FOR_ANY_TABLE if offered[name] != getattr(Settings, name)]
        offered = {name: offered[name] for name in ["seed", *changed]}
    return {name: value for name, value in offered.items() if name in chapter.parameters}


def batches(jobs: Mapping[Request, Sequence[Job]]) -> list[list[Job]]:
    """Every job once, in lists that each go to one kernel. The reports lead, as the slowest.

    Reports that differ only in the recipe share a list, since `analyse` remembers the other scores.
    """
    reports = defaultdict[str, list[Job]](list)
    others = []
    for job in dict.fromkeys(job for own_jobs in jobs.values() for job in own_jobs):
        if job.chapter.is_report:
            shared = [item for item in job.parameters.items() if item[0] not in RECIPE_PARAMETERS]
            reports[repr(shared)].append(job)
        else:
            others.append([job])
    return [*reports.values(), *others]
