"""Choose among a shortlist without refitting the judge.

Near the judge's fit, the loss is close to a weighted sum of squares. In that approximation, what
adding, dropping or exchanging a feature would gain follows exactly from one table of cross
products for each score. So candidates that repeat one another are not both taken.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from featurebook.arrays import Booleans, Floats
from featurebook.features.logistic import INTERCEPT_PENALTY
from featurebook.features.search.judge import Judge
from featurebook.features.search.prices import Prices
from featurebook.features.search.rows import Singles

SETTLED_WEIGHT = 0.002  # a row with less weight has too little to say about a class to be read
MOVES = 25  # in one round
LEAST_GAIN = 0.25  # in summed loss: an exchange that brings less is not worth making


class Gains(NamedTuple):
    """How much lower the loss is with each candidate than without it.

    `beside` all the chosen ones; and, in a line for each of those, `instead` of that one. A chosen
    one's own gain is in its line of `instead`.
    """

    beside: Floats
    instead: Floats


@dataclass(frozen=True)
class Quadratic:
    """The loss as a quadratic in the candidates' coefficients, with the inputs refitted to suit.

    Attributes
    ----------
    products : ndarray of shape (scores, candidates, candidates)
        The weighted cross products of the candidates, with the penalty on the diagonal.
    targets : ndarray of shape (scores, candidates)
        Their cross products with what there is to explain.
    """

    products: Floats
    targets: Floats

    @classmethod
    def around(
        cls, judge: Judge, inputs: Singles, shared: Singles, by_class: list[Singles]
    ) -> "Quadratic":
        """The approximation near the judge's fit.

        The first line of `inputs` is the intercept. The candidates are the lines of `shared`,
        then those of `by_class`, which have a different line for each score.
        """
        common = np.vstack([inputs, shared])
        tables = []
        for place, (residuals, weights) in enumerate(zip(*judge.slopes, strict=True)):
            rows = np.flatnonzero(weights > SETTLED_WEIGHT)
            own = [lines[place, rows] for lines in by_class]
            # The scores that one Newton step would aim for, as in iteratively reweighted fitting.
            aim = judge.scores[place, rows] + residuals[rows] / weights[rows]
            aim -= judge.coefficients[0, place] / judge.noise  # single precision has few digits
            lines = np.vstack([common.take(rows, axis=1), *own, aim], dtype=np.float32)
            tables.append(_cross_products(lines, weights[rows], len(inputs), judge.penalty))
        stacked = np.array(tables)
        return cls(products=stacked[:, :-1, :-1], targets=stacked[:, -1, :-1])

    def gains(self, chosen: list[int]) -> Gains:
        crossed = self.products[:, chosen]
        inverse = np.linalg.inv(crossed[:, :, chosen])
        coefficients = np.einsum("kij,kj->ki", inverse, self.targets[:, chosen])
        slopes = inverse @ crossed  # of each candidate on the chosen ones
        agreement = self.targets - np.einsum("ki,kij->kj", coefficients, crossed)
        variance = np.einsum("kii->ki", self.products) - np.einsum("kij,kij->kj", crossed, slopes)
        variance = variance.clip(min=1e-6)  # a chosen one has none left
        # Dropping a chosen one hands its part of each candidate back.
        freed = slopes / np.einsum("kii->ki", inverse)[:, :, np.newaxis]
        freed_agreement = agreement[:, np.newaxis] + freed * coefficients[:, :, np.newaxis]
        freed_variance = variance[:, np.newaxis] + freed * slopes
        beside = np.sum(agreement**2 / variance, axis=0) / 2
        return Gains(beside, np.sum(freed_agreement**2 / freed_variance, axis=0) / 2)

    def total_gain(self, chosen: list[int]) -> float:
        """How much lower the loss is with these candidates than with none."""
        targets = self.targets[:, chosen, np.newaxis]
        coefficients = np.linalg.solve(self.products[:, chosen][:, :, chosen], targets)
        return float(np.vdot(targets, coefficients)) / 2


def _cross_products(lines: Singles, weights: Floats, inputs: int, penalty: float) -> Floats:
    """The weighted cross products of what the first `inputs` lines leave of the others."""
    lines *= np.sqrt(weights, dtype=np.float32)  # in place, because they are large
    penalties = np.full(len(lines), penalty)
    penalties[0] = INTERCEPT_PENALTY
    table = lines @ lines.T + np.diag(penalties)
    root = np.linalg.cholesky(table[:inputs, :inputs])
    explained = solve_triangular(root, table[:inputs, inputs:], lower=True, check_finite=False)
    return table[inputs:, inputs:] - explained.T @ explained


def choose(
    loss: Quadratic, chosen: list[int], prices: Prices, clashes: Booleans, most: int
) -> list[int]:
    """Improve on `chosen`, keeping at most `most` candidates, each of which gains its price.

    Each move is whichever lowers the loss plus the prices most: a drop, an exchange or an addition.
    No move brings together a pair that `clashes`.
    """
    # Two that were apart may have met since, when their limits moved.
    chosen = [one for place, one in enumerate(chosen) if not clashes[one, chosen[:place]].any()]
    for _ in range(MOVES):
        gains = loss.gains(chosen)
        additions = prices.surplus(gains.beside) * (len(chosen) < most)
        surplus = prices.surplus(gains.instead)
        drops = -surplus[range(len(chosen)), chosen]
        exchanges = surplus + drops[:, np.newaxis]
        blocking = clashes[chosen].sum(axis=0)
        additions[blocking > 0] = exchanges[blocking > clashes[chosen]] = 0
        additions[chosen] = exchanges[:, chosen] = 0

        best = max(additions.max(), exchanges.max(initial=0))
        if drops.max(initial=0) > 0 and drops.max() >= exchanges[drops.argmax()].max():
            del chosen[drops.argmax()]
        elif best < LEAST_GAIN:
            break
        elif best == additions.max():
            chosen.append(int(additions.argmax()))
        else:
            leaving, joining = divmod(int(exchanges.argmax()), len(additions))
            chosen[leaving] = joining
    return chosen
