"""Subtract an offset from each column and divide by a spread: as z-scores, or by a named scaler."""

from typing import NamedTuple, Self

import numpy as np
from sklearn import clone, config_context
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from featurebook.arrays import Floats
from featurebook.features.columns import blocks

BLOCK_CELLS = 500_000  # a scaler makes several copies of what it is given
SCALERS = {
    "variance": StandardScaler(with_mean=False),
    "minmax": MinMaxScaler(),
    "standard": StandardScaler(),
    "robust": RobustScaler(),
    "none": StandardScaler(with_mean=False, with_std=False),
}


class Scale(NamedTuple):
    """The range, mean and standard deviation of each column. A constant one has a spread of 1."""

    low: Floats
    high: Floats
    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, values: Floats) -> Self:
        low = values.min(axis=0)
        high = values.max(axis=0)
        spread = values.std(axis=0)
        # Rounding would leave a constant column a little noise, for the division to magnify.
        varies = (high > low) & (spread > 0)
        mean = np.where(varies, values.mean(axis=0), low)
        return cls(low, high, mean, np.where(varies, spread, 1))

    def standardise(self, values: Floats) -> Floats:
        z = values - self.mean
        z /= self.spread
        return z


def standardise(values: Floats) -> Floats:
    """Z-scores, column by column. There may be no gaps. A constant column becomes 0."""
    return Scale.of(values).standardise(values)


def fit_scaler(name: str, features: Floats) -> tuple[Floats, Floats]:
    """Each column's offset and divisor, so that a table can be scaled in place, or saved."""
    scaler = clone(SCALERS[name])
    rows, columns = features.shape
    if columns == 0 or name == "none":
        return np.zeros(columns), np.ones(columns)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        if hasattr(scaler, "partial_fit"):
            for block in blocks(rows, BLOCK_CELLS // columns):
                scaler.partial_fit(features[block])
        else:
            scaler.fit(features)

    offset = scaler.inverse_transform(np.zeros((1, columns)))[0]  # the value that becomes 0
    # That of `MinMaxScaler` multiplies, where the others' `scale_` divides.
    return offset, 1 / scaler.scale_ if name == "minmax" else scaler.scale_
