"""Show that a run is alive, and how far it has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Lock, Thread
from typing import Self

from tqdm import tqdm

REDRAW_SECONDS = 0.25
LOG_SECONDS = 10.0  # a log cannot be redrawn, so it gets a line now and then instead
LAYOUT = "{percentage:3.0f}% |{bar:20}| {elapsed} {desc}"


class Progress:
    """The share of all cells that have run, the time so far, and the steps under way.

    It draws from its own thread, so the clock also moves during one long step. An interruption
    that passes through it takes the names of those steps as its message.
    """

    def __init__(self, cells: int) -> None:
        self._cells = cells
        self._cells_done = 0
        self._steps: dict[object, str] = {}
        self._lock = Lock()
        self._closed = Event()
        self._thread = Thread(target=self._show, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._closed.set()
        self._thread.join()
        if isinstance(error, KeyboardInterrupt):
            raise KeyboardInterrupt(self.steps) from None

    @property
    def steps(self) -> str:
        """What is under way, as in "06_evaluation.ipynb, 07_search.ipynb"."""
        with self._lock:
            return ", ".join(dict.fromkeys(self._steps.values()))

    @contextmanager
    def step(self, name: str) -> Iterator[Callable[[str], None]]:
        """Show a name for a while. It gives a function that adds how far that step has come."""

        def tell(news: str) -> None:
            with self._lock:
                self._steps[tell] = f"{name} ({news})" if news else name

        tell("")
        try:
            yield tell
        finally:
            with self._lock:
                del self._steps[tell]

    def count_cell(self) -> None:
        with self._lock:
            self._cells_done += 1

    def _show(self) -> None:
        with suppress(OSError):  # the terminal may have been closed
            if sys.stderr.isatty():
                self._draw_bar()
            else:
                self._write_lines()

    def _draw_bar(self) -> None:
        with tqdm(total=self._cells, bar_format=LAYOUT, leave=False, dynamic_ncols=True) as bar:
            while not self._closed.wait(REDRAW_SECONDS):
                bar.n = self._cells_done
                bar.set_description_str(self.steps)

    def _write_lines(self) -> None:
        start = time.monotonic()
        while not self._closed.wait(LOG_SECONDS):
            elapsed = tqdm.format_interval(time.monotonic() - start)
            done = f"{self._cells_done} of {self._cells} cells"
            print(f"{elapsed} {done}: {self.steps}", file=sys.stderr)
