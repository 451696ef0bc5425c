"""Fit a quadratic of every column on every other at once, to see which pairs are worth a curve."""

import numpy as np

from featurebook.arrays import Floats, Integers

NEGLIGIBLE = 1e-8  # of a standardised column, less than this is rounding error


def pair_scores(z: Floats, codes: Integers) -> tuple[Floats, Floats, Floats]:
    """Three tables, with a line for each standardised predictor and a column for each response.

    They hold the adjusted R² of one quadratic, that of one for each class, and the class gap: the
    share of what the one quadratic leaves that those of the classes explain.
    """
    left_by_one = _unexplained_share(z, [z])
    left_by_classes = _unexplained_share(z, [z[codes == code] for code in np.unique(codes)])
    gap = 1 - left_by_classes / left_by_one.clip(min=NEGLIGIBLE)
    gap[left_by_one <= NEGLIGIBLE] = 0
    return 1 - left_by_one, 1 - left_by_classes, gap


def _unexplained_share(z: Floats, parts: list[Floats]) -> Floats:
    """The share of each response's variance that is left by a quadratic for each part of `z`."""
    squares, freedom = _leftover(parts[0])
    for part_squares, part_freedom in map(_leftover, parts[1:]):
        squares += part_squares
        freedom += part_freedom
    variance = z.var(axis=0, ddof=1)
    share = squares / freedom.clip(min=1)[:, np.newaxis] / variance.clip(min=NEGLIGIBLE)
    share[:, variance == 0] = 1
    np.fill_diagonal(share, 1)
    return share


def _leftover(z: Floats) -> tuple[Floats, Floats]:
    """The sums of squared residuals, and each predictor's degrees of freedom.

    A predictor's line and bend are made uncorrelated, so what they explain simply adds up.
    """
    rows = len(z)
    centred = z - z.mean(axis=0)
    line = _to_unit_spread(centred)
    square = line**2 - np.mean(line**2, axis=0)
    bend = _to_unit_spread(square - line * np.mean(square * line, axis=0))

    explained = ((line.T @ centred) ** 2 + (bend.T @ centred) ** 2) / rows
    squares = np.sum(centred**2, axis=0) - explained
    terms = 1 + np.sum([line.any(axis=0), bend.any(axis=0)], axis=0)
    return squares.clip(min=0), rows - terms


def _to_unit_spread(centred: Floats) -> Floats:
    spread = np.sqrt(np.mean(centred**2, axis=0))
    return centred / np.where(spread > NEGLIGIBLE, spread, np.inf)
