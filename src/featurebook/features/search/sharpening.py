"""Move each limit of a kept feature to the roundest place that does about as well as the best.

Moving a limit switches the feature on or off for the rows that it passes. With the judge's
coefficients held, each row's change of loss is exact, and a running total gives every place.
"""

from dataclasses import replace

import numpy as np

from featurebook.arrays import Floats
from featurebook.features.search.factors import Condition, Product
from featurebook.features.search.judge import Candidate, Judge, resistant_losses
from featurebook.features.search.rows import Rows
from featurebook.features.target import Target

# A rounder limit is worth one misplaced row, and this share of what its feature gains.
ROUNDNESS = 0.015
REACH = 0.15  # of a feature's rows, the most that a limit passes at one go
LEAST_REACH = 30


def sharpened(judge: Judge) -> Judge:
    """The judge with better limits in its features, and the same coefficients."""
    target = judge.rows.target.in_units_of(judge.noise)
    scores = judge.scores.copy()
    design = judge.design.copy(order="F")
    features: dict[Candidate, range] = {}
    for feature, places in judge.features.items():
        if isinstance(feature, Product) and feature.conditions:
            (place,) = places
            # `scale` has no entry for the intercept.
            mean, spread = judge.scale.mean[place - 1], judge.scale.spread[place - 1]
            effect = judge.coefficients[place] / spread / judge.noise
            sharper = _sharpen(feature, effect, scores, target, judge.rows)
            if sharper not in features and sharper not in judge.features:
                feature = sharper
                design[:, place] = (sharper.values(judge.rows)[0] - mean) / spread
        features[feature] = places
    return replace(judge, features=features, design=design)


def _sharpen(
    product: Product, effect: Floats, scores: Floats, target: Target, rows: Rows
) -> Product:
    """`effect` is what one unit of the product adds to the `scores`, which are kept up to date."""
    without = scores - np.outer(effect, product.values(rows))
    gain = np.sum(resistant_losses(target, without) - resistant_losses(target, scores))
    factors = list(product.factors)
    for place, factor in enumerate(factors):
        if not isinstance(factor, Condition) or factor.quantity.distinct <= 2:
            continue
        (rest,) = Product(tuple(factors)).without(place).values(rows)
        order = factor.quantity.order
        order = order[order < len(rows)]
        order = order[rest[order] != 0]
        for limit in factor.limits:
            near = order[_within_reach(factor.quantity.values[order], factor, limit)]
            x = factor.quantity.values[near]
            held = factor.of(x)
            switch = np.outer(effect, np.where(held, -rest[near], rest[near]))
            own = target.take(near)
            costs = resistant_losses(own, scores[:, near] + switch)
            costs -= resistant_losses(own, scores[:, near])
            costs[x <= limit] *= -1  # these switch as the limit falls, and so back as it rises
            if span := _best_span(x, costs, ROUNDNESS * max(gain, 0)):
                factor = factor.with_limit(limit, factor.quantity.limit_between(*span))
                scores[:, near] += switch * (factor.of(x) != held)
        factors[place] = factor
    return Product.of(*factors)


def _within_reach(x: Floats, condition: Condition, limit: float) -> slice:
    """Which of the sorted values `x` a limit may pass. It stays on its own side of any other."""
    start, stop = 0, len(x)
    if limit > condition.low:
        start = int(x.searchsorted(condition.low, side="right"))
    if limit < condition.high:
        stop = int(x.searchsorted(condition.high, side="right"))
    cut = int(x.searchsorted(limit, side="right"))
    reach = max(LEAST_REACH, int(REACH * len(x)))
    # Equal values pass together, so the reach takes in all of the furthest.
    first = x.searchsorted(x[max(0, cut - reach)], side="left") if len(x) else 0
    last = x.searchsorted(x[min(len(x), cut + reach) - 1], side="right") if len(x) else 0
    return slice(max(start, int(first)), min(stop, int(last)))


def _best_span(x: Floats, costs: Floats, allowance: float) -> tuple[float, float] | None:
    """Two of the sorted values `x`, between which any limit is nearly as good as the best."""
    gaps = np.flatnonzero(np.diff(x))  # a limit cannot part equal values
    if len(gaps) == 0:
        return None
    totals = costs.cumsum()[gaps]
    best = int(totals.argmin())
    worse = np.flatnonzero(totals > totals[best] + allowance + np.abs(costs).max())
    first = worse[worse < best].max(initial=-1) + 1
    last = worse[worse > best].min(initial=len(gaps)) - 1
    return float(x[gaps[first]]), float(x[gaps[last] + 1])
