"""Split rows as the future will: copies and groups stay together, and time runs forward."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from featurebook.arrays import Integers, Labels, Matrix, Split
from featurebook.features.sampling import copy_groups
from featurebook.features.target import Target, as_target
from featurebook.tables.columns import group_codes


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

    The folds are stratified, a number by its fifths, and never part a group, or a row from its
    copies. With `times` the splits run forward, and there is nothing to repeat. Rows that cannot
    be parted, because they share one group or one time, give an empty list.

    Examples
    --------
    >>> X, y = np.arange(12.0).reshape(6, 2), [0, 0, 0, 1, 1, 1]
    >>> [len(test) for train, test in make_splits(X, y, folds=3)]
    [2, 2, 2]
    >>> [test.tolist() for train, test in make_splits(X, y, folds=2, times=[6, 5, 4, 3, 2, 1])]
    [[2, 3], [0, 1]]
    """
    if times is None:
        return list(_dealt_splits(number_groups(X, groups), as_target(y), folds, repeats, seed))
    group_of_row = None if groups is None else number_groups(X, groups)
    return list(_forward_splits(_periods(times, folds + 1), group_of_row))


def number_groups(X: Matrix, groups: Labels | None) -> Integers:
    """Number the groups from 0. A row with a gap for its group is a group of its own."""
    if groups is None:
        return copy_groups(X)
    return group_codes(pd.Series(groups)).to_numpy()


def _dealt_splits(
    group_of_row: Integers, target: Target, folds: int, repeats: int, seed: int
) -> Iterator[Split]:
    """The job of scikit-learn's `StratifiedGroupKFold`, in a fraction of the time."""
    strata = _rarest_class(group_of_row, target.strata.astype(int) + 1)  # no target was -1
    folds = min(folds, len(strata))
    if folds < 2:
        return
    random = np.random.default_rng(seed)
    for _ in range(repeats):
        # Shuffle the groups, stack them class by class, and deal them round the folds.
        shuffled = random.permutation(len(strata))
        stacked = shuffled[np.argsort(strata[shuffled], kind="stable")]
        fold_of_group = np.empty(len(strata), dtype=int)
        fold_of_group[stacked] = np.arange(len(strata)) % folds
        fold_of_row = fold_of_group[group_of_row]
        for fold in range(folds):
            yield np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)


def _rarest_class(group_of_row: Integers, codes: Integers) -> Integers:
    """For each group, the rank of its rarest class, which is the one most worth spreading."""
    rarest_first = np.argsort(np.bincount(codes), kind="stable")
    rank_of_class = np.argsort(rarest_first)
    strata = np.full(group_of_row.max() + 1, len(rank_of_class))
    np.minimum.at(strata, group_of_row, rank_of_class[codes])
    return strata


def _periods(times: Labels, count: int) -> Integers:
    """Rows with the same time share a period. A row with no time is in the first."""
    moment_of_row = pd.factorize(pd.Series(times), sort=True)[0].clip(min=0)
    rows_at_moment = np.bincount(moment_of_row)
    # A moment belongs to the period in which its middle row falls.
    middle_row = rows_at_moment.cumsum() - rows_at_moment / 2
    period_of_moment = middle_row * count // len(moment_of_row)
    return period_of_moment.astype(int)[moment_of_row]


def _forward_splits(period_of_row: Integers, group_of_row: Integers | None) -> Iterator[Split]:
    """Predict each period from all those before it. The first is only ever trained on."""
    for period in np.unique(period_of_row)[1:]:
        earlier = np.flatnonzero(period_of_row < period)
        held_out = np.flatnonzero(period_of_row == period)
        if group_of_row is None or not np.isin(group_of_row[held_out], group_of_row[earlier]).any():
            yield earlier, held_out
            continue
        # Each half of the groups is predicted without its own earlier rows. Without the halving,
        # a table that follows the same subjects throughout would have no past.
        for half in (0, 1):
            test = held_out[group_of_row[held_out] % 2 == half]
            train = earlier[~np.isin(group_of_row[earlier], group_of_row[test])]
            if len(train) and len(test):
                yield train, test
