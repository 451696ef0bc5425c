"""Decide which notebooks each request needs, with what parameters, and in what order."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from featurebook.command.chapters import (
    BUILT_IN_NOTEBOOKS,
    FIRST_CHAPTERS,
    LATER_CHAPTERS,
    REPORT_NOTEBOOK,
    Chapter,
    built_in_chapters,
    chapters_in,
)
from featurebook.command.jobs import Job, LessonTable, Options, Request
from featurebook.command.terminal import warn
from featurebook.parameters import ROLES, Settings
from featurebook.wording import listed

RECIPE_PARAMETERS = (*ROLES, "degree", "scaler", "drop_predictor")
FOR_ANY_TABLE = ("degree", "scaler", "folds", "repeats", "cost")  # these name no column or class


def choose_chapters(requests: Sequence[Request], options: Options) -> dict[Request, list[Chapter]]:
    """Each request's notebooks, with the report first."""
    wanted = {request: _wanted(request.settings, options) for request in requests}
    if options.notebooks is None:
        chapters = built_in_chapters(max(wanted.values(), key=len))
    else:
        chapters = chapters_in(options.notebooks)
        if not any(chapter.is_report for chapter in chapters):
            return dict.fromkeys(requests, chapters)

    chapters.sort(key=lambda chapter: not chapter.is_report)
    chosen = {}
    for request, names in wanted.items():
        unwanted = set(BUILT_IN_NOTEBOOKS) - set(names)
        chosen[request] = [chapter for chapter in chapters if chapter.path.name not in unwanted]
    taken = {chapter.path for own_chapters in chosen.values() for chapter in own_chapters}
    left_out = [c.path.name for c in chapters if c.edited and c.path not in taken]
    if left_out:
        warn(
            f"This run leaves out {listed(left_out, most=3)}, which you changed. --lessons adds "
            "chapters 1 to 6, and a folder without report.ipynb is run whole."
        )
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
            job = known.setdefault((chapter.path, repr(values)), Job(chapter, values))
            jobs[request].append(job)
    return dict(jobs)


def _values(chapter: Chapter, settings: Settings) -> dict[str, object]:
    """A later chapter keeps its own defaults, its table among them, but for what the user set."""
    offered = settings.as_values()
    if chapter.path.name in LATER_CHAPTERS:
        names = [name for name in FOR_ANY_TABLE if offered[name] != getattr(Settings, name)]
        if settings.data != Settings.data:
            names += ["data", "target"]  # only the capstone declares these
        offered = {name: offered[name] for name in ["seed", *names]}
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
