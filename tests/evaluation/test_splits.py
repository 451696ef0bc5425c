import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

from featurebook.features.splits import make_splits


def noise(rows, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, 3))


def held_out_rows(splits):
    return sorted(np.concatenate([test for _, test in splits]))


@pytest.mark.parametrize("seed", range(5))
def test_every_fold_has_its_share_of_every_class(seed):
    y = np.random.default_rng(seed).permutation(np.repeat([0, 1, 2], [300, 45, 5]))
    for train, test in make_splits(noise(350), y, folds=5, repeats=2, seed=seed):
        assert np.bincount(y[test]).tolist() == [60, 9, 1]
        assert sorted([*train, *test]) == list(range(350))


def test_repeats_and_seeds_deal_differently_and_a_seed_deals_alike():
    X, y = noise(100), np.arange(100) % 2

    def folds(seed):
        return [tuple(test) for _, test in make_splits(X, y, folds=4, repeats=2, seed=seed)]

    assert folds(0) == folds(0)
    assert len({*folds(0), *folds(1)}) == 16


def test_copies_stay_together_even_with_different_labels_or_a_signed_zero():
    random = np.random.default_rng(0)
    originals = noise(125) * [1, 1, 0]
    X = originals[random.integers(125, size=400)]
    X[:, 2] *= random.choice([-1.0, 1.0], 400)
    X = np.column_stack([X, X[:, 0] ** 2])
    splits = make_splits(X, random.integers(2, size=400), folds=5, repeats=3)
    for train, test in splits:
        assert not set(map(tuple, X[train])) & set(map(tuple, X[test]))
    assert held_out_rows(splits[:5]) == list(range(400))


def test_rows_that_match_by_chance_are_separate_observations():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"colour": pd.Categorical(random.choice(["red", "green", "blue"], 200))})
    splits = make_splits(X, random.integers(2, size=200), folds=5)
    assert [len(test) for _, test in splits] == [40] * 5
    assert all(X.colour.iloc[train].nunique() == 3 for train, _ in splits)


def test_a_group_stays_on_one_side_and_rows_with_no_group_are_not_one():
    groups = pd.Series(np.repeat([f"c{number}" for number in range(40)], 5), dtype="str")
    groups[150:] = None
    splits = make_splits(noise(200), np.arange(200) % 2, folds=5, groups=groups)
    for train, test in splits:
        assert not set(groups[train].dropna()) & set(groups[test].dropna())
        assert 5 <= groups[test].isna().sum() <= 15
    assert held_out_rows(splits) == list(range(200))


def test_groups_that_hold_a_rare_class_are_spread():
    groups = np.repeat(np.arange(50), 4)
    y = np.isin(np.arange(200), [0, 41, 82, 123, 164])
    for seed in range(5):
        splits = make_splits(noise(200), y, folds=5, seed=seed, groups=groups)
        assert [y[test].sum() for _, test in splits] == [1] * 5


@pytest.mark.parametrize(("groups", "splits"), [(1, 0), (2, 2), (3, 3), (6, 5)])
def test_few_groups_give_few_folds(groups, splits):
    rows = np.arange(60)
    assert len(make_splits(noise(60), rows // 30, folds=5, groups=rows % groups)) == splits


def test_time_runs_forward_whatever_the_order_of_the_rows():
    days = np.random.default_rng(0).integers(90, size=600)
    times = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"))
    times[:10] = pd.NaT
    splits = make_splits(noise(600), days % 2, folds=5, repeats=3, times=times)
    assert len(splits) == 5
    for train, test in splits:
        assert times[train].max() < times[test].min() and times[test].notna().all()
        assert len(train) == (~(times >= times[test].min())).sum()
        assert 85 < len(test) < 115


def test_one_moment_cannot_be_split():
    assert make_splits(noise(20), np.arange(20) % 2, folds=5, times=np.zeros(20)) == []


def test_a_panel_is_split_both_forward_and_by_subject():
    months, subjects = np.divmod(np.arange(360), 30)
    splits = make_splits(noise(360), subjects % 2, folds=5, groups=subjects, times=months)
    for train, test in splits:
        assert months[train].max() < months[test].min()
        assert not set(subjects[train]) & set(subjects[test])
    assert held_out_rows(splits) == list(range(60, 360))


@pytest.mark.parametrize("times", [None, np.arange(100)])
def test_scikit_learn_takes_the_splits(times):
    X, y = noise(100), np.arange(100) % 2
    splits = make_splits(X, y, folds=4, times=times)
    assert len(cross_val_score(GaussianNB(), X, y, cv=splits)) == 4
