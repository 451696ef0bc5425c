"""Fit a polynomial by least squares, in one pass over any number of rows.

Least squares needs only the small triangle R from a QR decomposition of the table
[powers | response]. The triangles of blocks of rows, stacked and decomposed again, give the
triangle of all the rows. So the full table of powers is never built.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.lapack import dgeqrf

from featurebook.arrays import Column, Floats
from featurebook.features.columns import Columns, Predictors, as_columns, as_floats, blocks
from featurebook.features.polynomials import Basis, Term, count_terms
from featurebook.formulas.tree import Expression, call

ROUNDING = 1e-10  # anything this small, relative to its source, is rounding error
EXACT_RESIDUAL = 1e-8  # what rounding can leave of an exact fit, in the response's spreads


@dataclass(frozen=True, eq=False)
class Curve:
    """A fitted polynomial. Call it to get the fitted values.

    Attributes
    ----------
    basis : Basis
        The terms, in centred and scaled predictors.
    weights : ndarray
        One for each term.
    rows : int
        How many rows it was fitted on.
    response_spread, residual_spread : float
        The standard deviations of the response, and of what the curve leaves of it.
    degree : int
        It is lower than was asked for if the rows could not support that.

    Examples
    --------
    >>> curve = fit_curve([2001, 2002, 2003, 2004, 2005], [7, 2, 1, 4, 11], degree=2)
    >>> curve([2006]).round(6)
    array([22.])
    """

    basis: Basis
    weights: Floats
    rows: int
    response_spread: float
    residual_spread: float

    def __call__(self, x: Predictors) -> Floats:
        return self.weights @ self.basis.powers(as_columns(x))

    def residual(self, x: Predictors, response: Column) -> Floats:
        """Observed minus fitted."""
        residual = as_floats(response) - self(x)
        if self._is_exact:
            # A scaler would magnify the rounding error of an exact fit into a column of noise.
            residual[np.abs(residual) <= EXACT_RESIDUAL * self.response_spread] = 0
        return residual

    @property
    def degree(self) -> int:
        return len(self.basis.terms[-1])

    def expression(self, predictors: Sequence[Expression]) -> Expression:
        """The curve of these predictors, centred and scaled as it was fitted."""
        return self.basis.expression(self.weights, predictors)

    def residual_expression(self, x: Sequence[Expression], response: Expression) -> Expression:
        """What `residual` computes."""
        residual = response - self.expression(x)
        if not self._is_exact:
            return residual
        is_rounding = call("<=", call("abs", residual), EXACT_RESIDUAL * self.response_spread)
        return call("where", is_rounding, 0, residual)

    @property
    def _is_exact(self) -> bool:
        return self.residual_spread <= ROUNDING * self.response_spread


def fit_curve(x: Predictors, response: Column, degree: int) -> Curve:
    """Fit `response` on one or more predictors, leaving out terms that the rows cannot support.

    Neither may have gaps.
    """
    predictors = as_columns(x)
    observed = as_floats(response)
    rows = len(observed)
    # A curve through every row would say nothing of the next one.
    while degree > 0 and count_terms(len(predictors), degree) >= rows:
        degree -= 1
    basis = Basis.around(predictors, degree)

    # Measuring from one of its own values keeps the digits of a response that is far from zero.
    origin = observed[0]
    triangle = _triangle_of_rows(basis, predictors, observed, origin)
    basis, triangle = _drop_repeating_terms(basis, triangle)

    weights = np.linalg.solve(triangle[:-1, :-1], triangle[:-1, -1]).astype(float)
    weights[0] += origin
    # The last column splits the response into its mean, each term's part, and the residual.
    parts = triangle[:, -1] / math.sqrt(rows)
    return Curve(basis, weights, rows, math.hypot(*parts[1:]), abs(float(parts[-1])))


def _triangle(matrix: Floats) -> Floats:
    """The R of a QR decomposition. NumPy's would first copy the matrix."""
    decomposed, *_ = dgeqrf(matrix, overwrite_a=True)
    return np.triu(decomposed[: matrix.shape[1]])


def _triangle_of_rows(basis: Basis, x: Columns, response: Floats, origin: float) -> Floats:
    width = len(basis.terms) + 1
    triangles = [np.zeros((width, width))]  # keeps the result square, however few the rows
    for rows in blocks(len(response)):
        block = np.empty((width, len(response[rows])))
        basis.powers([column[rows] for column in x], out=block[:-1])
        np.subtract(response[rows], origin, out=block[-1])
        triangles.append(_triangle(block.T))
    return _triangle(np.vstack(triangles))


def _drop_repeating_terms(basis: Basis, triangle: Floats) -> tuple[Basis, Floats]:
    """Drop any term that earlier ones can make, such as x² where x has two values."""
    while True:
        powers = triangle[:-1, :-1]
        # The diagonal holds the part of each term that is new.
        repeats = np.abs(powers.diagonal()) <= ROUNDING * np.linalg.norm(powers, axis=0)
        if not repeats.any():
            return basis, triangle
        repeat = basis.terms[repeats.argmax()]
        kept = [i for i, term in enumerate(basis.terms) if not _is_multiple(term, repeat)]
        basis = replace(basis, terms=[basis.terms[i] for i in kept])
        triangle = _triangle(triangle[:, [*kept, -1]])


def _is_multiple(term: Term, factor: Term) -> bool:
    return all(term.count(predictor) >= factor.count(predictor) for predictor in factor)
