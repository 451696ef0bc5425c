"""Read a file as a DataFrame of numbers, dates and text."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from featurebook.errors import InputError
from featurebook.names import fold
from featurebook.parameters import AUTO
from featurebook.tables.arrow_tables import UNITS
from featurebook.tables.cells import CLASS_NAMES, ReadOptions
from featurebook.tables.dates import may_hold_dates
from featurebook.tables.formats import naming_the_file, read_cells
from featurebook.tables.kinds import convert
from featurebook.tables.numbers import PLAIN
from featurebook.tables.values import is_text, narrowed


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
    form = {"decimal": decimal, "dates": dates, "header_row": header_row, "encoding": encoding}
    given = {"data": str(path), "names": names, "categories": labels, "sheet": sheet, **form}
    cells = read_cells(ReadOptions.from_values(given))
    table = cells.frame.copy(deep=False)
    units = {}
    for name in [name for name in table.columns if name not in cells.unreadable]:
        if is_text(table[name]) and fold(name) in cells.options.as_typed:
            table[name] = _numbers_if_lossless(table[name])
        elif is_text(table[name]):
            # Dates in no clear order stay text, which a model can read by its memory.
            unclear = [InputError] if may_hold_dates(table[name]) else []
            with naming_the_file(Path(path).name), suppress(*unclear):
                reading = convert(cells, name)
                values, zones = reading.values, reading.column.zones or ()
                values = values.dt.tz_localize(zones[0]) if len(zones) == 1 else values
                table[name] = narrowed(values)
                units[name] = reading.column.unit
                for warning in reading.warnings:
                    warnings.warn(warning, stacklevel=2)
    table.attrs[UNITS] = {name: unit for name, unit in units.items() if unit}
    return table


def _numbers_if_lossless(labels: pd.Series) -> pd.Series:
    """As labels, 007 is not 7, and 1.10 is not 1.1."""
    distinct = labels.dropna().drop_duplicates()
    if not distinct.str.fullmatch(PLAIN).all() or distinct.str.match("0[0-9]").any():
        return labels
    numbers = distinct.astype(float)
    is_lossless = numbers.is_unique and np.isfinite(numbers).all()
    return narrowed(labels.astype(float)) if is_lossless else labels
