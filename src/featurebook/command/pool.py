"""Several kernels, each taking the next task from one queue."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Generic, Self, TypeVar

import joblib
from jupyter_core.utils import ensure_event_loop

from featurebook.command.kernel import POLL_SECONDS, Kernel

MAX_KERNELS = 4  # each holds its own libraries in memory, and there are few chapters to share out

Result = TypeVar("Result")


def most_kernels() -> int:
    return min(int(joblib.cpu_count()), MAX_KERNELS)


class KernelPool(Generic[Result]):
    """Kernels that warm up from the moment the pool is entered, and are killed as it is left.

    Parameters
    ----------
    scratch : Path
        The folder in which the kernels share their work.
    tasks : int
        How many tasks there will be.
    """

    def __init__(self, scratch: Path, tasks: int) -> None:
        size = min(most_kernels(), tasks)
        self._kernels = [Kernel(scratch) for _ in range(size)]
        self._threads = [
            Thread(target=self._serve, args=[kernel], daemon=True) for kernel in self._kernels
        ]
        self._waiting = SimpleQueue[Callable[[Kernel], Result] | None]()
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

    def submit(self, task: Callable[[Kernel], Result]) -> None:
        """Queue a task. It must report a failure in its result, and not raise."""
        self._waiting.put(task)

    def stop_when_done(self) -> None:
        """There are no more tasks, so each kernel may stop as soon as it finds the queue empty."""
        for _ in self._kernels:
            self._waiting.put(None)

    def next_result(self) -> Result:
        """Wait for any task to finish."""
        while True:
            with suppress(Empty):  # on Windows, Ctrl-C cannot end a wait that has no time limit
                return self._finished.get(timeout=POLL_SECONDS)

    def _serve(self, kernel: Kernel) -> None:
        try:
            with suppress(Exception):  # the first task tries again, and reports the cause
                kernel.connect()
            for task in iter(self._waiting.get, None):
                if self._closed:
                    break
                self._finished.put(task(kernel))
        finally:
            kernel.stop()
            ensure_event_loop().close()  # jupyter_client opens one for each thread, and leaves it
