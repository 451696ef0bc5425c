"""The rows that the search learns from."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from featurebook.arrays import Floats, Integers
from featurebook.features.columns import Columns
from featurebook.features.target import Classes, Target

Singles: TypeAlias = NDArray[np.float32]
"""Half the memory and twice the speed, and precise enough to rank candidates."""


@dataclass(frozen=True, eq=False)
class Rows:
    """The prepared columns and the target, for one `part` of all the rows that are searched.

    The training rows come first and the held-out rows next, so that no part needs a copy.
    """

    table: Columns
    target: Target
    part: slice

    def __len__(self) -> int:
        return len(self.target)

    def take(self, start: int, stop: int) -> "Rows":
        """A part of the whole."""
        part = slice(start, stop)
        return Rows([column[part] for column in self.table], self.target.take(part), part)

    @cached_property
    def by_class(self) -> list[Integers]:
        """The positions of each class's rows, or of each stratum's for a number."""
        strata = self.target.strata
        count = len(self.target.labels) if isinstance(self.target, Classes) else strata.max() + 1
        return [np.flatnonzero(strata == stratum) for stratum in range(count)]

    def lines(self, columns: list[int]) -> Floats:
        """These columns as one array, with a line for each."""
        return np.array([self.table[column] for column in columns])
