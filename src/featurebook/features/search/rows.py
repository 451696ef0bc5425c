"""The rows that the search learns from, and which of their columns deserve its attention."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from featurebook.arrays import Floats, Integers
from featurebook.features.columns import Columns

OUTLYING = 4  # standard deviations: a further value is brought in before columns are ranked
# Outside these sizes, the product of three columns could overflow, or vanish.
SMALLEST_SPREAD = 1e-30
LARGEST_SPREAD = 1e30

Singles: TypeAlias = NDArray[np.float32]
"""Half the memory and twice the speed, and precise enough to rank candidates."""

Lines = TypeVar("Lines", Floats, Singles)


@dataclass(frozen=True, eq=False)
class Rows:
    """Prepared columns, each row's class code, and the number of classes in the whole table."""

    table: Columns
    codes: Integers
    classes: int

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, positions: Integers | slice) -> "Rows":
        table = [column[positions] for column in self.table]
        return Rows(table, self.codes[positions], self.classes)

    def scaled(self, column: int, factor: float) -> "Rows":
        """The same rows, with one column multiplied."""
        table = list(self.table)
        table[column] = factor * table[column]
        return Rows(table, self.codes, self.classes)

    def lines(self, columns: list[int]) -> Floats:
        """These columns as one array, with a line for each."""
        return np.array([self.table[column] for column in columns])

    @cached_property
    def flags(self) -> set[int]:
        """The columns that hold nothing but 0 and 1."""
        return {
            position
            for position, column in enumerate(self.table)
            if ((column == 0) | (column == 1)).all()
        }

    @cached_property
    def counts(self) -> set[int]:
        """The columns that hold nothing but whole numbers."""
        return {
            position
            for position, column in enumerate(self.table)
            if (column == column.round()).all()
        }


def z_scores(lines: Lines) -> Lines:
    """Standardise each line. A constant one becomes 0."""
    centred = lines - lines.mean(axis=-1, keepdims=True)
    squares = np.einsum("...i,...i->...", centred, centred)[..., np.newaxis]
    centred /= np.sqrt(np.where(squares > 0, squares / lines.shape[-1], 1))
    return centred


def rank_columns(rows: Rows) -> list[int]:
    """The columns that vary, with those that best tell the classes apart first.

    A column may do so by its mean, or by its product with another column or with itself. So two
    columns that matter only together are not missed.
    """
    varying = [
        position
        for position, column in enumerate(rows.table)
        if SMALLEST_SPREAD < np.ptp(column) < LARGEST_SPREAD
    ]
    if not varying:
        return []
    z = z_scores(z_scores(rows.lines(varying)).clip(-OUTLYING, OUTLYING)).astype(np.float32)
    mean_product = z @ z.T / len(rows)
    product_variance = z**2 @ (z**2).T / len(rows) - mean_product**2

    alone = np.zeros(len(z))
    together = np.zeros_like(mean_product)
    for code in np.unique(rows.codes):
        own = z[:, rows.codes == code]
        count = own.shape[1]
        alone += count * own.mean(axis=1) ** 2
        together += count * (own @ own.T / count - mean_product) ** 2
    # Both are chi-squared statistics. The best of many pairs is lucky by about 2 log(pairs).
    best_pair = (together / product_variance.clip(min=1)).max(axis=1) - 2 * np.log(len(z))
    strength = np.maximum(alone, best_pair)
    return [varying[place] for place in np.argsort(-strength, kind="stable")]
