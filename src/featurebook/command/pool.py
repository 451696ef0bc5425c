"""Several kernels, each taking the next batch of tasks from one queue."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Generic, Self, TypeVar

import joblib
from jupyter_core.utils import ensure_event_loop

from featurebook.command.kernel import POLL_SECONDS, Kernel

MAX_KERNELS = 4  # each holds its own libraries in memory, and there are few notebooks to share out
CORE_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")

Result = TypeVar("Result")


class KernelPool(Generic[Result]):
    """Kernels that start from the moment the pool is entered, and are killed as it is left.

    Parameters
    ----------
    scratch : Path
        A folder for the kernels' own files.
    batches : int
        How many batches there will be.
    warm_up : bool
        Whether each kernel begins the built-in notebooks' imports as soon as it has started.
    """

    def __init__(self, scratch: Path, batches: int, warm_up: bool) -> None:
        cores = int(joblib.cpu_count())
        size = min(cores, MAX_KERNELS, batches)
        # Several kernels share out the cores, or their threads would get in each other's way.
        limits = dict.fromkeys(CORE_LIMITS, str(cores // size)) if size > 1 else {}
        self._kernels = [Kernel(scratch, limits) for _ in range(size)]
        self._warm_up = warm_up
        self._threads = [
            Thread(target=self._serve, args=[kernel], daemon=True) for kernel in self._kernels
        ]
        self._waiting = SimpleQueue[Sequence[Callable[[Kernel], Result]] | None]()
        self._finished = SimpleQueue[Result]()
        self._closed = False

    def __enter__(self) -> Self:
        logging.getLogger("traitlets").disabled = True  # a task reports its own dead kernel
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closed = True
        self.stop_when_done()  # wakes any thread that has nothing to do
        for kernel in self._kernels:
            kernel.abandon()
        for kernel, thread in zip(self._kernels, self._threads, strict=True):
            while thread.is_alive():
                kernel.abandon()  # again, in case the process was only just being started
                thread.join(POLL_SECONDS)

    def submit(self, batch: Sequence[Callable[[Kernel], Result]]) -> None:
        """Queue tasks for one kernel to do in turn. Each must report a failure, and not raise."""
        self._waiting.put(batch)

    def stop_when_done(self) -> None:
        """There are no more batches, so a kernel may stop as soon as it finds none waiting."""
        for _ in self._kernels:
            self._waiting.put(None)

    def next_result(self) -> Result:
        """Wait for any task to finish."""
        while True:
            with suppress(Empty):  # on Windows, Ctrl-C cannot end a wait that has no time limit
                return self._finished.get(timeout=POLL_SECONDS)

    def _serve(self, kernel: Kernel) -> None:
        loop = ensure_event_loop(prefer_selector_loop=True)  # pyzmq needs that kind on Windows
        try:
            with suppress(Exception):  # the first task tries again, and reports the cause
                connection = kernel.connect()
                if self._warm_up:
                    connection.warm_up()
            for task in chain.from_iterable(iter(self._waiting.get, None)):
                if self._closed:
                    break
                self._finished.put(task(kernel))
        finally:
            kernel.stop()
            loop.close()
