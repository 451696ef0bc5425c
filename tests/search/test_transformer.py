"""FeatureSearch as a scikit-learn transformer, and as plain data."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from featurebook import FeatureSearch, InputError
from featurebook.features.preparation import PrepareColumns
from featurebook.features.target import as_target


@parametrize_with_checks([FeatureSearch()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_output_is_the_prepared_inputs_then_complete_features(case):
    X = case.new_X.set_axis(case.new_X.index[::-1])
    output = case.search.transform(X)
    prepared = PrepareColumns().fit(case.X).transform(X)
    pd.testing.assert_frame_equal(output.iloc[:, : prepared.shape[1]], prepared)
    assert np.isfinite(output).all(axis=None)
    assert output.columns.is_unique
    assert list(output) == list(case.search.get_feature_names_out())


def test_shares_are_positive_sorted_and_whole(case):
    shares = [feature.share for feature in case.search.features_]
    assert shares == sorted(shares, reverse=True)
    assert min(shares) > 0
    assert sum(shares) == pytest.approx(1)


def test_a_larger_effect_gets_a_larger_share():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(4000, 4)), columns=list("abcd"))
    y = 0.7 * X.a * X.b + 2.5 * X.c * X.d + random.logistic(size=len(X)) > 0
    larger, smaller = FeatureSearch(max_features=2).fit(X, y).features_
    assert (sorted(larger.inputs), sorted(smaller.inputs)) == (["c", "d"], ["a", "b"])
    assert larger.share > 3 * smaller.share


def test_the_history_starts_from_the_inputs(case):
    history = case.search.history_
    assert history.features[0] == 0
    assert history.loss.min() < history.loss[0]


@pytest.mark.parametrize("most", [0, 1, 3])
def test_max_features(cases, most):
    case = cases["customers"]
    assert len(FeatureSearch(max_features=most).fit(case.X, case.y).features_) == most


def test_a_contrast_of_many_classes_is_one_feature(cases):
    case = cases["clouds"]
    (contrast,) = FeatureSearch(max_features=1).fit(case.X, case.y).features_
    assert list(contrast.formulas) == [f"{contrast.name}_{label}" for label in "abcd"]


def test_the_same_seed_gives_the_same_features(case):
    assert FeatureSearch().fit(case.X, case.y).features_ == case.search.features_


def test_plain_data_restores_it_exactly(case):
    text = json.dumps(case.search.as_values(), allow_nan=False)
    restored = FeatureSearch.from_values(json.loads(text))
    assert restored.as_values() == case.search.as_values()
    assert [one.description for one in restored.features_] == [
        one.description for one in case.search.features_
    ]
    assert restored.transform(case.new_X).equals(case.search.transform(case.new_X))


def test_no_seed_is_a_new_one_each_time(cases):
    case = cases["banknotes"]
    losses = [FeatureSearch(1, None).fit(case.X, case.y).history_.loss[0] for _ in range(2)]
    assert losses[0] != losses[1]


def test_no_rows_give_no_features(case):
    assert case.search.transform(case.new_X.head(0)).shape == (0, len(case.search.formulas_))


def test_names_are_short_plain_identifiers(case):
    long_names = case.X.rename(columns=lambda name: f'{name} [in "{"units" * 6}"]: <1')
    features = FeatureSearch(3).fit(long_names, case.y).features_
    names = [name for feature in features for name in feature.formulas]
    assert names and all(name.isidentifier() and len(name) <= 60 for name in names)


@pytest.mark.parametrize("gap", [None, np.nan])
def test_a_missing_label_is_no_class(gap):
    labels = [gap, *["no", "yes"] * 20]
    search = FeatureSearch().fit(np.arange(41.0)[:, np.newaxis], labels)
    assert search.classes_.tolist() == ["no", "yes"]


def test_refitting_changes_the_contrasts_alone(cases):
    case = cases["clouds"]
    before = case.search.transform(case.X)
    without_a_class = case.new_y != "b"
    refitted = case.search.refitted(case.new_X, as_target(case.new_y).hiding(~without_a_class))
    changed = (refitted.transform(case.X) != before).any()
    assert list(changed) == [name.startswith("contrast_") for name in before]
    assert case.search.transform(case.X).equals(before)


def test_an_array_gives_an_array_and_takes_new_names(cases):
    case = cases["banknotes"]
    search = FeatureSearch().fit(case.X.to_numpy(), case.y.to_numpy())
    unnamed = case.X.set_axis(["x0", "x1", "x2", "x3"], axis="columns")
    expected = FeatureSearch().fit_transform(unnamed, case.y)
    np.testing.assert_array_equal(search.transform(case.X.to_numpy()), expected)
    assert list(search.get_feature_names_out(case.X.columns)[:4]) == list(case.X)


def test_rows_with_no_class_are_not_searched(cases):
    case = cases["banknotes"]
    X = pd.concat([case.X, case.X * 0.5])
    y = pd.concat([case.y.astype(float), case.y * np.nan])
    names = [feature.name for feature in FeatureSearch().fit(X, y).features_]
    assert names == [feature.name for feature in case.search.features_]


def test_searching_its_own_output_keeps_names_apart(case):
    once = case.search.transform(case.X)
    assert FeatureSearch().fit_transform(once, case.y).columns.is_unique


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_awkward_tables_give_finite_columns(seed):
    random = np.random.default_rng(seed)
    rows = random.choice([2, 3, 7, 30, 300])
    x = random.normal(size=rows)
    y = np.digitize(np.abs(x), np.sort(random.uniform(0.3, 1.5, random.integers(1, 5))))
    y[:2] = [0, 9]
    columns = {
        "x": x,
        "copy": x,
        "multiple": 2 * x,
        "constant": 0.1,
        "empty": np.nan,
        "mostly zero": np.where(x > 2, x, 0),
        "two values": np.where(x > 0, 7, -3),
        "the class": y,
        "far": 1e15 + np.round(x),
        "huge": 1e100 * x,
        "tiny": 1e-100 * x,
        "gaps": np.where(x > 1, np.nan, np.exp(3 * x)),
        "words": random.choice(["a", "b", None], rows),
    }
    X = pd.DataFrame(columns)[random.permutation(list(columns))[: random.integers(1, 8)]]
    search = FeatureSearch().fit(X, y)
    assert np.isfinite(search.transform(X)).all(axis=None)
    json.dumps(search.as_values(), allow_nan=False)


@pytest.mark.parametrize("name", ["groups", "times"])
def test_one_group_or_one_time_cannot_be_checked_so_nothing_is_kept(cases, name):
    case = cases["banknotes"]
    assert not FeatureSearch().fit(case.X, case.y, **{name: np.zeros(len(case.y))}).features_


@pytest.mark.parametrize("name", ["groups", "times"])
def test_groups_and_times_must_cover_the_rows(cases, name):
    case = cases["banknotes"]
    with pytest.raises(InputError, match=f"686 rows but {name} has 2"):
        FeatureSearch().fit(case.X, case.y, **{name: [1, 2]})


@pytest.mark.parametrize(
    "given", [{"max_features": -1}, {"max_features": "3"}, {"random_state": 0.5}]
)
def test_a_bad_parameter_is_named(given):
    with pytest.raises(InputError, match=next(iter(given))):
        FeatureSearch(**given).fit(np.eye(2), [0, 1])


def test_a_lone_flag_leaves_nothing_to_try():
    flag = np.arange(200) % 2
    assert not FeatureSearch().fit(flag[:, np.newaxis], flag).features_
