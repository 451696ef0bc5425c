"""Jupyter kernels that each execute one notebook after another, and so import libraries once."""

import logging
import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import cast
from uuid import uuid4

import joblib
import zmq
from jupyter_client.asynchronous import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from jupyter_client.provisioning import LocalProvisioner
from jupyter_core.utils import run_sync

MAX_KERNELS = 4  # each holds its own libraries in memory, and there are few notebooks to share out
CORE_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
START_ATTEMPTS = 3  # kernels that start together can race for a port
START_SECONDS = 300  # it includes the warm-up, which is slow just after an installation
WARM_UP = "from featurebook import analyse"  # it imports most of what any built-in notebook does


class Kernel:
    """A process and the sockets to it. One thread uses it, but another may call `abandon`."""

    def __init__(self, scratch: Path, environment: Mapping[str, str]) -> None:
        self._scratch = scratch
        self._environment = environment
        self._lock = Lock()
        self._is_launched = False
        self._has_answered = False
        self._is_abandoned = False

    def launch(self) -> None:
        """Start the process unless there is one, and do not wait for it."""
        with self._lock:
            if self._is_abandoned:
                raise RuntimeError("The run has been stopped.")
            if self._is_launched:
                return
            self.manager = KernelManager(
                kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # not a user's own "python3"
                connection_file=str(self._scratch / f"kernel-{uuid4().hex}.json"),
                client_factory=AsyncKernelClient,
                # Some builds of libzmq lack Curve. Messages are still signed, and stay on loopback.
                transport_encryption="auto" if zmq.has("curve") else "disabled",
            )
            self.manager.start_kernel(
                extra_arguments=["--HistoryManager.enabled=False"],
                cwd=str(self._scratch),
                env=dict(self._environment),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            self.client = cast(AsyncKernelClient, self.manager.client())
            self._is_launched = True
            # With a channel for stdin, a cell that calls input() would wait for ever.
            self.client.start_channels(hb=False, stdin=False)

    def connect(self) -> None:
        """Wait until the process answers, and launch another if it does not."""
        if self._has_answered:
            return
        for _ in range(START_ATTEMPTS):
            self.launch()
            with suppress(RuntimeError):
                run_sync(self.client.wait_for_ready)(timeout=START_SECONDS)
                self._has_answered = True
                return
            self.stop()
        raise RuntimeError("The kernel did not start.")

    def stop(self) -> None:
        """Sockets that are left to the garbage collector can hang the command as it exits."""
        with self._lock:
            if self._is_launched:
                self._kill()
                self.client.stop_channels()
                self.manager.cleanup_resources()
            self._is_launched = self._has_answered = False

    def abandon(self) -> None:
        """End the process whatever it is doing, and launch no other."""
        with self._lock:
            self._is_abandoned = True
            if self._is_launched:
                self._kill()

    def _kill(self) -> None:
        """A graceful shutdown is slow, and has nothing to save."""
        provisioner = self.manager.provisioner
        if isinstance(provisioner, LocalProvisioner) and provisioner.process:
            run_sync(provisioner.kill)()  # this ends its workers too
            provisioner.process.wait()


@contextmanager
def launched_kernels(most: int, scratch: Path, warm_up: bool) -> Iterator[list[Kernel]]:
    """Kernels that start, and make their slow imports, while the caller makes its own."""
    logging.getLogger("traitlets").disabled = True  # a job reports its own dead kernel
    environment = os.environ | {"IPYTHONDIR": str(scratch)}  # keeps out the user's start-up scripts
    environment.pop("MPLBACKEND", None)  # with another backend, figures vanish without a word
    cores = int(joblib.cpu_count())
    count = min(cores, MAX_KERNELS, most)
    if count > 1:  # they share out the cores, or their threads would get in each other's way
        environment |= dict.fromkeys(CORE_LIMITS, str(cores // count))

    kernels = [Kernel(scratch, environment) for _ in range(count)]
    with ExitStack() as running:
        for kernel in kernels:
            running.callback(kernel.stop)
            kernel.launch()
            if warm_up:
                kernel.client.execute(WARM_UP, silent=True, stop_on_error=False)
        yield kernels
