"""The scalers. Each subtracts an offset from a column and divides by a spread."""

from typing import Any

import numpy as np

from featurebook.features.columns import as_columns, blocks, quantiles
from featurebook.parameters import check


def _offset_and_spread(column: np.ndarray, scaler: str) -> tuple[float, float]:
    if scaler == "none":
        return 0, 1
    if np.isnan(total := column.sum()):
        known = column[np.isfinite(column)]
        return _offset_and_spread(known, scaler) if len(known) else (0, 1)
    if scaler == "minmax":
        return column.min(), np.ptp(column)
    mean = total / len(column)
    squares = sum((gap := column[rows] - mean) @ gap for rows in blocks(len(column)))
    deviation = np.sqrt(squares / len(column))
    if deviation <= 1e-15 * abs(mean):  # constant, but for the rounding of its mean
        deviation = 0
    if scaler == "robust":
        low, median, high = quantiles(column, 0.25, 0.5, 0.75)
        return median, high - low or deviation
    return (mean if scaler == "standard" else 0), deviation


def fit_scaler(X: Any, scaler: str) -> tuple[np.ndarray, np.ndarray]:
    """Each column's offset and divisor. Gaps are skipped, and a constant is divided by 1."""
    scaler = check("scaler", scaler)
    offset, spread = np.array([_offset_and_spread(c, scaler) for c in as_columns(X)], float).T
    return offset, np.where(spread > 0, spread, 1)
