"""The `featurebook` command. Slow imports wait until the arguments are known to be good."""

import argparse
import gc
import hashlib
import io
import shutil
import signal
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from featurebook import parameters, sweep
from featurebook.errors import InputError
from featurebook.names import match_name
from featurebook.parameters import DEFAULTS, HOME, PARAMETERS, check

EPILOG = (
    "The defaults shown are for the banknotes. For any other table, the target and the three "
    "roles default to auto and the predictor is kept. Exit status: 0 done, 1 a notebook failed, "
    "2 bad input, 130 interrupted."
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def _parser() -> tuple[Parser, list[str]]:
    shared = Parser(add_help=False)
    add = shared.add_argument
    add("table", nargs="?", metavar="TABLE", help=PARAMETERS["data"][1])
    add("--out", type=Path, metavar="DIR", help="where to write (default: a folder under reports/)")
    add("--parameters", type=Path, metavar="FILE", help="a YAML file of parameters; flags win")
    add("--notebooks", type=Path, metavar="DIR", help="run these notebooks, from `init`")
    add("--no-code", action="store_true", help="a results report, without code or exercises")
    add = shared.add_argument_group("parameters").add_argument
    for name, (default, meaning) in PARAMETERS.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(default, bool):
            add(flag, action="store_const", const=True, help=f"{meaning} (default)")
            add("--keep-predictor", dest=name, action="store_const", const=False, help="keep it")
        elif isinstance(default, list):
            add(flag, action="extend", type=partial(check, name), metavar="A,B", help=meaning)
        else:
            kind = "N" if isinstance(default, int) else "NAME"
            add(flag, metavar=kind, help=f"{meaning} (default: {default})")
    about = "Feature engineering by regression, as notebooks and a report."
    parser = Parser(prog="featurebook", description=about)
    command = parser.add_subparsers(dest="command", required=True).add_parser
    common: dict[str, Any] = {"parents": [shared], "epilog": EPILOG, "allow_abbrev": False}
    command("run", help="execute the notebooks and write a report", **common)
    many = command("sweep", help="run several settings and compare them", **common)
    about = "a parameter and its values; repeat for more"
    many.add_argument("--vary", action="append", required=True, metavar="NAME=A,B", help=about)
    init = command("init", help="copy out the notebooks to read and edit")
    init.add_argument("folder", type=Path, metavar="DIR")
    return parser, [flag for action in many._actions for flag in action.option_strings]


def _init(folder: Path) -> int:
    sources = sorted((HOME / "notebooks").glob("*.ipynb"))
    if existing := [source.name for source in sources if (folder / source.name).exists()]:
        raise InputError(f"{folder / existing[0]} already exists. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for source in sources:
        shutil.copyfile(source, folder / source.name)
    print(f"Copied {len(sources)} notebooks to {folder}. Open them with `jupyter lab`.")
    return 0


def _default_folder(chosen: list[dict[str, Any]], args: argparse.Namespace) -> Path:
    """reports/banknotes for the defaults; anything else adds what changed and a fingerprint."""
    data = chosen[0]["data"]
    usual = parameters.complete({"data": data})
    words = [f"{name} {value}" for name, value in chosen[0].items() if value != usual[name]]
    words = ["sweep"] if args.command == "sweep" else words + ["no code"] * args.no_code
    name = sweep.folder_name(" ".join([Path(data).stem, *words]))
    if words or args.notebooks or data not in parameters.BUILT_IN:
        identity = repr((chosen, args.no_code, args.notebooks and args.notebooks.absolute()))
        name = f"{name[:60]}-{hashlib.sha256(identity.encode()).hexdigest()[:6]}"
    return Path("reports", name)


def _run(args: argparse.Namespace) -> int:
    if args.table and args.data:
        raise InputError("Give the table once: as TABLE or with --data.")
    args.data = args.data if args.table is None else args.table
    given = parameters.load(args.parameters) if args.parameters else {}
    given |= {name: value for name in DEFAULTS if (value := getattr(args, name)) is not None}
    many = args.command == "sweep"
    chosen = sweep.combinations(given, args.vary) if many else {"": parameters.complete(given)}
    out = args.out or _default_folder(list(chosen.values()), args)

    gc.set_threshold(1_000_000)  # imports make many objects and little garbage
    # An optional format checker that jsonschema would spend most of a second loading.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from featurebook.command.outputs import Destination
    from featurebook.command.runner import Setting, run

    Destination(out).check(["index.html"] * many)
    settings = {
        name: Setting(values, out / sweep.folder_name(f"{number} {name}") if many else out)
        for number, (name, values) in enumerate(chosen.items(), 1)
    }
    run(list(settings.values()), args.notebooks or HOME / "notebooks", out, not args.no_code)
    for name, setting in settings.items():
        if setting.error:
            print(f"featurebook: {name}{': ' * many}{setting.error}", file=sys.stderr)
        elif not many:
            notes = setting.results.get("data", {}).get("notes", [])
            print(*notes, setting.results.get("advice", ""), sep="\n")
            print(f"Report: {out / 'report.html'}")
    if many:
        sweep.write_index(settings, out)
        print(f"Comparison: {out / 'index.html'}")
    gc.freeze()  # spares the interpreter a last, long collection as it exits
    return int(any(setting.error for setting in settings.values()))


def main(argv: Sequence[str] | None = None) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a name's letters
    try:
        parser, flags = _parser()
        args, unknown = parser.parse_known_args(argv)
        if unknown and unknown[0].startswith("-"):
            match_name(unknown[0].partition("=")[0], flags, "option")
        if unknown:
            parser.error(f"'{unknown[0]}' is not expected here")
        return _init(args.folder) if args.command == "init" else _run(args)
    except (InputError, OSError) as error:
        print(f"featurebook: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt as stop:
        during = f" during {stop}" if str(stop) else ""
        print(f"featurebook: interrupted{during}. Earlier results are unchanged.", file=sys.stderr)
        return 130
