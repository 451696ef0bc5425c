"""The search itself: look at what the judge gets wrong, add features for it, and look again."""

from collections.abc import Iterator

import numpy as np

from featurebook.features.search.judge import Judge
from featurebook.features.search.pool import Candidate
from featurebook.features.search.prices import prices_of
from featurebook.features.search.products import Product
from featurebook.features.search.rows import z_scores
from featurebook.features.search.screening import Screen
from featurebook.features.search.stepwise import Quadratic, choose

NEW_PER_ROUND = 6  # the approximation in `stepwise` holds only near the judge's fit
MOST_CONTRAST_COLUMNS = 210  # with many classes, more would slow every later fit


def improve(judge: Judge, screen: Screen, most: int) -> Iterator[Judge]:
    """Yield a better judge after each round, until a round finds no new set of features."""
    seen = [set(judge.features)]
    while True:
        features = _next_features(judge, screen, min(most, len(judge.features) + NEW_PER_ROUND))
        if set(features) in seen:
            return
        seen.append(set(features))
        judge = Judge.fit(judge.rows, judge.inputs, features, start=judge)
        yield judge


def _next_features(judge: Judge, screen: Screen, most: int) -> list[Candidate]:
    pool = screen.pool
    # A contrast of many classes has several columns. Once kept it stays, as if it were an input.
    fixed = [feature for feature, places in judge.features.items() if len(places) > 1]
    fixed_places = [place for feature in fixed for place in judge.features[feature]]
    inputs = judge.design.T[[*range(1 + len(judge.inputs)), *fixed_places]].astype(np.float32)

    kept_products = [feature for feature in judge.features if isinstance(feature, Product)]
    products = screen.shortlist(kept_products, judge.doubts)
    contrasts = [contrast for contrast in pool.contrasts.values() if contrast not in fixed]
    candidates: list[Candidate] = [*products, *contrasts]
    loss = Quadratic.around(
        judge.doubts,
        inputs,
        z_scores(pool.product_lines(products)),
        [pool.contrast_lines[contrast] for contrast in contrasts],
    )

    def may_join(place: int, chosen: list[int]) -> bool:
        count = len(fixed) + sum(other >= len(products) for other in chosen)
        has_room = count * len(judge.doubts) <= MOST_CONTRAST_COLUMNS
        return has_room and pool.is_steady(candidates[place])

    kept = [place for place, candidate in enumerate(candidates) if candidate in judge.features]
    prices = prices_of(candidates, judge)
    chosen = choose(loss, kept, prices, most - len(fixed), may_join)
    return fixed + [candidates[place] for place in chosen]


def shares_of_gain(judge: Judge, raw: Judge) -> dict[Candidate, float]:
    """Credit each feature with what it adds to those before it, taking the strongest first.

    `raw` is a judge of the same rows with no features. The gains are estimated from its fit.
    """
    first = 1 + len(judge.inputs)
    lines = judge.design.T.astype(np.float32)
    loss = Quadratic.around(raw.doubts, lines[:first], lines[first:], [])
    waiting = {
        feature: [place - first for place in places] for feature, places in judge.features.items()
    }
    taken: list[int] = []
    totals = {}
    while waiting:
        gains = loss.gains(taken)
        strongest = max(waiting, key=lambda feature: gains[waiting[feature]].sum())
        taken += waiting.pop(strongest)
        totals[strongest] = loss.total_gain(taken)
    steps = np.diff([0, *totals.values()])
    return dict(zip(totals, (steps / steps.sum()).tolist(), strict=True))
