"""A Jupyter kernel that papermill uses for one notebook after another."""

import logging
import os
import subprocess
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from jupyter_core.utils import run_sync

# Garbage collection would rescan the libraries' objects, which never become garbage.
WARM_UP = "import gc; gc.disable(); import featurebook.notebook; gc.freeze(); gc.enable()"
RESET = "__import__('gc').freeze(); get_ipython().reset(); get_ipython().execution_count = 1; __import__('os').chdir({!r})"
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class Kernel:
    """Starts at once, and warms up while the caller imports papermill."""

    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        self.folder, self.client, self.closed = folder, None, False
        self.environment = os.environ | ONE_THREAD | environment | {"IPYTHONDIR": str(folder)}
        self.environment.pop("MPLBACKEND", None)
        self._start()

    def _start(self) -> None:
        self.manager = KernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # not a user's own "python3"
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
            transport_encryption="auto",
        )
        arguments = ["--HistoryManager.enabled=False", f"--IPKernelApp.code_to_run={WARM_UP}"]
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.manager.start_kernel(
            extra_arguments=arguments, cwd=str(self.folder), env=self.environment, **silent
        )

    def _connect(self) -> Any:
        """Kernels that start together can race for a port, so a failed start is tried again."""
        for _ in range(3):
            if self.closed:
                break
            if not self.manager.is_alive():
                self._stop()
                self._start()
            if self.client is not None:
                return self.client
            client: Any = self.manager.client()
            client.start_channels(hb=False)
            try:
                run_sync(client.wait_for_ready)(timeout=60)
            except RuntimeError:
                client.stop_channels()
                self._stop()
            else:
                client.allow_stdin, self.client = False, client
                return client
        raise RuntimeError("The kernel did not start.")

    def execute(self, notebook: Any, parameters: dict[str, Any], folder: Path) -> Any:
        """Run a notebook with papermill, in `folder` and in an empty namespace."""
        import papermill
        from papermill.clientwrap import PapermillNotebookClient
        from papermill.engines import Engine, papermill_engines

        class OnOpenClient(Engine):  # the stock engine reconnects for each notebook, and leaks
            @classmethod
            def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, **kw: Any) -> Any:
                runner = PapermillNotebookClient(
                    nb_man, km=kw["km"], timeout=None, record_timing=False
                )
                runner.kc = kw["kc"]
                return runner.execute()

        papermill_engines.register("featurebook", OnOpenClient)
        logging.getLogger("traitlets").disabled = True  # a dead kernel is reported by the caller
        client = self._connect()
        run_sync(client.execute_interactive)(RESET.format(str(folder)), silent=True, timeout=60)
        options = {"engine_name": "featurebook", "kernel_name": "python3", "progress_bar": False}
        done = papermill.execute_notebook(
            notebook, None, parameters, km=self.manager, kc=client, **options
        )
        # papermill takes sys.exit(0) for success, and skips the remaining cells in silence.
        if any(
            output.output_type == "error"
            for cell in done.cells
            for output in cell.get("outputs", [])
        ):
            raise RuntimeError("A cell stopped the notebook before its end.")
        done.metadata.papermill.input_path = None
        return done

    def _stop(self) -> None:
        if self.manager.has_kernel:
            self.manager.shutdown_kernel(now=True)
        if self.client is not None:
            self.client.stop_channels()
        self.client = None

    def kill(self) -> None:
        """End the process. Safe to call while another thread is running a notebook on it."""
        self.closed = True
        if process := getattr(self.manager.provisioner, "process", None):
            process.kill()
            process.wait()
        self.manager.cleanup_connection_file()
