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

from featurebook.arrays import Floats, Integers
from featurebook.features.columns import Columns
from featurebook.features.contrasts import distances, fit_by_class
from featurebook.features.curves import Curve
from featurebook.features.polynomials import count_terms
from featurebook.features.scaling import standardise
from featurebook.features.search.quantities import Quantity
from featurebook.features.search.rounding import significant
from featurebook.features.search.rows import Rows
from featurebook.features.target import Classes
from featurebook.formulas.tree import Expression, call

FREEDOM = 4  # of Student's t: the usual choice where outliers are expected
POWER = (FREEDOM + 1) / 2
# A curve bends towards its own rows, which flatters them. With this many rows a term, hardly so.
ROWS_PER_TERM = 10
LEAST_SPREAD = 0.05  # of the response's own, so that an exact fit does not divide by zero
WIDTH_DIGITS = 4

RESPONSES = 10
PREDICTORS = 24
# How many predictors, and the degree. More than ten terms would be too long to read.
CURVES = ((1, 2), (3, 1), (3, 2), (8, 1))
LEAST_DISTINCT = 6  # a column with fewer values cannot scatter about a curve


class Plan(NamedTuple):
    """Which curves to fit. With no predictors and degree 0, each is just its class's mean."""

    response: int
    predictors: tuple[int, ...]
    degree: int

    @property
    def terms(self) -> int:
        return count_terms(len(self.predictors), self.degree)

    @property
    def given(self) -> tuple[int, ...]:
        """A curve must be given some column, though one of degree 0 ignores it."""
        return self.predictors or (self.response,)

    def supported(self, class_sizes: Integers) -> Integers:
        """The classes that have enough rows for a curve of their own."""
        return np.flatnonzero(class_sizes >= ROWS_PER_TERM * self.terms)


@dataclass(frozen=True, eq=False)
class Contrast:
    """How well each class's curve accounts for a row.

    A class scores `-log(width) - POWER * log(1 + (distance / width)**2)`. Each class gives a
    column, except that two classes give only the second's score minus the first's.
    """

    plan: Plan
    curves: list[Curve]
    widths: list[float]

    @classmethod
    def fit(cls, plan: Plan, rows: Rows) -> Self:
        """A class with too few rows gets the curve of all rows, which says nothing of it."""
        assert isinstance(rows.target, Classes)
        codes = rows.target.codes
        classes = len(rows.target.labels)
        response = rows.table[plan.response]
        supported = plan.supported(np.bincount(codes, minlength=classes))
        own_codes = np.where(np.isin(codes, supported), codes, -1)
        x = [rows.table[column] for column in plan.given]
        curves = fit_by_class(x, response, own_codes, classes, plan.degree)
        least = LEAST_SPREAD * float(response.std()) or 1.0
        spreads = [max(curve.residual_spread, least) for curve in curves]
        # At this width, Student's t has the same standard deviation as the residuals.
        widths = [significant(spread * math.sqrt(FREEDOM - 2), WIDTH_DIGITS) for spread in spreads]
        return cls(plan, curves, widths)

    @property
    def columns(self) -> list[int]:
        return [self.plan.response, *self.plan.predictors]

    def values(self, rows: Rows) -> Floats:
        """One line for each of its columns."""
        x: Columns = [rows.table[column] for column in self.plan.given]
        gaps = distances(self.curves, x, rows.table[self.plan.response])
        widths = np.array(self.widths)[:, np.newaxis]
        scores = -np.log(widths) - POWER * np.log(1 + (gaps / widths) ** 2)
        return scores[1:] - scores[:1] if len(scores) == 2 else scores

    def expressions(self, columns: Mapping[int, Expression]) -> list[Expression]:
        """What `values` computes, from the expression of each of its `columns`."""
        x = [columns[column] for column in self.plan.given]
        scores: list[Expression] = []
        for curve, width in zip(self.curves, self.widths, strict=True):
            distance = (columns[self.plan.response] - curve.expression(x)) / width
            surprise = call("*", POWER, call("log", call("+", 1, call("**", distance, 2))))
            scores.append(call("-", -math.log(width), surprise))
        return [scores[1] - scores[0]] if len(scores) == 2 else scores


def contrast_plans(quantities: list[Quantity], rows: Rows) -> list[Plan]:
    """Each leading column on its own, and on the columns that predict it best within a class."""
    columns = [
        quantity.columns[0]
        for quantity in quantities
        if quantity.kind == "number" and quantity.distinct >= LEAST_DISTINCT
    ][:PREDICTORS]
    if not columns or not isinstance(rows.target, Classes):
        return []
    closeness = _closeness_within_classes(rows.lines(columns), rows.target.codes)
    plans = []
    for place, response in enumerate(columns[:RESPONSES]):
        plans.append(Plan(response, (), 0))
        closest_first = np.argsort(-closeness[place], kind="stable")
        others = [columns[other] for other in closest_first if other != place]
        if not others:
            continue
        for count, degree in CURVES:
            plans.append(Plan(response, tuple(sorted(others[:count])), degree))
    class_sizes = np.bincount(rows.target.codes)
    most_classes = len(rows.target.labels) // 2 + 1
    distinct = dict.fromkeys(plans)
    return [plan for plan in distinct if len(plan.supported(class_sizes)) >= most_classes]


def _closeness_within_classes(lines: Floats, codes: Integers) -> Floats:
    """Each pair's squared correlation, summed over the classes."""
    closeness = np.zeros((len(lines), len(lines)))
    for code in np.unique(codes):
        z = standardise(lines[:, codes == code].T)
        closeness += (z.T @ z / len(z)) ** 2
    return closeness
