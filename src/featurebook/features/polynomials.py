"""The terms of a polynomial, in centred and scaled predictors.

The raw powers of a column such as a year are huge and all but identical, so a fit on them loses
its accuracy. The powers of (x - centre) / spread describe the same curves, and keep it.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Self

import numpy as np

from featurebook.arrays import Floats
from featurebook.features.columns import Columns
from featurebook.formulas.tree import Constant, Expression, call

CENTRING_ROWS = 4_096  # any centre near the middle will do, so a few rows are enough to find one
CENTRE_DIGITS = 2  # centres and spreads are rounded to about this many, to be short in a formula


def count_terms(predictors: int, degree: int) -> int:
    return math.comb(predictors + degree, degree)


@dataclass(frozen=True)
class Basis:
    """Terms from the lowest degree up, each as its predictors: () is 1, and (0, 0, 1) is a·a·b."""

    terms: list[tuple[int, ...]]
    centres: list[float]
    spreads: list[float]

    @classmethod
    def around(cls, x: Columns, degree: int) -> Self:
        """Every term up to `degree`, centred on these rows."""
        basis = cls([], [], [])
        for size in range(degree + 1):
            basis.terms.extend(combinations_with_replacement(range(len(x)), size))
        for column in x:
            some = column[:: len(column) // CENTRING_ROWS + 1]
            spread = float(np.ptp(some)) or 1.0
            decimals = CENTRE_DIGITS - math.floor(math.log10(spread))
            basis.centres.append(round(float(some.mean()), decimals))
            basis.spreads.append(round(spread, decimals))
        return basis

    def powers(self, x: Columns, out: Floats | None = None) -> Floats:
        """The value of each term in each row, with one line for each term."""
        if out is None:
            out = np.empty((len(self.terms), len(x[0])))
        line_of = dict(zip(self.terms, out, strict=True))
        for term, line in line_of.items():
            if not term:
                line.fill(1)
            elif len(term) == 1:
                np.subtract(x[term[0]], self.centres[term[0]], out=line)
                line *= 1 / self.spreads[term[0]]
            else:
                np.multiply(line_of[term[:-1]], line_of[term[-1:]], out=line)
        return out

    def expression(self, weights: Floats, predictors: Sequence[Expression]) -> Expression:
        """The polynomial with these weights, in these predictors."""
        parts: list[Expression] = [Constant(float(weights[0]))]
        for term, weight in zip(self.terms[1:], weights[1:], strict=True):
            factors = []
            for place, power in Counter(term).items():
                scaled = (predictors[place] - self.centres[place]) / self.spreads[place]
                factors.append(scaled if power == 1 else call("**", scaled, power))
            parts.append(call("*", weight, *factors))
        return call("+", *parts) if len(parts) > 1 else parts[0]
