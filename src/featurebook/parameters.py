"""Every parameter's name, default and valid values. Imports nothing slow."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self, get_type_hints

import yaml

from featurebook import checks
from featurebook.checks import one_of, whole_number
from featurebook.errors import InputError
from featurebook.locations import BUILT_IN, locate
from featurebook.names import match_name

AUTO = "auto"
NONE = "none"
ROLES = ("predictor", "residual_of", "contrast_of")
SCALERS = ("variance", "minmax", "standard", "robust", "none")
MAX_DEGREE = 10
IN_MEMORY = "a DataFrame"  # stands for `data` where the table comes from no file
FILE_PARAMETERS = ("names", "sheet", "decimal", "dates", "header_row", "encoding")
KIND_PARAMETERS = ("ignore", "id", "categories", "numbers")
# The parameters that decide what a file's columns are.
TABLE_PARAMETERS = ("data", "target", "task", *KIND_PARAMETERS, *FILE_PARAMETERS, "group", "time")

# A parameter's type carries its check, and then its line in `--help` and in the report.
Name = Annotated[str, checks.text]
Names = Annotated[tuple[str, ...], checks.texts]
NameOrNone = Annotated[str, checks.text_or_none]
Formulas = Annotated[tuple[str, ...], checks.formulas]
Task = Annotated[str, one_of(AUTO, "class", "number")]
Mark = Annotated[str, one_of(AUTO, "point", "comma")]
DateOrder = Annotated[str, one_of(AUTO, "day-first", "month-first")]
Encoding = Annotated[str, checks.encoding]
FeatureSet = Annotated[str, one_of(AUTO, "raw", "searched")]
Degree = Annotated[int, whole_number(1, MAX_DEGREE)]
Switch = Annotated[bool, checks.yes_or_no]
Seed = Annotated[int, whole_number(0, 2**32 - 1)]
Repeats = Annotated[int, whole_number(1, 100)]


@dataclass(frozen=True)
class Settings:
    """The checked parameters of a run. The defaults are those for the banknotes.

    Build it with `Settings.from_values`.

    Examples
    --------
    >>> settings = Settings.from_values({"data": "penguins", "degree": "3"})
    >>> settings.target, settings.degree
    ('species', 3)
    """

    data: Annotated[Name, "banknotes, penguins, or the path of a table"] = "banknotes"
    target: Annotated[Name, "the column to predict, or auto"] = "class"
    task: Annotated[Task, "what the target is: class, number or auto"] = AUTO
    ignore: Annotated[Names, "columns to leave out"] = ()
    id: Annotated[Names, "columns that identify a row or its subject"] = ()
    categories: Annotated[Names, "columns to treat as categories"] = ()
    numbers: Annotated[Names, "columns to treat as numbers"] = ()
    names: Annotated[Names, "names for all the columns"] = ()
    sheet: Annotated[Name, "the sheet of a workbook, or auto"] = AUTO
    decimal: Annotated[Mark, "the decimal mark: point, comma or auto"] = AUTO
    dates: Annotated[DateOrder, "how to read 01/02/2024: day-first, month-first or auto"] = AUTO
    header_row: Annotated[str, checks.row, "the row with the columns' names, none or auto"] = AUTO
    encoding: Annotated[Encoding, "a text file's encoding, such as windows-1250, or auto"] = AUTO
    add: Annotated[Formulas, "a feature of your own to test, as in bill = day + night"] = ()
    features: Annotated[FeatureSet, "what the saved model uses: raw, searched or auto"] = AUTO
    predictor: Annotated[Name, "the column that the curves start from, or auto"] = "skewness"
    residual_of: Annotated[Name, "the column to replace by its residual, or auto"] = "kurtosis"
    contrast_of: Annotated[Name, "the column to replace by its contrast, or auto"] = "entropy"
    degree: Annotated[Degree, f"the degree of the curves, 1 to {MAX_DEGREE}"] = 2
    scaler: Annotated[str, one_of(*SCALERS), f"one of {', '.join(SCALERS)}"] = "variance"
    drop_predictor: Annotated[Switch, "leave the predictor out of the recipe"] = True
    seed: Annotated[Seed, "the seed for samples, splits and noise"] = 0
    folds: Annotated[int, whole_number(2, 20), "cross-validation folds, 2 to 20"] = 5
    repeats: Annotated[Repeats, "how often at most to repeat the cross-validation, 1 to 100"] = 5
    group: Annotated[NameOrNone, "the column whose rows stay in one fold, auto or none"] = AUTO
    time: Annotated[NameOrNone, "the column to score forward in, auto or none"] = AUTO
    positive: Annotated[Name, "the class to catch, or auto"] = AUTO
    cost: Annotated[float, checks.positive_number, "how many false alarms one miss is worth"] = 1.0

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
        target = BUILT_IN.get(data, AUTO)
        roles: dict[str, Any] = dict.fromkeys(ROLES, AUTO)
        return cls(data, target, drop_predictor=False, **roles)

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


class Parameter(NamedTuple):
    check: checks.Check[object]
    meaning: str


_TYPES = get_type_hints(Settings, include_extras=True)
PARAMETERS = {name: Parameter(*annotated.__metadata__) for name, annotated in _TYPES.items()}


def flag(name: str) -> str:
    """A parameter as the command takes it."""
    return "--" + name.replace("_", "-")


def with_flags(message: str) -> str:
    """Reword a message for the command, where the parameter `target` is --target."""
    # A user's own text is in curly quotes, and is matched whole so that it stays as it is.
    pattern = f"‘[^’]*’|`({'|'.join(PARAMETERS)})`"
    return re.sub(pattern, lambda match: flag(match[1]) if match[1] else match[0], message)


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
