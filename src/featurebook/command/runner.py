"""Execute the notebooks for one or more settings, and hand each finished set on."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import pyarrow as pa
from tqdm import tqdm

from featurebook.errors import InputError
from featurebook.command.kernel import Kernel
from featurebook.command.outputs import Destination, publish, staging
from featurebook.tables.dataset import open_table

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
        table = open_table(setting.parameters, scratch)
        pa.default_memory_pool().release_unused()
        table.roles(setting.parameters)
        setting.facts = {"name": table.name, "sha256": table.checksum, "path": table.path}
        files = ["report.html", "results.json", "parameters.yaml"]
        files += [f"features{table.suffix}", f"features_searched{table.suffix}"]
        files += [f"notebooks/{source.name}" for source in sources]
        Destination(setting.out, [table.path, *sources]).check(files)


def _plan(settings: Sequence[Setting], sources: Sequence[Path], stage: Path) -> list[Job]:
    """Settings that agree on all the parameters of a notebook share its one execution."""
    jobs: dict[str, Job] = {}
    declared = {source: _declared(source) for source in sources}
    for setting in settings:
        for source in reversed(sources):  # the last chapters are the slowest, so they start first
            offered = (setting.parameters | {"out": "."}).items()
            values = {name: value for name, value in offered if name in declared[source]}
            job = jobs.setdefault(f"{source}{values}", Job(source, values, stage / str(len(jobs))))
            job.users += 1
            setting.jobs.insert(0, job)
    return list(jobs.values())


def _declared(source: Path) -> list[str]:
    try:
        cells = json.loads(source.read_bytes())["cells"]
        code = [c["source"] for c in cells if "parameters" in c["metadata"].get("tags", [])]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{source} is not a valid notebook: {error}") from error
    return re.findall(r"^(\w+) *[:=]", "\n".join(map("".join, code)), re.MULTILINE)


def _work(waiting: Iterator[Job], finished: SimpleQueue[Job], kernel: Kernel) -> None:
    for job in waiting:
        try:
            job.folder.mkdir()
            job.notebook = kernel.execute(job.source, job.parameters, job.folder)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            if hasattr(error, "exec_count"):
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
        stage = stack.enter_context(staging(root))
        jobs, finished, pending = _plan(settings, sources, stage), SimpleQueue[Job](), [*settings]
        work = partial(_work, iter(jobs), finished)
        bar = stack.enter_context(tqdm(jobs, "Running", unit="notebook", leave=False))
        try:
            for _ in range(min(joblib.cpu_count(), MAX_KERNELS, len(jobs))):
                stack.enter_context(closing(Kernel(scratch, work))).thread.start()
            while pending:
                bar.set_postfix_str(finished.get().source.stem, refresh=False)
                bar.update()
                for setting in list(pending):
                    setting.error = next((job.error for job in setting.jobs if job.error), "")
                    if setting.error or all(job.notebook for job in setting.jobs):
                        pending.remove(setting)
                        setting.results = {} if setting.error else publish(setting, stage, code)
        except KeyboardInterrupt:
            active = (j for j in jobs if j.folder.exists() and not (j.notebook or j.error))
            raise KeyboardInterrupt(", ".join(job.source.name for job in active)) from None
