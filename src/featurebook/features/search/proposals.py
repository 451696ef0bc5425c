"""What the search may try: the factors of each quantity, and variations of a kept feature."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from featurebook.features.search.factors import FLAG_LIMIT, Amount, Condition, Factor, Product
from featurebook.features.search.quantities import Quantity
from featurebook.features.search.rounding import roundest

# Limits start at these quantiles. A kept feature's limits then move to where they do best.
SHARES = (0.01, 0.04, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.96, 0.99)
SLACK = 0.08  # of the rows on its smaller side, which a limit may pass to be round
RANGE_WIDTHS = (1, 2, 4, 6)  # a range spans this many of the gaps between limits
SKEWED = 1.1  # a mean this many times the median suggests a logarithm
LEAST_LOGGED = 10  # distinct values
LOG_FLOOR = 0.5  # of the least positive value: zero counts as this in a logarithm
MOVE = 0.08  # of the rows, which a bend typically passes when it moves
CAPS = True


def limits_of(quantity: Quantity) -> list[float]:
    if quantity.kind == "flag":
        return [FLAG_LIMIT]
    limits = {quantity.limit_near(share, _slack(share)) for share in SHARES}
    return sorted(limit for limit in limits if limit is not None)


def conditions_of(quantity: Quantity, limits: list[float]) -> list[Condition]:
    """Over and under each limit, and between two. A range of a cycle may wrap round."""
    conditions = [Condition(quantity, low=limit) for limit in limits]
    conditions += [Condition(quantity, high=limit) for limit in limits]
    for (first, low), (last, high) in combinations(enumerate(limits), 2):
        if quantity.kind == "cycle":
            conditions += [Condition(quantity, low, high, outside) for outside in (False, True)]
        elif last - first in RANGE_WIDTHS and len(quantity.columns) == 1:
            conditions.append(Condition(quantity, low, high))
    return conditions


def amounts_of(quantity: Quantity) -> list[Amount]:
    """A line first, then bends and perhaps a logarithm."""
    if quantity.distinct <= 2 or quantity.low == quantity.high:
        return []
    line = Amount(quantity, "line", quantity.typical, quantity.low, quantity.high)
    amounts = [line]
    for at in sorted({quantity.value_near(share, _slack(share)) for share in SHARES[2:-1]}):
        if max(quantity.low, quantity.ordered[0]) < at < min(quantity.high, quantity.ordered[-1]):
            amounts.append(line._replace(shape="over").moved_to(at))
            amounts.append(line._replace(shape="under").moved_to(at))
    return amounts + _logarithms(quantity)


def variations(product: Product, random: np.random.Generator) -> Iterator[Product]:
    """The same feature with one factor left out, turned round, cut short or moved."""
    for place, factor in enumerate(product.factors):
        rest = product.without(place)
        yield rest
        for other in _like(factor, random):
            yield rest.times(other)


def _like(factor: Factor, random: np.random.Generator) -> Iterator[Factor]:
    quantity = factor.quantity
    if isinstance(factor, Condition):
        yield factor.opposite()
        if len(factor.limits) == 2:
            sides = [Condition(quantity, low=factor.low), Condition(quantity, high=factor.high)]
            yield from (side.opposite() if factor.outside else side for side in sides)
        return
    share = quantity.share_under(factor.at)
    for direction in (-1, 1):
        step = direction * MOVE * random.exponential()
        at = quantity.value_near(share + step, abs(step) / 3)
        moved = factor.moved_to(at)
        if moved.low < moved.high and moved.low <= at:
            yield moved
    if CAPS and factor.shape in ("over", "under"):
        for _ in range(2):
            if factor.shape == "over":
                far = share + (1 - share) * random.uniform(0, 1.1)
                end = quantity.value_near(far, abs(far - share) / 6) if far < 1 else quantity.high
                capped = factor._replace(high=end)
            else:
                far = share * random.uniform(-0.1, 1)
                end = quantity.value_near(far, abs(far - share) / 6) if far > 0 else quantity.low
                capped = factor._replace(low=end)
            if capped.low < capped.high:
                yield capped


def _logarithms(quantity: Quantity) -> list[Amount]:
    ordered = quantity.ordered
    if (
        ordered[0] < 0
        or quantity.distinct < LEAST_LOGGED
        or ordered.mean() <= SKEWED * quantity.typical
    ):
        return []
    least = float(ordered[ordered.searchsorted(0, side="right")])
    floor = roundest(LOG_FLOOR * least, least if ordered[0] > 0 else LOG_FLOOR * 1.5 * least)
    if floor >= quantity.high:
        return []
    return [Amount(quantity, "log", max(quantity.typical, floor), floor, quantity.high)]


def _slack(share: float) -> float:
    return SLACK * min(share, 1 - share)
