"""The scalers, by name. Each subtracts an offset from a column and divides by a spread."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
from sklearn import config_context
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from featurebook.arrays import Floats
from featurebook.features.columns import blocks

BLOCK_CELLS = 500_000  # a scaler makes several copies of what it is given

Scaler: TypeAlias = StandardScaler | MinMaxScaler | RobustScaler

SCALERS: dict[str, Callable[[], Scaler]] = {
    "variance": partial(StandardScaler, with_mean=False),
    "minmax": MinMaxScaler,
    "standard": StandardScaler,
    "robust": RobustScaler,
    "none": partial(StandardScaler, with_mean=False, with_std=False),
}


def make_scaler(name: str) -> Scaler:
    """The scikit-learn scaler that the parameter `scaler` names."""
    return SCALERS[name]()


def fit_scaler(name: str, features: Floats) -> tuple[Floats, Floats]:
    """Each column's offset and divisor, so that a table can be scaled in place, or saved."""
    scaler = make_scaler(name)
    rows, columns = features.shape
    with config_context(assume_finite=True, skip_parameter_validation=True):
        if hasattr(scaler, "partial_fit"):
            for block in blocks(rows, BLOCK_CELLS // columns):
                scaler.partial_fit(features[block])
        else:
            scaler.fit(features)

    offset = scaler.inverse_transform(np.zeros((1, columns)))[0]  # the value that becomes 0
    if scaler.scale_ is None:
        return offset, np.ones(columns)
    if isinstance(scaler, MinMaxScaler):  # its `scale_` multiplies, where the others' divide
        return offset, 1 / scaler.scale_
    return offset, scaler.scale_
