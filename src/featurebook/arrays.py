"""Names for the kinds of array that travel through the package."""

from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.integer]
Booleans: TypeAlias = NDArray[np.bool_]

Matrix: TypeAlias = pd.DataFrame | NDArray[np.generic]  # a table, as scikit-learn takes it
Labels: TypeAlias = pd.Series | NDArray[np.generic] | list[str] | list[int]  # classes or groups
Split: TypeAlias = tuple[Integers, Integers]  # the positions of training rows, and of held-out ones
