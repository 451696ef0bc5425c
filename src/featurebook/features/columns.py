"""Work through a large table without copying it: column by column, and block by block."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np
import pandas as pd

from featurebook.arrays import Column, Floats, Integers

BLOCK_ROWS = 32_768  # a block's temporary arrays stay in the processor's cache
NUMBER_KINDS = "fiub"  # NumPy's codes for floats, signed and unsigned integers, and booleans

Columns: TypeAlias = list[Floats]
"""One array for each column, all of one length."""

Predictors: TypeAlias = Column | pd.DataFrame | Columns
"""One column, or several."""


def blocks(rows: int, size: int = BLOCK_ROWS) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, rows, size))


@lru_cache(maxsize=8)  # every column of a table, and every lesson, asks for the same rows
def some_rows(rows: int, most: int) -> slice | Integers:
    """An index for every row, or for `most` of them at random: always the same ones."""
    if rows <= most:
        return slice(None)
    chosen = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    chosen.flags.writeable = False
    return chosen


def as_floats(column: Column) -> Floats:
    return np.asarray(column, dtype=float)


def as_columns(x: Predictors) -> Columns:
    """One array of floats for each column. Columns that hold floats already are not copied."""
    if isinstance(x, pd.DataFrame):
        return [as_floats(column) for _, column in x.items()]
    if isinstance(x, list) and isinstance(x[0], np.ndarray):
        return [as_floats(column) for column in x]
    return list(np.atleast_2d(np.asarray(x, dtype=float).T))


def take_rows(table: Floats, rows: Integers) -> Floats:
    """`table[rows]`, with each column in one piece, so that sums down the columns are quick."""
    return table.T.take(rows, axis=1).T


def blockwise(
    compute: Callable[[Columns], Sequence[Floats]], columns: Columns, outputs: int
) -> Floats:
    """Apply a function from columns to `outputs` new columns, and gather them as a table."""
    rows = len(columns[0])
    result = np.empty((rows, outputs), order="F")  # each column lies in one piece
    for block in blocks(rows):
        for position, values in enumerate(compute([column[block] for column in columns])):
            result[block, position] = values
    return result
