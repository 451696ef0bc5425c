import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from support import curved_table

from featurebook import InputError, RegressionFeatures
from featurebook.features.roles import best_roles, curve_columns, pair_scores, rank_roles
from featurebook.features.scaling import standardise

ROLES = ("m0", "m1", "m3")


@pytest.fixture
def table():
    X = curved_table(classes=3)
    return X, X.pop("class")


def test_the_ranking_follows_its_documented_formula(table):
    X, y = table
    one_curve = np.vander(X.m0, 3)
    class_curves = np.hstack([one_curve * (y.to_numpy() == k)[:, None] for k in range(3)])
    curve_r2 = sm.OLS(X.m1, one_curve).fit().rsquared_adj
    pooled_r2 = sm.OLS(X.m3, one_curve).fit().rsquared_adj
    class_r2 = sm.OLS(X.m3, class_curves).fit().rsquared_adj
    gap = 1 - (1 - class_r2) / (1 - pooled_r2)

    ranking = rank_roles(X, y)
    assert best_roles(ranking) == ROLES
    expected = [curve_r2, class_r2, gap, curve_r2 + (class_r2 + 0.001) * gap]
    assert ranking.iloc[0, 3:].tolist() == pytest.approx(expected)
    assert ranking["score"].is_monotonic_decreasing


def test_a_constant_column_scores_nothing(table):
    X, y = table
    for scores in pair_scores(standardise(X.assign(flat=0.1).to_numpy()), y.to_numpy()):
        assert not scores[:, -1].any()
        assert not scores.diagonal().any()


def test_an_exact_copy_is_no_residual(table):
    X, y = table
    assert best_roles(rank_roles(X.assign(twice=2 * X.m0), y)) == ROLES


def test_only_columns_that_vary_enough_have_a_role(table):
    X, y = table
    X = X.assign(
        sign=(X.m0 > 0) * 1.0,
        yes=X.m0 > 0,
        stars=X.m0.round().clip(-1, 2),
        mostly_zero=X.m0.where(X.m0 > 1, 0),
        mostly_gaps=X.m0.where(X.m0 > 1),
        colour=pd.Categorical(np.arange(len(X)) % 9),
        score=X.m2.round().clip(-2, 2),
    )
    assert curve_columns(X) == ["m0", "m1", "m2", "m3", "score"]
    assert set(rank_roles(X, y)["predictor"]) == set(curve_columns(X))
    assert rank_roles(X[["m0", "sign", "colour"]], y).empty


def test_a_named_column_keeps_its_role_however_little_it_varies(table):
    X, y = table
    X["sign"] = (X.m0 > 0) * 1.0
    assert best_roles(rank_roles(X, y, ("auto", "Sign", "auto"))) == ("m0", "sign", "m3")


def test_the_transformer_makes_do_when_no_column_varies_enough(table):
    X, y = table
    assert RegressionFeatures().fit(X > 0, y).predictor_ in X


def test_no_predictor_is_left(table):
    X, y = table
    with pytest.raises(InputError, match="No column is left"):
        RegressionFeatures("auto", "m0", "m1").fit(X[["m0", "m1"]], y)


@pytest.mark.parametrize("columns", [["m0"], ["m2"], ["m2", "m3"]])
def test_one_wild_row_does_not_decide_a_role(table, columns):
    X, y = table
    X.loc[7, columns] = 1e6
    assert best_roles(rank_roles(X, y)) == ROLES


def test_gaps_and_unlabelled_rows_do_not_upset_the_ranking(table):
    X, y = table
    X.loc[::20, "m0"] = np.nan
    assert best_roles(rank_roles(X, y.where(y.index % 7 > 0))) == ROLES


def test_without_labels_both_responses_are_those_that_one_curve_fits_best(table):
    X, _ = table
    X["m2"] += X.m0
    assert best_roles(rank_roles(X, None)) == ("m0", "m1", "m2")
