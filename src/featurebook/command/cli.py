"""The `featurebook` command. Slow imports wait until the arguments are known to be good."""

import gc
import io
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from featurebook.command.arguments import parse
from featurebook.command.jobs import REPORT, SWEEP_INDEX, Options, Outcome
from featurebook.command.lab import init, open_lab
from featurebook.command.requests import read_requests
from featurebook.command.terminal import stopping_cleanly, tell, warn
from featurebook.errors import InputError

DONE = 0
NOTEBOOK_FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130  # as a shell reports a program that Ctrl-C stopped

OBJECTS_BETWEEN_COLLECTIONS = 1_000_000  # imports make many objects, and little garbage


def main(words: Sequence[str] | None = None) -> int:
    """Carry out a command line, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a name's letters
    with stopping_cleanly():
        try:
            return _dispatch(parse(sys.argv[1:] if words is None else words))
        except (InputError, OSError) as error:
            warn(str(error))
            return BAD_INPUT
        except KeyboardInterrupt as stop:
            during = f" during {stop}" if str(stop) else ""
            warn(f"interrupted{during}. Earlier results are unchanged.")
            return INTERRUPTED


def _dispatch(arguments: Namespace) -> int:
    match arguments.command:
        case "run" | "sweep":
            return _run(arguments)
        case "apply":
            _apply(arguments)
        case "lab":
            open_lab(arguments.folder, arguments.for_jupyter)
        case "init":
            init(arguments.folder)
    return DONE


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """Keep the garbage collector from rescanning the large libraries that a command imports."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    yield
    gc.freeze()  # spares the interpreter a last, long collection as it exits


@_collecting_rarely()
def _run(arguments: Namespace) -> int:
    requests, options = read_requests(arguments)
    # An optional format checker, which jsonschema would spend most of a second loading.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from featurebook.command.runner import run

    outcomes = run(requests, options)
    _tell_outcomes(outcomes, options)
    return NOTEBOOK_FAILED if any(outcome.error for outcome in outcomes) else DONE


@_collecting_rarely()
def _apply(arguments: Namespace) -> None:
    from featurebook.command.apply import apply

    for line in apply(arguments.run_folder, arguments.table, arguments.out, arguments.sheet):
        tell(line)


def _tell_outcomes(outcomes: Sequence[Outcome], options: Options) -> None:
    failures = [outcome for outcome in outcomes if outcome.error]
    for failure in failures:
        warn(f"{failure.request.name}: {failure.error}" if options.is_sweep else failure.error)
    if len(failures) == len(outcomes):
        return
    if options.is_sweep:
        print(f"Comparison: {options.out / SWEEP_INDEX}")
        return
    for line in summary(outcomes[0].results):
        tell(line)
    print(f"Report: {options.out / REPORT}")


def summary(results: Mapping[str, object]) -> list[str]:
    """The notes, cautions and advice of a run. A user's own notebooks may have saved none."""
    lines: list[str] = []
    match results.get("data"):
        case {"notes": [*notes]}:
            lines += map(str, notes)
    match results.get("cautions"):
        case [*cautions]:
            for caution in cautions:
                if isinstance(caution, dict) and "message" in caution:
                    lines.append(f"Caution: {caution['message']}")
    match results.get("advice"):
        case str(advice):
            lines.append(advice)
    return lines
