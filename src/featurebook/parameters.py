"""Every parameter's name, default and valid values. Imports nothing slow."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import yaml

from featurebook import checks
from featurebook.errors import InputError
from featurebook.locations import BUILT_IN, locate
from featurebook.names import match_name

AUTO = "auto"
NONE = "none"
ROLES = ("predictor", "residual_of", "contrast_of")
SCALERS = ("variance", "minmax", "standard", "robust", "none")
MAX_DEGREE = 10
IN_MEMORY = "a DataFrame"  # stands for `data` where the table comes from no file
# The parameters that decide what a file's columns are.
TABLE_PARAMETERS = (
    "data",
    "target",
    "task",
    "ignore",
    "id",
    "categories",
    "numbers",
    "names",
    "sheet",
    "decimal",
    "dates",
    "header_row",
    "encoding",
    "group",
    "time",
)


@dataclass(frozen=True)
class Parameter:
    """How to check a parameter, and its line in `--help` and in the report.

    Attributes
    ----------
    check : callable
        From the parameter's name and a value to the value in its declared type.
    meaning : str
    """

    check: checks.Check[object]
    meaning: str


PARAMETERS = {
    "data": Parameter(checks.text, "banknotes, penguins, or the path of a table"),
    "target": Parameter(checks.text, "the column to predict, or auto"),
    "task": Parameter(
        checks.one_of(AUTO, "class", "number"), "what the target is: class, number or auto"
    ),
    "ignore": Parameter(checks.texts, "columns to leave out"),
    "id": Parameter(checks.texts, "columns that identify a row or its subject"),
    "categories": Parameter(checks.texts, "columns to treat as categories"),
    "numbers": Parameter(checks.texts, "columns to treat as numbers"),
    "names": Parameter(checks.texts, "names for all the columns"),
    "sheet": Parameter(checks.text, "the sheet of a workbook, or auto"),
    "decimal": Parameter(
        checks.one_of(AUTO, "point", "comma"), "the decimal mark: point, comma or auto"
    ),
    "dates": Parameter(
        checks.one_of(AUTO, "day-first", "month-first"),
        "how to read 01/02/2024: day-first, month-first or auto",
    ),
    "header_row": Parameter(checks.row, "the row that holds the columns' names, none or auto"),
    "encoding": Parameter(checks.encoding, "a text file's encoding, such as windows-1250, or auto"),
    "add": Parameter(checks.formulas, "a feature of your own to test, as in bill = day + night"),
    "features": Parameter(
        checks.one_of(AUTO, "raw", "searched"), "what the saved model uses: raw, searched or auto"
    ),
    "predictor": Parameter(checks.text, "the column that the curves start from, or auto"),
    "residual_of": Parameter(checks.text, "the column to replace by its residual, or auto"),
    "contrast_of": Parameter(checks.text, "the column to replace by its contrast, or auto"),
    "degree": Parameter(
        checks.whole_number(1, MAX_DEGREE), f"the degree of the curves, 1 to {MAX_DEGREE}"
    ),
    "scaler": Parameter(checks.one_of(*SCALERS), f"one of {', '.join(SCALERS)}"),
    "drop_predictor": Parameter(checks.yes_or_no, "leave the predictor out of the recipe"),
    "seed": Parameter(checks.whole_number(0, 2**32 - 1), "the seed for samples, splits and noise"),
    "folds": Parameter(checks.whole_number(2, 20), "cross-validation folds, 2 to 20"),
    "repeats": Parameter(
        checks.whole_number(1, 100), "how often at most to repeat the cross-validation, 1 to 100"
    ),
    "group": Parameter(checks.text_or_none, "the column whose rows stay in one fold, auto or none"),
    "time": Parameter(checks.text_or_none, "the column to score forward in, auto or none"),
    "positive": Parameter(checks.text, "the class to catch, or auto"),
    "cost": Parameter(checks.positive_number, "how many false alarms one miss is worth"),
}


@dataclass(frozen=True)
class Settings:
    """The checked parameters of a run. The defaults are those for the banknotes.

    `PARAMETERS` says what each one means. Build it with `Settings.from_values`.

    Examples
    --------
    >>> settings = Settings.from_values({"data": "penguins", "degree": "3"})
    >>> settings.target, settings.degree
    ('species', 3)
    """

    data: str = "banknotes"
    target: str = "class"
    task: str = AUTO
    ignore: tuple[str, ...] = ()
    id: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    sheet: str = AUTO
    decimal: str = AUTO
    dates: str = AUTO
    header_row: str = AUTO
    encoding: str = AUTO
    add: tuple[str, ...] = ()
    features: str = AUTO
    predictor: str = "skewness"
    residual_of: str = "kurtosis"
    contrast_of: str = "entropy"
    degree: int = 2
    scaler: str = "variance"
    drop_predictor: bool = True
    seed: int = 0
    folds: int = 5
    repeats: int = 5
    group: str = AUTO
    time: str = AUTO
    positive: str = AUTO
    cost: float = 1.0

    @classmethod
    def from_values(cls, given: Mapping[str, object]) -> Self:
        """Check the given parameters, and fill in the rest with the defaults for their table."""
        checked: dict[str, Any] = {}  # each check returns the type of its own field
        for typed_name, value in given.items():
            name = match_name(typed_name, PARAMETERS, "parameter")
            checked[name] = PARAMETERS[name].check(name, value)
        data = checked.pop("data", cls.data)
        if data not in (*BUILT_IN, IN_MEMORY):
            data = str(locate(data).absolute())
        return replace(cls.defaults_for(data), **checked)

    @classmethod
    def defaults_for(cls, data: str) -> Self:
        """Only on the banknotes do we know the roles, and risk dropping the predictor."""
        if data == cls.data:
            return cls()
        return cls(
            data=data,
            target=BUILT_IN.get(data, AUTO),
            predictor=AUTO,
            residual_of=AUTO,
            contrast_of=AUTO,
            drop_predictor=False,
        )

    @property
    def roles(self) -> tuple[str, str, str]:
        return self.predictor, self.residual_of, self.contrast_of

    @property
    def table_key(self) -> str:
        """Equal for any two settings that read the same table in the same way."""
        return repr([getattr(self, name) for name in TABLE_PARAMETERS])

    def as_values(self) -> dict[str, object]:
        """The parameters in the plain types that JSON, YAML and papermill keep."""
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in asdict(self).items()
        }


def flag(name: str) -> str:
    """A parameter as the command takes it."""
    return "--" + name.replace("_", "-")


def with_flags(message: str) -> str:
    """Reword a message for the command, where the parameter `target` is --target."""

    def reword(match: re.Match[str]) -> str:
        return flag(match["name"]) if match["name"] else match[0]

    # A user's own text is in curly quotes, and is matched whole so that it stays as it is.
    return re.sub(f"‘[^’]*’|`(?P<name>{'|'.join(PARAMETERS)})`", reword, message)


def read_parameters(path: Path) -> dict[str, object]:
    """Read a parameters file. A relative `data` path starts from the file's folder."""
    try:
        # This loader leaves every value as typed. The usual one reads 010 as 8, and no as False.
        given = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path} is not valid YAML: {cause}") from error
    if not isinstance(given, dict):
        raise InputError(f"{path} must hold one 'name: value' line for each parameter.")
    data = given.get("data")
    if isinstance(data, str) and data not in BUILT_IN:
        given["data"] = str(path.parent / Path(data).expanduser())
    return given
