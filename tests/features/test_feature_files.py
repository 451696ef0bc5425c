import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from support import curved_table

from featurebook.features import feature_files
from featurebook.features.feature_files import file_features, fit_recipe
from featurebook.features.preparation import PrepareColumns
from featurebook.features.table_recipe import TableRecipe

NAMED = ("m0", "m1", "m2")


def written(features, X):
    return pd.concat(features.blocks(X, np.ones(len(X), dtype=bool)))


def noise(rows, columns, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("m")
    return X, pd.Series(random.permutation(rows) % 2)


def accuracy(features, y, splits):
    return cross_val_score(
        LogisticRegression(), features.to_numpy(), y.to_numpy(), cv=splits
    ).mean()


def test_random_labels_stay_at_chance():
    plain, in_file = [], []
    for seed in range(50):
        X, y = noise(33, 12, seed)
        recipe = fit_recipe(TableRecipe(), X, y)
        raw = accuracy(X, y, StratifiedKFold(3))
        plain.append(accuracy(recipe.transform(X), y, StratifiedKFold(3)) - raw)
        in_file.append(
            accuracy(written(file_features(recipe, X, y), X), y, StratifiedKFold(3)) - raw
        )
    assert np.mean(plain) > 0.04
    assert abs(np.mean(in_file)) < 0.02


def test_roles_that_labels_chose_by_luck_are_chosen_again_without_them():
    X, _ = noise(33, 12, 0)
    names = set()
    for seed in range(1, 6):
        _, y = noise(33, 12, seed)
        features = file_features(fit_recipe(TableRecipe(), X, y), X, y)
        assert features.blind_recipe is not None
        names.add(tuple(written(features, X)))
    assert len(names) == 1


def test_a_real_find_keeps_its_roles_in_a_small_table():
    X = curved_table(60, 12)
    y = X.pop("class")
    features = file_features(fit_recipe(TableRecipe(), X, y), X, y)
    assert features.blind_recipe is None
    assert "m11_contrast" in written(features, X)


@pytest.mark.parametrize("roles", [("skewness", "kurtosis", "entropy"), ("auto",) * 3])
def test_the_banknotes_keep_their_plain_values(banknotes, roles):
    X, y = banknotes
    recipe = fit_recipe(TableRecipe(roles, drop_predictor=True), X, y)
    features = written(file_features(recipe, X, y), X)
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
    recipe = fit_recipe(TableRecipe(NAMED, scaler="none"), X, y)
    features = file_features(recipe, X, y)
    found = pd.concat(features.blocks(inputs, usable))

    assert_frame_equal(found[~usable], recipe.transform(inputs[~usable]))
    for row, value in enumerate(found["m2_contrast"][usable]):
        others = features.fold_of_row != features.fold_of_row[row]
        curves = [np.polyfit(X.m0[others & (y == k)], X.m2[others & (y == k)], 2) for k in (0, 1)]
        gaps = [abs(X.m2[row] - np.polyval(curve, X.m0[row])) for curve in curves]
        assert value == pytest.approx(gaps[0] - gaps[1])


@pytest.mark.parametrize("plenty", [5000, 100])
def test_a_group_is_held_out_whole_however_many_rows_it_has(monkeypatch, plenty):
    monkeypatch.setattr(feature_files, "PLENTY", plenty)
    customers, labels = noise(20, 3, 0)
    groups = pd.Series(np.arange(1000) % 20)
    X = customers.iloc[groups].reset_index(drop=True) + 0.01 * noise(1000, 3, 1)[0]
    y = labels[groups].reset_index(drop=True)
    features = file_features(fit_recipe(TableRecipe(NAMED), X, y), X, y, groups)
    folds = pd.Series(features.fold_of_row).groupby(groups)
    assert (folds.nunique() == 1).all()
    assert folds.first().nunique() == 5


def test_a_class_that_lies_in_one_group_keeps_its_column():
    X, y = noise(40, 3, 0)
    y[:4] = 2
    groups = pd.Series(np.arange(40) // 4)
    features = file_features(fit_recipe(TableRecipe(NAMED), X, y), X, y, groups)
    assert features.fold_fits
    assert written(features, X)["m2_contrast_2"].notna().all()


def test_columns_that_need_no_labels_are_written_as_they_are():
    X, y = noise(33, 12, 0)
    features = file_features(PrepareColumns().fit(X), X, y)
    assert not features.fold_fits
    assert_frame_equal(written(features, X), X)


def test_a_table_too_large_for_memory_is_fitted_on_a_sample(monkeypatch):
    monkeypatch.setattr(feature_files, "FIT_CELLS", 1000)
    X, y = noise(1000, 3, 0)
    assert fit_recipe(TableRecipe(), X, y).recipe_.curve_.rows == 200
