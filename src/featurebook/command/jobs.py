"""What the command is asked for, the notebook executions that this needs, and what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from featurebook.command.chapters import Chapter
from featurebook.parameters import Settings

REPORT = "report.html"
RESULTS = "results.json"
SAVED_PARAMETERS = "parameters.yaml"
SWEEP_INDEX = "index.html"  # the page that compares a sweep's reports


@dataclass(frozen=True)
class Options:
    """What all the reports of one command have in common.

    Attributes
    ----------
    out : Path
        The output folder. In a sweep, each report has a folder within it.
    is_sweep : bool
        Whether the reports are to be compared.
    code : bool
        Whether they show the code and the exercises.
    notebooks : Path or None
        A folder of notebooks to run in place of the built-in ones.
    checksum : str or None
        That of the table with which the parameters were saved, if they come from an earlier run.
    """

    out: Path
    is_sweep: bool = False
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
    """

    request: Request
    results: Mapping[str, object] = field(default_factory=dict)
    error: str = ""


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


def plan(requests: Sequence[Request], chapters: Sequence[Chapter]) -> dict[Request, list[Job]]:
    """Each request's jobs. Requests that agree on all of a notebook's parameters share its job."""
    without_story = [chapter.for_another_run() for chapter in chapters]
    known: dict[tuple[Path, int, str], Job] = {}
    jobs: dict[Request, list[Job]] = {}
    for request in requests:
        # Each job runs in a folder of its own, and writes there.
        offered = request.settings.as_values() | {"out": "."}
        jobs[request] = []
        for chapter in chapters if request.settings == Settings() else without_story:
            values = {name: value for name, value in offered.items() if name in chapter.parameters}
            cells = len(chapter.notebook["cells"])  # tells a chapter from its shortened form
            job = known.setdefault((chapter.path, cells, repr(values)), Job(chapter, values))
            jobs[request].append(job)
    return jobs


def starting_order(jobs: Mapping[Request, Sequence[Job]], kernels: int) -> list[Job]:
    """Every job once, request by request, in the order that lets the kernels finish together.

    Any order gives the same results. A notebook that takes more parameters goes through more
    steps, which is all that is known here of its cost. The two slowest divide their work as they
    go, so two kernels end evenly on them. Further kernels would wait, so then the slow ones lead.
    """
    ordered = []
    for own_jobs in jobs.values():
        slowest_first = sorted(own_jobs, key=lambda job: len(job.parameters), reverse=True)
        if kernels == 2:
            ordered += slowest_first[2:] + slowest_first[:2]
        else:
            ordered += slowest_first
    return list(dict.fromkeys(ordered))
