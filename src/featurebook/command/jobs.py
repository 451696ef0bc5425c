"""Plan the executions that some requests need: each notebook's parameters, and their order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from featurebook.command.chapters import FIRST_CHAPTERS, LATER_CHAPTERS, Chapter, chapters_for
from featurebook.command.requests import Options, Request
from featurebook.parameters import ROLES, Settings

RECIPE_PARAMETERS = (*ROLES, "degree", "scaler", "drop_predictor")


@dataclass(eq=False)
class Job:
    """One execution of a notebook, which the requests that agree on its parameters share."""

    chapter: Chapter
    parameters: dict[str, object]
    folder: str  # the name of its working folder
    requests: list[Request] = field(default_factory=list)
    cells_done: int = 0
    step: str = ""  # what it is doing, while it runs

    @property
    def executed(self) -> Path:
        """Where in that folder it leaves the notebook with its outputs."""
        return Path("notebooks", self.chapter.path.name)

    @property
    def is_wanted(self) -> bool:
        return any(request.error is None for request in self.requests)


def plan(requests: Sequence[Request], options: Options, scratch: Path) -> list[Job]:
    """Every job once. A table that one of them could not use is refused here."""
    chapters = chapters_for(requests, options)
    first, *others = (chapter for own_chapters in chapters.values() for chapter in own_chapters)
    for_lessons = {}
    if others or not first.is_report:  # a lone report checks its table itself, so it is read once
        from featurebook.command.preflight import check_tables

        for_lessons = check_tables(chapters, scratch)

    defaults = Settings().as_values()
    jobs: dict[tuple[Path, str], Job] = {}
    for request, own_chapters in chapters.items():
        for chapter in own_chapters:
            is_lesson = chapter.path.name in FIRST_CHAPTERS
            values = _values(chapter, for_lessons[request] if is_lesson else request.settings)
            if not values.items() <= defaults.items():
                chapter = chapter.without_story()
            if "out" in chapter.parameters:
                values["out"] = "."
            new = Job(chapter, values, folder=str(len(jobs)))
            jobs.setdefault((chapter.path, repr(values)), new).requests.append(request)
    return list(jobs.values())


def _values(chapter: Chapter, settings: Settings) -> dict[str, object]:
    offered = settings.as_values()
    if chapter.path.name in LATER_CHAPTERS and settings.data == Settings.data:
        offered = {"seed": settings.seed}  # the rest is about the banknotes, and not its table
    return {name: value for name, value in offered.items() if name in chapter.parameters}


def batches(jobs: Sequence[Job]) -> list[list[Job]]:
    """The jobs in lists that each go to one kernel. The reports lead, as the slowest.

    Reports that differ only in the recipe share a list, since `analyse` remembers the other scores.
    """
    reports = defaultdict[str, list[Job]](list)
    for job in jobs:
        if job.chapter.is_report:
            shared = [item for item in job.parameters.items() if item[0] not in RECIPE_PARAMETERS]
            reports[repr(shared)].append(job)
    return [*reports.values(), *([job] for job in jobs if not job.chapter.is_report)]
