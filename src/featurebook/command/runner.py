"""Carry out a run or a sweep: execute the notebooks, and publish what they wrote."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from featurebook.command.jobs import Job, batches, plan
from featurebook.command.kernel import launched_kernels
from featurebook.command.requests import REPORT, SWEEP_INDEX, Options, Request
from featurebook.command.terminal import Progress, ignore_stops
from featurebook.locations import locate
from featurebook.output.destination import MANIFEST, publishing
from featurebook.output.replay import RESULTS, SAVED_PARAMETERS
from featurebook.output.workspace import scratch_folder

ALWAYS_WRITTEN = (MANIFEST, REPORT, RESULTS, SAVED_PARAMETERS, "predictions.csv", "model.json")


def run(requests: Sequence[Request], options: Options) -> None:
    """Give each request its results or its error. The output folder changes only at the end."""
    with scratch_folder() as scratch, ExitStack() as output, Progress() as progress:
        jobs = plan(requests, options, scratch)
        queue = batches(jobs)
        any_built_in = any(not job.chapter.edited for job in jobs)
        with launched_kernels(len(queue), scratch, warm_up=any_built_in) as kernels:
            staged = output.enter_context(_publishing(jobs, options))
            # These slow imports have waited, so that the kernels can start meanwhile.
            from featurebook.command.execution import execute_all
            from featurebook.command.gathering import gather

            execute_all(queue, kernels, staged.parent, progress)

        finished = [request for request in requests if request.error is None]
        for request in finished:
            gather(request, jobs, options, staged)
        if options.is_sweep and finished:
            from featurebook.command.sweep.page import render_index

            (staged / SWEEP_INDEX).write_text(render_index(requests), encoding="utf-8")
        ignore_stops()


def _publishing(jobs: Sequence[Job], options: Options) -> AbstractContextManager[Path]:
    """The files that are known now are checked for a clash now. All are checked at the end."""
    from featurebook.tables.writing import suffix_like

    inputs = {job.chapter.path for job in jobs}
    names = {Path(SWEEP_INDEX)} if options.is_sweep else set()
    for job in jobs:
        for request in job.requests:
            table = locate(request.settings.data)
            inputs.add(table)
            suffix = suffix_like(table)
            files = [*ALWAYS_WRITTEN, f"features{suffix}", f"features_searched{suffix}"]
            names |= {Path(request.folder, name) for name in [*files, str(job.executed)]}
    return publishing(options.out, list(inputs), sorted(names))
