"""Read a later file as the table that a model was fitted on was read."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from featurebook.locations import locate
from featurebook.parameters import AUTO
from featurebook.tables.cells import Cells, ReadOptions
from featurebook.tables.levels import match_levels
from featurebook.tables.numbers import Mark
from featurebook.tables.reading import naming_the_file, read_cells
from featurebook.tables.schema import INPUT_KINDS, Schema, locate_columns
from featurebook.tables.values import categorical, distinct_text, from_pandas


@dataclass(frozen=True)
class NewRows:
    """The rows of a later file, in its order.

    Attributes
    ----------
    inputs : pandas.DataFrame
        As `Dataset.inputs`. A category keeps any level that is new.
    identifiers : pandas.DataFrame
        Those of the schema's identifiers that the file has, as typed.
    labels : pandas.Series or None
        The classes, spelt as in the schema, if the file has any. A new class keeps its own label.
    notes : list of str
        What was skipped or chosen in reading the file.
    """

    inputs: pd.DataFrame
    identifiers: pd.DataFrame
    labels: pd.Series | None
    notes: list[str]
    warnings: list[str]


def read_with_schema(
    path: str | Path,
    schema: Schema,
    sheet: str = AUTO,
    decimal: str = AUTO,
    dates: str = AUTO,
    header_row: str = AUTO,
    encoding: str = AUTO,
) -> NewRows:
    """Read a file that has the schema's columns, in any order and any readable format."""
    file = locate(str(path))
    id_names = schema.identifiers
    as_typed = [schema.target, *id_names, *(column.name for column in schema.of_kind("category"))]
    levels = [level for column in schema.columns for level in column.levels]
    options = ReadOptions(
        as_typed=as_typed,
        sheet=sheet,
        known_names=[schema.target, *(column.name for column in schema.columns)],
        known_levels=[*map(str, schema.classes), *levels],
        known_decimal=_usual_decimal(schema),
    )
    cells = read_cells(file, options)
    cells = _with_given_names(cells, schema)
    with naming_the_file(file):
        return _rows(cells, schema)


def from_frame(frame: pd.DataFrame, schema: Schema) -> NewRows:
    """As `read_with_schema`, for a DataFrame. The results are indexed from 0."""
    tidy = pd.DataFrame({str(name): from_pandas(column) for name, column in frame.items()})
    return _rows(Cells(tidy), schema)


def _rows(cells: Cells, schema: Schema) -> NewRows:
    id_names = schema.identifiers
    inputs = schema.inputs_from_cells(cells)
    found = locate_columns([schema.target, *id_names], list(cells.frame.columns))
    identifiers = cells.frame[[found[name] for name in id_names if name in found]]
    labels = None
    if schema.target in found and cells.frame[found[schema.target]].count():
        labels = _labels(cells.frame[found[schema.target]], schema)
    return NewRows(inputs, identifiers.reset_index(drop=True), labels, cells.notes, [])


def _usual_decimal(schema: Schema) -> Mark | None:
    """The decimal mark of most of the first table's number columns."""
    marks = [column.decimal for column in schema.columns if column.decimal]
    return max(marks, key=marks.count, default=None)


def _with_given_names(cells: Cells, schema: Schema) -> Cells:
    """If the first table's columns were named by hand, this one's are too, unless it has them."""
    needed = [column.name for column in schema.of_kind(*INPUT_KINDS)]
    if len(locate_columns(needed, list(cells.frame.columns))) == len(needed):
        return cells
    without_target = [name for name in schema.names if name != schema.target]
    for names in (list(schema.names), without_target):
        if len(names) == cells.frame.shape[1]:
            cells.frame = cells.frame.set_axis(names, axis="columns")
            cells.notes.append("The columns are named by their order, as they were for the run.")
    return cells


def _labels(column: pd.Series, schema: Schema) -> pd.Series:
    if schema.task == "number":
        return pd.to_numeric(column).astype(float).reset_index(drop=True)
    codes, typed = distinct_text(column)
    spelt = match_levels(typed, [str(label) for label in schema.classes])
    known = {str(label): label for label in schema.classes}
    labels = [known.get(label, label) for label in spelt]
    return categorical(codes, labels).rename(schema.target)
