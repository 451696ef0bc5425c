"""What a feature can speak of: a column, or a sum, difference or ratio of columns."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np

from featurebook.arrays import Floats, Integers
from featurebook.features.search.rounding import range_around, roundest
from featurebook.formulas.tree import Expression

TAIL = 0.003  # of the rows at each end, beyond which an amount grows no further
RANGE_SLACK = 0.02  # of its length, by which a range may grow to have round ends
TYPICAL_SHARES = (0.48, 0.52)  # a gap counts as the roundest number between these quantiles

Kind: TypeAlias = Literal["flag", "number", "cycle", "code", "sum", "difference", "ratio"]


@dataclass(frozen=True, eq=False)
class Quantity:
    """A number for each row that is searched.

    Attributes
    ----------
    columns : tuple of int
        The prepared columns that it is made of.
    expression : Expression
        It computes the number, and leaves gaps open.
    words, opposite : str
        Its name. For a flag, what its being 1 and its being 0 mean.
    values : ndarray
        With `typical` for each gap.
    low, high : float
        Round ends for all but its furthest values.
    """

    kind: Kind
    columns: tuple[int, ...]
    expression: Expression
    words: str
    values: Floats
    low: float = 0.0
    high: float = 1.0
    typical: float = 0.0
    has_gaps: bool = False
    opposite: str = ""

    @classmethod
    def of(
        cls,
        kind: Kind,
        columns: tuple[int, ...],
        expression: Expression,
        words: str,
        values: Floats,
    ) -> Self:
        """From values with gaps."""
        gaps = ~np.isfinite(values)
        known = np.sort(values[~gaps]) if not gaps.all() else np.zeros(1)
        shares = np.array([TAIL, *TYPICAL_SHARES, 1 - TAIL])
        least, below, above, most = known[np.rint(shares * (len(known) - 1)).astype(int)].tolist()
        low, high = range_around(least, most, RANGE_SLACK)
        typical = roundest(below, above)
        filled = np.where(gaps, typical, values)
        return cls(kind, columns, expression, words, filled, low, high, typical, bool(gaps.any()))

    @property
    def is_pair(self) -> bool:
        return self.kind in ("difference", "ratio")

    @cached_property
    def order(self) -> Integers:
        return np.argsort(self.values, kind="stable")

    @cached_property
    def ordered(self) -> Floats:
        return self.values[self.order]

    @cached_property
    def distinct(self) -> int:
        return 1 + int(np.count_nonzero(np.diff(self.ordered)))

    @cached_property
    def is_whole(self) -> bool:
        return bool((self.values == self.values.round()).all())

    @cached_property
    def spread(self) -> float:
        return float(self.values.clip(self.low, self.high).std())

    def share_under(self, value: float) -> float:
        return float(self.ordered.searchsorted(value)) / len(self.values)

    def value_near(self, share: float, slack: float) -> float:
        """The roundest number that has this share of the rows below it, give or take `slack`."""
        return roundest(self._quantile(share - slack), self._quantile(share + slack))

    def limit_near(self, share: float, slack: float) -> float | None:
        """The same for a limit, which must have rows on both sides."""
        below = self._quantile(share - slack)
        if below == self.ordered[-1]:  # cut below the largest value, since none is above it
            below = float(self.ordered[max(0, int(self.ordered.searchsorted(below)) - 1)])
        following = self.ordered.searchsorted(below, side="right")
        if following == len(self.values):
            return None
        above = max(self._quantile(share + slack), float(self.ordered[following]))
        return self.limit_between(below, above)

    def limit_between(self, below: float, above: float) -> float:
        """The roundest limit that parts these two values. A value at a limit is below it.

        Whole numbers are parted half way, so that 3.5 can be said as "4 or more" and "under 4".
        """
        if self.is_whole:
            return roundest(below + 1, above) - 0.5
        return roundest(below, math.nextafter(above, below))

    def _quantile(self, share: float) -> float:
        last = len(self.values) - 1
        return float(self.ordered[min(max(round(share * last), 0), last)])
