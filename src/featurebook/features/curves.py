"""Fit a polynomial by least squares, in one pass over any number of rows.

Least squares needs only the small triangle R from a QR decomposition of the table
[powers | response]. The triangles of blocks of rows, stacked and decomposed again, give the
triangle of all the rows. So the full table of powers is never built.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.lapack import dgeqrf

from featurebook.arrays import Floats
from featurebook.features.columns import blocks
from featurebook.features.polynomials import Basis
from featurebook.formulas.tree import Expression

ROUNDING = 1e-10  # anything this small, relative to its source, is rounding error
EXACT_RESIDUAL = 1e-8  # what rounding can leave of an exact fit, in the response's spreads


@dataclass(frozen=True, eq=False)
class Curve:
    """A fitted polynomial. Call it to get the fitted values."""

    basis: Basis
    weights: Floats  # one for each term
    rounding: float  # what counts as no residual: a scaler would magnify an exact fit's into noise

    def __call__(self, x: Floats) -> Floats:
        return self.weights @ self.basis.powers([x])

    def expression(self, x: Expression) -> Expression:
        return self.basis.expression(self.weights, [x])

    def residual(self, x: Floats, response: Floats) -> Floats:
        """Observed minus fitted."""
        residual = response - self(x)
        if self.rounding:
            residual[np.abs(residual) <= self.rounding] = 0
        return residual


def fit_curve(x: Floats, response: Floats, degree: int) -> Curve:
    """Fit rows that have no gaps, at a lower degree if they cannot support this one.

    Examples
    --------
    >>> curve = fit_curve(np.arange(2001, 2006), np.array([7, 2, 1, 4, 11]), degree=2)
    >>> curve(np.array([2006])).round(6)
    array([22.])
    """
    # A curve through every row would say nothing of the next one.
    basis = Basis.around([x], min(degree, max(0, len(x) - 2)))

    # Measuring from one of its own values keeps the digits of a response that is far from zero.
    origin = response[0]
    width = len(basis.terms) + 1
    triangles = [np.zeros((width, width))]  # keeps the result square, however few the rows
    for rows in blocks(len(response)):
        block = np.empty((width, len(response[rows])))
        basis.powers([x[rows]], out=block[:-1])
        np.subtract(response[rows], origin, out=block[-1])
        triangles.append(_triangle(block.T))
    triangle = _triangle(np.vstack(triangles))

    # The diagonal holds the part of each power that is new. Where x has two values, x² has none.
    is_new = np.abs(triangle.diagonal()) > ROUNDING * np.linalg.norm(triangle, axis=0)
    terms = int(np.logical_and.accumulate(is_new[:-1]).sum())
    weights = np.linalg.solve(triangle[:terms, :terms], triangle[:terms, -1]).astype(float)
    weights[0] += origin
    # The last column splits the response into its mean, each power's part, and the residual.
    parts = triangle[:, -1] / math.sqrt(len(response))
    spread = math.hypot(*parts[1:])
    rounding = EXACT_RESIDUAL * spread if math.hypot(*parts[terms:]) <= ROUNDING * spread else 0.0
    return Curve(replace(basis, terms=basis.terms[:terms]), weights, rounding)


def _triangle(matrix: Floats) -> Floats:
    """The R of a QR decomposition. NumPy's would first copy the matrix."""
    decomposed, *_ = dgeqrf(matrix, overwrite_a=True)
    return np.triu(decomposed[: matrix.shape[1]])
