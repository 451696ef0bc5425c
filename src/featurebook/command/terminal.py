"""What the command prints, and how it takes being told to stop."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from tqdm import tqdm

from featurebook.parameters import with_flags

# Ctrl-C, `kill`, and the closing of the terminal. Windows has no signal for the last.
STOP_SIGNALS = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def tell(message: str) -> None:
    """Print a result, with any parameter that it names as a flag."""
    print(with_flags(message))


def warn(message: str) -> None:
    """Print a warning or an error likewise, above the progress bar if there is one."""
    with suppress(OSError):  # the terminal may have been closed
        tqdm.write(f"featurebook: {with_flags(message)}", file=sys.stderr)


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
