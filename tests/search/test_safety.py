"""What the search keeps is safe to ship: its formulas are true, and its values are steady."""

import numpy as np
import pandas as pd
import pytest
from public_tables import needed_table
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from featurebook import FeatureSearch
from featurebook.features.search.factors import Product
from featurebook.features.search.phrases import say
from featurebook.features.search.proposals import amounts_of, conditions_of, limits_of
from featurebook.features.search.quantities import Quantity
from featurebook.features.target import as_target
from featurebook.formulas.compute import compute
from featurebook.formulas.parse import parse
from featurebook.formulas.tree import Column


def added_columns(search, X):
    return search.transform(X).drop(columns=search.preparation_.get_feature_names_out())


def assert_formulas_hold(search, X):
    added = added_columns(search, X)
    formulas = [item for feature in search.features_ for item in feature.formulas.items()]
    assert [name for name, _ in formulas] == list(added)
    printed = compute([parse(text, search.kinds_) for _, text in formulas], X)
    np.testing.assert_array_equal(printed, added)


def test_formulas_give_the_features_within_and_beyond_the_training_range(case):
    numbers = case.new_X.select_dtypes("number")
    stretched = case.new_X.assign(**(numbers.mean() + 3 * (numbers - numbers.mean())))
    assert_formulas_hold(case.search, pd.concat([case.new_X, stretched]))


@pytest.mark.parametrize("units", [1e-9, 1e9])
def test_formulas_hold_in_any_units(cases, units):
    case = cases["banknotes"]
    X = (case.X + 10) * units
    search = FeatureSearch().fit(X, case.y)
    assert search.features_
    assert_formulas_hold(search, X)


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_every_factor_is_saved_as_it_was_searched(decimals):
    random = np.random.default_rng(0)
    x = random.lognormal(1, 1, 300).round(decimals)
    x[:20] = np.nan
    quantity = Quantity.of("number", (0,), Column("x"), "x", x)
    factors = [*conditions_of(quantity, limits_of(quantity)), *amounts_of(quantity)]
    assert {amount.shape for amount in amounts_of(quantity)} == {"line", "over", "under", "log"}
    saved = compute([say(Product.of(one)).expression for one in factors], pd.DataFrame({"x": x}))
    np.testing.assert_allclose(saved.T, [factor.of(quantity.values) for factor in factors])


@pytest.mark.parametrize("factor", [-1e300, -3, 3, 1e300])
def test_values_beyond_the_training_range_cannot_explode_a_feature(case, factor):
    trained = added_columns(case.search, case.X)
    slack = trained.max() - trained.min()  # ends are round, and two factors may both be at one
    numbers = case.new_X.select_dtypes("number")
    far = added_columns(case.search, case.new_X.assign(**(factor * numbers)))
    assert far.ge(trained.min() - slack).all(axis=None)
    assert far.le(trained.max() + slack).all(axis=None)


def fitted(X, y):
    model = make_pipeline(FeatureSearch(), StandardScaler(), LogisticRegression(max_iter=500))
    return model.fit(X, y)


def test_the_difference_between_near_copies_is_refused():
    random = np.random.default_rng(0)
    a, b, hidden = random.normal(size=(3, 4000))
    y = np.abs(hidden) + a * b + random.logistic(scale=0.2, size=4000) > 0.8
    X = pd.DataFrame({"a": a, "b": b, "billed_minutes": random.normal(200, 40, 4000)})
    X["metered_minutes"] = X.billed_minutes + 4 * hidden
    model = fitted(X[:2000], y[:2000])
    assert model[0].features_
    drifted = X.assign(metered_minutes=1.03 * X.metered_minutes)
    before, after = (log_loss(y[2000:], model.predict_proba(one[2000:])) for one in (X, drifted))
    assert after < 1.05 * before


def test_an_origin_far_from_zero_changes_nothing():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(scale=5, size=(4000, 2)), columns=["year", "depth"])
    y = X.year.abs() + 6 * (X.depth > 3) + random.logistic(size=4000) > 6
    near, far = (
        log_loss(y[2000:], fitted(table[:2000], y[:2000]).predict_proba(table[2000:]))
        for table in (X, X + np.array([2000, 60]))
    )
    assert far == pytest.approx(near, rel=0.03)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X.assign(bill=X.filter(like="_charge").sum(axis=1)),
        lambda X: X.assign(total_intl_minutes=X.total_intl_minutes + 1000),
        lambda X: X.assign(total_day_charge=X.total_day_charge + 1000),
    ],
    ids=["the bill", "minutes shifted", "charge shifted"],
)
def test_mlc_churn_is_no_worse_for_a_useful_column_or_another_origin(change):
    X = needed_table("modeldata/mlc_churn")
    y = X.pop("churn").astype(str)
    X = change(X)
    # Its three true rules score 0.108 on this split.
    assert log_loss(y[4000:], fitted(X[:4000], y[:4000]).predict_proba(X[4000:])) < 0.108


@pytest.mark.slow
def test_contrasts_do_not_flatter_their_training_rows():
    """Small classes tempt a curve with many terms to pass through its own rows."""
    flattery = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        y = pd.Series(np.arange(120) % 2)
        X = pd.DataFrame(random.normal(size=(len(y), 6))).add_prefix("x")
        X["x0"] += 1.2 * np.where(y, X.x1, -X.x1)
        search = FeatureSearch().fit(X, y)
        seen = search.transform(X)
        unseen = pd.concat(
            search.refitted(X.drop(rows), as_target(y.drop(rows))).transform(X.loc[rows])
            for rows in np.split(X.index, 20)
        )
        for name in seen.filter(like="contrast_"):
            flattery.append(roc_auc_score(y, seen[name]) - roc_auc_score(y, unseen[name]))
    assert len(flattery) >= 5
    assert max(flattery) < 0.025


def test_a_tiny_class_gets_no_curve_of_its_own(cases):
    case = cases["clouds"]
    y = case.y.copy()
    y[:4] = "tiny"
    search = FeatureSearch().fit(case.X, y)
    name = next(feature.name for feature in search.features_ if feature.kind == "contrast")
    moved = y.copy()
    moved[:8] = [*case.y[:4], *["tiny"] * 4]
    pd.testing.assert_series_equal(
        search.transform(case.X)[f"{name}_tiny"],
        search.refitted(case.X, as_target(moved)).transform(case.X)[f"{name}_tiny"],
    )
