"""Move each limit of a kept feature to the roundest place that does about as well as the best.

Moving a limit switches the feature on or off for the rows that it passes. With the judge's
coefficients held, each row's change of loss is exact, and a running total gives every place.
"""

from dataclasses import replace

import numpy as np

from featurebook.arrays import Floats
from featurebook.features.search.factors import Condition, Product
from featurebook.features.search.judge import Judge, resistant_losses
from featurebook.features.target import Target

ROUNDNESS = 1.0  # the summed loss that a rounder limit is worth
REACH = 0.15  # of a feature's rows, the most that a limit passes at one go
LEAST_REACH = 30


def sharpened(judge: Judge) -> Judge:
    """The judge with better limits in its features, which is then due for a new fit."""
    target = judge.rows.target.in_units_of(judge.noise)
    scores = judge.scores.copy()
    features = {}
    for feature, places in judge.features.items():
        if isinstance(feature, Product) and feature.conditions:
            # The design has no entry in `scale` for its intercept.
            effect = judge.coefficients[places[0]] / judge.scale.spread[places[0] - 1] / judge.noise
            feature = _sharpen(feature, effect, scores, target, judge)
        features[feature] = places
    return replace(judge, features=features)


def _sharpen(
    product: Product, effect: Floats, scores: Floats, target: Target, judge: Judge
) -> Product:
    """`effect` is what one unit of the product adds to the `scores`, which are kept up to date."""
    factors = list(product.factors)
    for place, factor in enumerate(factors):
        if not isinstance(factor, Condition) or factor.quantity.distinct <= 2:
            continue
        (rest,) = Product(tuple(factors)).without(place).values(judge.rows)
        order = factor.quantity.order
        order = order[order < len(rest)]
        order = order[rest[order] != 0]
        x = factor.quantity.values[order]
        reach = max(LEAST_REACH, int(REACH * len(order)))
        for limit in factor.limits:
            cut = int(x.searchsorted(limit, side="right"))
            # A limit stays on its own side of the other one.
            start = 0 if limit == factor.limits[0] else int(x.searchsorted(factor.low, "right"))
            stop = (
                len(x) if limit == factor.limits[-1] else int(x.searchsorted(factor.high, "right"))
            )
            near = slice(max(start, cut - reach), min(stop, cut + reach))
            rows = order[near]
            holds = factor.of(x[near])
            switch = np.outer(effect, np.where(holds, -rest[rows], rest[rows]))
            own = target.take(rows)
            costs = resistant_losses(own, scores[:, rows] + switch)
            costs -= resistant_losses(own, scores[:, rows])
            costs[: cut - near.start] *= -1  # these switch when the limit falls
            best = _best_span(x[near], costs)
            if best is not None:
                moved = factor.quantity.limit_between(*best)
                is_low = limit == factor.low
                factor = factor._replace(low=moved) if is_low else factor._replace(high=moved)
                scores[:, rows] += switch * (factor.of(x[near]) != holds)
        factors[place] = factor
    return Product.of(*factors)


def _best_span(x: Floats, costs: Floats) -> tuple[float, float] | None:
    """Two of the sorted values `x`, between which any limit is nearly as good as the best."""
    gaps = np.flatnonzero(np.diff(x))  # a limit cannot part equal values
    if len(gaps) == 0:
        return None
    totals = costs.cumsum()[gaps]
    best = int(totals.argmin())
    worse = np.flatnonzero(totals > totals[best] + ROUNDNESS)
    first = worse[worse < best].max(initial=-1) + 1
    last = worse[worse > best].min(initial=len(gaps)) - 1
    return float(x[gaps[first]]), float(x[gaps[last] + 1])
