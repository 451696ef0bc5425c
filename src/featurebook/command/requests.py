"""Turn the arguments of `run` or `sweep` into the reports to make, and back into flags."""

import csv
import hashlib
import io
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from featurebook.command.sweep.settings import combinations, folder_name
from featurebook.errors import InputError
from featurebook.locations import BUILT_IN
from featurebook.output.replay import recorded_checksum
from featurebook.parameters import PARAMETERS, Settings, flag, read_parameters

REPORTS = Path("reports")
REPORT = "report.html"
SWEEP_INDEX = "index.html"  # the page that compares a sweep's reports
LONGEST_NAME = 60  # leaves room within Windows' limit on the length of a path
FINGERPRINT_DIGITS = 6


@dataclass(frozen=True)
class Options:
    """What all the reports of one command have in common."""

    out: Path
    is_sweep: bool = False
    lessons: bool = False  # whether chapters follow each report
    code: bool = True  # whether the pages show code and exercises
    notebooks: Path | None = None  # a folder of them, in place of the built-in ones
    checksum: str | None = None  # of the table with which the parameters were saved


@dataclass(eq=False)
class Request:
    """One report to make, and later what came of it."""

    settings: Settings
    name: str = ""  # within a sweep, such as "degree=2, scaler=none"
    folder: str = ""  # within a sweep's folder
    lesson_notes: Sequence[str] = ()  # how the table of chapters 1 to 6 differs from the report's
    results: dict[str, Any] = field(default_factory=dict)  # what results.json holds
    error: Exception | None = None


def read_requests(arguments: Namespace) -> tuple[list[Request], Options]:
    """Check every parameter. No table is opened yet."""
    given = _given_parameters(arguments)
    is_sweep = arguments.command == "sweep"
    chosen = combinations(given, arguments.vary) if is_sweep else {"": Settings.from_values(given)}
    requests = [
        Request(settings, name, folder_name(f"{number} {name}") if is_sweep else "")
        for number, (name, settings) in enumerate(chosen.items(), start=1)
    ]
    is_tutorial = not is_sweep and requests[0].settings.data == Settings.data
    options = Options(
        out=REPORTS,
        is_sweep=is_sweep,
        lessons=arguments.lessons or is_tutorial,
        code=not arguments.no_code,
        notebooks=arguments.notebooks,
        checksum=recorded_checksum(arguments.parameters) if arguments.parameters else None,
    )
    out = arguments.out or REPORTS / _default_name(list(chosen.values()), options)
    return requests, replace(options, out=out)


def _given_parameters(arguments: Namespace) -> dict[str, object]:
    """The parameters file's values, and over them the flags'."""
    given = read_parameters(arguments.parameters) if arguments.parameters else {}
    for name in PARAMETERS:
        if getattr(arguments, name) is not None:
            given[name] = getattr(arguments, name)
    if arguments.table is not None:
        if arguments.data is not None:
            raise InputError("Give the table once: as TABLE or with --data.")
        given["data"] = arguments.table
    return given


def _default_name(chosen: Sequence[Settings], options: Options) -> str:
    """A built-in table's own, for the defaults. Anything else adds its flags, and a fingerprint."""
    data = chosen[0].data
    differences = ["sweep"] if options.is_sweep else list(flags_for(chosen[0].as_values(), options))
    name = folder_name(" ".join([Path(data).stem, *differences]))
    if data in BUILT_IN and not differences and not options.notebooks:
        return name
    notebooks = options.notebooks and options.notebooks.absolute()
    identity = repr((chosen, options.code, options.lessons, notebooks))
    fingerprint = hashlib.sha256(identity.encode()).hexdigest()[:FINGERPRINT_DIGITS]
    return f"{name[:LONGEST_NAME]}-{fingerprint}"


def flags_for(values: Mapping[str, object], options: Options) -> Iterator[str]:
    """The words that set a run apart from a plain one on the same table and notebooks."""
    usual = Settings.defaults_for(str(values["data"])).as_values()
    for name, value in values.items():
        if value != usual[name]:
            yield from _words_for(name, value)
    if options.lessons and values["data"] != Settings.data:
        yield "--lessons"
    if not options.code:
        yield "--no-code"


def _words_for(name: str, value: object) -> Iterator[str]:
    if name == "drop_predictor":
        yield "--drop-predictor" if value else "--keep-predictor"
        return
    if isinstance(value, list) and name != "add":
        line = io.StringIO()
        csv.writer(line).writerow(value)
        value = line.getvalue().removesuffix(csv.excel.lineterminator)
    for text in value if isinstance(value, list) else [str(value)]:
        # As a word of its own, a value that starts with a dash would be taken for another flag.
        yield from [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
