"""Execute jobs with papermill. Each leaves its files, and its executed notebook, in a folder."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_core.utils import ensure_event_loop
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import NotebookExecutionManager

from featurebook.command.chapters import MAY_FAIL
from featurebook.command.jobs import Job
from featurebook.command.kernel import Kernel
from featurebook.command.terminal import Progress
from featurebook.errors import InputError
from featurebook.output.workspace import NO_ROOM

REDRAW_SECONDS = 0.25
RESET = "from featurebook.command.kernel_state import reset; reset({!r}, {!r}, {!r})"


def execute_all(
    batches: Sequence[Sequence[Job]], kernels: Sequence[Kernel], stage: Path, progress: Progress
) -> None:
    """Each kernel takes the next batch that is waiting, until no request can use any more."""
    jobs = list(chain.from_iterable(batches))
    cells = sum(len(job.chapter.notebook["cells"]) for job in jobs)
    waiting = iter(batches)
    with ThreadPoolExecutor(len(kernels)) as threads:
        try:
            workers = [threads.submit(_serve, kernel, waiting, stage) for kernel in kernels]
            while any(job.is_wanted for job in jobs) and wait(workers, REDRAW_SECONDS).not_done:
                steps = ", ".join(dict.fromkeys(job.step for job in jobs if job.step))
                progress.show(steps, sum(job.cells_done for job in jobs), cells)
        finally:
            for kernel in kernels:
                kernel.abandon()
    for worker in workers:
        worker.result()  # raises what no notebook is to blame for, such as a full disk


def _serve(kernel: Kernel, waiting: Iterator[Sequence[Job]], stage: Path) -> None:
    with closing(ensure_event_loop(prefer_selector_loop=True)):  # pyzmq needs that kind on Windows
        for job in chain.from_iterable(waiting):
            if job.is_wanted:
                _execute(job, kernel, stage / job.folder)
        kernel.stop()  # its memory is then free for the others


def _execute(job: Job, kernel: Kernel, folder: Path) -> None:
    """A failure goes to the job's own requests, since others may still succeed."""
    folder.mkdir()
    job.step = job.chapter.path.name
    try:
        notebook = _run_notebook(job, kernel, folder)
    except Exception as error:
        for request in job.requests:
            request.error = request.error or _explained(error, job, folder)
    else:
        (folder / job.executed).parent.mkdir(exist_ok=True)
        nbformat.write(notebook, folder / job.executed)
    job.step = ""
    if job.chapter.edited or not job.is_wanted:
        kernel.stop()  # there is no telling what state it is in


def _run_notebook(job: Job, kernel: Kernel, folder: Path) -> NotebookNode:
    """papermill's own engine would open a connection for each notebook, and leak it."""
    chapter = job.chapter
    # Given as a notebook and not as a path, in which papermill would try to fill in any braces.
    source = nbformat.from_dict(chapter.notebook)
    options = {"prepare_only": True, "kernel_name": "python3", "language": "python"}
    notebook: NotebookNode = papermill.execute_notebook(source, None, job.parameters, **options)
    notebook.metadata.papermill.input_path = None  # it would be the whole notebook again

    kernel.connect()
    record = NotebookExecutionManager(notebook, progress_bar=False)
    # Printed text arrives in pieces that depend on timing, so they are joined.
    client = ReportingClient(record, kernel.manager, coalesce_streams=True, on_cell_error=_fail)
    client.kc = kernel.client
    client.job = job
    reset = RESET.format(str(folder), str(chapter.path.absolute().parent), chapter.edited)
    reply = client.wait_for_reply(kernel.client.execute(reset, silent=True))["content"]
    if reply["status"] != "ok":
        raise RuntimeError(f"The kernel is unusable: {reply.get('evalue')}")
    record.notebook_start()
    client.execute()
    record.notebook_complete()
    return notebook


class ReportingClient(PapermillNotebookClient):
    """Tells its job how far it is, with any line that a cell keeps rewriting, as `analyse` does."""

    job: Job

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> Any:
        self.job.cells_done = cell_index
        if msg["msg_type"] == "update_display_data":
            news = msg["content"]["data"].get("text/plain", "").partition("\n")[0]
            self.job.step = self.job.chapter.path.name + (f" ({news})" if news else "")
        return super().process_message(msg, cell, cell_index)


def _fail(cell: NotebookNode, cell_index: int, execute_reply: dict[str, Any]) -> None:
    """Left to papermill, sys.exit(0) would pass for success, and skip the other cells."""
    if MAY_FAIL in cell.metadata.tags:
        return
    error = execute_reply["content"]
    if error["ename"] == InputError.__name__:
        raise InputError(error["evalue"])
    raise RuntimeError(f"cell {cell.execution_count} raised {error['ename']}: {error['evalue']}")


def _explained(error: Exception, job: Job, folder: Path) -> Exception:
    if isinstance(error, InputError):
        return error
    message = f"{job.chapter.path.name} failed: {error}"
    # The system does not say which file found no room, so name both places that a kernel writes to.
    if any(os.strerror(number) in message for number in NO_ROOM):
        message += f". It was writing under {folder.parents[1]} or {tempfile.gettempdir()}."
    return RuntimeError(message)
