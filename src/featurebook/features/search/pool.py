"""The candidates for one set of training rows, with their values."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from featurebook.arrays import Floats
from featurebook.features.search.contrasts import Contrast, Plan
from featurebook.features.search.factors import Factor
from featurebook.features.search.products import Product
from featurebook.features.search.rows import Rows, z_scores

Candidate: TypeAlias = Product | Contrast

Singles: TypeAlias = NDArray[np.float32]
"""Half the memory and twice the speed, and precise enough to rank candidates."""

NUDGE = 1.01  # a column may be this far off next week, after a change of instrument or of prices
# The most that a nudge may move a feature, in the feature's standard deviations. The loss rises
# with the square of this, so a nudge undoes only a few hundredths of what the feature gains.
MOST_MOVEMENT = 0.2


class Pool:
    """Computes the training values of candidates, and remembers those that are needed again."""

    def __init__(self, rows: Rows, factors: list[Factor], plans: list[Plan]) -> None:
        self.rows = rows
        self.factors = factors
        self._factor_values: dict[Factor, Singles] = {}
        self._factor_values = {factor: self._scaled(factor) for factor in factors}
        self.contrasts = {
            plan: Contrast.fit(plan, rows.table, rows.codes, rows.classes) for plan in plans
        }
        self._contrast_values = {
            contrast: contrast.left_out_values(rows.table, rows.codes).astype(np.float32)
            for contrast in self.contrasts.values()
        }
        self._contrast_lines = {
            contrast: _class_lines(values) for contrast, values in self._contrast_values.items()
        }
        self._steady: dict[Candidate, bool] = {}

    def values(self, candidate: Candidate) -> Floats:
        """A line for each of its columns. No row has helped to fit its own value."""
        if isinstance(candidate, Contrast):
            return self._contrast_values[candidate].astype(float)
        return candidate.values(self.rows.table)

    def product_lines(self, products: list[Product]) -> Singles:
        """A line for each product, in no particular units."""
        lines = np.ones((len(products), len(self.rows)), dtype=np.float32)
        for line, product in zip(lines, products, strict=True):
            for factor in product.factors:
                line *= self._scaled(factor)
        return lines

    def contrast_lines(self, contrast: Contrast) -> Singles:
        """For each class that has coefficients, the standardised line that speaks for it."""
        return self._contrast_lines[contrast]

    def is_steady(self, candidate: Candidate) -> bool:
        """Whether a slight change in any one column moves the candidate only slightly.

        The difference between two near copies of a column fails this, however well it predicts.
        """
        if candidate not in self._steady:
            self._steady[candidate] = self._movement(candidate) <= MOST_MOVEMENT
        return self._steady[candidate]

    def _movement(self, candidate: Candidate) -> float:
        before = candidate.values(self.rows.table)
        variance = before.var(axis=1).sum()
        if variance == 0:
            return np.inf
        largest = 0.0
        for column in set(candidate.columns) - self.rows.flags:
            nudged = list(self.rows.table)
            nudged[column] = NUDGE * nudged[column]
            change = candidate.values(nudged) - before
            largest = max(largest, float(np.vdot(change, change)) / len(self.rows))
        return float(np.sqrt(largest / variance))

    def _scaled(self, factor: Factor) -> Singles:
        """A factor's values with a mean square of 1, so that no product of them overflows."""
        if factor in self._factor_values:
            return self._factor_values[factor]
        values = factor.values(self.rows.table)
        size = np.sqrt(values @ values / len(values)) or 1.0
        return (values / size).astype(np.float32)


def _class_lines(values: Singles) -> Singles:
    """What all classes' scores share cannot favour one of them, so it is taken out."""
    if len(values) > 1:
        values = values - values.mean(axis=0)
    return z_scores(values)
