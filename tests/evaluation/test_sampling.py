import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from featurebook.errors import InputError
from featurebook.evaluation.scoring import outer_splits, rows_to_score
from featurebook.features.sampling import class_weights, encode, row_keys, sample_rows
from featurebook.features.target import as_target


@pytest.mark.parametrize(
    ("labels", "codes", "classes"),
    [
        (np.array([5, 2, 5]), [1, 0, 1], [2, 5]),
        (np.array([500, -2]), [1, 0], [-2, 500]),
        (np.array([True, False]), [1, 0], [False, True]),
        (pd.Series(["b", None, "a"]), [1, -1, 0], ["a", "b"]),
        (pd.Series(["b", 10, 2], dtype=object), [2, 1, 0], [2, 10, "b"]),
        (pd.Series(pd.Categorical(["z", None, "a"], ["z", "unused", "a"])), [1, -1, 0], ["a", "z"]),
    ],
)
def test_classes_are_numbered_in_sorted_order(labels, codes, classes):
    found_codes, found_classes = encode(labels)
    assert found_codes.tolist() == codes
    assert repr(found_classes) == repr(classes)


def test_a_sample_keeps_rare_classes_and_weights_restore_their_shares():
    codes = np.repeat([0, 1, 2, 3], [70_000, 29_900, 98, 2])
    rows = sample_rows(codes, 2000, seed=1)
    assert np.bincount(codes[rows]).tolist() == [1400, 598, 50, 2]
    assert len(set(rows)) == len(rows)
    weights = class_weights(codes, rows)[codes[rows]]
    assert_allclose(np.bincount(codes[rows], weights) / len(rows), [0.7, 0.299, 0.00098, 0.00002])


def test_repeats_are_counted_as_pandas_counts_them():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "number": random.choice([0.0, -0.0, 1.5, np.nan], 70_000),
            "whole": random.integers(3000, size=70_000),
            "category": pd.Categorical(random.choice(["a", "b", None], 70_000)),
            "text": random.choice(["x", "y"], 70_000),
        }
    )
    assert X.duplicated().any()
    assert pd.Series(row_keys(X)).duplicated().equals(X.duplicated())


def table(rows, rare):
    X = pd.DataFrame({"x": np.arange(rows, dtype=float)})
    return X, as_target(np.arange(rows) < rare)


def test_every_row_is_scored_up_to_50_000():
    rows = rows_to_score(*table(50_000, 100))
    assert len(rows) == 50_000 and (rows.weights == 1).all()


def test_a_larger_table_gives_50_000_rows_with_all_of_a_rare_class():
    X, y = table(400_000, 300)
    rows = rows_to_score(X, y, groups=X.x // 2, times=X.x)
    assert np.bincount(rows.target.codes).tolist() == [49_700, 300]
    assert np.average(rows.target.codes, weights=rows.weights) == pytest.approx(300 / 400_000)
    assert_allclose(rows.X.x, rows.positions)
    assert_allclose(rows.times, rows.positions)
    assert_allclose(rows.groups, rows.positions // 2)


@pytest.mark.parametrize(("size", "repeats"), [(1372, 5), (2000, 5), (5000, 2), (10_000, 1)])
def test_repeats_fall_as_rows_grow(size, repeats):
    rows = rows_to_score(*table(size, 100))
    assert len(outer_splits(rows, folds=4, repeats=5, seed=0)) == 4 * repeats


def test_rows_that_cannot_be_split_are_refused():
    X, y = table(30, 10)
    with pytest.raises(InputError, match="one group"):
        outer_splits(rows_to_score(X, y, groups=X.x * 0), folds=5, repeats=1, seed=0)


@pytest.mark.parametrize(("copies", "counted"), [(4, 100), (20, 120)])
def test_a_few_copies_count_once_and_many_all_count(copies, counted):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 3)))
    X = pd.concat([X, X[:copies]], ignore_index=True)
    rows = rows_to_score(X, as_target(X[0] > 0))
    assert rows.weights.sum() == counted
    splits = rows.split(folds=5)
    assert sum(len(test) for _, test in splits) == len(X)
    assert sum(len(train) for train, _ in splits) == 4 * counted


@pytest.mark.slow
def test_a_continuous_target_is_numbered_without_a_pass_for_each_value():
    # With such passes, it would take many minutes to get as far as refusing this target.
    values = np.random.default_rng(0).permutation(1_000_000)
    codes, classes = encode(values / 2)
    assert len(classes) == len(values)
    assert np.array_equal(codes, values)


def test_many_categories_that_do_not_occur_are_left_out():
    labels = pd.Series(pd.Categorical([150, None, 3], categories=range(200)))
    codes, classes = encode(labels)
    assert codes.tolist() == [1, -1, 0]
    assert classes == [3, 150]
