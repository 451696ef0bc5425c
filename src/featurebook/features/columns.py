"""Work through a large table without copying it: column by column, and block by block."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from featurebook.arrays import Floats, Integers

BLOCK_ROWS = 32_768  # a block's temporary arrays stay in the processor's cache
NUMBER_KINDS = "fiub"  # NumPy's codes for floats, signed and unsigned integers, and booleans

Columns: TypeAlias = list[Floats]  # one array for each column, all of one length


def blocks(rows: int, size: int = BLOCK_ROWS) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, rows, size))


@lru_cache(maxsize=8)  # every column of a table asks for the same rows
def some_rows(rows: int, most: int) -> slice | Integers:
    """An index for every row, or for `most` of them at random: always the same ones."""
    if rows <= most:
        return slice(None)
    chosen = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    chosen.flags.writeable = False
    return chosen


def take_rows(table: Floats, rows: Integers) -> Floats:
    """`table[rows]`, with each column in one piece, so that sums down the columns are quick."""
    return table.T.take(rows, axis=1).T
