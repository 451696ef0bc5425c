"""Names for the kinds of array that travel through the package."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.integer]
Booleans: TypeAlias = NDArray[np.bool_]

Column: TypeAlias = pd.Series | Floats | Integers | Sequence[float]
"""One number for each row."""

Matrix: TypeAlias = pd.DataFrame | NDArray[np.generic]
"""A table, as scikit-learn's estimators take it."""

Labels: TypeAlias = pd.Series | NDArray[np.generic] | list[str] | list[int]
"""One class, or one group, for each row."""

Split: TypeAlias = tuple[Integers, Integers]
"""The positions of the training rows, and those of the held-out rows."""
