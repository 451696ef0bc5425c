import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from support import curved_table

from featurebook import ContrastSearch, InputError, RegressionFeatures
from featurebook.features.sampling import encode
from featurebook.features.table_recipe import TableRecipe

BOTH = pytest.mark.parametrize("kind", [RegressionFeatures, ContrastSearch])


def split(table):
    return table.drop(columns="class"), table["class"]


@BOTH
def test_estimator_checks(kind):
    checks = check_estimator(kind(), on_fail=None, on_skip=None)
    assert [c["check_name"] for c in checks if c["status"] == "failed"] == []
    assert sum(check["status"] == "passed" for check in checks) > 30


@pytest.mark.parametrize(
    ("step", "grid"),
    [
        (RegressionFeatures(), {"regressionfeatures__degree": [1, 2]}),
        (ContrastSearch(), {"contrastsearch__max_contrasts": [0, 2]}),
    ],
)
def test_grid_search_and_pickle(step, grid):
    X, y = split(curved_table())
    model = make_pipeline(step, StandardScaler(), LogisticRegression())
    search = GridSearchCV(model, grid, cv=3, error_score="raise").fit(X, y)
    assert search.best_score_ > 0.8
    assert_allclose(pickle.loads(pickle.dumps(search)).predict_proba(X), search.predict_proba(X))


@BOTH
def test_frames_arrays_and_names(kind):
    X, y = split(curved_table(classes=3).set_index(np.arange(300) * 2))
    frame, on_array = kind().fit_transform(X, y), kind().fit(X.to_numpy(), y.tolist())
    assert frame.index.equals(X.index)
    assert_allclose(on_array.transform(X.to_numpy()), frame)
    assert list(on_array.get_feature_names_out(list(X))) == list(frame)
    as_frame = on_array.set_output(transform="pandas").transform(X.to_numpy())
    assert list(as_frame) == [name.replace("m", "x") for name in frame]


def test_columns_keep_their_order(banknotes):
    features = RegressionFeatures(" Skewness", "entropy", "variance").fit_transform(*banknotes)
    assert list(features) == ["variance_contrast", "skewness", "kurtosis", "entropy_residual"]


def test_auto_finds_the_roles_and_respects_named_ones(banknotes):
    recipe = RegressionFeatures().fit(*banknotes)
    assert list(recipe.ranking_.iloc[0, :3]) == ["skewness", "kurtosis", "entropy"]
    recipe = RegressionFeatures(residual_of="skewness").fit(*banknotes)
    assert (recipe.predictor_, recipe.residual_of_) == ("kurtosis", "skewness")


def test_one_column_can_take_both_roles():
    features = RegressionFeatures().fit_transform(*split(curved_table(columns=2)))
    assert list(features) == ["m0", "m1_residual", "m1_contrast"]


def test_a_new_name_never_collides():
    X, y = split(curved_table().rename(columns={"m2": "m1_residual"}))
    features = RegressionFeatures("m0", "m1", "m3").fit_transform(X, y)
    assert list(features) == ["m0", "m1_residual_2", "m1_residual", "m3_contrast"]


@pytest.mark.parametrize("kind", [RegressionFeatures, ContrastSearch, TableRecipe])
def test_rows_without_a_class_get_features_and_do_not_reach_the_fit(kind):
    X, y = split(curved_table())
    X.iloc[:10] *= 50
    expected = kind().fit(X[10:], y[10:]).transform(X)
    assert_allclose(kind().fit_transform(X, y.where(y.index >= 10)), expected, atol=1e-9)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
def test_a_missing_label_in_a_list_is_no_class(gap):
    X, y = split(curved_table())
    labels = [gap, *y.map({0: "no", 1: "yes"})[1:]]
    assert RegressionFeatures().fit(X, labels).classes_.tolist() == ["no", "yes"]
    assert TableRecipe().fit(X, labels).classes_.tolist() == ["no", "yes"]
    assert encode(labels)[1] == ["no", "yes"]


def test_a_gap_empties_only_the_features_that_need_it():
    X, y = split(curved_table())
    X.loc[0, "m1"], X.loc[1, "m0"] = np.nan, np.inf
    missing = RegressionFeatures("m0", "m1", "m3").fit_transform(X, y).isna()
    assert missing[:2].to_numpy().tolist() == [[0, 1, 0, 0], [1, 1, 0, 1]]
    assert not missing[2:].any(axis=None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predictor": "skewnes"}, "Did you mean 'skewness'"),
        ({"predictor": "entropy", "contrast_of": "entropy"}, "cannot predict itself"),
        ({"degree": 11}, r"'degree' .* in the range \[1, 10\]"),
        ({"degree": "3"}, "'degree' .* must be an int"),
        ({"drop_predictor": "no"}, "'drop_predictor' .* must be"),
        ({"scaler": "unit"}, "'scaler' .* must be a str among"),
    ],
)
def test_bad_options_are_named(banknotes, options, message):
    with pytest.raises(InputError, match=message):
        RegressionFeatures(**options).fit(*banknotes)


def test_the_recipe_names_a_column_that_is_not_numeric(banknotes):
    X, y = banknotes
    with pytest.raises(InputError, match="'note' is not numeric"):
        RegressionFeatures().fit(X.assign(note="a"), y)


@BOTH
def test_bad_data_is_named(banknotes, kind):
    X, y = banknotes
    with pytest.raises(InputError, match="1 class"):
        kind().fit(X, y * 0)
    with pytest.raises(ValueError, match="same order"):
        kind().fit(X, y).transform(X.iloc[:, ::-1])
    with pytest.raises(InputError, match="same order"):
        kind().fit(numbered := pd.DataFrame(X.to_numpy()), y).transform(numbered.iloc[:, ::-1])


@pytest.mark.parametrize("options", [{"max_contrasts": -1}, {"random_state": "zero"}])
def test_the_search_checks_its_options(banknotes, options):
    with pytest.raises(InputError, match=next(iter(options))):
        ContrastSearch(**options).fit(*banknotes)


def test_the_fitted_curve_offset_and_scale_rebuild_a_feature(banknotes):
    X, y = banknotes
    recipe = RegressionFeatures(scaler="minmax").fit(X, y)
    residual = recipe.curve_.residual(X[recipe.predictor_], X[recipe.residual_of_])
    rebuilt = (residual - recipe.offset_[2]) / recipe.scale_[2]
    assert_allclose(recipe.transform(X)[recipe.new_features_[0]], rebuilt)
    assert (rebuilt.min(), rebuilt.max()) == pytest.approx((0, 1))


@BOTH
def test_the_input_is_never_changed(banknotes, kind):
    X = banknotes[0].copy()
    features = kind().fit_transform(X, banknotes[1])
    features.iloc[0] = 0
    pd.testing.assert_frame_equal(X, banknotes[0])


@BOTH
def test_what_scikit_learn_refuses_is_an_input_error(banknotes, kind):
    X, y = banknotes
    with pytest.raises(InputError, match="yet now missing"):
        kind().fit(X, y).transform(X.iloc[:, 1:])
    with pytest.raises(InputError, match="2D array"):
        kind().fit(X.to_numpy()[:, 0], y)
