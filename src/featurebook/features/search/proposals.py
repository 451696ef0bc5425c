"""What the search may try: the factors of each quantity, and variations of a kept feature."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from featurebook.features.search.factors import FLAG_LIMIT, Amount, Condition, Product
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
LEAST_SLACK = 0.015  # of the rows, which a moved bend may pass to be round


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
        elif last - first in RANGE_WIDTHS:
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
        if isinstance(factor, Condition):
            yield from map(rest.times, _turned_or_opened(factor))
        elif factor.shape in ("over", "under") or (rest.conditions and not rest.amounts):
            # With no condition, the inputs make up for where a line or a logarithm starts.
            yield from map(rest.times, _moved(factor, random))
            if factor.is_capped and "condition" in rest.room_for:
                yield from map(rest.times, _steps_within(factor))


def _turned_or_opened(condition: Condition) -> Iterator[Condition]:
    yield condition.opposite()
    if len(condition.limits) == 2:
        yield from condition.sides


def _moved(amount: Amount, random: np.random.Generator) -> Iterator[Amount]:
    """With its start moved each way; and a bend that levels off at two other places."""
    quantity = amount.quantity
    share = quantity.share_under(amount.at)
    moved = []
    for step in MOVE * random.exponential(size=2) * [-1, 1]:
        at = quantity.value_near(share + step, max(abs(step) / 3, LEAST_SLACK))
        moved.append(amount.moved_to(at))
    for reach in random.uniform(0, 1.1, size=2):  # past 1, it does not level off
        if amount.shape == "over":
            end = quantity.value_near(share + reach * (1 - share), reach * (1 - share) / 6)
            moved.append(amount._replace(high=end if reach < 1 else quantity.high))
        elif amount.shape == "under":
            end = quantity.value_near(share - reach * share, reach * share / 6)
            moved.append(amount._replace(low=end if reach < 1 else quantity.low))
    return (one for one in moved if one.low < one.high and one.low <= one.at)


def _steps_within(bend: Amount) -> Iterator[Condition]:
    """A bend that levels off may stand for a step whose limit was not on offer."""
    quantity = bend.quantity
    low, high = quantity.share_under(bend.low), quantity.share_under(bend.high)
    for share in np.linspace(low, high, 9)[1:-1]:
        if (limit := quantity.limit_near(share, LEAST_SLACK)) is not None:
            step = Condition(quantity, low=limit)
            yield step if bend.shape == "over" else step.opposite()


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
