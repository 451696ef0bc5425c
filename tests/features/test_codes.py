"""Columns with many levels: their usual outcomes and their counts."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import f_oneway
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import TargetEncoder

from featurebook import FeatureSearch
from featurebook.features.encodings import codes
from featurebook.features.preparation import PrepareColumns
from featurebook.features.splits import make_splits
from featurebook.features.target import as_target
from featurebook.formulas.compute import compute

ROWS = 3000


def shop(levels=200, rows=ROWS):
    """Products, and a number whose variance within them is four times that between them."""
    random = np.random.default_rng(0)
    product = random.integers(levels, size=rows)
    number = random.normal(size=levels)[product] + random.normal(scale=2, size=rows)
    return pd.DataFrame({"product": [f"p{code}" for code in product]}), pd.Series(number)


X, NUMBER = shop()
TARGETS = {
    "continuous": NUMBER,
    "binary": NUMBER > 1,
    "multiclass": pd.cut(NUMBER, [-99, -1, 2, 99], labels=["a", "b", "c"]).astype(str),
}


@pytest.mark.parametrize("kind", TARGETS)
def test_against_scikit_learns_target_encoder(kind, monkeypatch):
    monkeypatch.setattr(codes, "LEAST_SMOOTHING", 70)
    y = TARGETS[kind]
    splits = make_splits(X, y, folds=5)
    encoder = TargetEncoder(target_type=kind, smooth=70, cv=splits)
    expected = encoder.fit_transform(X, y)
    outcomes = as_target(y).observed.T
    for train, test in splits:  # ours measures every fold from the mean of all rows
        expected[test] += outcomes.mean(axis=0) - outcomes[train].mean(axis=0)

    preparation = PrepareColumns()
    assert_allclose(preparation.fit_transform(X, y).filter(like="usual"), expected, atol=1e-12)
    later = pd.DataFrame({"product": ["p3", "p199", "new", None]})
    assert_allclose(preparation.transform(later).filter(like="usual"), encoder.transform(later))


def test_the_smoothing_is_the_variance_within_levels_over_that_between():
    X, y = shop(levels=3000, rows=15_000)
    rows = y.groupby(X["product"]).transform("size")
    usual = PrepareColumns().fit(X, y).transform(X)["product_usual"]
    kept = (usual - y.mean()) / (y.groupby(X["product"]).transform("mean") - y.mean())
    assert_allclose(rows / kept - rows, 4, rtol=0.1)


def test_levels_get_a_usual_outcome_only_if_an_analysis_of_variance_tells_them_apart():
    encoded, differing = [], []
    for seed in range(20):
        y = 0.2 * NUMBER + np.random.default_rng(seed).normal(size=ROWS) * 2
        encoded.append("product_usual" in PrepareColumns().fit(X, y).get_feature_names_out())
        differing.append(f_oneway(*(own for _, own in y.groupby(X["product"]))).pvalue < 0.05)
    assert encoded == differing
    assert 0 < sum(encoded) < 20


def test_names_and_words():
    def said(y):
        return {item.name: item.words for item in PrepareColumns().fit(X, y).formulas_}

    assert said(NUMBER) == {
        "product_usual": "usual outcome for that product",
        "product_log_count": "how common that product is",
    }
    assert said(TARGETS["multiclass"])["product_usual_b"] == "usual share of b for that product"


def test_a_training_row_is_counted_as_a_new_row_would_be():
    table = pd.concat([X, pd.DataFrame({"product": ["once"]})], ignore_index=True)
    preparation = PrepareColumns()
    own = np.expm1(preparation.fit_transform(table, [*NUMBER, 0])["product_log_count"])
    later = np.expm1(preparation.transform(table)["product_log_count"])
    assert_allclose(later, table.groupby("product").transform("size"))
    assert own.iloc[-1] == 0
    assert own.mean() == pytest.approx(later.mean() - 1, rel=0.02)


def test_a_level_that_belongs_to_one_group_says_nothing_of_it():
    features = PrepareColumns().fit_transform(X, NUMBER, groups=X["product"])
    assert_allclose(features, np.tile([NUMBER.mean(), 0], (ROWS, 1)))


def test_forward_in_time_a_row_learns_only_from_earlier_ones():
    times = np.random.default_rng(1).permutation(ROWS)
    preparation = PrepareColumns().fit(X, NUMBER, times=times)

    def usual(y):
        return preparation.held_out(X, y, times=times).compute(preparation.formulas_, X)[:, 0]

    late = times >= ROWS / 2
    before, after = usual(NUMBER), usual(NUMBER.mask(late, -NUMBER))
    assert (before[~late] == after[~late]).all()
    assert np.corrcoef(before[late], NUMBER[late])[0, 1] > 0.25
    assert np.corrcoef(after[late], NUMBER[late])[0, 1] < 0.25


def test_a_number_with_few_values_is_cross_fitted_as_a_number():
    stars = NUMBER.round().clip(-2, 2) + 100
    features = FeatureSearch(max_features=0, task="number").fit_transform(X, stars)
    assert features["product_usual"].corr(stars) > 0.25


def test_rows_with_no_target_teach_nothing():
    y = NUMBER.where(X.index >= 500)
    expected = PrepareColumns().fit(X[500:], y[500:]).transform(X)
    preparation = PrepareColumns()
    assert preparation.fit_transform(X, y).notna().all(axis=None)
    assert_allclose(preparation.transform(X), expected)


def test_a_dtype_that_lists_held_out_levels_changes_nothing():
    listed = X.astype("category")[:300]
    expected = PrepareColumns().fit_transform(X[:300], NUMBER[:300])
    assert_allclose(PrepareColumns().fit_transform(listed, NUMBER[:300]), expected)


def test_past_the_limit_only_the_commonest_classes_are_encoded(monkeypatch):
    monkeypatch.setattr(codes, "MOST_ENTRIES", 400)
    names = list(PrepareColumns().fit_transform(X, TARGETS["multiclass"]))
    assert names == ["product_usual_a", "product_usual_b", "product_log_count"]


def test_a_step_never_takes_the_name_of_a_column():
    table = X.assign(product_mean=NUMBER, product_count=1.0)
    formulas = PrepareColumns().fit(table, NUMBER).formulas_
    assert formulas[0].expression.name == "product_mean_2"
    assert_allclose(compute([formulas[2].expression], table)[:, 0], NUMBER)


def test_a_few_common_levels_with_many_slips_are_still_a_category():
    colours = ["red", "green", "blue"] * 970 + [f"slip{number}" for number in range(90)]
    names = list(PrepareColumns().fit_transform(pd.DataFrame({"colour": colours}), NUMBER))
    assert names == ["colour=blue", "colour=green", "colour=red", "colour_other"]


def test_values_that_never_repeat_are_left_out_and_named():
    table = X.assign(ticket=[f"t{row}" for row in range(ROWS)])
    preparation = PrepareColumns().fit(table, NUMBER)
    assert {item.source for item in preparation.formulas_} == {"product"}
    assert list(preparation.left_out_) == ["ticket"]


@pytest.mark.slow
def test_a_hundred_thousand_levels_give_two_columns():
    X, number = shop(levels=100_000, rows=400_000)
    features = PrepareColumns().fit_transform(X, number > 0)
    assert features.shape[1] == 2
    assert 0.58 < roc_auc_score(number > 0, features["product_usual"]) < 0.7
