"""Ranking columns, and splitting rows, for either kind of target."""

import numpy as np
import pytest

from featurebook.features.ranking import rank_columns
from featurebook.features.splits import make_splits
from featurebook.features.target import as_target


@pytest.mark.parametrize("is_class", [True, False])
def test_columns_that_matter_alone_or_together_come_first(is_class):
    columns = list(np.random.default_rng(0).normal(size=(10, 2000)))
    columns[1] = np.full(2000, 0.1)
    score = columns[7] + columns[3] * columns[5]
    ranked = rank_columns(columns, as_target(score > 0 if is_class else score))
    assert ranked[0] == 7
    assert set(ranked[1:3]) == {3, 5}
    assert sorted(ranked) == [0, *range(2, 10)]


def test_each_fold_gets_its_share_of_a_skewed_number():
    y = np.random.default_rng(0).lognormal(size=500)
    top_fifth = y > np.quantile(y, 0.8)
    splits = make_splits(y[:, np.newaxis], y, folds=5)
    assert [top_fifth[test].sum() for _, test in splits] == [20] * 5
