"""Read a table from a file of any known format."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featurebook import checks
from featurebook.errors import InputError
from featurebook.limits import check_size
from featurebook.locations import locate
from featurebook.names import fold
from featurebook.parameters import AUTO, PARAMETERS
from featurebook.tables.arrow_tables import UNITS
from featurebook.tables.cells import NO_ROWS, Cells, Reading, ReadOptions
from featurebook.tables.compression import DAMAGE, TableFile
from featurebook.tables.dates import may_hold_dates
from featurebook.tables.formats import format_of
from featurebook.tables.kinds import convert
from featurebook.tables.labels import CLASS_NAMES
from featurebook.tables.numbers import PLAIN
from featurebook.tables.values import is_numeric, is_text, narrowed


def read_table(
    path: str | Path,
    names: Sequence[str] = (),
    labels: Sequence[str] = CLASS_NAMES,
    sheet: str = AUTO,
    decimal: str = AUTO,
    dates: str = AUTO,
    header_row: int | str = AUTO,
    encoding: str = AUTO,
) -> pd.DataFrame:
    """Read delimited text, a workbook or Parquet, as people save them.

    Parameters
    ----------
    path : str or pathlib.Path
        A file, which may be compressed, or "banknotes" or "penguins".
    names : sequence of str
        Names for all the columns, in place of the file's own.
    labels : sequence of str
        Columns to keep as typed. They may mix words and numbers.
    sheet, decimal, dates, header_row, encoding
        As for a run. Dates such as 01/02/2024 stay text if nothing settles their order.

    Returns
    -------
    pandas.DataFrame
        All the file's columns, as numbers, dates or text, without any title or summary row.
        `attrs["units"]` has the units that were taken off numbers, for a model to check.

    Raises
    ------
    InputError
        If the file cannot be read without guessing. The message names the place and the remedy.

    Examples
    --------
    >>> read_table("penguins").shape
    (344, 8)
    """
    file = locate(str(path))
    as_typed = checks.texts("labels", labels)
    form = {"decimal": decimal, "dates": dates, "header_row": header_row, "encoding": encoding}
    options = checked_options(names=names, sheet=sheet, **form)
    cells = read_cells(file, replace(options, as_typed=as_typed))
    keep = {fold(name) for name in as_typed}
    columns = {str(name): column for name, column in cells.frame.items()}
    units = {}
    for name, column in columns.items():
        if fold(name) in keep and name not in cells.unreadable:
            columns[name] = _numbers_if_lossless(column)
        elif is_text(column) and name not in cells.unreadable:
            # Dates in no clear order stay text, which a model can read by its memory.
            unclear = [InputError] if may_hold_dates(column) else []
            with naming_the_file(file.name), suppress(*unclear):
                reading = convert(cells, name)
                columns[name] = _plain_values(reading)
                units[name] = reading.column.unit
                for warning in reading.warnings:
                    warnings.warn(warning, stacklevel=2)
    table = pd.DataFrame(columns, copy=False).reset_index(drop=True)
    table.attrs[UNITS] = {name: unit for name, unit in units.items() if unit}
    return table


def _plain_values(reading: Reading) -> pd.Series:
    if reading.column.zones and len(reading.column.zones) == 1:
        return reading.values.dt.tz_localize(reading.column.zones[0])
    return narrowed(reading.values) if is_numeric(reading.values) else reading.values


def _numbers_if_lossless(labels: pd.Series) -> pd.Series:
    """As labels, 007 is not 7, and 1.10 is not 1.1."""
    if not is_text(labels):
        return labels
    distinct = labels.dropna().drop_duplicates()
    if not distinct.str.fullmatch(PLAIN).all() or distinct.str.match("0[0-9]").any():
        return labels
    numbers = distinct.astype(float)
    if not numbers.is_unique or np.isinf(numbers).any():
        return labels
    return narrowed(labels.astype(float))


def checked_options(**given: object) -> ReadOptions:
    checked: dict[str, Any] = {name: PARAMETERS[name].check(name, given[name]) for name in given}
    return ReadOptions(**checked)


def read_cells(path: Path, options: ReadOptions) -> Cells:
    """A file's table, with its columns named but not yet interpreted."""
    try:
        with naming_the_file(path.name):
            file = TableFile(path)
            cells = format_of(file.name).read(file, options)
            check_size(*cells.frame.shape)
            if cells.frame.empty:
                raise InputError(NO_ROWS)
    except InputError:
        raise
    except (*DAMAGE, ValueError) as error:
        raise InputError(f"{path.name} cannot be read as a table: {error}") from error
    return cells


@contextmanager
def naming_the_file(name: str) -> Iterator[None]:
    """Start the message of any InputError with the file's name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
