"""The command's subcommands and flags."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

from featurebook.errors import InputError
from featurebook.names import match_name
from featurebook.parameters import AUTO, PARAMETERS, Settings, flag

LEARNERS_FOLDER = Path("my-notebooks")
EPILOG = (
    "The defaults shown are for the banknotes. For any other table, the target and the three "
    "roles default to auto and the predictor is kept. Exit status: 0 done, 1 a notebook failed, "
    "2 bad input, 130 interrupted."
)


class Parser(argparse.ArgumentParser):
    """Reports a mistake as an InputError, and suggests the flag that was meant."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")

    def refuse(self, word: str) -> NoReturn:
        if word.startswith("-"):
            flags = [name for action in self._actions for name in action.option_strings]
            match_name(word.partition("=")[0], flags, "option")
        self.error(f"'{word}' is not expected here")


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The arguments, with the subcommand's name as `command`."""
    parser = Parser(
        prog="featurebook",
        description="Feature engineering by regression, as notebooks and a report.",
    )
    commands = parser.add_subparsers(dest="command", required=True)
    add_command = partial(commands.add_parser, allow_abbrev=False)
    _describe_run(add_command("run", help="execute the notebooks and write a report"))
    _describe_sweep(add_command("sweep", help="run several settings and compare them"))
    _describe_apply(add_command("apply", help="apply a run's model to another table"))
    _describe_lab(add_command("lab", help="open your own copy of the notebooks in JupyterLab"))
    _describe_init(add_command("init", help="copy out the notebooks to read and edit"))

    for_jupyter: Sequence[str] = []
    if "--" in words and words[0] == "lab":
        divider = words.index("--")
        for_jupyter = words[divider + 1 :]
        words = words[:divider]
    arguments, unknown = parser.parse_known_args(words)
    if unknown:
        commands.choices[arguments.command].refuse(unknown[0])
    arguments.for_jupyter = for_jupyter
    return arguments


def _describe_run(parser: Parser) -> None:
    parser.epilog = EPILOG
    parser.add_argument("table", nargs="?", metavar="TABLE", help=PARAMETERS["data"].meaning)
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="where to write (default: a folder under reports/)"
    )
    parser.add_argument(
        "--parameters", type=Path, metavar="FILE", help="a YAML file of parameters; flags win"
    )
    parser.add_argument(
        "--notebooks", type=Path, metavar="DIR", help="run these notebooks, from `init` or `lab`"
    )
    parser.add_argument(
        "--no-code", action="store_true", help="a results report, without code or exercises"
    )
    _describe_parameters(parser)


def _describe_parameters(parser: Parser) -> None:
    """One flag for each parameter. A flag that is not given is left as None."""
    group = parser.add_argument_group("parameters")
    for name, default in Settings().as_values().items():
        parameter = PARAMETERS[name]
        if isinstance(default, bool):
            about = f"{parameter.meaning} (default)" if default else parameter.meaning
            group.add_argument(flag(name), action="store_const", const=True, help=about)
            if name == "drop_predictor":
                group.add_argument(
                    "--keep-predictor", dest=name, action="store_const", const=False, help="keep it"
                )
        elif isinstance(default, list):
            split = partial(parameter.check, name)
            group.add_argument(
                flag(name), action="extend", type=split, metavar="A,B", help=parameter.meaning
            )
        else:
            kind = "NAME" if isinstance(default, str) else "N"
            about = f"{parameter.meaning} (default: {default})"
            group.add_argument(flag(name), metavar=kind, help=about)


def _describe_sweep(parser: Parser) -> None:
    _describe_run(parser)
    parser.add_argument(
        "--vary",
        action="append",
        required=True,
        metavar="NAME=A,B",
        help="a parameter and its values; repeat for more",
    )


def _describe_apply(parser: Parser) -> None:
    parser.add_argument("run_folder", type=Path, metavar="RUN_FOLDER", help="it holds model.json")
    parser.add_argument("table", metavar="TABLE", help="the rows to predict; it needs no class")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="a new .csv or .parquet file"
    )
    parser.add_argument("--sheet", default=AUTO, metavar="NAME", help=PARAMETERS["sheet"].meaning)


def _describe_lab(parser: Parser) -> None:
    parser.epilog = "Options after -- go to JupyterLab, as in `featurebook lab -- --no-browser`."
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=LEARNERS_FOLDER,
        metavar="DIR",
        help=f"chapters that it lacks are copied into it (default: {LEARNERS_FOLDER})",
    )


def _describe_init(parser: Parser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to put them")
