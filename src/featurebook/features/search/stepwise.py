"""Choose among a shortlist without refitting the judge.

Near the judge's fit, the log loss is close to a weighted sum of squares. In that approximation,
what a candidate would gain, and what dropping a feature would lose, follow exactly from one table
of cross products for each class. So candidates that repeat one another are not both taken.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from featurebook.arrays import Floats
from featurebook.features.logistic import INTERCEPT_PENALTY
from featurebook.features.search.judge import PENALTY, Doubt
from featurebook.features.search.rows import Singles

TRIALS = 20  # candidates let in during one round, including those that only replace a feature
LEAST_GAIN = 1.0  # in summed log loss: a candidate that adds less is not worth even an exchange


@dataclass(frozen=True)
class Quadratic:
    """The loss as a quadratic in the candidates' coefficients, with the inputs refitted to suit.

    Attributes
    ----------
    products : ndarray of shape (classes, candidates, candidates)
        The weighted cross products of the candidates, with the penalty on the diagonal.
    targets : ndarray of shape (classes, candidates)
        Their cross products with what there is to explain.
    """

    products: Floats
    targets: Floats

    @classmethod
    def around(
        cls, doubts: list[Doubt], inputs: Singles, shared: Singles, by_class: list[Singles]
    ) -> "Quadratic":
        """The approximation near the fit that left these doubts.

        The first line of `inputs` is the intercept. The candidates are the lines of `shared`,
        then those of `by_class`, which have a different line for each class.
        """
        common = np.vstack([inputs, shared])
        tables = []
        for place, doubt in enumerate(doubts):
            own = [lines[place, doubt.rows] for lines in by_class]
            # The scores that one Newton step would aim for, as in iteratively reweighted fitting.
            aim = doubt.scores + doubt.residuals / doubt.weights
            lines = np.vstack([common.take(doubt.rows, axis=1), *own, aim])
            tables.append(_cross_products(lines, doubt.weights, len(inputs)))
        stacked = np.array(tables)
        return cls(products=stacked[:, :-1, :-1], targets=stacked[:, -1, :-1])

    def gains(self, chosen: list[int]) -> Floats:
        """How much lower the loss is with each candidate than without, given the chosen others."""
        crossed = self.products[:, chosen]
        inverse = np.linalg.inv(crossed[:, :, chosen])
        coefficients = np.einsum("kij,kj->ki", inverse, self.targets[:, chosen])
        agreement = self.targets - np.einsum("ki,kij->kj", coefficients, crossed)
        explained = np.einsum("kij,kij->kj", crossed, inverse @ crossed)
        variance = np.einsum("kii->ki", self.products) - explained
        # For one that is already chosen, the score test gives way to Wald's.
        agreement[:, chosen] = coefficients
        variance[:, chosen] = np.einsum("kii->ki", inverse)
        return np.sum(agreement**2 / variance, axis=0) / 2

    def total_gain(self, chosen: list[int]) -> float:
        """How much lower the loss is with these candidates than with none."""
        targets = self.targets[:, chosen, np.newaxis]
        coefficients = np.linalg.solve(self.products[:, chosen][:, :, chosen], targets)
        return float(np.vdot(targets, coefficients)) / 2


def _cross_products(lines: Singles, weights: Singles, inputs: int) -> Floats:
    """The weighted cross products of what the first `inputs` lines leave of the others."""
    lines *= np.sqrt(weights)  # in place, because they are large
    penalties = np.full(len(lines), PENALTY)
    penalties[0] = INTERCEPT_PENALTY
    table = lines @ lines.T + np.diag(penalties)
    root = np.linalg.cholesky(table[:inputs, :inputs])
    explained = solve_triangular(root, table[:inputs, inputs:], lower=True, check_finite=False)
    return table[inputs:, inputs:] - explained.T @ explained


def choose(
    loss: Quadratic,
    chosen: list[int],
    prices: Floats,
    most: int,
    may_join: Callable[[int, list[int]], bool],
) -> list[int]:
    """Improve on `chosen`, keeping at most `most` candidates, each of which gains its price.

    A candidate that is nearly a copy of a feature gains little beside it. It is let in all the
    same, and then the weaker of the two fails to gain its price and leaves.
    """
    chosen = list(chosen)
    untried = np.ones(len(prices), dtype=bool)
    untried[chosen] = False
    gains = loss.gains(chosen)
    trials = 0
    while trials < TRIALS:
        eligible = np.flatnonzero(untried & (gains > LEAST_GAIN))
        if len(eligible) == 0:
            break
        best = int(eligible[np.argmax((gains - prices)[eligible])])
        untried[best] = False
        trial, trial_gains = _prune(loss, [*chosen, best], prices, most)
        if best in trial and not may_join(best, trial):
            continue  # a refusal uses up no trial, or fragile candidates would crowd out the rest
        trials += 1
        if best in trial:
            chosen = trial
            gains = trial_gains
    return _prune(loss, chosen, prices, most)[0]


def _prune(
    loss: Quadratic, chosen: list[int], prices: Floats, most: int
) -> tuple[list[int], Floats]:
    """Drop the weakest until all gain their price and there is room. Gives the last gains too."""
    while True:
        gains = loss.gains(chosen)
        surplus = (gains - prices)[chosen]
        if len(chosen) <= most and (surplus >= 0).all():
            return chosen, gains
        weakest = chosen[surplus.argmin()]
        chosen = [place for place in chosen if place != weakest]
