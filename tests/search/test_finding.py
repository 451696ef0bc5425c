"""The search finds what was planted, and nothing where nothing was."""

import numpy as np
import pandas as pd
import pytest
from public_tables import needed_table
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_validate, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from featurebook import FeatureSearch, read_table
from featurebook.features.search import transformer
from featurebook.features.splits import make_splits


def logistic():
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=500))


def loss(fitted, X, y, new_X, new_y):
    model = logistic().fit(fitted.transform(X), y)
    return log_loss(new_y, model.predict_proba(fitted.transform(new_X)))


def normal_table(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    return random, pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")


def test_features_lower_the_loss_of_fresh_rows(case):
    rows = (case.X, case.y, case.new_X, case.new_y)
    assert loss(case.search, *rows) < 0.9 * loss(case.search.preparation_, *rows)


def test_each_planted_effect_is_found(cases):
    features = cases["customers"].search.features_
    inputs = [set(feature.inputs) for feature in features]
    assert {"day minutes"} in inputs
    assert {"calls"} in inputs
    assert {"plan=world", "abroad"} in inputs
    assert any("debt / max(income" in feature.name for feature in features)


@pytest.mark.parametrize(
    "effect",
    [
        lambda x: 6 * np.maximum(0, x.x0 - 0.7) - 1,
        lambda x: 6 * np.exp(-((x.x0 / 0.4) ** 2)) - 2,
        lambda x: 5 * (x.x0 > 0.3) - 3,
        lambda x: 3 * x.x0 * x.x1,
        lambda x: 3 * x.x0 * x.x1 * x.x2 + 2 * x.x0 * x.x1,
        lambda x: 4 * np.abs(x.x0 - x.x1) - 4,
        lambda x: 2 * np.log(x.skewed),
    ],
    ids=["bend", "bump", "step", "product", "triple", "slant", "logarithm"],
)
def test_most_of_the_way_to_the_true_probabilities(effect):
    random, X = normal_table(6000, 4)
    X["skewed"] = random.lognormal(sigma=1.5, size=len(X))
    truth = 1 / (1 + np.exp(-effect(X)))
    y = random.random(len(X)) < truth
    rows = (X[:3000], y[:3000], X[3000:], y[3000:])
    search = FeatureSearch().fit(*rows[:2])
    best = log_loss(y[3000:], truth[3000:])
    assert loss(search, *rows) - best < 0.4 * (loss(search.preparation_, *rows) - best)


def test_rules_of_four_flags_are_found_whole():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((4000, 14)) < 0.5).add_prefix("x")
    y = (X.x0 & X.x1 & X.x2 & ~X.x3) | (X.x3 & X.x4 & X.x5 & ~X.x0)
    found = [set(feature.inputs) for feature in FeatureSearch().fit(X, y).features_]
    assert {"x0", "x1", "x2", "x3"} in found
    assert {"x0", "x3", "x4", "x5"} in found


def test_three_columns_are_often_found_though_no_two_earn_a_place():
    found = 0
    for seed in range(10):
        random, X = normal_table(3000, 8, seed)
        y = 3 * X.x0 * X.x1 * X.x2 + random.logistic(size=len(X)) > 0
        features = FeatureSearch().fit(X, y).features_
        found += ("product", ["x0", "x1", "x2"]) in [(one.kind, one.inputs) for one in features]
    assert found >= 3


def test_a_knot_moves_from_its_quantile_to_the_true_place():
    random, X = normal_table(8000, 1)
    y = X.x0.gt(0.7) ^ (random.random(len(X)) < 0.05)
    search = FeatureSearch(max_features=1).fit(X, y)
    added = search.transform(pd.DataFrame({"x0": [-3, 0.55, 0.85, 3]})).iloc[:, -1]
    assert abs(added[2] - added[1]) > 0.8 * abs(added[3] - added[0])


def test_a_pair_that_matters_only_together_is_found_among_hundreds():
    _, X = normal_table(1500, 300)
    search = FeatureSearch(max_features=2).fit(X, X.x211 * X.x287 > 0)
    assert sorted(search.features_[0].inputs) == ["x211", "x287"]


def test_categories_alone_interact():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.choice(["no", "yes"], size=(800, 3)), columns=["a", "b", "c"])
    y = (X.a != X.b) ^ (random.random(len(X)) < 0.1)
    search = FeatureSearch().fit(X, y)
    assert logistic().fit(search.transform(X), y).score(search.transform(X), y) > 0.85


def test_a_contrast_sees_classes_that_differ_only_in_their_scatter():
    random, X = normal_table(2000, 4)
    y = random.random(len(X)) < 0.5
    X["x3"] = X.x0 + X.x1 - X.x2 + X.x3 * np.where(y, 0.2, 1.5)
    leading = FeatureSearch().fit(X, y).features_[0]
    assert (leading.kind, sorted(leading.inputs)) == ("contrast", list(X))


def test_the_banknotes_meet_their_target_and_no_fold_comes_away_empty():
    # Without the repeated rows, the raw columns leave even less to gain.
    X = read_table("banknotes").drop_duplicates()
    y = X.pop("class")
    model = make_pipeline(FeatureSearch(), logistic())
    splits = make_splits(X, y, folds=5, repeats=10)
    results = cross_validate(model, X, y, cv=splits, return_estimator=True)
    assert 1 - results["test_score"].mean() <= 0.0005
    assert all(fitted[0].features_ for fitted in results["estimator"])


@pytest.mark.parametrize(
    ("rows", "classes", "strength"),
    [(200, 2, 0), (400, 4, 0), (300, 2, 0.7), (300, 2, 3), (600, 2, 20), (400, 3, 0.7)],
)
def test_noise_and_linear_data_nearly_always_get_nothing(rows, classes, strength):
    added = 0
    for seed in range(20):
        random, X = normal_table(rows, 5, seed)
        scores = strength * X.to_numpy() @ random.normal(size=(5, classes))
        y = np.argmax(scores + random.gumbel(size=scores.shape), axis=1)
        added += bool(FeatureSearch().fit(X, y).features_)
    assert added <= 1


def test_groups_stop_it_from_learning_customers_by_heart():
    random, centres = normal_table(60, 3)
    customer = np.repeat(np.arange(60), 25)
    X = centres.iloc[customer] + random.normal(scale=0.02, size=(len(customer), 3))
    y = random.integers(2, size=60)[customer]
    assert FeatureSearch().fit(X, y).features_
    assert not FeatureSearch().fit(X, y, groups=customer).features_


def test_times_stop_it_from_keeping_what_is_no_longer_true():
    random, X = normal_table(2000, 3)
    times = random.permutation(len(X))
    y = np.where(times < 1500, X.x0 * X.x1 > 0, random.random(len(X)) < 0.5)
    assert FeatureSearch().fit(X, y).features_
    assert not FeatureSearch().fit(X, y, times=times).features_


def test_a_sampled_table_keeps_its_groups_in_step(monkeypatch):
    seen = {}

    def spy(X, y, *, groups, times, **options):
        seen.update(rows=X.x0.tolist(), groups=groups.tolist(), times=times.tolist())
        return []

    monkeypatch.setattr(transformer, "make_splits", spy)
    _, X = normal_table(30_000, 2)
    X.index = X.index[::-1]
    assert not FeatureSearch().fit(X, X.x1 > 0, groups=X.x0, times=X.x0.to_numpy()).features_
    assert len(seen["rows"]) < len(X)
    assert seen["rows"] == seen["groups"] == seen["times"]


@pytest.mark.parametrize(
    ("name", "target", "ceiling"),
    [("keel/banana", "class", 0.4), ("modeldata/mlc_churn", "churn", 0.6)],
)
def test_public_tables(name, target, ceiling):
    X = needed_table(name)
    y = X.pop(target)
    X, new_X, y, new_y = train_test_split(X, y, stratify=y, random_state=0)
    search = FeatureSearch().fit(X, y)
    rows = (X, y, new_X, new_y)
    assert loss(search, *rows) < ceiling * loss(search.preparation_, *rows)
