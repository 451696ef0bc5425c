"""Curves, tests and scales, against statsmodels and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn import preprocessing
from statsmodels.stats.diagnostic import het_breuschpagan
from support import curved_table

from featurebook import diagnostics
from featurebook.features.curves import contrast, fit_by_class, fit_curve
from featurebook.features.roles import pair_scores, standardise
from featurebook.features.scaling import fit_scaler

TABLE = curved_table(40_000, classes=3)  # several blocks


def ols(x, response, degree):
    return sm.OLS(np.asarray(response), np.vander(x, degree + 1)).fit()


@pytest.mark.parametrize("degree", [1, 2, 5])
@pytest.mark.parametrize("rows", [20, 40_000])
def test_coefficients_and_their_tests(degree, rows):
    x, response = TABLE.m0[:rows] + 2, TABLE.m1[:rows]
    curve, expected = fit_curve(x, response, degree), ols(x, response, degree)
    table = diagnostics.coefficients(curve, "x")
    assert_allclose(table.iloc[:, :3].T, [expected.params, expected.bse, expected.pvalues], 1e-6)
    assert_allclose(curve.residual(x, response), expected.resid, atol=1e-9)
    assert curve.r2 == pytest.approx(expected.rsquared)


def test_several_predictors():
    inputs = TABLE[["m0", "m1", "m2"]] + 5
    powers = preprocessing.PolynomialFeatures(2).fit_transform(inputs)
    expected = sm.OLS(TABLE.m3, powers).fit()
    assert_allclose(fit_curve(inputs, TABLE.m3, 2).coefficients, expected.params, atol=1e-8)


def test_the_ladder_of_degrees_and_its_f_test():
    x, response = TABLE.m0[:200], TABLE.m1[:200]
    ladder = diagnostics.every_degree(x, response, 5)
    step = diagnostics.gain(ladder[2], ladder[4])
    low, high = ols(x, response, 2), ols(x, response, 4)
    expected = [low.rsquared, high.rsquared, high.compare_f_test(low)[1]]
    assert_allclose([step.before, step.after, step.p], expected, 1e-8)


@pytest.mark.parametrize("rows", [300, 250_000])
def test_robust_line_with_outliers(rows):
    random = np.random.default_rng(0)
    x = random.normal(size=rows)
    response = 2 * x + random.standard_t(1.5, size=rows) + 20 * (x > 1.8)
    expected = sm.RLM(response, sm.add_constant(x)).fit(conv="coefs").params
    assert_allclose(diagnostics.robust_line(x, response).convert().coef, expected, atol=1e-4)


def test_breusch_pagan():
    x, residual = TABLE.m0[:200], TABLE.m3[:200]
    expected = het_breuschpagan(residual, np.vander(x, 3))[:2]
    assert_allclose(diagnostics.breusch_pagan(x, residual), expected, 1e-8)


def test_slices_and_correlations():
    expected = TABLE.m3.groupby(pd.qcut(TABLE.m0, 6)).agg(["size", "mean", "std"])
    assert_allclose(diagnostics.slices(TABLE.m0, TABLE.m3).iloc[:, 1:], expected)
    assert_allclose(diagnostics.correlations(TABLE + 1e6), TABLE.corr(), atol=1e-9)


@pytest.mark.parametrize("degree", range(1, 11))
def test_fitted_values_survive_a_shifted_predictor(banknotes, degree):
    x, response = banknotes[0].skewness, banknotes[0]["kurtosis"]
    expected = np.polynomial.Legendre.fit(x, response, degree)(x)
    shifted = fit_curve(x + 1e6, response, degree)(x + 1e6)
    assert np.abs(shifted - expected).max() < 1e-9 * response.std()


def test_a_curve_is_no_richer_than_its_rows_allow():
    two_values = fit_curve(np.tile([3.0, 7.0], 20), np.arange(40), 5)
    assert two_values.degree == 1
    assert_allclose(two_values([3, 7]), [19, 20])
    assert_allclose(fit_curve([1.0, 2.0], [4, 6], 2)([100]), [5])


def test_an_exact_fit_leaves_zeros_but_still_flags_a_new_row():
    curve = fit_curve(TABLE.m0, 3 * TABLE.m0 + 1, 2)
    assert not curve.residual(TABLE.m0, 3 * TABLE.m0 + 1).any()
    assert_allclose(curve.residual([1.0], [4.5]), [0.5])


def test_contrast_with_three_classes():
    x, response, y = TABLE.m0, TABLE.m3, TABLE["class"]
    fits = [np.polyval(np.polyfit(x[y == k], response[y == k], 2), x) for k in range(3)]
    gaps = np.abs(response.to_numpy() - fits)
    expected = [np.delete(gaps, k, axis=0).min(axis=0) - gaps[k] for k in range(3)]
    assert_allclose(contrast(fit_by_class(x, response, y, 2), x, response).T, expected, atol=1e-9)


def test_pair_scores_are_adjusted_r2():
    table = TABLE[:300]
    pooled, by_class, _ = pair_scores(standardise(table.to_numpy()[:, :4]), table["class"])
    assert pooled[0, 1] == pytest.approx(ols(table.m0, table.m1, 2).rsquared_adj)
    design = np.hstack([np.vander(table.m0, 3) * (table[["class"]] == k).values for k in range(3)])
    assert by_class[0, 3] == pytest.approx(sm.OLS(table.m3, design).fit().rsquared_adj)


@pytest.mark.parametrize(
    ("scaler", "oracle"),
    [
        ("variance", preprocessing.StandardScaler(with_mean=False)),
        ("standard", preprocessing.StandardScaler()),
        ("minmax", preprocessing.MinMaxScaler()),
        ("robust", preprocessing.RobustScaler()),
        ("none", preprocessing.FunctionTransformer()),
    ],
)
def test_scalers(scaler, oracle):
    X = TABLE.assign(constant=0.1, gaps=TABLE.m0.where(TABLE.m1 > 0))
    offset, divisor = fit_scaler(X, scaler)
    assert_allclose((X - offset) / divisor, oracle.fit_transform(X), atol=1e-9)
