"""Turn a column of text into the numbers or dates that it holds, or name the cell in the way."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from featurebook.arrays import Booleans
from featurebook.errors import InputError
from featurebook.tables.cells import Cells
from featurebook.tables.dates import LEAST_DATE_SHARE, may_hold_dates, read_dates
from featurebook.tables.numbers import Mark, WrittenNumbers, may_hold_numbers, parse_number
from featurebook.tables.values import NUMBER_GAPS, is_text, narrowed


@dataclass(frozen=True)
class Converted:
    """A column's values, and how they were read.

    Attributes
    ----------
    values : pandas.Series
        Numbers, dates, or the text as it was.
    decimal : {"point", "comma"} or None
        The decimal mark of numbers that were read from text.
    day_first : bool or None
        How dates such as 01/02/2024 were read.
    ambiguous_dates : bool
        Whether the text was left alone because it could be read as two different dates.
    unread : int
        How many cells became gaps because they held something else.
    """

    values: pd.Series
    decimal: Mark | None = None
    day_first: bool | None = None
    ambiguous_dates: bool = False
    unread: int = 0


def convert(cells: Cells, name: str, decimal: Mark | None) -> Converted:
    """Numbers or dates if that is what the column holds. A slip among numbers is refused."""
    column = cells.frame[name]
    if not is_text(column):
        return Converted(column, cells.decimal)
    if may_hold_dates(column):
        return _to_dates(column)
    if not may_hold_numbers(column):
        return Converted(column)
    written = WrittenNumbers(column)
    if not written.meant_as_numbers:
        return Converted(column)
    refuse_strays(
        cells,
        name,
        written.stray_rows,
        "Correct or empty that cell, or name the column in `numbers` to read such cells as gaps, "
        "or in `categories` or `ignore`.",
    )
    return to_numbers(cells, name, written, decimal)


def to_numbers(cells: Cells, name: str, written: WrittenNumbers, decimal: Mark | None) -> Converted:
    """The column's numbers, with a gap for each cell that holds none."""
    mark = decimal or written.mark(cells.decimal)
    if mark is None:
        where, cell = _first(cells, name, written.ambiguous_rows)
        raise InputError(
            f"{where}: the mark in '{cell}' could separate thousands or decimals. "
            "Set `decimal` to point or comma, whichever marks decimals in this file."
        )
    values = pd.Series(written.values(mark), index=cells.frame.index, copy=False)
    return Converted(narrowed(values), mark, unread=int(written.stray_rows.sum()))


def _to_dates(column: pd.Series) -> Converted:
    written = read_dates(column)
    filled = int((column.notna() & ~column.isin(NUMBER_GAPS)).sum())
    read = int(written.values.count())
    if read < LEAST_DATE_SHARE * filled:
        return Converted(column)
    if written.ambiguous:
        return Converted(column, ambiguous_dates=True)
    return Converted(written.values, day_first=written.day_first, unread=filled - read)


def refuse_strays(cells: Cells, name: str, strays: Booleans, remedy: str) -> None:
    """Stop at the first cell that is not a number like the others in its column."""
    if not strays.any():
        return
    where, cell = _first(cells, name, strays)
    fault = "is not in the same unit as the rest" if parse_number(cell) else "is not a number"
    raise InputError(f"{where}: '{cell}' {fault}. {remedy}")


def _first(cells: Cells, name: str, rows: Booleans) -> tuple[str, str]:
    position = int(np.argmax(rows))
    place = cells.place(cells.frame.index[position])
    return f"column '{name}', {place}", cells.frame[name].iloc[position]
