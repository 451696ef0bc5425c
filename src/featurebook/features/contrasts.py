"""Fit one curve for each class, and measure which of them a row lies nearest to."""

from collections.abc import Hashable, Sequence

import numpy as np

from featurebook.arrays import Floats, Integers
from featurebook.features.columns import Columns
from featurebook.features.curves import Curve, fit_curve


def fit_by_class(
    x: Columns, response: Floats, codes: Integers, classes: int, degree: int
) -> list[Curve]:
    """One curve for each class code. A class with no rows here gets the curve of all rows."""
    curves = []
    for code in range(classes):
        rows = np.flatnonzero(codes == code)
        if len(rows) == 0:
            rows = np.arange(len(codes))
        curves.append(fit_curve([column.take(rows) for column in x], response.take(rows), degree))
    return curves


def distances(curves: Sequence[Curve], x: Columns, response: Floats) -> Floats:
    """How far each row is from each class's curve, with one line for each class."""
    differences = np.empty((len(curves), len(response)))
    for line, curve in zip(differences, curves, strict=True):
        np.subtract(response, curve(x), out=line)
    return np.abs(differences, out=differences)


def _margins(distances: Floats) -> Floats:
    """For each class, the distance to the nearest other curve minus the distance to its own.

    Two classes give one line, for the second of them: the first's would only mirror it.
    """
    if len(distances) == 2:
        return distances[:1] - distances[1:]
    nearest = distances[0]
    second = np.full_like(nearest, np.inf)
    for line in distances[1:]:
        second = np.minimum(second, np.maximum(nearest, line))
        nearest = np.minimum(nearest, line)
    nearest_other = np.where(distances == nearest, second, nearest)
    return nearest_other - distances


def contrast(curves: Sequence[Curve], x: Columns, response: Floats) -> Floats:
    """Each row's contrast, which is positive for the class whose curve is nearest."""
    return _margins(distances(curves, x, response))


def contrast_names(stem: str, classes: Sequence[Hashable]) -> list[str]:
    """A name for each line of a contrast."""
    if len(classes) == 2:
        return [stem]
    return [f"{stem}_{label}" for label in classes]
