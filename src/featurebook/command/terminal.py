"""What the command prints, and how it takes being told to stop."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Self

from tqdm import tqdm

from featurebook.parameters import with_flags

# Ctrl-C, `kill`, and the closing of the terminal. Windows has no signal for the last.
STOP_SIGNALS = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP")]
LOG_SECONDS = 10.0
BAR = "{percentage:3.0f}% |{bar:20}| {elapsed} {desc}"


def tell(*lines: str) -> None:
    """Print a result, with any parameter that it names as a flag."""
    for line in lines:
        print(with_flags(line))


def warn(message: str) -> None:
    """Print a warning or an error likewise, above the progress bar if there is one."""
    with suppress(OSError):  # the terminal may have been closed
        tqdm.write(f"featurebook: {with_flags(message)}", file=sys.stderr)


class Progress:
    """A bar in a terminal. A log cannot be redrawn, so it gets a line now and then instead.

    An interruption that passes through it takes the steps under way as its message.
    """

    def __enter__(self) -> Self:
        self._bar = tqdm(total=1, desc="starting", bar_format=BAR, leave=False, disable=None)
        self._started = self._logged = time.monotonic()
        self._steps = ""
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._bar.close()
        if isinstance(error, KeyboardInterrupt):
            raise KeyboardInterrupt(self._steps) from None

    def show(self, steps: str, done: int, total: int) -> None:
        self._steps = steps
        self._bar.n = done / total
        self._bar.set_description_str(steps)
        if self._bar.disable and time.monotonic() - self._logged >= LOG_SECONDS:
            self._logged = time.monotonic()
            elapsed = tqdm.format_interval(self._logged - self._started)
            with suppress(OSError):
                print(f"{elapsed} {done} of {total} cells: {steps}", file=sys.stderr)


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Turn the first request to stop into a KeyboardInterrupt, so that clean-up code runs."""
    earlier = {stop: signal.getsignal(stop) for stop in STOP_SIGNALS}
    for stop, handler in earlier.items():
        under_nohup = stop.name == "SIGHUP" and handler == signal.SIG_IGN
        if not under_nohup:
            signal.signal(stop, _interrupt)
    try:
        yield
    finally:
        for stop, handler in earlier.items():
            signal.signal(stop, handler)


def ignore_stops() -> None:
    """Let what is left of the command finish: stopping now would leave things half done."""
    for stop in STOP_SIGNALS:
        signal.signal(stop, signal.SIG_IGN)


def _interrupt(number: int, frame: FrameType | None) -> None:
    # A closing terminal signals twice, and people press Ctrl-C again while the clean-up runs.
    ignore_stops()
    raise KeyboardInterrupt
