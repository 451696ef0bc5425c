"""How one column of a real table becomes complete numbers: a rule for each kind of column."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from featurebook.arrays import Booleans, Floats, Integers
from featurebook.errors import InputError
from featurebook.features.columns import NUMBER_KINDS, Columns

# A value is wild if it lies beyond the other values by more than this many times their range.
# The tail of a skewed column thins out gradually, and so seldom leaves such a gap.
WILD_RANGES = 3
WILD_SHARE = 0.01  # far values that are commoner than this are a fact about the column
MIN_ROWS_FOR_WILD = 10  # with fewer, a wide gap may be chance
MIN_LEVEL_ROWS = 5  # fewer rows say next to nothing about a level
MAX_LEVELS = 60  # room for a country's regions, while thousands of levels stay affordable


@dataclass(frozen=True)
class NumberRule:
    """Fill a gap with the median, and bring a wild value back to the edge of the others.

    Attributes
    ----------
    median, low, high : float
        The middle and the ends of the ordinary training values.
    reach : float
        How far past either end a value may lie before it is wild.
    flagged : bool
        Whether to add a column that marks the gaps.
    """

    median: float
    low: float
    high: float
    reach: float
    flagged: bool
    kind: Literal["number"] = "number"

    @classmethod
    def fit(cls, column: pd.Series) -> Self:
        values = _numbers(column)
        known = values[np.isfinite(values)]
        flagged = len(known) < len(values)
        if len(known) == 0:
            return cls(0.0, 0.0, 0.0, 0.0, flagged)
        known.sort()
        median = (known[(len(known) - 1) // 2] + known[len(known) // 2]) / 2
        low, high = _ordinary_range(known)
        return cls(float(median), low, high, WILD_RANGES * (high - low), flagged)

    def names(self, name: str) -> list[str]:
        return [name, f"{name}_missing"] if self.flagged else [name]

    def encode(self, column: pd.Series) -> list[Floats | Booleans]:
        values = _numbers(column)
        if self.flagged:
            return [self.fill(values), ~np.isfinite(values)]
        return [self.fill(values)]

    def fill(self, values: Floats) -> Floats:
        """The values with no gap and no wild one."""
        return np.where(np.isfinite(values), self.tame(values), self.median)

    def tame(self, values: Floats) -> Floats:
        """The values with any wild one brought back. Gaps stay."""
        wild = (values < self.low - self.reach) | (values > self.high + self.reach)
        if not wild.any():
            return values
        return np.where(wild, values.clip(self.low, self.high), values)


@dataclass(frozen=True)
class CategoryRule:
    """Give each common level a column of 0s and 1s.

    Attributes
    ----------
    levels : list of str
        The levels that have their own column.
    pooled : bool
        Whether to add a column for all other levels, including any that training did not see.
    flagged : bool
        Whether to add a column that marks the gaps.
    """

    levels: list[str]
    pooled: bool
    flagged: bool
    kind: Literal["category"] = "category"

    @classmethod
    def fit(cls, column: pd.Series) -> Self:
        rows_of = count_levels(column)
        seen = list(rows_of)
        flagged = sum(rows_of.values()) < len(column)
        if len(seen) == 2:
            # One column says it all. It marks the rarer level, so a gap reads as the commoner.
            return cls(seen[1:], pooled=False, flagged=flagged)
        common = [level for level in seen if rows_of[level] >= MIN_LEVEL_ROWS]
        kept = sorted(common[:MAX_LEVELS])
        return cls(kept, pooled=len(kept) < len(seen), flagged=flagged)

    def names(self, name: str) -> list[str]:
        names = [f"{name}={level}" for level in self.levels]
        if self.pooled:
            names.append(f"{name}_other")
        if self.flagged:
            names.append(f"{name}_missing")
        return names

    def encode(self, column: pd.Series) -> list[Floats | Booleans]:
        codes, levels = _level_codes(column)
        place_of = {level: place for place, level in enumerate(self.levels)}
        other = len(self.levels)
        gap = other + 1
        # The code of a gap is -1, which looks up the last entry.
        places = np.array([*(place_of.get(level, other) for level in levels), gap])[codes]
        wanted = list(place_of.values())
        if self.pooled:
            wanted.append(other)
        if self.flagged:
            wanted.append(gap)
        return [places == place for place in wanted]


Rule: TypeAlias = NumberRule | CategoryRule


def holds_numbers(column: pd.Series) -> bool:
    """True and false count as 1 and 0."""
    return column.dtype.kind in NUMBER_KINDS


def fit_rule(column: pd.Series) -> Rule:
    if holds_numbers(column):
        return NumberRule.fit(column)
    if column.dtype.kind in "mM":
        raise InputError(
            f"Column '{column.name}' holds times. Give parts of them, such as the hour, or drop it."
        )
    return CategoryRule.fit(column)


def filled(table: pd.DataFrame) -> Columns:
    """The columns of a table of numbers, with no gaps and no wild values."""
    return [NumberRule.fit(column).fill(_numbers(column)) for _, column in table.items()]


def count_levels(column: pd.Series) -> dict[str, int]:
    """The rows of each level that occurs, commonest first, and then alphabetically."""
    codes, levels = _level_codes(column)
    rows_of: Counter[str] = Counter()
    for level, rows in zip(levels, np.bincount(codes[codes >= 0]).tolist(), strict=False):
        rows_of[level] += rows
    seen = [level for level in sorted(rows_of) if rows_of[level]]
    return {level: rows_of[level] for level in sorted(seen, key=lambda level: -rows_of[level])}


def _level_codes(column: pd.Series) -> tuple[Integers, list[str]]:
    """The distinct levels as text, and each row's place among them, or -1 for a gap."""
    if isinstance(column.array, pd.Categorical):
        codes = column.array.codes
        values = column.array.categories
    else:
        codes, values = pd.factorize(column)
    return codes, [_as_text(value) for value in values.tolist()]


def _as_text(value: object) -> str:
    # One gap makes pandas hold whole numbers as floats, and level 1.0 is still level 1.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def _numbers(column: pd.Series) -> Floats:
    try:
        return column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(f"Column '{column.name}' must hold numbers, as it did in fit.") from None


def _ordinary_range(ordered: Floats) -> tuple[float, float]:
    """The lowest and the highest of these sorted values that are not wild."""
    if len(ordered) < MIN_ROWS_FOR_WILD:
        return float(ordered[0]), float(ordered[-1])
    suspects = max(1, int(WILD_SHARE * len(ordered)))
    # Each tail runs outwards from the last value that is above suspicion.
    lower_tail = ordered[: suspects + 1][::-1]
    upper_tail = ordered[-suspects - 1 :]
    low = _last_before_gap(lower_tail, far_end=upper_tail[0])
    high = _last_before_gap(upper_tail, far_end=lower_tail[0])
    return low, high


def _last_before_gap(tail: Floats, far_end: float) -> float:
    range_so_far = np.abs(tail[:-1] - far_end)
    step = np.abs(np.diff(tail))
    # A range of zero is no yardstick: the few 1s among a column of 0s are not wild.
    too_far = (step > WILD_RANGES * range_so_far) & (range_so_far > 0)
    return float(tail[too_far.argmax()] if too_far.any() else tail[-1])
