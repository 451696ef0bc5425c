"""Let held-out rows decide how far the search goes, and whether it found anything at all."""

import math
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from featurebook.arrays import Floats, Integers
from featurebook.features.search.contrasts import Contrast, Plan
from featurebook.features.search.factors import Product
from featurebook.features.search.judge import Candidate, Judge
from featurebook.features.search.prices import Prices, basic_price, price_levels
from featurebook.features.search.rounds import NEW_PER_ROUND, Round, gains_in_turn, improve
from featurebook.features.search.rows import Rows
from featurebook.features.search.screening import Screen

SPARE_ROUNDS = 5  # for exchanges, beyond the rounds that it takes to reach the most features
PATIENCE = 3  # rounds without a new best on the held-out rows
# Less than this share, both of the whole gain and of the loss that is left, is no new best, and is
# not worth a longer list.
PROGRESS = 0.025
WITHIN_NOISE = 0.5  # standard errors: a shorter list that is this near the best is preferred
FINAL_ROUNDS = 2  # on all the rows
FINAL_GROWTH = 1.3  # with the held-out rows back, there are a third more to support features

# The judge's firm penalty hides what a table with little noise has to show. So it is eased where
# that alone brings the inputs' held-out loss under this share of what it was.
SOFT_PENALTY = 1.0
SOFTER_IF_UNDER = 0.85
WEAKER_PENALTIES = (0.3, 0.01)
STANDARD_ERRORS = 1.5  # more than 1, since the held-out rows also picked the best of the rounds
LEAST_HELD_OUT_GAIN = 2.0  # in summed loss: the held-out rows become seven times as likely
LUCKY_PRICES = 3  # on linear data, the whole search seldom gains more than this many basic prices
NEARLY_ALL = 0.85  # of the loss, which luck does not remove even where there is little of it


class Step(NamedTuple):
    """The state after one round: how many features there were, and the held-out loss."""

    features: int
    loss: float


class Selection(NamedTuple):
    """The chosen features with their shares of the gain, and the steps of the trial."""

    shares: dict[Candidate, float]
    steps: list[Step]


@dataclass(frozen=True)
class Trial:
    """A search of the `training` rows, which the `held_out` rows check, and all `rows` finish.

    Attributes
    ----------
    group_of_row : ndarray
        For the held-out rows.
    inputs : list of int
        The prepared columns that the judge sees.
    screen, plans
        The plain features and the contrasts that are on offer.
    """

    rows: Rows
    training: Rows
    held_out: Rows
    group_of_row: Integers
    inputs: list[int]
    screen: Screen | None
    plans: list[Plan]

    def select(self, most: int) -> Selection:
        raw = self._raw_judge()
        tried = self._try_out(raw, most)
        steps = [Step(len(one.judge.features), float(tried[one].mean())) for one in tried]
        first = next(iter(tried))
        best = min(tried, key=lambda one: tried[one].sum())
        if not beyond_noise(tried[first] - tried[best], self.group_of_row):
            return Selection({}, steps)
        if not self._beats_tuned_inputs(best.judge, raw):
            return Selection({}, steps)

        slight = _slight(tried[first].sum(), tried[best].sum())
        shortfalls = {one: losses - tried[best] for one, losses in tried.items()}
        as_good = [
            one
            for one, shortfall in shortfalls.items()
            if shortfall.sum() <= max(slight, WITHIN_NOISE * _error(shortfall, self.group_of_row))
        ]
        shortest = min(as_good, key=lambda one: (len(one.judge.features), tried[one].sum()))
        # A feature that the held-out rows have not checked must pay in full.
        growth = FINAL_GROWTH if shortest.level == first.level else 1
        final = self._finish(shortest, min(most, math.ceil(growth * len(shortest.judge.features))))
        gains = gains_in_turn(final, Judge.fit(self.rows, self.inputs, [], raw))
        return Selection({one: gain / sum(gains.values()) for one, gain in gains.items()}, steps)

    def _raw_judge(self) -> Judge:
        firm = Judge.fit(self.training, self.inputs, [])
        soft = firm.with_penalty(SOFT_PENALTY)
        firm_loss, soft_loss = (one.losses(self.held_out, firm.noise).sum() for one in (firm, soft))
        return soft if soft_loss < SOFTER_IF_UNDER * firm_loss else firm

    def _try_out(self, raw: Judge, most: int) -> dict[Round, Floats]:
        """Each round and its held-out losses, until those see no more progress."""
        contrasts = [Contrast.fit(plan, self.training) for plan in self.plans]
        levels = price_levels(raw.losses(self.training, raw.noise).mean())
        tried = {Round(raw, levels[0]): raw.losses(self.held_out, raw.noise)}
        rounds = improve(raw, self.screen, contrasts, most, levels)
        for one in islice(rounds, most // NEW_PER_ROUND + SPARE_ROUNDS):
            tried[one] = one.judge.losses(self.held_out, raw.noise)
            totals = [losses.sum() for losses in tried.values()]
            earlier = min(totals[:-PATIENCE], default=np.inf)
            if min(totals[-PATIENCE:]) > earlier - _slight(totals[0], min(totals)):
                break
        return tried

    def _beats_tuned_inputs(self, searched: Judge, raw: Judge) -> bool:
        """Whether the gain survives at the penalty that suits the inputs best.

        Under a firm penalty, a feature that only repeats the inputs seems to help, because it
        spreads their weight over more columns. Where the inputs nearly part the classes, few
        held-out rows have any loss left, so the training rows are counted too.
        """
        noise = raw.noise
        for penalty in WEAKER_PENALTIES:
            eased = raw.with_penalty(penalty)
            if eased.losses(self.held_out, noise).sum() >= raw.losses(self.held_out, noise).sum():
                break
            raw = eased
        # A weaker penalty is slow to fit, so it is tried only if the firm one falls short.
        return self._beats(searched, raw, noise) or (
            raw.penalty != searched.penalty
            and self._beats(searched.with_penalty(raw.penalty), raw, noise)
        )

    def _beats(self, searched: Judge, raw: Judge, noise: float) -> bool:
        raw_loss, loss = (
            sum(judge.losses(rows, noise).sum() for rows in (self.training, self.held_out))
            for judge in (raw, searched)
        )
        prices = (raw_loss - loss) / basic_price(self.rows.target)
        return bool(prices > (1 if raw_loss - loss > NEARLY_ALL * raw_loss else LUCKY_PRICES))

    def _finish(self, chosen: Round, most: int) -> Judge:
        """Refit the features on all the rows, and let a few more rounds adjust them."""
        judge, level = chosen
        products = [feature for feature in judge.features if isinstance(feature, Product)]
        kept = [feature.plan for feature in judge.features if isinstance(feature, Contrast)]
        contrasts = {plan: Contrast.fit(plan, self.rows) for plan in self.plans if kept}
        features: list[Candidate] = [*products, *(contrasts[plan] for plan in kept)]
        refitted = Judge.fit(self.rows, self.inputs, features, start=judge)
        later = islice(
            improve(refitted, self.screen, [*contrasts.values()], most, [level]), FINAL_ROUNDS
        )

        def cost(judge: Judge) -> float:
            prices = Prices.of(list(judge.features), refitted, level)
            return float(judge.losses(self.rows, refitted.noise).sum() + prices.fixed.sum())

        best = min([refitted, *(one.judge for one in later)], key=cost)
        # Under the firm penalty, an echo of a strong feature pays, by taking some of its weight.
        eased = best.with_penalty(SOFT_PENALTY)
        gains = gains_in_turn(eased, eased)
        prices = Prices.of(list(gains), eased, level).fixed
        paying = [one for one, price in zip(gains, prices, strict=True) if gains[one] > price]
        pruned = Judge.fit(self.rows, self.inputs, paying, start=eased)
        # The approximation undervalues a rule with no exceptions, so the true loss decides.
        return min(eased, pruned, key=cost)


def _slight(raw_loss: float, best_loss: float) -> float:
    return PROGRESS * min(raw_loss - best_loss, best_loss)


def beyond_noise(gains: Floats, group_of_row: Integers) -> bool:
    """Whether the rows' gain is more than luck."""
    least = max(STANDARD_ERRORS * _error(gains, group_of_row), LEAST_HELD_OUT_GAIN)
    return bool(gains.sum() > least)


def _error(gains: Floats, group_of_row: Integers) -> float:
    """The standard error of their sum. A group's rows rise and fall together."""
    return float(np.linalg.norm(np.bincount(group_of_row, weights=gains - gains.mean())))
