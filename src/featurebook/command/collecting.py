"""Take in finished jobs, and put each report together as soon as it has all of its own."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from featurebook.command.execution import Execution
from featurebook.command.jobs import Job, Options, Outcome, Request
from featurebook.command.publishing import gather_files, gather_results, write_documents
from featurebook.output.destination import write_manifest
from featurebook.output.workspace import writing
from featurebook.tables.dataset import Source


class Collector:
    """Builds in `staged` what the output folder is to hold.

    Attributes
    ----------
    outcomes : dict
        The outcome of each request that is settled.
    """

    def __init__(
        self,
        jobs: Mapping[Request, Sequence[Job]],
        sources: Mapping[Request, Source],
        options: Options,
        staged: Path,
    ) -> None:
        self.staged = staged
        self.outcomes: dict[Request, Outcome] = {}
        self._waiting = dict(jobs)
        self._sources = sources
        self._options = options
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
                self.outcomes[request] = Outcome(request, error=execution.error)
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
        source = self._sources[request]
        folder = self.staged / request.out.relative_to(self._options.out)
        gather_files(executions, folder, keep=self._still_needed())
        results = gather_results(request.settings, source, executions)
        write_documents(request, source, executions, results, folder, self._options)
        if self._options.is_sweep:
            with writing(request.out):
                write_manifest(folder)  # so that a single run may later replace this one
        return Outcome(request, results)
