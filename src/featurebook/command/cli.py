"""The `featurebook` command. Slow imports wait until the arguments are known to be good."""

import io
import sys
from argparse import Namespace
from collections.abc import Sequence

from featurebook.command.arguments import READING, parse
from featurebook.command.lab import init, open_lab, warn_of_old_copies
from featurebook.command.requests import REPORT, SWEEP_INDEX, Options, Request, read_requests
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


def _dispatch(given: Namespace) -> int:
    match given.command:
        case "run" | "sweep":
            return _run(*read_requests(given))
        case "apply":
            from featurebook.command.apply import apply

            reading = {name: getattr(given, name) for name in READING}
            tell(*apply(given.run_folder, given.table, given.out, given.reasons, **reading))
        case "export":
            from featurebook.command.exporting import export

            tell(*export(given.run_folder, given.to, given.out, given.dialect, given.table))
        case "lab":
            open_lab(given.folder, given.for_jupyter)
        case "init":
            init(given.folder)
    return DONE


def _run(requests: Sequence[Request], options: Options) -> int:
    from featurebook.command.runner import run

    if options.notebooks:
        warn_of_old_copies(options.notebooks)
    run(requests, options)
    if all(isinstance(request.error, InputError) for request in requests):
        raise InputError(requests[0].error)
    for request in requests:
        if request.error:
            warn(f"{request.name}: {request.error}" if options.is_sweep else str(request.error))
    finished = [request for request in requests if request.error is None]
    if finished:
        _tell_result(finished, options)
    return DONE if len(finished) == len(requests) else NOTEBOOK_FAILED


def _tell_result(finished: Sequence[Request], options: Options) -> None:
    sources = [request.results["source"] for request in finished if options.checksum]
    for name in {source["name"] for source in sources if source["sha256"] != options.checksum}:
        warn(
            f"The checksum of {name} differs from the one in the parameters file. "
            "It is not the table of that run, so the results may differ too."
        )
    if options.is_sweep:
        print(f"Comparison: {options.out / SWEEP_INDEX}")
        return
    results = finished[0].results
    if "advice" in results:  # a user's own notebooks may give none
        tell(*results["data"]["notes"])
        tell(*(f"Caution: {caution['message']}" for caution in results["cautions"]))
        tell(results["advice"])
    print(f"Report: {options.out / REPORT}")
