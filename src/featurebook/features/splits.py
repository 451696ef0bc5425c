"""Split rows as the future will: copies and groups stay together, and time runs forward."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from featurebook.arrays import Integers, Labels, Matrix, Split
from featurebook.features.sampling import copy_groups
from featurebook.features.target import Target, as_target
from featurebook.tables.ordering import group_codes


class Splitter(BaseCrossValidator):
    """A scikit-learn splitter whose number of splits may depend on the rows."""

    def get_n_splits(self, X: Matrix, y: Labels | None = None, groups: Labels | None = None) -> int:
        return sum(1 for _ in self.split(X, y, groups))


class GroupedFolds(Splitter):
    """Repeated, stratified folds that never part a group, or a row from its copies.

    It does the job of scikit-learn's `StratifiedGroupKFold` in a fraction of the time, by dealing
    the groups like cards. With fewer groups than folds, each group is a fold. A lone group
    cannot be split, and gives no splits. A numeric target is stratified by fifths.

    Parameters
    ----------
    folds : int, default=5
    repeats : int, default=1
        How often to shuffle and deal.
    seed : int, default=0

    Examples
    --------
    >>> X, y = np.arange(12.0).reshape(6, 2), [0, 0, 0, 1, 1, 1]
    >>> [len(test) for train, test in GroupedFolds(folds=3).split(X, y)]
    [2, 2, 2]
    """

    def __init__(self, folds: int = 5, repeats: int = 1, seed: int = 0) -> None:
        self.folds = folds
        self.repeats = repeats
        self.seed = seed

    def split(self, X: Matrix, y: Labels | Target, groups: Labels | None = None) -> Iterator[Split]:
        group_of_row = number_groups(X, groups)
        strata = _rarest_class(group_of_row, as_target(y).strata + 1)  # a gap was -1
        folds = min(self.folds, len(strata))
        if folds < 2:
            return
        random = np.random.default_rng(self.seed)
        for _ in range(self.repeats):
            fold_of_row = _deal(strata, folds, random)[group_of_row]
            for fold in range(folds):
                yield np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)


class ForwardFolds(Splitter):
    """Cut time into `folds` + 1 periods, and predict each from all those before it.

    Rows with the same time share a period. The first period, and any row with no time, is only
    ever trained on. Where a group has rows both in a period and before it, the period is held
    out in two halves, each predicted without the earlier rows of its own groups.

    Parameters
    ----------
    times : array-like
        A date or a number for each row that will be split, in any order.
    folds : int, default=5

    Examples
    --------
    >>> X = np.arange(6.0).reshape(6, 1)
    >>> [test.tolist() for train, test in ForwardFolds([6, 5, 4, 3, 2, 1], folds=2).split(X)]
    [[2, 3], [0, 1]]
    """

    def __init__(self, times: Labels, folds: int = 5) -> None:
        self.times = times
        self.folds = folds

    def split(
        self, X: Matrix, y: Labels | Target | None = None, groups: Labels | None = None
    ) -> Iterator[Split]:
        period_of_row = self._periods()
        group_of_row = None if groups is None else number_groups(X, groups)
        for period in np.unique(period_of_row)[1:]:
            earlier = np.flatnonzero(period_of_row < period)
            held_out = np.flatnonzero(period_of_row == period)
            if group_of_row is None:
                yield earlier, held_out
            else:
                yield from _keep_groups_apart(earlier, held_out, group_of_row)

    def _periods(self) -> Integers:
        moment_of_row = pd.factorize(pd.Series(self.times), sort=True)[0].clip(min=0)
        rows_at_moment = np.bincount(moment_of_row)
        # A moment belongs to the period in which its middle row falls.
        middle_row = rows_at_moment.cumsum() - rows_at_moment / 2
        period_of_moment = middle_row * (self.folds + 1) // len(moment_of_row)
        return period_of_moment.astype(int)[moment_of_row]


def make_splits(
    X: Matrix,
    y: Labels | Target,
    *,
    folds: int,
    repeats: int = 1,
    seed: int = 0,
    groups: Labels | None = None,
    times: Labels | None = None,
) -> list[Split]:
    """The positions of the training and held-out rows of each split, for scikit-learn's `cv`.

    With `times` the splits run forward, and there is nothing to repeat. Rows that cannot be
    parted, because they share one group or one time, give an empty list.
    """
    if times is None:
        return list(GroupedFolds(folds, repeats, seed).split(X, y, groups))
    return list(ForwardFolds(times, folds).split(X, y, groups))


def number_groups(X: Matrix, groups: Labels | None) -> Integers:
    """Number the groups from 0. A row with a gap for its group is a group of its own."""
    if groups is None:
        return copy_groups(X)
    return group_codes(pd.Series(groups)).to_numpy()


def _rarest_class(group_of_row: Integers, codes: Integers) -> Integers:
    """For each group, the rank of its rarest class, which is the one most worth spreading."""
    rarest_first = np.argsort(np.bincount(codes), kind="stable")
    rank_of_class = np.argsort(rarest_first)
    strata = np.full(group_of_row.max() + 1, len(rank_of_class))
    np.minimum.at(strata, group_of_row, rank_of_class[codes])
    return strata


def _deal(strata: Integers, folds: int, random: np.random.Generator) -> Integers:
    """Shuffle the groups, stack them class by class, and deal them round the folds."""
    shuffled = random.permutation(len(strata))
    stacked = shuffled[np.argsort(strata[shuffled], kind="stable")]
    fold_of_group = np.empty(len(strata), dtype=int)
    fold_of_group[stacked] = np.arange(len(strata)) % folds
    return fold_of_group


def _keep_groups_apart(
    earlier: Integers, held_out: Integers, group_of_row: Integers
) -> Iterator[Split]:
    if not np.isin(group_of_row[held_out], group_of_row[earlier]).any():
        yield earlier, held_out
        return
    # Without the halving, a table that follows the same subjects throughout would have no past.
    for half in (0, 1):
        test = held_out[group_of_row[held_out] % 2 == half]
        train = earlier[~np.isin(group_of_row[earlier], group_of_row[test])]
        if len(train) and len(test):
            yield train, test
