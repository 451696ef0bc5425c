"""Execute one job with papermill, and say what it left or why it failed."""

import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import Engine, NotebookExecutionManager, papermill_engines

from featurebook.command.chapters import MAY_FAIL
from featurebook.command.jobs import Job
from featurebook.command.kernel import Connection, Kernel
from featurebook.command.pool import KernelPool
from featurebook.command.progress import Progress
from featurebook.errors import InputError
from featurebook.output.workspace import NO_ROOM

ENGINE = "featurebook"


@dataclass(frozen=True)
class Execution:
    """What a job left.

    Attributes
    ----------
    job : Job
        What was executed.
    folder : Path
        Its working folder, with the files that it wrote.
    notebook : NotebookNode
        The notebook with its outputs.
    error : str
        Why it failed. Empty after a success.
    refused : bool
        Whether the cause was bad input.
    """

    job: Job
    folder: Path
    notebook: NotebookNode = field(default_factory=NotebookNode)
    error: str = ""
    refused: bool = False


def submit(
    batches: Sequence[Sequence[Job]], pool: KernelPool[Execution], parent: Path, progress: Progress
) -> None:
    """Queue all the jobs, each with a working folder of its own in `parent`."""
    folders = (parent / str(number) for number in count())
    for batch in batches:
        pool.submit([partial(_execute, job, next(folders), progress) for job in batch])
    pool.stop_when_done()


def _execute(job: Job, folder: Path, progress: Progress, kernel: Kernel) -> Execution:
    """Run a job in a new folder. A failure is returned, since other jobs may still be wanted."""
    chapter = job.chapter
    try:
        with progress.step(chapter.path.name) as tell:
            folder.mkdir()
            connection = kernel.connect()
            connection.reset(folder, chapter.path.absolute().parent, is_last=chapter.edited)
            notebook = _run_notebook(job, connection, progress.count_cell, tell)
        execution = Execution(job, folder, notebook)
    except Exception as error:
        execution = _failure(job, folder, error)
    if chapter.edited or execution.error:
        kernel.stop()  # there is no telling what state it is in
    return execution


class RelayingClient(PapermillNotebookClient):
    """Passes on a line that a cell keeps rewriting, as `analyse` does to show its progress."""

    tell: Callable[[str], None]

    def process_message(
        self, msg: dict[str, Any], cell: NotebookNode, cell_index: int
    ) -> NotebookNode | None:
        if msg["msg_type"] == "update_display_data":
            self.tell(msg["content"]["data"].get("text/plain", "").partition("\n")[0])
        return super().process_message(msg, cell, cell_index)


class OpenKernelEngine(Engine):
    """Executes on a connection that is already open. The stock engine leaks one a notebook."""

    @classmethod
    def execute_managed_notebook(
        cls,
        nb_man: NotebookExecutionManager,
        kernel_name: str,
        connection: Connection,
        count_cell: Callable[[], None],
        tell: Callable[[str], None],
        **unused: object,
    ) -> None:
        client = RelayingClient(
            nb_man,
            connection.manager,
            coalesce_streams=True,  # printed text arrives in pieces that depend on timing
            on_cell_start=lambda cell, cell_index: _count_if_saved(cell, count_cell),
        )
        client.kc = connection.client
        client.tell = tell
        client.execute()
        for cell in nb_man.nb.cells:
            if cell.cell_type == "code" and MAY_FAIL in cell.metadata.tags:
                cell.outputs = [_without_traceback(output) for output in cell.outputs]


papermill_engines.register(ENGINE, OpenKernelEngine)


def _run_notebook(
    job: Job, connection: Connection, count_cell: Callable[[], None], tell: Callable[[str], None]
) -> NotebookNode:
    # Given as a notebook and not as a path, in which papermill would try to fill in any braces.
    notebook = papermill.execute_notebook(
        nbformat.from_dict(job.chapter.notebook),
        output_path=None,
        parameters=dict(job.parameters),
        engine_name=ENGINE,
        kernel_name="python3",
        language="python",
        progress_bar=False,
        connection=connection,
        count_cell=count_cell,
        tell=tell,
    )
    notebook.metadata.papermill.input_path = None  # it would be the whole notebook again
    # papermill takes sys.exit(0) for success, and skips the remaining cells in silence.
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    if any(output.output_type == "error" for output in outputs):
        raise RuntimeError("A cell stopped the notebook before its end.")
    return notebook


def _count_if_saved(cell: NotebookNode, count_cell: Callable[[], None]) -> None:
    """The cell that papermill adds is not among those that the progress bar expects."""
    if "injected-parameters" not in cell.metadata.tags:
        count_cell()


def _without_traceback(output: NotebookNode) -> NotebookNode:
    """Show an error as one printed line: papermill would fail the run over an error output."""
    if output.output_type != "error":
        return output
    return nbformat.v4.new_output("stream", text=f"{output.ename}: {output.evalue}\n")


def _failure(job: Job, folder: Path, error: Exception) -> Execution:
    if not isinstance(error, papermill.PapermillExecutionError):
        cause = f"{type(error).__name__}: {error}"
    elif error.ename == InputError.__name__:
        return Execution(job, folder, error=error.evalue, refused=True)
    else:
        cause = f"cell {error.exec_count} raised {error.ename}: {error.evalue}"
    # The system does not say which file found no room, so name both places that a kernel writes to.
    if any(os.strerror(number) in cause for number in NO_ROOM):
        cause += f". It was writing under {folder.parents[1]} or {tempfile.gettempdir()}."
    return Execution(job, folder, error=f"{job.chapter.path.name} failed: {cause}")
