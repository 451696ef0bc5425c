"""A contrast that allows for how widely each class scatters about its curve.

A row one unit from a tight class's curve may be less at home there than one that is three units
from a loose class's. So a distance is judged by its log density under Student's t, whose heavy
tails keep one far row from counting for too much.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypedDict

import numpy as np

from featurebook.arrays import Floats, Integers
from featurebook.features.columns import Columns
from featurebook.features.contrasts import contrast_names, distances, fit_by_class
from featurebook.features.curves import Curve, CurveValues
from featurebook.features.polynomials import count_terms
from featurebook.features.search.text import literal, significant, symbol

FREEDOM = 4  # of Student's t: the usual choice where outliers are expected
# A curve bends towards its own rows, which flatters them. With this many rows a term, hardly so.
ROWS_PER_TERM = 10
LEAST_SPREAD = 0.05  # of the response's own, so that an exact fit does not divide by zero
WIDTH_DIGITS = 4


class ContrastValues(TypedDict):
    """A contrast as plain data."""

    kind: Literal["contrast"]
    response: int
    predictors: list[int]
    degree: int
    curves: list[CurveValues]
    widths: list[float]
    power: float


class Plan(NamedTuple):
    """Which curves to fit. With no predictors and degree 0, each is just its class's mean."""

    response: int
    predictors: tuple[int, ...]
    degree: int

    def x(self, table: Columns) -> Columns:
        # A curve must be given some column, though one of degree 0 ignores it.
        return [table[column] for column in self.predictors or (self.response,)]

    def supported(self, class_sizes: Integers) -> Integers:
        """The classes that have enough rows for a curve of their own."""
        needed = ROWS_PER_TERM * count_terms(len(self.predictors), self.degree)
        return np.flatnonzero(class_sizes >= needed)


@dataclass(frozen=True, eq=False)
class Contrast:
    """How well each class's curve accounts for a row.

    A class scores `-log(width) - power * log(1 + (distance / width)**2)`. Each class gives a
    column, except that two classes give only the second's score minus the first's.
    """

    plan: Plan
    curves: list[Curve]
    widths: list[float]
    power: float = (FREEDOM + 1) / 2

    kind = "contrast"

    @classmethod
    def fit(cls, plan: Plan, table: Columns, codes: Integers, classes: int) -> Self:
        """A class with too few rows gets the curve of all rows, which says nothing of it."""
        response = table[plan.response]
        supported = plan.supported(np.bincount(codes, minlength=classes))
        own_codes = np.where(np.isin(codes, supported), codes, -1)
        curves = fit_by_class(plan.x(table), response, own_codes, classes, plan.degree)
        least = LEAST_SPREAD * float(response.std()) or 1.0
        spreads = [max(curve.residual_spread, least) for curve in curves]
        # At this width, Student's t has the same standard deviation as the residuals.
        widths = [significant(spread * math.sqrt(FREEDOM - 2), WIDTH_DIGITS) for spread in spreads]
        return cls(plan, curves, widths)

    @property
    def columns(self) -> list[int]:
        return [self.plan.response, *self.plan.predictors]

    def values(self, table: Columns) -> Floats:
        """One line for each of its columns."""
        gaps = distances(self.curves, self.plan.x(table), table[self.plan.response])
        widths = np.array(self.widths)[:, np.newaxis]
        scores = -np.log(widths) - self.power * np.log(1 + (gaps / widths) ** 2)
        return scores[1:] - scores[:1] if len(scores) == 2 else scores

    def name(self, names: Sequence[str]) -> str:
        response, *predictors = (symbol(names[column]) for column in self.columns)
        if not predictors:
            return f"contrast({response})"
        curve = "line" if self.plan.degree == 1 else "quadratic"
        return f"contrast({response} ~ {curve}({', '.join(predictors)}))"

    def texts(self, names: Sequence[str], classes: Sequence[Hashable]) -> dict[str, str]:
        """The name and the formula of each of its columns."""
        response, *predictors = (symbol(names[column]) for column in self.columns)
        scores = [
            f"-log({width}) - {literal(self.power)} * "
            f"log(1 + (({response} - ({curve.formula(predictors)})) / {width})**2)"
            for curve, width in zip(self.curves, map(literal, self.widths), strict=True)
        ]
        if len(scores) == 2:
            scores = [f"({scores[1]}) - ({scores[0]})"]
        return dict(zip(contrast_names(self.name(names), classes), scores, strict=True))

    def as_values(self) -> ContrastValues:
        return {
            "kind": "contrast",
            "response": self.plan.response,
            "predictors": list(self.plan.predictors),
            "degree": self.plan.degree,
            "curves": [curve.as_values() for curve in self.curves],
            "widths": self.widths,
            "power": self.power,
        }

    @classmethod
    def from_values(cls, values: ContrastValues) -> Self:
        plan = Plan(values["response"], tuple(values["predictors"]), values["degree"])
        curves = [Curve.from_values(curve) for curve in values["curves"]]
        return cls(plan, curves, values["widths"], values["power"])
