"""What each column of a table is, kept so that a later table is read in the same way."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self, TypeAlias, get_args

import pandas as pd

from featurebook.errors import InputError
from featurebook.names import fold
from featurebook.tables.cells import Cells
from featurebook.tables.conversion import refuse_strays, to_numbers
from featurebook.tables.dates import dates_from_numbers, read_dates
from featurebook.tables.labels import Label
from featurebook.tables.levels import match_levels
from featurebook.tables.numbers import Mark, WrittenNumbers
from featurebook.tables.placeholders import without_placeholders
from featurebook.tables.values import categorical, distinct_text, from_pandas, is_date, is_text
from featurebook.wording import listed

Kind: TypeAlias = Literal["number", "category", "date", "text", "identifier", "ignored"]
INPUT_KINDS = ("number", "category", "date", "text")
ON_REQUEST = "on request"  # the evidence for a kind that the user chose


@dataclass(frozen=True)
class ColumnSchema:
    """One column's kind, and what is needed to read it again.

    Attributes
    ----------
    name : str
    kind : {"number", "category", "date", "identifier", "ignored"}
    why : str
        The evidence for that kind.
    placeholders : tuple of float
        The numbers that stand for a gap.
    decimal : {"point", "comma"} or None
        The decimal mark, for a later file that does not show its own.
    levels : tuple of str
        A category's values.
    day_first : bool or None
        How to read 01/02/2024, for a later file that does not show it.
    """

    name: str
    kind: Kind
    why: str
    placeholders: tuple[float, ...] = ()
    decimal: Mark | None = None
    levels: tuple[str, ...] = ()
    day_first: bool | None = None
    identifies: bool = False

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise ValueError(f"the column '{self.name}' is of an unknown kind")

    def inputs(self, cells: Cells, name: str) -> dict[str, pd.Series]:
        """The inputs that this column gives, where `name` is what `cells` calls it."""
        if self.kind == "number":
            return {self.name: without_placeholders(self._numbers(cells, name), self.placeholders)}
        if self.kind == "category":
            codes, typed = distinct_text(cells.frame[name])
            levels = categorical(codes, match_levels(typed, self.levels))
            return {self.name: levels.set_axis(cells.frame.index)}
        if self.kind == "text":
            return {self.name: cells.frame[name].astype("str")}
        return {self.name: self._dates(cells.frame[name]).dt.as_unit("us")}

    def _numbers(self, cells: Cells, name: str) -> pd.Series:
        column = cells.frame[name]
        if is_date(column):
            raise InputError(f"column '{name}' holds dates, where the model expects numbers.")
        if not is_text(column):
            return column
        written = WrittenNumbers(column)
        if self.why != ON_REQUEST:
            refuse_strays(cells, name, written.stray_rows, "Correct or empty that cell.")
        with_saved_mark = replace(cells, decimal=cells.decimal or self.decimal)
        return to_numbers(with_saved_mark, name, written, None).values

    def _dates(self, column: pd.Series) -> pd.Series:
        if is_date(column):
            return column
        if not column.count():
            return pd.Series(pd.NaT, index=column.index, dtype="datetime64[us]")
        if is_text(column):
            written = read_dates(column, self.day_first)
            dates = None if written.ambiguous else written.values
        else:
            dates = dates_from_numbers(column)
        if dates is None or not dates.count():
            raise InputError(f"column '{self.name}' must hold dates. Write them as 2024-03-31.")
        return dates


@dataclass(frozen=True)
class Schema:
    """How a table's columns become a model's inputs.

    Attributes
    ----------
    columns : tuple of ColumnSchema
        Every column but the class, in the file's order.
    target : str
        The name of the class column.
    classes : tuple of str or of int
        The labels that are common enough to score, sorted.
    names : tuple of str
        The names that were given to the file's columns, if any were.

    Examples
    --------
    >>> from featurebook.parameters import Settings
    >>> from featurebook.tables.dataset import open_dataset
    >>> dataset = open_dataset(Settings.defaults_for("penguins"))
    >>> dataset.schema.inputs(pd.read_csv(dataset.source.path)).shape
    (344, 7)
    """

    columns: tuple[ColumnSchema, ...]
    target: str
    classes: tuple[Label, ...]
    names: tuple[str, ...] = ()

    def of_kind(self, *kinds: str) -> list[ColumnSchema]:
        return [column for column in self.columns if column.kind in kinds]

    @property
    def task(self) -> Literal["class", "number"]:
        return "class" if self.classes else "number"

    @property
    def identifiers(self) -> list[str]:
        """The columns that are copied beside each row's results."""
        return [c.name for c in self.columns if c.kind == "identifier" or c.identifies]

    def inputs(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The model's inputs, from a DataFrame that has the table's columns in any order."""
        frame = frame.rename(columns=str)
        if not frame.columns.is_unique:
            repeated = frame.columns[frame.columns.duplicated()][0]
            raise InputError(f"Two columns are called '{repeated}'. Rename or drop one.")
        needed = self.locate_inputs(list(frame.columns)).values()
        tidy = pd.DataFrame({name: from_pandas(frame[name]) for name in needed}, copy=False)
        return self.inputs_from_cells(Cells(tidy)).set_axis(frame.index)

    def inputs_from_cells(self, cells: Cells) -> pd.DataFrame:
        found = self.locate_inputs(list(cells.frame.columns))
        inputs: dict[str, pd.Series] = {}
        for column in self.of_kind(*INPUT_KINDS):
            inputs |= column.inputs(cells, found[column.name])
        return pd.DataFrame(inputs, copy=False).reset_index(drop=True)

    def locate_inputs(self, present: Sequence[str]) -> dict[str, str]:
        """What another table calls each column that gives inputs."""
        needed = [column.name for column in self.of_kind(*INPUT_KINDS)]
        found = locate_columns(needed, present)
        missing = [f"'{name}'" for name in needed if name not in found]
        if missing:
            raise InputError(f"The model needs {listed(missing)}, which the table lacks.")
        return found

    def as_values(self) -> dict[str, object]:
        """The schema in the plain types that JSON keeps."""
        columns = [
            asdict(column)
            | {"placeholders": list(column.placeholders), "levels": list(column.levels)}
            for column in self.columns
        ]
        return {
            "columns": columns,
            "target": self.target,
            "classes": list(self.classes),
            "names": list(self.names),
        }

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """The inverse of `as_values`. Damaged values raise KeyError, TypeError or ValueError."""
        columns = []
        for saved in values["columns"]:
            sequences = {
                "placeholders": tuple(map(float, saved["placeholders"])),
                "levels": tuple(map(str, saved["levels"])),
            }
            columns.append(ColumnSchema(**saved | sequences))
        return cls(
            tuple(columns), values["target"], tuple(values["classes"]), tuple(values["names"])
        )


def locate_columns(wanted: Sequence[str], present: Sequence[str]) -> dict[str, str]:
    """Each wanted column that is present, whatever its case, and its name there."""
    exact = set(wanted) & set(present)
    by_folded_name = {fold(name): name for name in present if name not in exact}
    found = {}
    for name in wanted:
        if name in exact:
            found[name] = name
        elif fold(name) in by_folded_name:
            found[name] = by_folded_name[fold(name)]
    return found
