"""Statistics that say how far a fitted curve can be trusted."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial
from scipy import special

from featurebook.features.columns import as_columns, blocks, quantiles
from featurebook.features.curves import ROUNDING, Curve, fit_curve

LEVEL = 0.01


def correlations(X: pd.DataFrame) -> pd.DataFrame:
    """Pearson's r for each pair of columns, in one pass. A constant correlates with nothing."""
    columns = as_columns(X)
    means = np.array([[c[0] if c[0] == c[-1] and not np.ptp(c) else c.mean()] for c in columns])
    centred = (np.array([column[rows] for column in columns]) - means for rows in blocks(len(X)))
    products: Any = sum(block @ block.T for block in centred)
    lengths = np.sqrt(products.diagonal()).clip(1e-150)
    return pd.DataFrame(products / np.outer(lengths, lengths), X.columns, X.columns)


def coefficients(curve: Curve, name: str) -> pd.DataFrame:
    """Each coefficient in the predictor's own units, with its t-test; highest power first."""
    to_units, spare = curve.to_units(), curve.rows - len(curve.terms)
    values = curve.coefficients
    errors = np.linalg.norm(to_units @ np.linalg.inv(curve.triangle[:-1, :-1]), axis=1)
    left = max(curve.unexplained, ROUNDING**2 * curve.total)
    errors *= np.sqrt(left / spare) if spare else np.inf
    p = 2 * special.stdtr(max(spare, 1), -np.abs(values) / errors.clip(1e-150))
    table = {"coefficient": values, "standard error": errors, "p-value": p, "below 1%": p < LEVEL}
    return pd.DataFrame(table, ["constant", *curve.term_names([name])[1:]])[::-1]


@dataclass
class Gain:
    """R² before and after adding terms, and the F-test's p-value for the step."""

    before: float
    after: float
    p: float


def gain(simple: Curve, richer: Curve | Iterable[Curve]) -> Gain:
    """Compare a curve with a richer one, or with one curve for each class."""
    curves = [richer] if isinstance(richer, Curve) else list(richer)
    left, terms = sum(c.unexplained for c in curves), sum(len(c.terms) for c in curves)
    added, spare = terms - len(simple.terms), simple.rows - terms
    removed = simple.unexplained - left
    after = 1 - left / simple.total if simple.total else 0.0
    if min(added, spare) <= 0 or removed <= ROUNDING * simple.total:
        return Gain(simple.r2, after, 1.0)
    ratio = (removed / added) / (max(left, ROUNDING**2 * simple.total) / spare)
    return Gain(simple.r2, after, float(special.fdtrc(added, spare, ratio)))


def every_degree(x: Any, response: Any, highest: int) -> dict[int, Curve]:
    """The curve of each degree from 0 to `highest`, from one pass over the rows."""
    full = fit_curve(x, response, highest)
    return {degree: full.without((0,) * (degree + 1)) for degree in range(highest + 1)}


def robust_line(x: Any, response: Any) -> Polynomial:
    """Huber's line (t = 1.345, MAD scale), by refitting clipped residuals until it settles."""
    (x,), response = as_columns(x), np.asarray(response, dtype=float)
    centre, line = x.mean(), np.zeros(2)
    # Settling on a thinned copy first leaves only a few passes over a large table.
    for step in sorted({len(x) // 200_000 + 1, 1}, reverse=True):
        u, v = x[::step] - centre, response[::step]
        inverse = np.eye(2) / [len(u), u @ u or np.inf]
        line = line if line.any() else inverse @ [v.sum(), u @ v]
        reach, tolerance = np.sqrt(u @ u / len(u)), max(1e-7, len(u) * 1e-11)
        for _ in range(200):
            residual = v - line[0]
            residual -= line[1] * u
            limit = 1.345 * quantiles(np.abs(residual), 0.5)[0] / 0.6744897501960817
            inside = np.count_nonzero(np.abs(residual) <= limit) / len(u)
            residual.clip(-limit, limit, out=residual)
            change = inverse @ [residual.sum(), u @ residual] / inside
            line = line + change
            if np.hypot(change[0], change[1] * reach) <= limit * tolerance:
                break
    return Polynomial(line, domain=[centre - 1, centre + 1], window=[-1, 1])


def turning_points(curve: Curve, x: Any) -> list[float]:
    """Where the curve changes direction within the range of `x`."""
    roots = (
        Polynomial(curve.weights).trim(ROUNDING * np.abs(curve.weights[1:]).sum()).deriv().roots()
    )
    points = roots[np.isreal(roots)].real * curve.spread[0] + curve.centre[0]
    low, high = np.min(x), np.max(x)
    return sorted(float(point) for point in points if low < point < high)


def breusch_pagan(x: Any, residual: Any) -> tuple[float, float]:
    """Koenker's statistic and p-value: can x and x² predict the squared residual?"""
    curve = fit_curve(x, np.square(residual), 2)
    statistic = curve.rows * curve.r2 if curve.degree else 0.0
    return statistic, float(special.chdtrc(max(curve.degree, 1), max(statistic, 0)))


def slices(x: Any, values: Any, count: int = 6) -> pd.DataFrame:
    """The mean and standard deviation of `values` in slices of `x` with about equally many rows."""
    (x,), values = as_columns(x), np.asarray(values, dtype=float)
    count = max(2, min(count, len(x) // 10))
    cuts = np.unique(np.quantile(x[:: len(x) // 100_000 + 1], np.arange(1, count) / count))
    cuts = cuts if cuts[0] < x.max() else np.nextafter(cuts, -np.inf)
    piece = sum(((x > cut).view(np.int8) for cut in cuts), np.int8(0)).astype(np.intp)
    rows, middle, total, squares = (np.bincount(piece, w) for w in (None, x, values, values**2))
    rows, middle, total, squares = (sums[rows > 1] for sums in (rows, middle, total, squares))
    spread = np.sqrt(((squares - total**2 / rows) / (rows - 1)).clip(0))
    table = {"centre": middle / rows, "rows": rows, "mean": total / rows, "spread": spread}
    return pd.DataFrame(table, pd.RangeIndex(1, len(rows) + 1, name="slice"))
