"""Execute the notebooks for one or more settings, and hand each finished set on."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import joblib
import pyarrow as pa
from tqdm import tqdm

from featurebook.errors import InputError
from featurebook.kernel import Kernel
from featurebook.outputs import Destination, staging
from featurebook.table import HANDOVER, handover_file, open_table

MAX_KERNELS = 4


@dataclass(eq=False)
class Job:
    """One notebook with one set of values for the parameters that it declares."""

    source: Path
    parameters: dict[str, Any]
    folder: Path
    users: int = 0  # the settings that have yet to collect it
    notebook: Any = None
    error: str = ""


@dataclass(eq=False)
class Setting:
    """One run: its parameters, where it goes, and in the end its results or its error."""

    parameters: dict[str, Any]
    out: Path
    facts: dict[str, Any] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)
    results: dict[str, Any] = field(default_factory=dict)
    error: str = ""


def _prepare_tables(settings: Sequence[Setting], sources: Sequence[Path], scratch: Path) -> None:
    """Read each table once, refuse what is wrong, and leave it where the kernels can map it."""
    for setting in settings:
        if not (ready := handover_file(scratch, setting.parameters)).exists():
            joblib.dump(open_table(setting.parameters), ready)
            pa.default_memory_pool().release_unused()
        table = joblib.load(ready, mmap_mode="r")
        table.roles(setting.parameters)
        setting.facts = {"name": table.name, "sha256": table.checksum, "path": table.path}
        Destination(setting.out, [table.path, *sources]).check(
            Destination.usual_files(table.path, sources)
        )


def _plan(settings: Sequence[Setting], sources: Sequence[Path], stage: Path) -> dict[Job, Any]:
    """Settings that agree on all the parameters of a notebook share its one execution."""
    import nbformat

    jobs: dict[str, Job] = {}
    notebooks = {source: nbformat.read(source, 4) for source in sources}
    for setting in settings:
        for source in reversed(sources):  # the last chapters are the slowest, so they start first
            cells = [
                c for c in notebooks[source].cells if "parameters" in c.metadata.get("tags", [])
            ]
            declared = re.findall(r"^(\w+) *[:=]", "\n".join(c.source for c in cells), re.MULTILINE)
            values = {n: v for n, v in (setting.parameters | {"out": "."}).items() if n in declared}
            job = jobs.setdefault(f"{source}{values}", Job(source, values, stage / str(len(jobs))))
            job.users += 1
            setting.jobs.insert(0, job)
    return {job: notebooks[job.source] for job in jobs.values()}


def _work(kernel: Kernel, waiting: Iterator[tuple[Job, Any]], finished: SimpleQueue[Job]) -> None:
    for job, notebook in waiting:
        if kernel.closed:
            return
        try:
            job.folder.mkdir()
            job.notebook = kernel.execute(notebook, job.parameters, job.folder)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            if hasattr(error, "ename"):
                cause = "cell {exec_count} raised {ename}: {evalue}".format(**vars(error))
            job.error = f"{job.source.name} failed: {cause}"
        finished.put(job)


def run(settings: Sequence[Setting], notebooks: Path, root: Path, code: bool = True) -> None:
    """Fill in each setting's `results` or `error`. Only a complete run reaches its folder."""
    sources = sorted(notebooks.glob("[!.]*.ipynb"))
    if not sources:
        raise InputError(f"{notebooks} holds no notebooks. `featurebook init` copies them out.")
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="featurebook-")))
        _prepare_tables(settings, sources, scratch)
        stage, kernels = stack.enter_context(staging(root)), []
        for _ in range(
            min(
                len(getattr(os, "sched_getaffinity", lambda _: range(os.cpu_count() or 1))(0)),
                MAX_KERNELS,
            )
        ):
            kernels.append(Kernel(scratch, {HANDOVER: str(scratch)}))
            stack.callback(kernels[-1].kill)
        import papermill  # noqa: F401  (slow: done once, here, while the kernels warm up)

        from featurebook.outputs import publish

        jobs, finished = _plan(settings, sources, stage), SimpleQueue[Job]()
        waiting, pending = iter(list(jobs.items())), list(settings)
        bar = stack.enter_context(
            tqdm(total=len(jobs), desc="Running", unit="notebook", leave=False, file=sys.stderr)
        )
        try:
            for kernel in kernels:
                Thread(target=_work, args=(kernel, waiting, finished), daemon=True).start()
            while pending:
                bar.set_postfix_str(finished.get().source.stem, refresh=False)
                bar.update()
                for setting in list(pending):
                    setting.error = next((job.error for job in setting.jobs if job.error), "")
                    if setting.error or all(job.notebook for job in setting.jobs):
                        pending.remove(setting)
                        if not setting.error:
                            setting.results = publish(setting, stage, code)
        except KeyboardInterrupt:
            active = (j for j in jobs if j.folder.exists() and not (j.notebook or j.error))
            raise KeyboardInterrupt(", ".join(job.source.name for job in active)) from None
