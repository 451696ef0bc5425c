"""Take in finished jobs, and put each report's folder together as soon as it has all of them."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import nbformat

from featurebook.command.execution import Execution
from featurebook.command.jobs import (
    REPORT,
    RESULTS,
    SAVED_PARAMETERS,
    Job,
    LessonTable,
    Options,
    Outcome,
    Request,
)
from featurebook.command.report.page import render_report
from featurebook.output.destination import LOCK, MANIFEST, write_manifest
from featurebook.output.replay import parameters_text, provenance
from featurebook.output.workspace import writing

NOT_PUBLISHED = shutil.ignore_patterns(MANIFEST, LOCK, "__pycache__")


class Gatherer:
    """Builds in `staged` what the output folder is to hold.

    Attributes
    ----------
    outcomes : dict
        The outcome of each request that is settled.
    """

    def __init__(
        self,
        jobs: Mapping[Request, Sequence[Job]],
        for_lessons: Mapping[Request, LessonTable],
        options: Options,
        staged: Path,
    ) -> None:
        self.outcomes: dict[Request, Outcome] = {}
        self._waiting = dict(jobs)
        self._for_lessons = for_lessons
        self._options = options
        self._staged = staged
        self._finished: dict[Job, Execution] = {}

    @property
    def is_waiting(self) -> bool:
        return bool(self._waiting)

    def add(self, execution: Execution) -> None:
        """Settle every request that this execution completes, or that it fails."""
        self._finished[execution.job] = execution
        for request, jobs in list(self._waiting.items()):
            if execution.job not in jobs:
                continue
            if execution.error:
                del self._waiting[request]
                self.outcomes[request] = Outcome(request, {}, execution.error, execution.refused)
            elif all(job in self._finished for job in jobs):
                del self._waiting[request]
                self.outcomes[request] = self._assemble(request, jobs)
        # A large sweep could not hold all its notebooks, with their figures, in memory.
        for job in self._finished.keys() - self._still_needed():
            del self._finished[job]

    def _still_needed(self) -> set[Job]:
        return {job for jobs in self._waiting.values() for job in jobs}

    def _assemble(self, request: Request, jobs: Sequence[Job]) -> Outcome:
        executions = [self._finished[job] for job in jobs]
        folder = self._staged / request.out.relative_to(self._options.out)
        # The report's files come last, so that no other notebook's can take their place.
        for execution in sorted(executions, key=lambda done: done.job.chapter.is_report):
            self._bring_files(execution, folder)

        if not (folder / SAVED_PARAMETERS).exists():
            _record_parameters(request, folder)
        results = json.loads((folder / RESULTS).read_bytes())
        notebooks = {done.job.chapter.path.name: done.notebook for done in executions}
        notes = self._for_lessons[request].notes if request in self._for_lessons else ()
        page = render_report(notebooks, results, self._options, request.name, notes)
        _write(REPORT, page, request, folder)
        for name, notebook in notebooks.items():
            _write(f"notebooks/{name}", nbformat.writes(notebook), request, folder)
        if self._options.is_sweep:
            with writing(request.out):
                write_manifest(folder)  # so that a single run may later replace this one
        return Outcome(request, results)

    def _bring_files(self, execution: Execution, folder: Path) -> None:
        # A feature file may run to gigabytes, so the last request that needs it moves it.
        transfer = shutil.copy if execution.job in self._still_needed() else shutil.move
        shutil.copytree(
            execution.folder,
            folder,
            ignore=NOT_PUBLISHED,
            copy_function=transfer,
            dirs_exist_ok=True,
        )


def _record_parameters(request: Request, folder: Path) -> None:
    """A user's own notebooks may save no analysis, and their run can still be repeated."""
    from featurebook.tables.dataset import open_dataset  # slow, and seldom needed

    source = open_dataset(request.settings).source
    results = provenance(request.settings, source.name, source.checksum)
    _write(RESULTS, json.dumps(results, indent=1, ensure_ascii=False), request, folder)
    _write(SAVED_PARAMETERS, parameters_text(request.settings, source.checksum), request, folder)


def _write(name: str, text: str, request: Request, folder: Path) -> None:
    with writing(request.out / name):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
