"""The search finds what was planted, and nothing where nothing was."""

import numpy as np
import pandas as pd
import pytest
from made_up import score_of
from public_tables import needed_table
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from featurebook import FeatureSearch, analyse
from featurebook.features.search import sample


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
    assert {"plan", "abroad"} in inputs
    assert any("debt / income" in feature.words for feature in features)


@pytest.mark.parametrize(
    "effect",
    [
        lambda x: 6 * np.maximum(0, x.x0 - 0.7) - 1,
        lambda x: 6 * np.exp(-((x.x0 / 0.4) ** 2)) - 2,
        lambda x: 5 * (x.x0 > 0.3) - 3,
        lambda x: 3 * x.x0 * x.x1,
        lambda x: 4 * x.x0 * x.x1 * (x.x2 > 0),
        lambda x: 4 * np.abs(x.x0 - x.x1) - 4,
        lambda x: 2 * np.log(x.skewed),
    ],
    ids=["bend", "bump", "step", "product", "product in part", "slant", "logarithm"],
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


def test_rules_of_three_flags_are_found_whole():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((4000, 14)) < 0.5).add_prefix("x")
    y = (X.x0 & X.x1 & ~X.x3) | (X.x3 & X.x4 & X.x5)
    found = [set(feature.inputs) for feature in FeatureSearch().fit(X, y).features_]
    assert {"x0", "x1", "x3"} in found
    assert {"x3", "x4", "x5"} in found


def test_a_knot_moves_from_its_quantile_to_the_true_place():
    random, X = normal_table(8000, 1)
    y = X.x0.gt(0.7) ^ (random.random(len(X)) < 0.05)
    search = FeatureSearch(max_features=1).fit(X, y)
    added = search.transform(pd.DataFrame({"x0": [-3, 0.55, 0.85, 3]})).iloc[:, -1]
    assert abs(added[2] - added[1]) > 0.8 * abs(added[3] - added[0])


def test_a_strong_rule_comes_without_an_echo():
    random, X = normal_table(8000, 1)
    y = X.x0.gt(0.7) ^ (random.random(len(X)) < 0.05)
    assert [feature.words for feature in FeatureSearch().fit(X, y).features_] == ["x0 is over 0.7"]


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


@pytest.mark.slow
def test_the_banknotes_get_a_contrast_and_no_errors():
    result = analyse("banknotes")
    assert result.results["recommended"] == "searched"
    assert score_of(result, "searched")["error"] == 0


@pytest.mark.parametrize(
    ("rows", "classes", "strength"),
    [(200, 2, 0), (400, 4, 0), (300, 2, 0.7), (300, 2, 3), (600, 2, 20), (400, 3, 0.7)],
)
@pytest.mark.slow
def test_noise_and_linear_data_nearly_always_get_nothing(rows, classes, strength):
    added = 0
    for seed in range(20):
        random, X = normal_table(rows, 5, seed)
        scores = strength * X.to_numpy() @ random.normal(size=(5, classes))
        y = np.argmax(scores + random.gumbel(size=scores.shape), axis=1)
        added += bool(FeatureSearch().fit(X, y).features_)
    assert added <= 1


@pytest.mark.parametrize("strength", [0, 1, 30])
@pytest.mark.slow
def test_a_number_that_is_noise_or_linear_nearly_always_gets_nothing(strength):
    added = 0
    for seed in range(20):
        random, X = normal_table(400, 5, seed)
        y = strength * X @ random.normal(size=5) + random.standard_t(4, size=len(X))
        added += bool(FeatureSearch().fit(X, y).features_)
    assert added <= 1


def test_a_number_gets_its_logarithm_and_its_rule_and_little_else():
    random, X = normal_table(3000, 3)
    X["age"] = random.lognormal(3, 1, len(X))
    y = 2 * np.log(X.age) + 3 * ((X.x0 > 1) & (X.x1 < 0)) + random.normal(size=len(X))
    first, second, *others = FeatureSearch().fit(X, y).features_
    assert first.words == "the logarithm of age"
    assert second.words == "x0 is over 1, and x1 is under 0"
    assert sum(feature.share for feature in others) < 0.02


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

    monkeypatch.setattr(sample, "make_splits", spy)
    _, X = normal_table(30_000, 2)
    X.index = X.index[::-1]
    assert not FeatureSearch().fit(X, X.x1 > 0, groups=X.x0, times=X.x0.to_numpy()).features_
    assert len(seen["rows"]) < len(X)
    assert seen["rows"] == seen["groups"] == seen["times"]


@pytest.mark.parametrize(
    ("name", "target", "ceiling"),
    [
        ("keel/banana", "class", 0.4),
        ("keel/tic-tac-toe", "class", 0.2),
        ("modeldata/mlc_churn", "churn", 0.4),
        ("openintro/email", "spam", 0.9),
    ],
)
def test_public_tables(name, target, ceiling):
    X = needed_table(name)
    y = X.pop(target)
    ratios = []
    for seed in range(5):
        old_X, new_X, old_y, new_y = train_test_split(X, y, stratify=y, random_state=seed)
        search = FeatureSearch().fit(old_X, old_y)
        rows = (old_X, old_y, new_X, new_y)
        ratios.append(loss(search, *rows) / loss(search.preparation_, *rows))
    assert np.median(ratios) < ceiling


def test_the_three_rules_of_mlc_churn_lead_the_list():
    X = needed_table("modeldata/mlc_churn")
    y = X.pop("churn")
    features = FeatureSearch().fit(X, y).features_
    bill = "total charge (day + eve + night + intl)"
    assert features[0].words == f"voice_mail_plan is no, and {bill} is over 74"
    assert features[1].words.startswith(f"{bill} is 5")
    assert features[1].words.endswith("or less, and number_customer_service_calls is 4 or more")
    assert {feature.words for feature in features[2:4]} == {
        "international_plan is yes, and total_intl_minutes is over 13",
        "international_plan is yes, and total_intl_calls is under 3",
    }
    assert len(features) <= 5
