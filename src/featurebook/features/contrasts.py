"""Fit one curve for each class, and measure which of them a row lies nearest to."""

from collections.abc import Hashable, Sequence

import numpy as np

from featurebook.arrays import Floats, Integers
from featurebook.features.curves import Curve, fit_curve


def fit_by_class(
    x: Floats, response: Floats, codes: Integers, classes: int, degree: int
) -> list[Curve]:
    """One curve for each class code. A class with no rows here gets the curve of all rows."""
    curves = []
    for code in range(classes):
        rows = np.flatnonzero(codes == code)
        if len(rows) == 0:
            rows = np.arange(len(codes))
        curves.append(fit_curve(x.take(rows), response.take(rows), degree))
    return curves


def contrast(curves: Sequence[Curve], x: Floats, response: Floats) -> Floats:
    """For each class, the distance to the nearest other curve minus the distance to its own.

    Two classes give one line, for the second of them: the first's would only mirror it.
    """
    own = np.array([curve(x) for curve in curves])
    own -= response
    np.abs(own, out=own)
    if len(own) == 2:
        return own[:1] - own[1:]
    nearest, second = np.partition(own, 1, axis=0)[:2]
    return np.where(own == nearest, second, nearest) - own


def contrast_names(stem: str, classes: Sequence[Hashable]) -> list[str]:
    """A name for each line of a contrast."""
    return [stem] if len(classes) == 2 else [f"{stem}_{label}" for label in classes]
