"""The search itself: look at what the judge gets wrong, add features for it, and look again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from featurebook.arrays import Booleans
from featurebook.features.scaling import standardise
from featurebook.features.search.contrasts import Contrast
from featurebook.features.search.factors import Product
from featurebook.features.search.judge import Candidate, Judge
from featurebook.features.search.prices import Prices, basic_price
from featurebook.features.search.rows import Rows, Singles
from featurebook.features.search.screening import Screen
from featurebook.features.search.sharpening import sharpened
from featurebook.features.search.stepwise import Quadratic, choose

NEW_PER_ROUND = 6  # the approximation in `stepwise` holds only near the judge's fit
WORTH_A_ROUND = 4  # basic prices: a round that would gain less tries the next level
SLIGHT = 0.0015  # of what the features gain together: one that adds less is not worth reading
SAME_RULE = 0.9  # correlation
LEAST_ROWS = 15  # on each side of a rule. Fewer are anecdotes, whatever they gain
# A contrast has a column for each class, and each column a weight for each class. With many
# classes, more weights than these would slow every later fit.
MOST_CONTRAST_WEIGHTS = 5_000


class Round(NamedTuple):
    """A judge, and the level of prices at which its features were chosen."""

    judge: Judge
    level: float


def improve(
    judge: Judge, screen: Screen | None, contrasts: list[Contrast], most: int, levels: list[float]
) -> Iterator[Round]:
    """Yield a better judge after each round, until a round finds no new set of features."""
    contrast_lines = {contrast: _class_lines(contrast, judge.rows) for contrast in contrasts}
    seen = [set(judge.features)]
    while True:
        room = min(most, len(judge.features) + NEW_PER_ROUND)
        features, level = _next_features(judge, screen, contrast_lines, room, levels)
        if set(features) in seen:
            return
        seen.append(set(features))
        levels = levels[levels.index(level) :]
        judge = sharpened(Judge.fit(judge.rows, judge.inputs, features, start=judge))
        yield Round(judge, level)


def _next_features(
    judge: Judge,
    screen: Screen | None,
    contrast_lines: dict[Contrast, Singles],
    most: int,
    levels: list[float],
) -> tuple[list[Candidate], float]:
    # A contrast of many classes has several columns. Once kept it stays, as if it were an input.
    fixed = [feature for feature, places in judge.features.items() if len(places) > 1]
    fixed_places = [place for feature in fixed for place in judge.features[feature]]
    inputs = judge.design.T[[*range(1 + len(judge.inputs)), *fixed_places]].astype(np.float32)

    kept = [feature for feature in judge.features if isinstance(feature, Product)]
    products = screen.shortlist(kept, judge) if screen else []
    products, lines = _supported(products, judge.rows)
    contrasts = [contrast for contrast in contrast_lines if contrast not in fixed]
    contrast_room = MOST_CONTRAST_WEIGHTS // len(judge.scores) ** 2 - len(fixed)
    if contrast_room <= 0:
        contrasts = []
    candidates: list[Candidate] = [*products, *contrasts]
    if not candidates:
        return fixed, levels[0]
    loss = Quadratic.around(judge, inputs, lines, [contrast_lines[one] for one in contrasts])

    before = [place for place, candidate in enumerate(candidates) if candidate in judge.features]
    gained = loss.total_gain(before)
    room = most - len(fixed)
    clashes = _near_copies(products, lines, len(candidates))
    # A first feature pays in full, or every table of noise would be searched at length.
    for level in levels if judge.features else levels[:1]:
        prices = Prices.of(candidates, judge, level).at_least(SLIGHT * gained)
        chosen = choose(loss, before, prices, clashes, room)
        if len(chosen) == room or loss.total_gain(chosen) - gained > WORTH_A_ROUND * basic_price(
            judge.rows.target
        ):
            break
    surplus = [place for place in chosen if place >= len(products)][contrast_room:]
    return fixed + [candidates[place] for place in chosen if place not in surplus], level


def _supported(products: list[Product], rows: Rows) -> tuple[list[Product], Singles]:
    """The products that touch enough rows, and a standardised line for each."""
    lines = np.empty((len(products), len(rows)), dtype=np.float32)
    supported: list[Product] = []
    for product in products:
        (values,) = product.values(rows)
        touched = np.count_nonzero(values)
        if min(touched, len(rows) if product.amounts else len(rows) - touched) >= LEAST_ROWS:
            values -= values.sum() / len(rows)
            size = np.sqrt(values @ values / len(rows))
            if size > 0:
                np.divide(values, size, out=lines[len(supported)])
                supported.append(product)
    return supported, lines[: len(supported)]


def _near_copies(products: list[Product], lines: Singles, candidates: int) -> Booleans:
    """Each rule and what all but repeats it. Both would gain, only by sharing the penalty."""
    rules = [place for place, product in enumerate(products) if not product.amounts]
    pairs = np.zeros((candidates, candidates), dtype=bool)
    pairs[rules, : len(lines)] = np.abs(lines[rules] @ lines.T) > SAME_RULE * lines.shape[1]
    return pairs | pairs.T


def _class_lines(contrast: Contrast, rows: Rows) -> Singles:
    """For each score, the standardised line that speaks for it."""
    values = contrast.values(rows)
    if len(values) > 1:  # what all the classes' scores share cannot favour one of them
        values -= values.mean(axis=0)
    return standardise(values.T).T.astype(np.float32)


def gains_in_turn(judge: Judge, near: Judge) -> dict[Candidate, float]:
    """Credit each feature with what it adds to those before it, taking the strongest first.

    The gains are estimated from the fit of `near`, a judge of the same rows.
    """
    first = 1 + len(judge.inputs)
    lines = judge.design.T.astype(np.float32)
    loss = Quadratic.around(near, lines[:first], lines[first:], [])
    waiting = {
        feature: [place - first for place in places] for feature, places in judge.features.items()
    }
    taken: list[int] = []
    totals = {}
    while waiting:
        gains = loss.gains(taken).beside
        strongest = max(waiting, key=lambda feature: gains[waiting[feature]].sum())
        taken += waiting.pop(strongest)
        totals[strongest] = loss.total_gain(taken)
    return dict(zip(totals, np.diff([0, *totals.values()]).tolist(), strict=True))
