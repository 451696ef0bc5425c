"""A Jupyter kernel that papermill uses for one notebook after another."""

import filecmp
import logging
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from threading import Lock, Thread
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from jupyter_core.utils import run_sync

from featurebook.parameters import HOME
from featurebook.sharing import FOLDER_VARIABLE

# The collector would keep rescanning the libraries' objects, which never become garbage.
WARM_UP = "import gc; gc.disable(); import featurebook.lesson.notebook, featurebook.evaluation.cross_validation\n"
WARM_UP += "gc.freeze(); gc.enable()"
RESET = "import os, sys; os.chdir({!r}); sys.path.append({!r})\n"
RESET += "get_ipython().reset(); get_ipython().execution_count = 1"
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_IMPORTING = Lock()


class Kernel:
    """A kernel process, and the thread that does `work` on it."""

    def __init__(self, folder: Path, work: Callable[[Any], None]) -> None:
        scratch = dict.fromkeys([FOLDER_VARIABLE, "IPYTHONDIR"], str(folder))
        self.environment = os.environ | ONE_THREAD | scratch
        self.environment.pop("MPLBACKEND", None)
        self.folder, self.closed = folder, False
        self.manager: Any = None
        self.client: Any = None
        self.thread = Thread(target=self._serve, args=[work], daemon=True)
        logging.getLogger("traitlets").disabled = True  # the caller reports a dead kernel

    def _serve(self, work: Callable[[Any], None]) -> None:
        try:
            work(self)
        finally:  # sockets left to the garbage collector can hang the process
            self._stop()

    def _start(self) -> None:
        """Make sure of a live kernel. Starts can race for a port, so a failed one is retried."""
        for _ in range(3):
            if self.closed or (self.client and self.manager.is_alive()):
                break
            self._stop()
            self.manager = KernelManager(
                kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # not a user's "python3"
                client_class="jupyter_client.asynchronous.AsyncKernelClient",
                transport_encryption="auto",
            )
            launch: Any = {"cwd": str(self.folder), "env": self.environment}
            launch |= dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
            self.manager.start_kernel(extra_arguments=["--HistoryManager.enabled=False"], **launch)
            self.client = self.manager.client(allow_stdin=False)
            self.client.start_channels(hb=False)
            self.client.kernel_info()  # asked first, so that the handshake overlaps the warm-up
            self.client.execute(WARM_UP, silent=True)
            try:
                run_sync(self.client.wait_for_ready)(timeout=60)
            except RuntimeError:
                self._stop()
        if self.closed or not self.client:
            raise RuntimeError("The kernel did not start.")

    def execute(self, source: Path, parameters: dict[str, Any], folder: Path) -> Any:
        """Run a notebook with papermill, in `folder` and in an empty namespace."""
        self._start()
        with _IMPORTING:  # slow, so left until the kernels are warming up
            import nbformat
            import papermill
            from papermill.clientwrap import PapermillNotebookClient
            from papermill.engines import Engine, papermill_engines

        class OnOpenClient(Engine):  # the stock engine reconnects for each notebook, and leaks
            @classmethod
            def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, **kw: Any) -> Any:
                # Printed text arrives in pieces that depend on timing, so they are joined.
                runner = PapermillNotebookClient(nb_man, kw["km"], coalesce_streams=True)
                runner.kc = kw["kc"]
                return runner.execute()

        papermill_engines.register("featurebook", OnOpenClient)
        self.client.execute(RESET.format(str(folder), str(source.absolute().parent)), silent=True)
        notebook = nbformat.read(source, 4)
        options = {"km": self.manager, "kc": self.client, "progress_bar": False}
        try:
            done = papermill.execute_notebook(notebook, None, parameters, "featurebook", **options)
        finally:  # an edited notebook may have changed a library's settings
            stock = HOME / "notebooks" / source.name
            if not (stock.exists() and filecmp.cmp(source, stock, shallow=False)):
                self._stop()
        done.metadata.papermill.input_path = None
        # papermill takes sys.exit(0) for success, and skips the remaining cells in silence.
        if any(o.output_type == "error" for cell in done.cells for o in cell.get("outputs", [])):
            raise RuntimeError("A cell stopped the notebook before its end.")
        return done

    def _kill(self) -> None:
        if process := getattr(getattr(self.manager, "provisioner", None), "process", None):
            process.kill()
            process.wait()

    def _stop(self) -> None:
        self._kill()
        if self.client:
            self.client.stop_channels()
        if self.manager:
            self.manager.cleanup_resources()
        self.manager = self.client = None

    def close(self) -> None:
        """End the process, whatever it is doing, and wait until its thread has tidied up."""
        self.closed = True
        while self.thread.is_alive():
            self._kill()
            self.thread.join(0.05)
