"""Carry out a run or a sweep: check the tables, execute the notebooks, and publish the result."""

import gc
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from featurebook.command.chapters import built_in_chapters, chapters_in
from featurebook.command.jobs import SWEEP_INDEX, Options, Outcome, Request, plan, starting_order
from featurebook.command.pool import KernelPool, most_kernels
from featurebook.command.progress import Progress
from featurebook.command.sweep import write_index
from featurebook.command.terminal import ignore_stops
from featurebook.output.destination import Destination
from featurebook.output.workspace import scratch_folder, staging_folder, writing

if TYPE_CHECKING:
    from featurebook.command.execution import Execution


def run(requests: Sequence[Request], options: Options) -> list[Outcome]:
    """What came of each request. The output folder changes only at the end, and all at once."""
    chapters = chapters_in(options.notebooks) if options.notebooks else built_in_chapters()
    jobs = plan(requests, chapters)
    queue = starting_order(jobs, most_kernels())
    cells = sum(len(job.chapter.notebook["cells"]) for job in queue)
    with ExitStack() as folders:  # they are removed last, when no kernel is left to use them
        scratch = folders.enter_context(scratch_folder())
        pool: KernelPool[Execution] = KernelPool(scratch, len(queue))
        with pool, Progress(cells) as progress:
            # These imports and the tables take a while, which the kernels spend warming up.
            from featurebook.command.collecting import Collector
            from featurebook.command.execution import submit
            from featurebook.command.preflight import check_destination, check_tables

            gc.freeze()  # the clean-up collects garbage, and need not scan the libraries
            with progress.step("reading the table"):
                sources = check_tables(requests, options, scratch)
            inputs = [source.path for source in sources.values()]
            inputs += [chapter.path for chapter in chapters]
            destination = Destination(options.out, inputs)
            check_destination(destination, sources, chapters, options)

            stage = folders.enter_context(staging_folder(options.out))
            submit(queue, pool, stage, progress)
            pool.stop_when_done()
            collector = Collector(jobs, sources, options, staged=stage / "result")
            while collector.is_waiting:
                collector.add(pool.next_result())

        outcomes = [collector.outcomes[request] for request in requests]
        if any(not outcome.error for outcome in outcomes):
            if options.is_sweep:
                with writing(options.out / SWEEP_INDEX):
                    write_index(outcomes, collector.staged)
            ignore_stops()
            with writing(options.out):
                destination.receive(collector.staged)
    return outcomes
