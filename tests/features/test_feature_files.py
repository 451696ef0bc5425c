"""A model that is cross-validated on a feature file must find no skill in random labels."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import curved_table

from featurebook import FeatureSearch, RegressionFeatures
from featurebook.features import feature_files, table_recipe
from featurebook.features.preparation import PrepareColumns
from featurebook.features.table_recipe import TableRecipe
from featurebook.features.target import as_target

NAMED = ("m0", "m1", "m2")


def file_features(transformer, inputs, y, groups=None, usable=None):
    usable = np.ones(len(inputs), dtype=bool) if usable is None else usable
    X = inputs[usable].reset_index(drop=True)
    dataset = SimpleNamespace(inputs=inputs, usable=usable, X=X, groups=groups, times=None)
    return pd.concat(feature_files.file_features(transformer.fit(X, y, groups), dataset, y))


def folds_of(recipe, X, y, groups=None, rows=slice(None)):
    return feature_files.fit_folds(recipe, X, as_target(y), groups, np.arange(len(X))[rows])[1]


def noise(rows, columns, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("m")
    return X, pd.Series(random.permutation(rows) % 2)


def accuracy(features, y, splits):
    return cross_val_score(
        LogisticRegression(), features.to_numpy(), y.to_numpy(), cv=splits
    ).mean()


@pytest.mark.slow
def test_random_labels_stay_at_chance():
    plain, in_file = [], []
    for seed in range(50):
        X, y = noise(33, 12, seed)
        raw = accuracy(X, y, StratifiedKFold(3))
        fitted_on_all = RegressionFeatures().fit_transform(X, y)
        plain.append(accuracy(fitted_on_all, y, StratifiedKFold(3)) - raw)
        features = file_features(TableRecipe(), X, y)
        in_file.append(accuracy(features, y, StratifiedKFold(3)) - raw)
    assert np.mean(plain) > 0.04
    assert abs(np.mean(in_file)) < 0.02


def codes_and_text(rows=2000):
    random = np.random.default_rng(0)
    words = random.integers(300, size=(rows, 5))
    text = [" ".join(f"w{word}" for word in line) for line in words]
    return pd.DataFrame({"code": random.integers(500, size=rows).astype(str), "text": text})


@pytest.mark.parametrize("transformer", [TableRecipe(), FeatureSearch()], ids=repr)
@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), LogisticRegression()),
        HistGradientBoostingClassifier(max_iter=20),
    ],
    ids=["linear", "boosting"],
)
def test_random_labels_stay_at_chance_with_a_code_and_text(transformer, model):
    X = codes_and_text()
    y = noise(len(X), 1, seed=1)[1]
    features = file_features(transformer, X, y)

    def auc(values):
        return cross_val_score(model, values.to_numpy(), y, cv=3, scoring="roc_auc").mean()

    assert auc(y.groupby(X.code).transform("mean").to_frame()) > 0.7
    assert auc(features) < 0.54


def weak_signal(X):
    random = np.random.default_rng(1)
    return random.normal(size=500)[X.code.astype(int)] + random.normal(scale=2, size=len(X))


def test_a_code_that_matters_scores_in_the_file_as_it_does_on_new_rows():
    X = codes_and_text(6000)
    y = weak_signal(X)
    recipe = TableRecipe()
    features = file_features(recipe, X[:2000], y[:2000])
    model = RidgeCV().fit(features, y[:2000])
    real = model.score(recipe.transform(X[2000:]), y[2000:])
    assert cross_val_score(model, recipe.transform(X[:2000]), y[:2000]).mean() > real + 0.2
    assert cross_val_score(model, features, y[:2000]).mean() < real + 0.02


def test_blocks_keep_each_training_rows_encoding_beside_other_rows(monkeypatch):
    monkeypatch.setattr(feature_files, "BLOCK_CELLS", 1000)
    inputs = codes_and_text()
    usable = np.arange(len(inputs)) % 8 > 0
    y = weak_signal(inputs[usable])
    preparation = PrepareColumns()
    found = file_features(preparation, inputs, y, usable=usable)
    assert_frame_equal(found[~usable], preparation.transform(inputs[~usable]))
    assert_frame_equal(found[usable], PrepareColumns().fit_transform(inputs[usable], y))


def test_a_searched_contrast_is_held_out_where_it_leans(monkeypatch, banknotes):
    search = FeatureSearch()
    assert_frame_equal(file_features(search, *banknotes), search.transform(banknotes[0]))
    monkeypatch.setattr(feature_files, "NEGLIGIBLE_LEAN", -1)
    found = file_features(search, *banknotes)
    plain = search.transform(banknotes[0])
    assert not np.allclose(found, plain)
    assert found.corrwith(plain).min() > 0.95


def test_roles_that_labels_would_choose_by_luck_are_chosen_without_them():
    X, _ = noise(33, 12, 0)
    labels = [noise(33, 12, seed)[1] for seed in range(1, 6)]
    assert len({tuple(RegressionFeatures().fit_transform(X, y)) for y in labels}) > 1
    assert len({tuple(TableRecipe().fit_transform(X, y)) for y in labels}) == 1


def test_a_real_find_keeps_its_roles_in_a_small_table():
    X = curved_table(60, 12)
    y = X.pop("class")
    assert "m11_contrast" in file_features(TableRecipe(), X, y)


@pytest.mark.parametrize("roles", [("skewness", "kurtosis", "entropy"), ("auto",) * 3])
def test_the_banknotes_keep_their_plain_values(banknotes, roles):
    recipe = TableRecipe(*roles, drop_predictor=True)
    features = file_features(recipe, *banknotes)
    expected = [
        [1.274436551, -0.554433047, -1.776443522],
        [1.599696576, -0.407969222, -1.707452845],
        [-0.894491460, 0.436693947, -0.328757834],
    ]
    assert list(features) == ["variance", "kurtosis_residual", "entropy_contrast"]
    assert_allclose(features.iloc[[0, 1, -1]], expected, atol=1e-9, rtol=0)
    assert_allclose(recipe.scale_, [2.841726, 2.240544, 2.650469], atol=1e-6)


def test_each_row_gets_the_curves_of_the_other_folds(monkeypatch):
    monkeypatch.setattr(feature_files, "BLOCK_CELLS", 30)
    inputs, labels = noise(40, 3, 0)
    usable = np.arange(40) % 8 > 0
    X, y = inputs[usable].reset_index(drop=True), labels[usable].reset_index(drop=True)
    recipe = TableRecipe(*NAMED, scaler="none")
    found = file_features(recipe, inputs, y, usable=usable)
    fold_of_row = folds_of(recipe, X, y)

    assert_frame_equal(found[~usable], recipe.transform(inputs[~usable]))
    for row, value in enumerate(found["m2_contrast"][usable]):
        others = fold_of_row != fold_of_row[row]
        curves = [np.polyfit(X.m0[others & (y == k)], X.m2[others & (y == k)], 2) for k in (0, 1)]
        gaps = [abs(X.m2[row] - np.polyval(curve, X.m0[row])) for curve in curves]
        assert value == pytest.approx(gaps[0] - gaps[1])


@pytest.mark.parametrize("sample", [slice(None), slice(100)])
def test_a_group_is_held_out_whole_however_many_rows_it_has(sample):
    customers, labels = noise(20, 3, 0)
    groups = pd.Series(np.arange(1000) % 20)
    X = customers.iloc[groups].reset_index(drop=True) + 0.01 * noise(1000, 3, 1)[0]
    y = labels[groups].reset_index(drop=True)
    recipe = TableRecipe(*NAMED).fit(X, y, groups)
    folds = pd.Series(folds_of(recipe, X, y, groups, sample)).groupby(groups)
    assert (folds.nunique() == 1).all()
    assert folds.first().nunique() == 5


def test_a_class_that_lies_in_one_group_keeps_its_column():
    X, y = noise(40, 3, 0)
    y[:4] = 2
    recipe = TableRecipe(*NAMED)
    features = file_features(recipe, X, y, pd.Series(np.arange(40) // 4))
    assert not np.allclose(features, recipe.transform(X))
    assert features["m2_contrast_2"].notna().all()


def test_columns_that_need_no_labels_are_written_as_they_are():
    X, y = noise(33, 12, 0)
    features = file_features(PrepareColumns(), X, y)
    assert_frame_equal(features, X)


def test_a_table_too_large_for_memory_is_scaled_by_a_sample(monkeypatch):
    monkeypatch.setattr(table_recipe, "SCALED_CELLS", 1000)
    X, y = noise(1000, 3, 0)
    spreads = TableRecipe().fit_transform(X, y).std(ddof=0)
    assert 1e-6 < (spreads - 1).abs().max() < 0.15
