"""Every parameter's name, default and valid values. Imports nothing slow."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from featurebook.errors import InputError, fold, match_name

_PACKAGE = Path(__file__).parent
# A wheel holds notebooks/ and data/ inside the package; a checkout has them at its top.
HOME = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parents[1]
BUILT_IN = {"banknotes": "class", "penguins": "species"}
ROLES = ("predictor", "residual_of", "contrast_of")
SCALERS = ("variance", "minmax", "standard", "robust", "none")
RANGES = {"degree": (1, 10), "seed": (0, 2**32 - 1), "folds": (2, 20), "repeats": (1, 100)}
PARAMETERS: dict[str, tuple[Any, str]] = {
    "data": ("banknotes", "banknotes, penguins, or the path of a table"),
    "target": ("class", "the column that holds the class, or auto"),
    "ignore": ([], "columns to leave out, separated by commas"),
    "names": ([], "names for all the columns, separated by commas"),
    "predictor": ("skewness", "the column that the curves start from, or auto"),
    "residual_of": ("kurtosis", "the column to replace by its residual, or auto"),
    "contrast_of": ("entropy", "the column to replace by its contrast, or auto"),
    "degree": (2, "the degree of the curves, 1 to 10"),
    "scaler": ("variance", "variance, minmax, standard, robust or none"),
    "drop_predictor": (True, "leave the predictor out of the features"),
    "seed": (0, "the seed for samples, splits and noise"),
    "folds": (5, "cross-validation folds, 2 to 20"),
    "repeats": (5, "how often to repeat the cross-validation, 1 to 100"),
}
DEFAULTS = {name: default for name, (default, _) in PARAMETERS.items()}


def check(name: str, value: Any) -> Any:
    """Return `value` in the parameter's declared type: papermill and YAML only guess at it."""
    if name in RANGES:
        low, high = RANGES[name]
        if str(value).strip().isdecimal() and low <= int(value) <= high:
            return int(value)
        raise InputError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
    if name == "scaler":
        if value is None or fold(value) not in SCALERS:
            raise InputError(f"scaler must be one of {', '.join(SCALERS)}, not {value!r}.")
        return fold(value)
    if name == "drop_predictor":
        if fold(value) not in ("true", "yes", "1", "false", "no", "0"):
            raise InputError(f"{name} must be true or false, not {value!r}.")
        return fold(value) in ("true", "yes", "1")
    if isinstance(DEFAULTS[name], list):
        if isinstance(value, list | tuple):
            return [_text(name, item) for item in value]
        return next(csv.reader([_text(name, value)], skipinitialspace=True)) if value != "" else []
    return _text(name, value)


def _text(name: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | Path) or not fold(value):
        raise InputError(f"{name} must be text, not {value!r}. In YAML, put it in quotes.")
    return str(value)


def locate(data: str) -> Path:
    path = HOME / "data" / f"{data}.csv" if data in BUILT_IN else Path(data).expanduser()
    if not path.is_file():
        cause = "is a folder" if path.is_dir() else "does not exist"
        raise InputError(f"'{data}' {cause}. Give a table's file, or {' or '.join(BUILT_IN)}.")
    return path


def complete(given: Mapping[str, Any]) -> dict[str, Any]:
    """Check the given parameters, and fill in the rest with the defaults for their table."""
    named = {match_name(name, PARAMETERS, "parameter"): value for name, value in given.items()}
    checked = {name: check(name, value) for name, value in named.items()}
    data = checked.get("data", DEFAULTS["data"])
    path, defaults = locate(data), DEFAULTS
    if data != DEFAULTS["data"]:
        defaults = DEFAULTS | dict.fromkeys(ROLES, "auto")
        defaults |= {"target": BUILT_IN.get(data, "auto"), "drop_predictor": False}
    return defaults | checked | {"data": data if data in BUILT_IN else str(path.absolute())}


def load(path: Path) -> dict[str, Any]:
    """Read a parameters file. A relative `data` path starts from the file's folder."""
    try:
        given = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(given, dict):
        raise InputError(f"{path} must hold one 'name: value' line for each parameter.")
    if isinstance(given.get("data"), str) and given["data"] not in BUILT_IN:
        given["data"] = str(path.parent / Path(given["data"]).expanduser())
    return given
