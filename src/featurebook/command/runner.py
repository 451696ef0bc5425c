"""Carry out a run or a sweep: execute the notebooks, and publish what they wrote.

Slow imports wait until the kernels have been started, so that both happen at once.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from featurebook.command.chapters import Chapter
from featurebook.command.jobs import (
    REPORT,
    RESULTS,
    SAVED_PARAMETERS,
    SWEEP_INDEX,
    Job,
    LessonTable,
    Options,
    Outcome,
    Request,
)
from featurebook.command.lab import warn_of_old_copies
from featurebook.command.planning import batches, choose_chapters, plan
from featurebook.command.pool import KernelPool
from featurebook.command.progress import Progress
from featurebook.command.terminal import ignore_stops, warn
from featurebook.locations import locate
from featurebook.output.destination import MANIFEST, publishing
from featurebook.output.workspace import scratch_folder, writing

if TYPE_CHECKING:
    from featurebook.command.execution import Execution

ALWAYS_WRITTEN = (MANIFEST, REPORT, RESULTS, SAVED_PARAMETERS, "predictions.csv", "model.json")


def run(requests: Sequence[Request], options: Options) -> list[Outcome]:
    """What came of each request. The output folder changes only at the end, and all at once."""
    if options.notebooks:
        warn_of_old_copies(options.notebooks)
    with ExitStack() as folders:  # they are closed last, when no kernel is left to use them
        scratch = folders.enter_context(scratch_folder())
        chosen = choose_chapters(requests, options)
        for_lessons = _check_tables(chosen, scratch)
        jobs = plan(chosen, for_lessons)
        queue = batches(jobs)
        chapters = [job.chapter for batch in queue for job in batch]
        cells = sum(len(chapter.notebook["cells"]) for chapter in chapters)
        any_built_in = any(not chapter.edited for chapter in chapters)
        pool: KernelPool[Execution] = KernelPool(scratch, len(queue), warm_up=any_built_in)
        with pool, Progress(cells) as progress:
            staged = folders.enter_context(_publishing(jobs, options))
            from featurebook.command.execution import submit

            submit(queue, pool, staged.parent, progress)
            from featurebook.command.gathering import Gatherer

            gatherer = Gatherer(jobs, for_lessons, options, staged)
            while gatherer.is_waiting:
                gatherer.add(pool.next_result())

        outcomes = [gatherer.outcomes[request] for request in requests]
        _warn_of_changed_tables(outcomes, options)
        if options.is_sweep and any(not outcome.error for outcome in outcomes):
            from featurebook.command.sweep.page import render_index

            with writing(options.out / SWEEP_INDEX):
                (staged / SWEEP_INDEX).write_text(render_index(outcomes), encoding="utf-8")
        ignore_stops()
    return outcomes


def _check_tables(
    chapters: Mapping[Request, Sequence[Chapter]], scratch: Path
) -> dict[Request, LessonTable]:
    first, *others = (chapter for own_chapters in chapters.values() for chapter in own_chapters)
    if first.is_report and not others:  # it checks the table itself, which is then read only once
        return {}

    from featurebook.command.preflight import check_tables

    with Progress(cells=0) as progress, progress.step("reading the table"):
        return check_tables(chapters, scratch)


def _publishing(
    jobs: Mapping[Request, Sequence[Job]], options: Options
) -> AbstractContextManager[Path]:
    """The files that are known now are checked for a clash now. All are checked at the end."""
    from featurebook.tables.writing import suffix_like

    inputs = []
    names = [Path(SWEEP_INDEX)] if options.is_sweep else []
    for request, own_jobs in jobs.items():
        table = locate(request.settings.data)
        notebooks = [job.chapter.path for job in own_jobs]
        inputs += [table, *notebooks]
        suffix = suffix_like(table)
        files = [*ALWAYS_WRITTEN, f"features{suffix}", f"features_searched{suffix}"]
        files += [f"notebooks/{notebook.name}" for notebook in notebooks]
        names += [request.out.relative_to(options.out) / name for name in files]
    return publishing(options.out, list(dict.fromkeys(inputs)), names)


def _warn_of_changed_tables(outcomes: Sequence[Outcome], options: Options) -> None:
    if not options.checksum:
        return
    sources = [outcome.results["source"] for outcome in outcomes if not outcome.error]
    changed = [source["name"] for source in sources if source["sha256"] != options.checksum]
    for name in dict.fromkeys(changed):
        warn(
            f"The checksum of {name} differs from the one in the parameters file. "
            "It is not the table of that run, so the results may differ too."
        )
