"""Fit a polynomial by least squares, in one pass over any number of rows.

Least squares needs only the small triangle R from a QR decomposition of the table
[powers | response]. The triangles of blocks of rows, stacked and decomposed again, give the
triangle of all the rows. So the full table of powers is never built.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.lapack import dgeqrf

from featurebook.arrays import Floats
from featurebook.features.columns import Columns, blocks
from featurebook.features.polynomials import Basis, count_terms
from featurebook.formulas.tree import Expression

ROUNDING = 1e-10  # anything this small, relative to its source, is rounding error
EXACT_RESIDUAL = 1e-8  # what rounding can leave of an exact fit, in the response's spreads


@dataclass(frozen=True, eq=False)
class Curve:
    """A fitted polynomial. Call it to get the fitted values."""

    basis: Basis
    weights: Floats  # one for each term
    response_spread: float  # the standard deviation of the response
    residual_spread: float  # and of what the curve leaves of it

    def __call__(self, x: Columns) -> Floats:
        return self.weights @ self.basis.powers(x)

    def expression(self, x: Sequence[Expression]) -> Expression:
        return self.basis.expression(self.weights, x)

    @property
    def rounding(self) -> float:
        """What counts as no residual. A scaler would magnify that of an exact fit into noise."""
        is_exact = self.residual_spread <= ROUNDING * self.response_spread
        return EXACT_RESIDUAL * self.response_spread if is_exact else 0.0

    def residual(self, x: Columns, response: Floats) -> Floats:
        """Observed minus fitted."""
        residual = response - self(x)
        if self.rounding:
            residual[np.abs(residual) <= self.rounding] = 0
        return residual


def fit_curve(x: Columns, response: Floats, degree: int) -> Curve:
    """Fit `response` on predictors without gaps, leaving out terms that the rows cannot support.

    Examples
    --------
    >>> curve = fit_curve([np.arange(2001, 2006)], np.array([7, 2, 1, 4, 11]), degree=2)
    >>> curve([np.array([2006])]).round(6)
    array([22.])
    """
    # A curve through every row would say nothing of the next one.
    while degree > 0 and count_terms(len(x), degree) >= len(response):
        degree -= 1
    basis = Basis.around(x, degree)

    # Measuring from one of its own values keeps the digits of a response that is far from zero.
    origin = response[0]
    width = len(basis.terms) + 1
    triangles = [np.zeros((width, width))]  # keeps the result square, however few the rows
    for rows in blocks(len(response)):
        block = np.empty((width, len(response[rows])))
        basis.powers([column[rows] for column in x], out=block[:-1])
        np.subtract(response[rows], origin, out=block[-1])
        triangles.append(_triangle(block.T))
    basis, triangle = _drop_repeating_terms(basis, _triangle(np.vstack(triangles)))

    weights = np.linalg.solve(triangle[:-1, :-1], triangle[:-1, -1]).astype(float)
    weights[0] += origin
    # The last column splits the response into its mean, each term's part, and the residual.
    parts = triangle[:, -1] / math.sqrt(len(response))
    return Curve(basis, weights, math.hypot(*parts[1:]), abs(float(parts[-1])))


def _triangle(matrix: Floats) -> Floats:
    """The R of a QR decomposition. NumPy's would first copy the matrix."""
    decomposed, *_ = dgeqrf(matrix, overwrite_a=True)
    return np.triu(decomposed[: matrix.shape[1]])


def _drop_repeating_terms(basis: Basis, triangle: Floats) -> tuple[Basis, Floats]:
    """Drop any term that earlier ones can make, and its multiples: x² where x has two values."""
    while True:
        powers = triangle[:-1, :-1]
        # The diagonal holds the part of each term that is new.
        repeats = np.abs(powers.diagonal()) <= ROUNDING * np.linalg.norm(powers, axis=0)
        if not repeats.any():
            return basis, triangle
        repeat = Counter(basis.terms[repeats.argmax()])
        kept = [place for place, term in enumerate(basis.terms) if not repeat <= Counter(term)]
        basis = replace(basis, terms=[basis.terms[place] for place in kept])
        triangle = _triangle(triangle[:, [*kept, -1]])
