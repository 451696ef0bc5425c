"""Choose between two readings of a column, or decline to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from featurebook.arrays import Floats
from featurebook.tables.values import sample_of

Choice = TypeVar("Choice")

FEWEST_PROOFS = 2  # one odd cell decides nothing
CLEAR_LEAD = 4  # nor does a narrow majority
CLEAR_ODDS = 100
NEAR = np.log(2)  # values within this factor of each other are of one size
LEAST_SHARE = 1e-4  # the chance of a size that the first table never had


def proven(proofs: Counter[Choice]) -> Choice | None:
    """The choice that enough cells allow alone, if few allow only another."""
    for choice, count in proofs.items():
        if count >= FEWEST_PROOFS and count > CLEAR_LEAD * (proofs.total() - count):
            return choice
    return None


def sizes_of(values: pd.Series) -> tuple[float, ...]:
    """A summary of how large a column's numbers are, for `fitting`."""
    sizes = sample_of(values[values != 0]).abs()
    if sizes.empty:
        return ()
    return tuple(float(f"{size:.3g}") for size in np.quantile(sizes, np.linspace(0, 1, 11)))


def fitting(readings: Mapping[Choice, Floats], sizes: Sequence[float]) -> Choice | None:
    """Of two readings, such as 0.538 and 53.8, the one that is far more like the first table."""
    if not sizes:
        return None
    chances = {choice: _log_chance(values, sizes) for choice, values in readings.items()}
    worse, better = sorted(chances, key=lambda choice: chances[choice])
    return better if chances[better] - chances[worse] > np.log(CLEAR_ODDS) else None


def _log_chance(values: Floats, sizes: Sequence[float]) -> float:
    logs = np.log(np.unique(np.abs(values[np.abs(values) > 0])))
    shares = np.linspace(0, 1, len(sizes))
    below, above = np.interp([logs - NEAR, logs + NEAR], np.log(sizes), shares)
    return float(np.log(np.maximum(above - below, LEAST_SHARE)).sum())
