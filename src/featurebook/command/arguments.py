"""The command's subcommands and flags."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

from featurebook.errors import InputError
from featurebook.names import match_name
from featurebook.parameters import AUTO, PARAMETERS, Settings, flag

READING = ("sheet", "decimal", "dates", "header_row", "encoding")  # these `apply` takes too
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
        description="A course in feature engineering, and a report on your own table.",
    )
    commands = parser.add_subparsers(dest="command", required=True)
    add_command = partial(commands.add_parser, allow_abbrev=False)
    _describe_run(add_command("run", help="write a report on a table"))
    sweep = add_command("sweep", help="run several settings and compare them")
    _describe_run(sweep)
    about = "a parameter and its values; repeat for more"
    sweep.add_argument("--vary", action="append", required=True, metavar="NAME=A,B", help=about)
    _describe_apply(add_command("apply", help="apply a run's model to another table"))
    _describe_export(add_command("export", help="write a run's model as SQL or as Python"))
    _describe_lab(add_command("lab", help="open your own copy of the notebooks in JupyterLab"))
    init = add_command("init", help="copy out the notebooks to read and edit")
    init.add_argument("folder", type=Path, metavar="DIR", help="where to put them")

    # What follows the two dashes is JupyterLab's.
    divider = words.index("--") if "--" in words and words[0] == "lab" else len(words)
    arguments, unknown = parser.parse_known_args(words[:divider])
    if unknown:
        commands.choices[arguments.command].refuse(unknown[0])
    arguments.for_jupyter = words[divider + 1 :]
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
        "--lessons", action="store_true", help="add chapters 1 to 6, run on this table"
    )
    parser.add_argument("--no-code", action="store_true", help="leave out code and exercises")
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
        elif name == "add":  # a comma belongs to its formula
            about = f"{parameter.meaning}; repeat for more"
            group.add_argument(flag(name), action="append", metavar="'NAME = FORMULA'", help=about)
        elif isinstance(default, list):
            split = partial(parameter.check, name)
            group.add_argument(
                flag(name), action="extend", type=split, metavar="A,B", help=parameter.meaning
            )
        else:
            kind = "NAME" if isinstance(default, str) else "N"
            about = f"{parameter.meaning} (default: {default})"
            group.add_argument(flag(name), metavar=kind, help=about)


def _describe_apply(parser: Parser) -> None:
    parser.add_argument("run_folder", type=Path, metavar="RUN_FOLDER", help="it holds model.json")
    parser.add_argument("table", metavar="TABLE", help="the rows to predict; it needs no target")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="a new .csv or .parquet file"
    )
    parser.add_argument(
        "--reasons", type=int, default=0, metavar="N", help="give up to N reasons for each row"
    )
    group = parser.add_argument_group("reading", "With auto, the table is read as the run's was.")
    for name in READING:
        group.add_argument(flag(name), default=AUTO, metavar="NAME", help=PARAMETERS[name].meaning)


def _describe_export(parser: Parser) -> None:
    parser.add_argument("run_folder", type=Path, metavar="RUN_FOLDER", help="it holds model.json")
    parser.add_argument(
        "--to", choices=["sql", "python"], required=True, help="one SELECT, or a module"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a new file")
    parser.add_argument(
        "--dialect", default="duckdb", metavar="NAME", help="of the SQL (default: duckdb)"
    )
    parser.add_argument(
        "--table", default="input", metavar="NAME", help="what the SQL reads (default: input)"
    )


def _describe_lab(parser: Parser) -> None:
    parser.epilog = "Options after -- go to JupyterLab, as in `featurebook lab -- --no-browser`."
    about = "notebooks that it lacks are copied into it (default: %(default)s)"
    parser.add_argument(
        "folder", nargs="?", type=Path, default="my-notebooks", metavar="DIR", help=about
    )
