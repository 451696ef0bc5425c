"""A Jupyter kernel that executes one notebook after another, and so imports its libraries once."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from queue import Empty
from uuid import uuid4

import zmq
from jupyter_client.asynchronous import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from jupyter_client.provisioning import LocalProvisioner
from jupyter_core.utils import run_sync

START_ATTEMPTS = 3  # kernels that start together can race for a port
START_SECONDS = 60
POLL_SECONDS = 0.1
WARM_UP = "from featurebook import analyse"  # it imports most of what any built-in notebook does
RESET = "from featurebook.command.kernel_state import reset; reset({!r}, {!r}, {!r})"


class KernelError(RuntimeError):
    """A kernel could not be made ready for a notebook."""


class Connection:
    """One kernel process, and the sockets to it."""

    def __init__(self, scratch: Path, variables: Mapping[str, str]) -> None:
        self.manager = KernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # not a user's own "python3"
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
            connection_file=str(scratch / f"kernel-{uuid4().hex}.json"),
            # Some builds of libzmq lack Curve. Messages are still signed, and stay on loopback.
            transport_encryption="auto" if zmq.has("curve") else "disabled",
        )
        self.manager.start_kernel(
            extra_arguments=["--HistoryManager.enabled=False"],
            cwd=str(scratch),
            env=_environment(scratch) | dict(variables),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        client = self.manager.client()
        assert isinstance(client, AsyncKernelClient)
        self.client: AsyncKernelClient = client
        # With a channel for stdin, a cell that calls input() would wait for ever.
        self.client.start_channels(hb=False, stdin=False)

    def answers(self) -> bool:
        """Wait for the kernel to start, and say whether it has."""
        try:
            run_sync(self.client.wait_for_ready)(timeout=START_SECONDS)
        except RuntimeError:
            return False
        return True

    def warm_up(self) -> None:
        """Begin the slow imports, and do not wait for them."""
        self.client.execute(WARM_UP, silent=True, stop_on_error=False)

    def reset(self, working_folder: Path, notebook_folder: Path, is_last: bool) -> None:
        """Clear away the last notebook, and wait until that is done."""
        code = RESET.format(str(working_folder), str(notebook_folder), is_last)
        request = self.client.execute(code, silent=True)
        while self.manager.is_alive():
            with suppress(Empty):
                reply = run_sync(self.client.get_shell_msg)(timeout=POLL_SECONDS)
                if reply["parent_header"].get("msg_id") != request:
                    continue
                if reply["content"]["status"] != "ok":
                    raise KernelError(f"The kernel is unusable: {reply['content'].get('evalue')}")
                return
        raise KernelError("The kernel died before the first cell.")

    def kill(self) -> None:
        """End the process and its workers. A graceful shutdown is slow, and has nothing to save."""
        provisioner = self.manager.provisioner
        process = provisioner.process if isinstance(provisioner, LocalProvisioner) else None
        if provisioner and process:
            run_sync(provisioner.kill)()  # this ends the whole process group
            process.wait()

    def close(self) -> None:
        """Sockets that are left to the garbage collector can hang the command as it exits."""
        self.kill()
        self.client.stop_channels()
        self.manager.cleanup_resources()


class Kernel:
    """A kernel that is started again whenever it has been stopped or has died.

    One thread uses it. Another may call `abandon`. `variables` are added to its environment.
    """

    def __init__(self, scratch: Path, variables: Mapping[str, str]) -> None:
        self._scratch = scratch
        self._variables = variables
        self._connection: Connection | None = None
        self._abandoned = False

    def connect(self) -> Connection:
        """The live kernel, or else a new one."""
        if self._connection and self._connection.manager.is_alive():
            return self._connection
        for _ in range(START_ATTEMPTS):
            self.stop()
            if self._abandoned:
                break
            self._connection = Connection(self._scratch, self._variables)
            if self._connection.answers():
                return self._connection
        self.stop()
        raise KernelError("The kernel did not start.")

    def stop(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def abandon(self) -> None:
        """End the process whatever it is doing, and start no other."""
        self._abandoned = True
        connection = self._connection
        if connection:
            connection.kill()


def _environment(scratch: Path) -> dict[str, str]:
    environment = dict(os.environ)
    environment["IPYTHONDIR"] = str(scratch)  # keeps out the user's start-up scripts
    environment.pop("MPLBACKEND", None)  # with another backend, figures vanish without a word
    return environment
