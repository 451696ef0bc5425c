"""The candidates for one set of training rows, with their values."""

from typing import TypeAlias

import numpy as np

from featurebook.features.search.contrasts import Contrast, Plan
from featurebook.features.search.factors import Factor
from featurebook.features.search.products import Product
from featurebook.features.search.rows import Rows, Singles, z_scores

Candidate: TypeAlias = Product | Contrast

NUDGE = 1.01  # a column may be this far off next week, after a change of instrument or of prices
# The most that a nudge may move a feature, in the feature's standard deviations. The loss rises
# with the square of this, so a nudge undoes only a few hundredths of what the feature gains.
MOST_MOVEMENT = 0.2


class Pool:
    """The factors and contrasts that are on offer, with their values in the training rows."""

    def __init__(self, rows: Rows, factors: list[Factor], plans: list[Plan]) -> None:
        self.rows = rows
        self.factors = factors
        self.factor_lines = np.array([self._scaled(factor) for factor in factors])
        self._line_of = dict(zip(factors, self.factor_lines, strict=True))
        self.contrasts = {
            plan: Contrast.fit(plan, rows.table, rows.codes, rows.classes) for plan in plans
        }
        self.contrast_lines = {
            contrast: self._class_lines(contrast) for contrast in self.contrasts.values()
        }

    def product_lines(self, products: list[Product]) -> Singles:
        """A line for each product, in no particular units."""
        lines = np.ones((len(products), len(self.rows)), dtype=np.float32)
        for line, product in zip(lines, products, strict=True):
            for factor in product.factors:
                known = self._line_of.get(factor)
                line *= self._scaled(factor) if known is None else known
        return lines

    def is_steady(self, candidate: Candidate) -> bool:
        """Whether a slight change in any one column moves the candidate only slightly.

        The difference between two near copies of a column fails this, however well it predicts.
        """
        before = candidate.values(self.rows.table)
        allowed = MOST_MOVEMENT**2 * before.var(axis=1).mean()
        for column in set(candidate.columns) - self.rows.flags:
            nudged = self.rows.scaled(column, NUDGE).table
            if np.mean((candidate.values(nudged) - before) ** 2) > allowed:
                return False
        return True

    def _scaled(self, factor: Factor) -> Singles:
        """A factor's values with a mean square of 1, so that no product of them overflows."""
        values = factor.values(self.rows.table)
        size = np.sqrt(values @ values / len(values)) or 1.0
        return (values / size).astype(np.float32)

    def _class_lines(self, contrast: Contrast) -> Singles:
        """For each class that has coefficients, the standardised line that speaks for it."""
        values = contrast.values(self.rows.table)
        if len(values) > 1:  # what all the classes' scores share cannot favour one of them
            values -= values.mean(axis=0)
        return z_scores(values).astype(np.float32)
