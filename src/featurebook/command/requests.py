"""Turn the arguments of `run` or `sweep` into the reports to make, and their folders."""

import hashlib
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from featurebook.command.jobs import Options, Request
from featurebook.command.sweep.settings import combinations, folder_name
from featurebook.errors import InputError
from featurebook.locations import BUILT_IN
from featurebook.output.replay import recorded_checksum
from featurebook.parameters import PARAMETERS, Settings, read_parameters

REPORTS = Path("reports")
LONGEST_NAME = 60  # leaves room within Windows' limit on the length of a path
FINGERPRINT_DIGITS = 6


def read_requests(arguments: Namespace) -> tuple[list[Request], Options]:
    """Check every parameter. No table is opened yet."""
    given = _given_parameters(arguments)
    is_sweep = arguments.command == "sweep"
    chosen = combinations(given, arguments.vary) if is_sweep else {"": Settings.from_values(given)}
    options = Options(
        out=arguments.out or _default_folder(list(chosen.values()), arguments),
        is_sweep=is_sweep,
        lessons=arguments.lessons or (not is_sweep and chosen[""].data == Settings.data),
        code=not arguments.no_code,
        notebooks=arguments.notebooks,
        checksum=recorded_checksum(arguments.parameters) if arguments.parameters else None,
    )
    requests = []
    for number, (name, settings) in enumerate(chosen.items(), start=1):
        out = options.out
        if is_sweep:
            out /= folder_name(f"{number} {name}")
        requests.append(Request(name, settings, out))
    return requests, options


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


def _default_folder(chosen: Sequence[Settings], arguments: Namespace) -> Path:
    """reports/banknotes for the defaults. Anything else adds what differs, and a fingerprint."""
    data = chosen[0].data
    if arguments.command == "sweep":
        differences = ["sweep"]
    else:
        differences = _differences(chosen[0])
        if arguments.lessons and data != Settings.data:
            differences.append("lessons")
        if arguments.no_code:
            differences.append("no code")
    name = folder_name(" ".join([Path(data).stem, *differences]))
    if data in BUILT_IN and not differences and not arguments.notebooks:
        return REPORTS / name
    notebooks = arguments.notebooks.absolute() if arguments.notebooks else None
    identity = repr((chosen, arguments.no_code, arguments.lessons, notebooks))
    fingerprint = hashlib.sha256(identity.encode()).hexdigest()[:FINGERPRINT_DIGITS]
    return REPORTS / f"{name[:LONGEST_NAME]}-{fingerprint}"


def _differences(settings: Settings) -> list[str]:
    usual = Settings.defaults_for(settings.data).as_values()
    values = settings.as_values()
    return [f"{name} {value}" for name, value in values.items() if value != usual[name]]
