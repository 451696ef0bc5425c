"""The `featurebook` command. Slow imports wait until the arguments are known to be good."""

import io
import sys
from argparse import Namespace
from collections.abc import Sequence

from featurebook.command.arguments import READING, parse
from featurebook.command.jobs import REPORT, SWEEP_INDEX, Options, Outcome, Results
from featurebook.command.lab import init, open_lab
from featurebook.command.requests import read_requests
from featurebook.command.terminal import stopping_cleanly, tell, warn
from featurebook.errors import InputError

DONE = 0
NOTEBOOK_FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130  # as a shell reports a program that Ctrl-C stopped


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
        case "export":
            _export(arguments)
        case "lab":
            open_lab(arguments.folder, arguments.for_jupyter)
        case "init":
            init(arguments.folder)
    return DONE


def _run(arguments: Namespace) -> int:
    requests, options = read_requests(arguments)
    from featurebook.command.runner import run

    outcomes = run(requests, options)
    failures = [outcome for outcome in outcomes if outcome.error]
    if len(failures) == len(outcomes) and all(failure.refused for failure in failures):
        raise InputError(failures[0].error)
    for failure in failures:
        warn(f"{failure.request.name}: {failure.error}" if options.is_sweep else failure.error)
    if len(failures) < len(outcomes):
        _tell_result(outcomes, options)
    return NOTEBOOK_FAILED if failures else DONE


def _apply(arguments: Namespace) -> None:
    from featurebook.command.apply import apply

    reading = {name: getattr(arguments, name) for name in READING}
    lines = apply(
        arguments.run_folder, arguments.table, arguments.out, arguments.reasons, **reading
    )
    for line in lines:
        tell(line)


def _export(arguments: Namespace) -> None:
    from featurebook.command.exporting import export

    lines = export(
        arguments.run_folder, arguments.to, arguments.out, arguments.dialect, arguments.table
    )
    for line in lines:
        tell(line)


def _tell_result(outcomes: Sequence[Outcome], options: Options) -> None:
    if options.is_sweep:
        print(f"Comparison: {options.out / SWEEP_INDEX}")
        return
    for line in summary(outcomes[0].results):
        tell(line)
    print(f"Report: {options.out / REPORT}")


def summary(results: Results) -> list[str]:
    """The notes, cautions and advice of a run. Without the report's notebook there are none."""
    lines = list(results.get("data", {}).get("notes", []))
    lines += [f"Caution: {caution['message']}" for caution in results.get("cautions", [])]
    if "advice" in results:
        lines.append(results["advice"])
    return lines
