"""The command that repeats a run, for a reader who has only the report and the table."""

import csv
import io
import shlex
from collections.abc import Mapping

from featurebook.command.requests import Options, changed
from featurebook.locations import BUILT_IN
from featurebook.parameters import Settings, flag


def rerun_command(parameters: Mapping[str, object], options: Options) -> str:
    """A line for a POSIX shell, to be run in the folder that holds the table."""
    table = str(parameters["data"])
    # With ./ in front, no file's name can be taken for a flag or a home folder.
    words = ["featurebook", "run", table if table in BUILT_IN else f"./{table}"]
    for name, value in changed(parameters).items():
        words += _option(name, value)
    if options.lessons and table != Settings.data:
        words.append("--lessons")
    if options.notebooks:
        words += ["--notebooks", "notebooks"]  # where the footer asks its reader to put them
    if not options.code:
        words.append("--no-code")
    return shlex.join(words)


def _option(name: str, value: object) -> list[str]:
    if name == "drop_predictor":
        return ["--drop-predictor" if value else "--keep-predictor"]
    if not isinstance(value, list):
        return _flag_and_value(name, str(value))
    if name == "add":
        return [word for formula in value for word in _flag_and_value(name, formula)]
    return _flag_and_value(name, _comma_separated(value))


def _flag_and_value(name: str, text: str) -> list[str]:
    if text.startswith("-"):  # as a word of its own, it would be taken for another flag
        return [f"{flag(name)}={text}"]
    return [flag(name), text]


def _comma_separated(names: list[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(names)
    return line.getvalue().removesuffix(csv.excel.lineterminator)
