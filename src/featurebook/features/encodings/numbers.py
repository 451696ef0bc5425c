"""Fill the gaps in a column of numbers, and bring its wild values back."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from featurebook.arrays import Floats
from featurebook.features.encodings.prepared import Prepared, missing_flag
from featurebook.formulas.tree import Column, Expression, call

# A value is wild if it lies beyond the other values by more than this many times their range.
# The tail of a skewed column thins out gradually, and so seldom leaves such a gap.
WILD_RANGES = 3
WILD_SHARE = 0.01  # far values that are commoner than this are a fact about the column
MIN_ROWS_FOR_WILD = 10  # with fewer, a wide gap may be chance


@dataclass(frozen=True)
class NumberRule:
    """Fill a gap with the median, and bring a wild value back to the edge of the others."""

    median: float
    low: float  # the ends of the ordinary training values
    high: float
    reach: float  # how far past either end a value may lie before it is wild

    @classmethod
    def fit(cls, values: Floats) -> Self:
        known = values[np.isfinite(values)]
        if len(known) == 0:
            return cls(0.0, 0.0, 0.0, 0.0)
        known.sort()
        middle = (known[(len(known) - 1) // 2] + known[len(known) // 2]) / 2
        median = float(f"{middle:.15g}")  # the last digit's rounding would show in every formula
        low, high = _ordinary_range(known)
        return cls(median, low, high, WILD_RANGES * (high - low))

    def prepared(self, name: str, source: str, value: Expression, words: str) -> Prepared:
        below = call("<", value, self.low - self.reach)
        above = call(">", value, self.high + self.reach)
        clipped = call("clip", value, self.low, self.high)
        tame = call("where", call("or", below, above), clipped, value)
        filled = call("fill", tame, self.median)
        return Prepared(name, filled, words, source, "number", call("fill", value, self.median))


def prepare_number(source: str, values: Floats) -> list[Prepared]:
    """The column itself, and a flag if it has gaps."""
    rule = NumberRule.fit(values)
    number = rule.prepared(source, source, Column(source), source)
    if (rule.low, rule.high) == (0, 1) and rule.median in (0, 1) and is_flag(values):
        number = replace(number, kind="flag", words=f"{source} is 1", opposite=f"{source} is 0")
    return [number] if np.isfinite(values).all() else [number, missing_flag(source)]


def is_flag(values: Floats) -> bool:
    """Whether every known value is 0 or 1."""
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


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
