"""Find the numbers, such as -999, that stand for "not known"."""

import numpy as np
import pandas as pd

from featurebook.arrays import Booleans, Floats
from featurebook.findings import Caution
from featurebook.tables.cells import Reading
from featurebook.tables.values import SAMPLE_SIZE, cell_text
from featurebook.wording import counted, listed, number, quoted

WHOLE_NINES = [10**digits - 1 for digits in range(2, 11)]
DECIMAL_NINES = [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
# A decimal is slightly different once it has been stored in 32 bits.
NINES = [*WHOLE_NINES, *DECIMAL_NINES, *np.array(DECIMAL_NINES, np.float32).tolist()]
INTEGER_LIMITS = [-(2**15), 2**15 - 1, 2**16 - 1, -(2**31), 2**31 - 1, 2**32 - 1]
SMALLEST_FILL = 1e20  # scientific formats fill empty cells with 1e20, 1e37 and the like
# How far a suspect must lie beyond the other values, in multiples of their range.
CLEAR_DISTANCE = 2
FILL_DISTANCE = 1e6
MOST_TIERS = 12  # so few values have too little of a range to lie beyond
TOP_TIER = 20  # times the next one


def find_placeholders(column: pd.Series) -> tuple[float, ...]:
    """The values that both look like a placeholder and lie apart from the rest."""
    values = column.to_numpy(dtype=float)
    extremes = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    if not _is_suspect(extremes).any():
        return ()
    distinct = np.unique(values[~np.isnan(values)])
    is_suspect = _is_suspect(distinct)
    others = distinct[~is_suspect]
    if len(others) < 2 or _are_prices(others):
        return ()
    suspects = distinct[is_suspect].tolist()
    # Beside 9 and 29, 99 may be the top price. Beside a scale from 1 to 5, it is no rating.
    if len(others) <= MOST_TIERS and others[-1] - others[0] >= 2 * len(others):
        suspects = [value for value in suspects if not 0 < value <= TOP_TIER * others[-1]]
    return tuple(value for value in suspects if _lies_apart(value, others[0], others[-1]))


def _is_suspect(values: Floats) -> Booleans:
    size = np.abs(values)
    return (size >= SMALLEST_FILL) | np.isin(size, NINES) | np.isin(values, INTEGER_LIMITS)


def _are_prices(values: Floats) -> bool:
    """Beside 9.99 and 19.99, or 199 and 299, a row of nines is one more price."""
    some = values[:SAMPLE_SIZE].tolist()
    return sum(cell_text(value).endswith("99") for value in some) > len(some) / 2


def _lies_apart(value: float, low: float, high: float) -> bool:
    if value < 0 <= low:  # the only negative number, as in an income of -999
        return True
    distance = max(low - value, value - high)
    needed = FILL_DISTANCE if abs(value) >= SMALLEST_FILL else CLEAR_DISTANCE
    return distance > needed * (high - low)


def placeholder_caution(reading: Reading) -> Caution:
    name = reading.column.name
    placeholders = reading.column.placeholders
    shown = listed(number(value, 7) for value in placeholders)
    rows = counted(int(reading.values.isin(placeholders).sum()), "row")
    message = (
        f"{quoted(name)} holds {shown} in {rows}, well apart from its other values. That looks "
        "like a stand-in for a missing value, so it is treated as a gap. If it is real, name the "
        "column in `numbers`."
    )
    return Caution("placeholder", name, message)
