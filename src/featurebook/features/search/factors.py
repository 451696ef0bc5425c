"""A plain feature: up to three conditions, times at most one amount."""

import math
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from featurebook.arrays import Booleans, Floats
from featurebook.features.search.quantities import Quantity
from featurebook.features.search.rows import Rows

MOST_CONDITIONS = 3
FLAG_LIMIT = 0.5


class Condition(NamedTuple):
    """A quantity is over `low` and at most `high`; or, if `outside`, it is not."""

    quantity: Quantity
    low: float = -math.inf
    high: float = math.inf
    outside: bool = False

    def of(self, x: Floats) -> Booleans:
        if self.high == math.inf:
            return x > self.low
        if self.low == -math.inf:
            return x <= self.high
        return ((x > self.low) & (x <= self.high)) ^ self.outside

    @property
    def limits(self) -> list[float]:
        return [limit for limit in (self.low, self.high) if math.isfinite(limit)]

    @property
    def sides(self) -> list["Condition"]:
        """A condition for each of its limits. Both must hold; or, if `outside`, either."""
        sides = [Condition(self.quantity, low=self.low), Condition(self.quantity, high=self.high)]
        return [side.opposite() if self.outside else side for side in sides if side.limits]

    @property
    def has_a_hole(self) -> bool:
        """As "under 3 or over 5" has. A range that wraps round midnight is in one piece."""
        return self.outside and self.quantity.kind != "cycle"

    def with_limit(self, old: float, new: float) -> "Condition":
        return self._replace(low=new) if old == self.low else self._replace(high=new)

    def opposite(self) -> "Condition":
        if self.high == math.inf:
            return Condition(self.quantity, high=self.low)
        if self.low == -math.inf:
            return Condition(self.quantity, low=self.high)
        return self._replace(outside=not self.outside)


class Amount(NamedTuple):
    """How far a quantity is from `at`: either way, only over it, only under it, or as a logarithm.

    The quantity counts only from `low` to `high`.
    """

    quantity: Quantity
    shape: Literal["line", "over", "under", "log"]
    at: float
    low: float
    high: float

    def of(self, x: Floats) -> Floats:
        held = np.minimum(np.maximum(x, self.low), self.high)
        if self.shape == "log":
            return np.log(held / self.at)
        return self.at - held if self.shape == "under" else held - self.at

    def moved_to(self, at: float) -> "Amount":
        low = at if self.shape == "over" else self.low
        high = at if self.shape == "under" else self.high
        return self._replace(at=at, low=low, high=high)

    @property
    def is_capped(self) -> bool:
        """Whether it is a bend that levels off before the quantity's range ends."""
        if self.shape == "over":
            return self.high < self.quantity.high
        return self.shape == "under" and self.low > self.quantity.low


Factor: TypeAlias = Condition | Amount


class Product(NamedTuple):
    """Factors multiplied together. Build it with `Product.of`, so that equal products are equal.

    Two lines count as one amount: a square, or the product of two columns. A rule that has been
    turned for its reader may also need `either` of some conditions to hold.
    """

    factors: tuple[Factor, ...] = ()
    either: tuple[Condition, ...] = ()

    @classmethod
    def of(cls, *factors: Factor) -> Self:
        return cls(tuple(sorted(factors, key=_place)))

    def without(self, place: int) -> "Product":
        return Product(self.factors[:place] + self.factors[place + 1 :])

    def times(self, factor: Factor) -> "Product":
        return Product.of(*self.factors, factor)

    @property
    def conditions(self) -> list[Condition]:
        return [factor for factor in self.factors if isinstance(factor, Condition)]

    @property
    def amounts(self) -> list[Amount]:
        return [factor for factor in self.factors if isinstance(factor, Amount)]

    @property
    def room_for(self) -> set[str]:
        """What may still join it: a "condition", a "line", or any other "amount"."""
        room = {"condition"} if len(self.conditions) < MOST_CONDITIONS else set()
        shapes = [amount.shape for amount in self.amounts]
        if not shapes:
            return room | {"line", "amount"}
        return room | {"line"} if shapes == ["line"] else room

    @property
    def is_plain(self) -> bool:
        """Whether it says anything new, and can be said aloud."""
        match self.factors:
            case ():
                return False
            case (Condition(quantity),) if quantity.distinct <= 2:
                return False
            case (Amount(quantity, "line"),):
                return quantity.kind == "ratio"
        amounts, conditions = self.amounts, self.conditions
        if any(condition.has_a_hole for condition in conditions):
            return False
        if len(amounts) == 2 and (
            len(conditions) > 1 or any(one.quantity.is_pair for one in amounts)
        ):
            return False
        # Each column is named once, but for a square.
        quantities = [*{one.quantity for one in amounts}, *(one.quantity for one in conditions)]
        columns = [column for quantity in quantities for column in quantity.columns]
        return len(set(columns)) == len(columns)

    def values(self, rows: Rows) -> Floats:
        """One line, with a value for each row."""
        product = np.ones((1, len(rows)))
        for factor in self.factors:
            product *= factor.of(factor.quantity.values[rows.part])
        if self.either:
            product *= np.any([one.of(one.quantity.values[rows.part]) for one in self.either], 0)
        return product


def _place(factor: Factor) -> tuple[object, ...]:
    """Amounts come first, and then the order is the table's."""
    return isinstance(factor, Condition), factor.quantity.columns, factor.quantity.kind, factor[1:]
