"""A contrast that allows for how widely each class scatters about its curve.

A row one unit from a tight class's curve may be less at home there than one that is three units
from a loose class's. So a distance is judged by its log density under Student's t, whose heavy
tails keep one far row from counting for too much.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from featurebook.arrays import Booleans, Floats
from featurebook.features.polynomials import Basis, count_terms
from featurebook.features.scaling import standardise
from featurebook.features.search.rows import Rows
from featurebook.features.target import Classes
from featurebook.formulas.tree import Expression, call

FREEDOM = 4  # of Student's t: the usual choice where outliers are expected
POWER = (FREEDOM + 1) / 2
# A curve bends towards its own rows, which flatters them. With this many rows a term, hardly so.
ROWS_PER_TERM = 10
LEAST_SPREAD = 0.05  # of the response's own, so that an exact fit does not divide by zero
ROUNDING = 1e-12  # of the largest cross product: terms that differ by less repeat one another

RESPONSES = 10
# How many predictors, and the degree. More than ten terms would be too long to read.
CURVES = ((1, 2), (3, 1), (3, 2), (8, 1))


class Plan(NamedTuple):
    """Which curves to fit. With no predictors and degree 0, each is just its class's mean."""

    response: int
    predictors: tuple[int, ...]
    degree: int

    @property
    def terms(self) -> int:
        return count_terms(len(self.predictors), self.degree)

    def supported(self, rows: Rows) -> Booleans:
        """Whether each class has enough rows for a curve of its own."""
        return np.array([len(own) >= ROWS_PER_TERM * self.terms for own in rows.by_class])


@dataclass(frozen=True, eq=False)
class Contrast:
    """How well each class's curve accounts for a row.

    A class scores `-log(width) - POWER * log(1 + (distance / width)**2)`. Each class gives a
    column, except that two classes give only the second's score minus the first's.
    """

    plan: Plan
    basis: Basis
    weights: Floats  # a line for each class's curve
    widths: Floats

    @classmethod
    def fit(cls, plan: Plan, rows: Rows) -> Self:
        """A class with too few rows gets the curve of all rows, which says nothing of it."""
        assert isinstance(rows.target, Classes)
        basis = Basis.around([rows.table[column] for column in plan.predictors], plan.degree)
        response = rows.table[plan.response]
        origin = response.mean()  # keeps the digits of a column that is far from zero
        lines = np.vstack([_powers(basis, plan, rows), response - origin])
        # Least squares needs only the cross products of each class's terms and response.
        parts = [lines.take(own, axis=1) for own in rows.by_class]
        products = np.array([part @ part.T for part in parts])
        products[~plan.supported(rows)] = products.sum(axis=0)
        products /= products[:, :1, :1]
        inverses = np.linalg.pinv(products[:, :-1, :-1], ROUNDING, hermitian=True)
        weights = np.einsum("kij,kj->ki", inverses, products[:, -1, :-1])
        variances = products[:, -1, -1] - np.sum(weights * products[:, -1, :-1], axis=1)
        weights[:, 0] += origin
        least = LEAST_SPREAD * float(response.std()) or 1.0
        # At this width, Student's t has the same standard deviation as the residuals.
        widths = np.sqrt((FREEDOM - 2) * variances.clip(min=least**2))
        return cls(plan, basis, weights, widths)

    @property
    def columns(self) -> list[int]:
        return [self.plan.response, *self.plan.predictors]

    def values(self, rows: Rows) -> Floats:
        """One line for each of its columns."""
        gaps = rows.table[self.plan.response] - self.weights @ _powers(self.basis, self.plan, rows)
        widths = self.widths[:, np.newaxis]
        scores = -np.log(widths) - POWER * np.log(1 + (gaps / widths) ** 2)
        return scores[1:] - scores[:1] if len(scores) == 2 else scores

    def expressions(self, columns: Mapping[int, Expression]) -> list[Expression]:
        """What `values` computes, from the expression of each of its `columns`."""
        x = [columns[column] for column in self.plan.predictors]
        scores: list[Expression] = []
        for weights, width in zip(self.weights, self.widths.tolist(), strict=True):
            distance = (columns[self.plan.response] - self.basis.expression(weights, x)) / width
            surprise = call("*", POWER, call("log", call("+", 1, call("**", distance, 2))))
            scores.append(call("-", -math.log(width), surprise))
        return [scores[1] - scores[0]] if len(scores) == 2 else scores


def _powers(basis: Basis, plan: Plan, rows: Rows) -> Floats:
    x = [rows.table[column] for column in plan.predictors]
    return basis.powers(x) if x else np.ones((1, len(rows)))


def contrast_plans(columns: list[int], rows: Rows) -> list[Plan]:
    """Each leading column on its own, and on the columns that predict it best within a class."""
    if not columns or not isinstance(rows.target, Classes):
        return []
    lines = rows.lines(columns)
    by_class = [standardise(lines[:, own].T) for own in rows.by_class if len(own)]
    closeness = np.sum([(z.T @ z / len(z)) ** 2 for z in by_class], axis=0)
    plans = []
    for place, response in enumerate(columns[:RESPONSES]):
        plans.append(Plan(response, (), 0))
        closest_first = np.argsort(-closeness[place], kind="stable")
        others = [columns[other] for other in closest_first if other != place]
        for count, degree in CURVES if others else ():
            plans.append(Plan(response, tuple(sorted(others[:count])), degree))
    return [plan for plan in dict.fromkeys(plans) if plan.supported(rows).mean() > 1 / 2]
