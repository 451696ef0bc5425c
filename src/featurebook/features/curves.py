"""Polynomial least squares, and the residual and the contrast that are built on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement, compress, product
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg.lapack import dgeqrf

from featurebook.features.columns import BLOCK_ROWS, as_columns, blocks, blockwise
from featurebook.features.sampling import encode

Term = tuple[int, ...]  # the predictors that a term multiplies: (0, 0, 1) is a·a·b
ROUNDING = 1e-10  # anything this small, relative to its source, is rounding error


def _powers(x: Sequence[np.ndarray], centre: Any, spread: Any, terms: list[Term]) -> np.ndarray:
    """One row for each term, and a spare one for the response."""
    powers = np.empty((len(terms) + 1, len(x[0])))
    powers[0] = 1
    for row, (*others, i) in zip(powers[1:], terms[1:], strict=False):
        if others:
            np.multiply(powers[terms.index(tuple(others))], powers[terms.index((i,))], out=row)
        else:
            np.multiply(np.subtract(x[i], centre[i], out=row), 1 / spread[i], out=row)
    return powers


def _triangle(matrix: np.ndarray) -> np.ndarray:
    """The R of a QR decomposition: all that least squares needs to know of these rows."""
    return np.triu(dgeqrf(matrix, overwrite_a=True)[0][: matrix.shape[1]])


@dataclass(frozen=True, eq=False)
class Curve:
    """A fitted polynomial, held in centred and scaled predictors so that it stays accurate."""

    centre: np.ndarray
    spread: np.ndarray
    terms: list[Term]
    triangle: np.ndarray  # R of [powers | response - origin]
    origin: float
    rows: int

    @cached_property
    def weights(self) -> np.ndarray:
        weights = np.linalg.solve(self.triangle[:-1, :-1], self.triangle[:-1, -1])
        weights[0] += self.origin
        return weights

    def without(self, term: Term) -> "Curve":
        """The best curve that lacks this term and its multiples. No row is read again."""
        keep = [any(other.count(i) < term.count(i) for i in term) for other in self.terms]
        terms = list(compress(self.terms, keep))
        return replace(self, terms=terms, triangle=_triangle(self.triangle[:, [*keep, True]]))

    def powers(self, x: Any) -> np.ndarray:
        return _powers(as_columns(x), self.centre, self.spread, self.terms)[:-1]

    def __call__(self, x: Any) -> np.ndarray:
        x = as_columns(x)
        fitted = np.empty(len(x[0]))
        for rows in blocks(len(fitted)):
            np.matmul(self.weights, self.powers([column[rows] for column in x]), out=fitted[rows])
        return fitted

    def residual(self, x: Any, response: Any) -> np.ndarray:
        """Observed minus fitted."""
        residual = self(x)
        np.subtract(np.asarray(response, dtype=float), residual, out=residual)
        if self.unexplained <= ROUNDING**2 * self.total:  # scaling must not magnify rounding
            residual[np.abs(residual) <= 100 * ROUNDING * np.sqrt(self.total / self.rows)] = 0
        return residual

    @property
    def degree(self) -> int:
        return len(self.terms[-1])

    @property
    def unexplained(self) -> float:
        return float(self.triangle[-1, -1] ** 2)

    @property
    def total(self) -> float:
        return float(np.sum(self.triangle[1:, -1] ** 2))

    @property
    def r2(self) -> float:
        return 1 - self.unexplained / self.total if self.total else 0.0

    def to_units(self) -> np.ndarray:
        """The matrix that turns `weights` into coefficients of the columns as they were given."""
        matrix = np.zeros((len(self.terms), len(self.terms)))
        for column, term in enumerate(self.terms):
            for picks in product((True, False), repeat=len(term)):
                kept = tuple(i for i, pick in zip(term, picks, strict=True) if pick)
                factors = np.where(picks, 1, -self.centre[list(term)]) / self.spread[list(term)]
                matrix[self.terms.index(kept), column] += factors.prod()
        return matrix

    @property
    def coefficients(self) -> np.ndarray:
        return self.to_units() @ self.weights

    def term_names(self, names: Sequence[str]) -> list[str]:
        def factor(term: Term, i: int) -> str:
            return names[i] + (f"^{term.count(i)}" if term.count(i) > 1 else "")

        return ["·".join(factor(term, i) for i in sorted(set(term))) for term in self.terms]

    def formula(self, names: Sequence[str]) -> str:
        constant, *others = self.coefficients
        parts = zip(others, self.term_names(names)[1:], strict=True)
        rest = (f" {'−' if value < 0 else '+'} {abs(value):.4g}·{name}" for value, name in parts)
        return f"{constant:.4g}" + "".join(rest)


def fit_curve(x: Any, response: Any, degree: int) -> Curve:
    """Fit `response` on the predictors `x`, leaving out terms that the rows cannot support."""
    x, response = as_columns(x), np.asarray(response, dtype=float)
    count = len(response)
    while degree and comb(len(x) + degree, degree) >= count:
        degree -= 1  # a curve through every row would say nothing of the next one
    terms = [t for d in range(degree + 1) for t in combinations_with_replacement(range(len(x)), d)]
    some = np.array([column[:: count // BLOCK_ROWS + 1] for column in x])
    centre, spread = some.mean(axis=1), np.ptp(some, axis=1)
    spread[spread == 0] = 1
    stack = [np.zeros((len(terms) + 1, len(terms) + 1))]
    for rows in blocks(count):
        block = _powers([column[rows] for column in x], centre, spread, terms)
        np.subtract(response[rows], response[0], out=block[-1])
        stack.append(_triangle(block.T))
    curve = Curve(centre, spread, terms, _triangle(np.vstack(stack)), response[0], count)
    while True:  # drop any term that only repeats earlier ones
        powers = curve.triangle[:-1, :-1]
        redundant = np.abs(powers.diagonal()) <= ROUNDING * np.linalg.norm(powers, axis=0)
        if not redundant.any():
            return curve
        curve = curve.without(curve.terms[redundant.argmax()])


def fit_by_class(x: Any, response: Any, y: Any, degree: int) -> dict[Any, Curve]:
    """One curve for each class, in sorted order."""
    x, response, (codes, classes) = as_columns(x), np.asarray(response, dtype=float), encode(y)
    members = (np.flatnonzero(codes == code) for code in range(len(classes)))
    return {
        label: fit_curve([column.take(rows) for column in x], response.take(rows), degree)
        for label, rows in zip(classes, members, strict=True)
    }


def distances(curves: Mapping[Any, Curve], x: Any, response: Any) -> np.ndarray:
    """How far each row is from each class's curve, with one line per class."""
    x, response = as_columns(x), np.asarray(response, dtype=float)
    gaps = np.empty((len(curves), len(response)))
    for gap, curve in zip(gaps, curves.values(), strict=True):
        np.subtract(response, curve(x), out=gap)
    return np.abs(gaps, out=gaps)


def margins(gaps: np.ndarray) -> np.ndarray:
    """The distance to the nearest other curve minus that to each class's own."""
    if len(gaps) == 2:  # the first class's line would only mirror this one
        return gaps[:1] - gaps[1:]
    nearest, second = gaps[0], np.inf
    for gap in gaps[1:]:
        nearest, second = np.minimum(nearest, gap), np.minimum(second, np.maximum(nearest, gap))
    return np.where(gaps == nearest, second, nearest) - gaps


def contrast(curves: Mapping[Any, Curve], x: Any, response: Any) -> pd.DataFrame:
    """The contrast of each row; a column is named after the class that it speaks for."""
    labels = list(curves)[1:] if len(curves) == 2 else list(curves)
    columns = [*as_columns(response), *as_columns(x)]
    values = blockwise(lambda b: margins(distances(curves, b[1:], b[0])), columns, len(labels))
    return pd.DataFrame(values.T, getattr(response, "index", None), labels, copy=False)
