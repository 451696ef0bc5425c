"""Work through a large table without copying it: column by column, and block by block."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

BLOCK_ROWS = 16_384  # a block's temporary arrays stay in the processor's cache


def blocks(rows: int, size: int = BLOCK_ROWS) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, rows, size))


def as_columns(x: Any) -> list[np.ndarray]:
    """One float array per column, from a column, a table, or a list of columns."""
    if isinstance(x, pd.DataFrame) and len(x) < BLOCK_ROWS:  # here a copy is the quicker way
        return list(np.ascontiguousarray(x.to_numpy(float, na_value=np.nan).T))
    x = [column for _, column in x.items()] if isinstance(x, pd.DataFrame) else x
    columns = x if isinstance(x, list) and np.ndim(x[0]) else np.atleast_2d(np.asarray(x).T)
    return [np.asarray(column, dtype=float) for column in columns]


def blockwise(function: Callable, columns: list[np.ndarray], outputs: int) -> np.ndarray:
    """Apply a function from columns to columns, giving an array with one line for each."""
    result = np.empty((outputs, len(columns[0])))
    for rows in blocks(len(columns[0])):
        np.stack(function([column[rows] for column in columns]), out=result[:, rows])
    return result


def quantiles(column: np.ndarray, *shares: float) -> list[float]:
    """As numpy.quantile, which selects more slowly than NumPy sorts."""
    ordered, places = np.sort(column), np.multiply(shares, len(column) - 1)
    low, high = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return list(low + (high - low) * (places % 1))
