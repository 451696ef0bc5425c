"""Read a later table as the one that a model was fitted on was read."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from featurebook.errors import InputError
from featurebook.tables.arrow_tables import UNITS, cells_from_frame
from featurebook.tables.cells import Cells, Reading, ReadOptions, column_names, excerpt
from featurebook.tables.dates import WRITE_DATES, read_dates
from featurebook.tables.formats import naming_the_file, read_cells
from featurebook.tables.levels import as_category
from featurebook.tables.number_columns import recall_numbers
from featurebook.tables.schema import INPUT_KINDS, ColumnSchema, Schema, locate_columns
from featurebook.tables.values import is_text
from featurebook.wording import counted, listed, quoted

FEWEST_TELLING_ROWS = 3  # one or two rows may well be odd, and are only reported
MOST_FIXED_LEVELS = 100  # a category with more, such as products, keeps gaining new ones
PANDAS_TRAP = "pandas.read_csv makes a gap of ‘None’, and featurebook.read_table does not."


@dataclass(frozen=True)
class NewRows:
    """The rows of a later table, in its order, indexed from 0."""

    inputs: pd.DataFrame  # as `Dataset.inputs`; a category keeps any level that is new
    identifiers: pd.DataFrame  # those of the schema's that the table has, as typed
    labels: pd.Series | None  # the target, if it is there; a known class is spelt as it was
    notes: list[str]  # what does no harm
    warnings: list[str]  # skipped lines, unreadable cells, empty columns and new levels


def read_with_schema(path: str | Path, schema: Schema, **overrides: object) -> NewRows:
    """Read a file that has the schema's columns, in any order and any readable format.

    The overrides are the parameters `sheet`, `decimal`, `dates`, `header_row` and `encoding`.
    """
    cells = read_cells(replace(ReadOptions.from_values({"data": path, **overrides}), known=schema))
    with naming_the_file(Path(path).name):
        return _recall(cells, schema)


def from_frame(frame: pd.DataFrame, schema: Schema) -> NewRows:
    """As `read_with_schema`, for a DataFrame."""
    cells = cells_from_frame(frame, ReadOptions(known=schema))
    columns = {column.name: column for column in schema.columns if "None" in column.levels}
    for name, there in locate_columns(list(columns), list(cells.frame.columns)).items():
        values = cells.frame[there]
        if UNITS in frame.attrs or not values.hasnans or values.isin(["None"]).any():
            continue
        taken_for = "gaps"
        if columns[name].has_gaps is False:
            cells.frame[there] = values.astype(object).fillna("None").astype("str")
            taken_for = "the level ‘None’"
        cells.notes.append(f"The gaps in {quoted(name)} are read as {taken_for}. {PANDAS_TRAP}")
    return _recall(cells, schema)


def _recall(cells: Cells, schema: Schema) -> NewRows:
    needed = schema.of_kind(*INPUT_KINDS)
    found = locate_columns(schema.all_names, list(cells.frame.columns))
    if missing := [f"'{column.name}'" for column in needed if column.name not in found]:
        raise InputError(f"The model needs {listed(missing)}, which the table lacks.")
    readings = [_recall_column(cells, found[column.name], column) for column in needed]
    inputs = pd.DataFrame({r.column.name: r.values for r in readings}, copy=False)
    notes = [note for reading in readings for note in reading.notes]
    is_gap = inputs.isna()
    for column, gaps in zip(needed, is_gap.sum(), strict=True):
        if column.has_gaps is False and 0 < gaps < len(inputs):
            notes.append(f"{quoted(column.name)} has {counted(gaps, 'gap')}, and had none before.")
    warnings = [*cells.notes, *(warning for reading in readings for warning in reading.warnings)]
    if len(inputs) and (empty := list(map(quoted, inputs.columns[is_gap.all()]))):
        verb = "is" if len(empty) == 1 else "are"
        warnings.append(f"{listed(empty)} {verb} empty in every row, and taken as missing.")
    if count := int(is_gap.all(axis="columns").sum()):
        warnings.append(f"The model has nothing to go on in {counted(count, 'empty row')}.")
    is_new_header = any(cells.header) and not set(cells.header) <= set(schema.header)
    if is_new_header and not schema.has_inputs(column_names(cells.header, ReadOptions())):
        warnings.append("The header is new to the model, so the columns are named by their order.")

    labels = None
    if schema.target in found and cells.frame[found[schema.target]].count():
        try:
            labels = _labels(cells, found[schema.target], schema).rename(schema.target)
        except InputError as error:  # the predictions do not need it
            warnings.append(f"The target cannot be read, so nothing is scored: {error}")
    identifiers = cells.frame[[found[name] for name in schema.identifiers if name in found]]
    return NewRows(inputs, identifiers, labels, notes, warnings)


def _recall_column(cells: Cells, name: str, known: ColumnSchema) -> Reading:
    typed = cells.readable(name)
    if known.kind == "number":
        return recall_numbers(cells, name, known)
    if known.kind == "date":
        reading = read_dates(cells, name, known)
        if _is_most(reading.unread, typed.count()):
            gaps = (reading.values.isna() & typed.notna()).to_numpy()
            raise cells.refusal(name, gaps, f"is not a date. {WRITE_DATES}")
        return reading
    if known.kind == "text":
        return Reading(known, typed if is_text(typed) else as_category(typed, ()).astype("str"))

    values = as_category(typed, known.levels)
    sizes = values.value_counts()
    unknown = sizes[~sizes.index.isin(known.levels)]
    if unknown.empty:
        return Reading(known, values)
    new = listed(map(excerpt, unknown.index.tolist()))
    rows = f"{unknown.sum():,} of {counted(len(values), 'row')}"
    found = f"{quoted(name)} has levels that are new to the model, in {rows}: {new}."
    is_fixed = len(known.levels) <= MOST_FIXED_LEVELS and not known.identifies
    if is_fixed and _is_most(unknown.sum(), sizes.sum()):
        raise InputError(f"{found} The model knows {listed(map(excerpt, known.levels))}.")
    return Reading(known, values, warnings=[found])


def _is_most(rows: int, filled: int) -> bool:
    return rows >= FEWEST_TELLING_ROWS and rows > filled / 2


def _labels(cells: Cells, name: str, schema: Schema) -> pd.Series:
    if schema.target_column:
        return recall_numbers(cells, name, schema.target_column).values
    known = {str(label): label for label in schema.classes}
    return as_category(cells.frame[name], list(known)).cat.rename_categories(known)
