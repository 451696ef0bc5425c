"""What the search keeps is safe to ship: its formulas are true, and its values are steady."""

import numpy as np
import pandas as pd
import pytest
from formulas import evaluate
from public_tables import needed_table
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from featurebook import FeatureSearch
from featurebook.features.search.factors import SHAPES, Factor, Quantity
from featurebook.features.search.text import symbol


def added_columns(search, X):
    return search.transform(X).drop(columns=list(search.preparation_.sources_))


def assert_formulas_hold(search, X):
    prepared = search.preparation_.transform(X)
    added = added_columns(search, X)
    formulas = [item for feature in search.features_ for item in feature.formulas.items()]
    assert [name for name, _ in formulas] == list(added)
    for name, formula in formulas:
        tolerance = 1e-3 * added[name].std()
        np.testing.assert_allclose(evaluate(formula, prepared), added[name], atol=tolerance)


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


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("at", [-1.5, 0, 2])
@pytest.mark.parametrize(
    "quantity",
    [
        Quantity("column", (0,)),
        Quantity("sum", (0, 1), -0.25),
        Quantity("sum", (0, 1), 1),
        Quantity("ratio", (1, 0), 0.5),
    ],
)
def test_every_shape_prints_as_it_computes(shape, at, quantity):
    table = pd.DataFrame(np.random.default_rng(0).normal(0, 3, (50, 2)), columns=["a - b", "{x}"])
    factor = Factor(quantity, shape, at, 0.75)
    printed = evaluate(f"2 * {factor.text(list(table))}", table)
    np.testing.assert_allclose(printed, 2 * factor.values(list(table.to_numpy().T)), atol=1e-12)


@pytest.mark.parametrize("name", ["max", "class", "2", "a`b", "plan=yes", "größe", ""])
def test_any_name_can_stand_in_a_formula(name):
    assert evaluate(f"max(0, {symbol(name)})", pd.DataFrame({name: [-1, 2]})).tolist() == [0, 2]


def test_a_product_is_named_by_its_formula(cases):
    case = cases["customers"]
    output = case.search.transform(case.X)
    for feature in case.search.features_:
        if feature.kind != "contrast":
            assert np.corrcoef(evaluate(feature.name, output), output[feature.name])[0, 1] > 0.999


@pytest.mark.parametrize("factor", [-1e300, -3, 3, 1e300])
def test_values_beyond_the_training_range_cannot_explode_a_feature(case, factor):
    trained = added_columns(case.search, case.X)
    slack = 0.001 * (trained.max() - trained.min())
    numbers = case.new_X.select_dtypes("number")
    far = added_columns(case.search, case.new_X.assign(**(factor * numbers)))
    assert far.ge(trained.min() - slack).all(axis=None)
    assert far.le(trained.max() + slack).all(axis=None)


def row_losses(model, X, y):
    own_class = np.searchsorted(model.classes_, y)
    return -np.log(model.predict_proba(X)[np.arange(len(y)), own_class])


def assert_a_nudge_costs_no_more_than_it_costs_raw(search, X, y, new_X, new_y):
    """Noise is two standard errors of the loss that is being watched."""
    raw, searched = (
        make_pipeline(StandardScaler(), LogisticRegression(max_iter=500)).fit(fit.transform(X), y)
        for fit in (search.preparation_, search)
    )

    def losses(table):
        return (
            row_losses(raw, search.preparation_.transform(table), new_y),
            row_losses(searched, search.transform(table), new_y),
        )

    raw_before, searched_before = losses(new_X)
    noise = 2 * searched_before.std() / np.sqrt(len(new_y))
    for column in new_X.select_dtypes("number"):
        for nudge in (0.99, 1.01):
            raw_after, searched_after = losses(new_X.assign(**{column: nudge * new_X[column]}))
            raw_cost = np.mean(raw_after - raw_before)
            assert np.mean(searched_after - searched_before) <= max(raw_cost, 0) + noise, column


def test_a_nudge_costs_little(case):
    assert_a_nudge_costs_no_more_than_it_costs_raw(
        case.search, case.X, case.y, case.new_X, case.new_y
    )


@pytest.mark.parametrize("trap", ["near copies", "far from zero"])
def test_a_tempting_but_fragile_feature_is_refused(trap):
    random = np.random.default_rng(0)
    a, b, hidden = random.normal(size=(3, 4000))
    y = np.abs(hidden) + a * b + random.logistic(scale=0.2, size=4000) > 0.8
    X = pd.DataFrame({"a": a, "b": b, "minutes": random.normal(200, 40, 4000)})
    if trap == "near copies":
        X["charge"] = X.minutes + 0.5 * hidden
    else:
        X["reading"] = 1000 + 5 * hidden
    search = FeatureSearch().fit(X[:2000], y[:2000])
    assert search.features_
    assert_a_nudge_costs_no_more_than_it_costs_raw(search, X[:2000], y[:2000], X[2000:], y[2000:])


def test_mlc_churn_with_its_near_copies():
    X = needed_table("modeldata/mlc_churn")
    y = X.pop("churn").astype(str)
    X, new_X, y, new_y = train_test_split(X, y, stratify=y, random_state=0)
    search = FeatureSearch().fit(X, y)
    assert_formulas_hold(search, new_X)
    assert_a_nudge_costs_no_more_than_it_costs_raw(search, X, y, new_X, new_y)


def test_two_steady_features_do_not_make_a_fragile_pair():
    """A diamond's length and width are near copies, and so are the bumps in them."""
    X = needed_table("ggplot2/diamonds").sample(6000, random_state=0)
    y = X.pop("cut").astype(str)
    X, new_X, y, new_y = train_test_split(X, y, test_size=1 / 3, stratify=y, random_state=0)
    search = FeatureSearch().fit(X, y)
    assert search.history_.features.max() > 0
    assert_a_nudge_costs_no_more_than_it_costs_raw(search, X, y, new_X, new_y)


def test_refused_candidates_do_not_crowd_out_the_others():
    random = np.random.default_rng(0)
    a, hidden = random.normal(size=(2, 4000))
    y = 4 * np.abs(hidden) + 2 * np.abs(a) + random.logistic(size=4000) > 4.5
    X = pd.DataFrame({"reading": 1000 + 5 * hidden, "a": a})
    assert ["a"] in [feature.inputs for feature in FeatureSearch().fit(X, y).features_]


def test_contrasts_do_not_flatter_their_training_rows():
    """Small classes tempt a curve with many terms to pass through its own rows."""
    flattery = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        y = pd.Series(np.arange(80) % 2)
        X = pd.DataFrame(random.normal(size=(len(y), 6))).add_prefix("x")
        X["x0"] += 1.2 * np.where(y, X.x1, -X.x1)
        search = FeatureSearch().fit(X, y)
        seen = search.transform(X)
        unseen = pd.concat(
            search.refitted(X.drop(rows), y.drop(rows)).transform(X.loc[rows])
            for rows in np.split(X.index, 20)
        )
        for name in seen.filter(like="contrast("):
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
        search.refitted(case.X, moved).transform(case.X)[f"{name}_tiny"],
    )
