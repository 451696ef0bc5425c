"""Draw the rows to search, and set some of them aside to check the search."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from featurebook.arrays import Integers, Labels
from featurebook.features.sampling import sample_rows
from featurebook.features.scaling import standardise
from featurebook.features.splits import make_splits, number_groups
from featurebook.features.target import Classes, Target

# The work grows with the rows times the classes.
MOST_ROWS = 16_000
MOST_ROWS_TIMES_CLASSES = 150_000
RARE_CLASS_SHARE = 0.25  # of an even share of the sample, which a rare class keeps if it can
INNER_FOLDS = 4  # one of them is held out


@dataclass(frozen=True)
class Sample:
    """Positions in the table. Rows with no target are not among them.

    Attributes
    ----------
    others : ndarray
        Neither trained on nor held out in the trial, as that would part a group.
    held_out_groups : ndarray
        A number for each held-out row, which it shares with its group or its copies.
    """

    training: Integers
    held_out: Integers
    others: Integers
    held_out_groups: Integers

    @classmethod
    def draw(
        cls,
        table: pd.DataFrame,
        target: Target,
        groups: Labels | None,
        times: Labels | None,
        seed: int,
    ) -> Self:
        """Rows that all share one group or time cannot be parted, and give no training rows."""
        rows = _some_rows(target, seed)
        rows = rows[_own_order(table.iloc[rows])]
        table = table.iloc[rows]
        groups = None if groups is None else pd.Series(groups).iloc[rows]
        times = None if times is None else pd.Series(times).iloc[rows]
        splits = make_splits(
            table, target.take(rows), folds=INNER_FOLDS, seed=seed, groups=groups, times=times
        )
        # Going forward in time, the last split is the one with most rows to learn from.
        train, test = splits[-1] if splits else (rows[:0], rows[:0])
        others = np.delete(rows, np.concatenate([train, test]))
        return cls(rows[train], rows[test], others, number_groups(table, groups)[test])

    @property
    def rows(self) -> Integers:
        return np.concatenate([self.training, self.held_out, self.others])


def _some_rows(target: Target, seed: int) -> Integers:
    classes = len(target.labels) if isinstance(target, Classes) else 1
    size = min(MOST_ROWS, MOST_ROWS_TIMES_CLASSES // classes)
    rare_rows = int(RARE_CLASS_SHARE * size / classes) if classes > 1 else 0
    rows = sample_rows(target.strata, size, seed, rare_rows)
    return rows[target.strata[rows] >= 0]


def _own_order(table: pd.DataFrame) -> Integers:
    """By distance from the middle, so that sorting a table does not change what is held out."""
    numbers = table.select_dtypes("number").to_numpy(dtype=float, na_value=np.nan)
    with np.errstate(all="ignore"):  # a wild value may overflow, and any order will do for it
        z = standardise(np.nan_to_num(numbers))
        return np.argsort(np.sum(z**2, axis=1), kind="stable")
