"""Curves and contrasts, against statsmodels, NumPy and the banknotes' known values."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.metrics import r2_score
from support import curved_table

from featurebook.features.columns import BLOCK_ROWS
from featurebook.features.contrasts import contrast, fit_by_class
from featurebook.features.curves import fit_curve
from featurebook.formulas.compute import compute
from featurebook.formulas.text import text_of
from featurebook.formulas.tree import Column

TABLE = curved_table(2 * BLOCK_ROWS + 1, classes=3)  # the last block has a single row


def arrays(table):
    return table.to_numpy(dtype=float).T


@pytest.mark.parametrize("degree", [1, 2, 5])
@pytest.mark.parametrize("rows", [20, len(TABLE)])
def test_against_statsmodels(degree, rows):
    x, response = arrays(TABLE[["m0", "m1"]][:rows] + 2)
    curve = fit_curve(x, response, degree)
    expected = sm.OLS(response, np.vander(x, degree + 1, increasing=True)).fit()
    assert_allclose(curve.residual(x, response), expected.resid, atol=1e-9)
    assert len(curve.weights) == degree + 1


@pytest.mark.parametrize(
    ("response", "degree", "label", "coefficients", "r2"),
    [
        ("kurtosis", 1, None, [-0.5778693274, 2.5084960222], 0.619204),
        ("kurtosis", 2, None, [0.0350806788, -0.6317204940, 1.2748802486], 0.729565),
        ("entropy", 2, None, [-0.0240889998, -0.1514351810, 0.0176327736], 0.496001),
        ("entropy", 2, 0, [-0.0494191630, 0.0455286488, 0.8572891788], 0.761937),
        ("entropy", 2, 1, [-0.0443374021, -0.4066837529, -0.3138474681], 0.727021),
    ],
)
def test_banknote_curves(banknotes, response, degree, label, coefficients, r2):
    X, y = banknotes
    x, observed = arrays(X[["skewness", response]])
    if label is None:
        curve = fit_curve(x, observed, degree)
    else:
        curve = fit_by_class(x, observed, y.to_numpy(), 2, degree)[label]
    assert_allclose(np.polyfit(x, curve(x), degree), coefficients, atol=1e-10, rtol=0)
    own = slice(None) if label is None else y == label
    assert r2_score(observed[own], curve(x[own])) == pytest.approx(r2, abs=1e-6)


@pytest.mark.parametrize("degree", range(1, 11))
def test_fitted_values_survive_a_shifted_predictor(banknotes, degree):
    x, response = arrays(banknotes[0][["skewness", "kurtosis"]])
    expected = np.polynomial.Legendre.fit(x, response, degree)(x)
    shifted = fit_curve(x + 1e6, response, degree)(x + 1e6)
    assert np.abs(shifted - expected).max() < 1e-9 * response.std()


def test_a_curve_is_no_richer_than_its_rows_allow():
    two_values = fit_curve(np.tile([3.0, 7.0], 20), np.arange(40), 5)
    assert len(two_values.weights) == 2
    assert_allclose(two_values(np.array([3, 7])), [19, 20])
    assert_allclose(fit_curve(np.array([1, 2]), np.array([4, 6]), 2)(np.array([100])), [5])
    assert_allclose(fit_curve(np.array([1]), np.array([4]), 2)(np.array([100])), [4])


def test_an_exact_fit_leaves_zeros_but_still_flags_a_new_row():
    x = TABLE.m0.to_numpy()
    curve = fit_curve(x, 3 * x + 1, 2)
    assert not curve.residual(x, 3 * x + 1).any()
    assert_allclose(curve.residual(np.array([1.0]), np.array([4.5])), [0.5])


@pytest.mark.parametrize("degree", [1, 2, 10])
@pytest.mark.parametrize(
    ("start", "unit", "level"), [(2008, 5, 200), (-1.7e9, 60, 0), (0, 1e-7, 1e6), (3, 1e12, -4)]
)
def test_the_printed_formula_reproduces_the_curve(degree, start, unit, level):
    table = pd.DataFrame({"year": start + unit * TABLE.m0[:300]})
    response = level + TABLE.m1[:300].to_numpy()
    curve = fit_curve(table.year.to_numpy(), response, degree)
    printed = table.eval(text_of(curve.expression(Column("year"))))
    assert np.abs(printed - curve(table.year)).max() < 1e-4 * response.std()


@pytest.mark.parametrize("degree", [0, 1, 2, 10])
def test_the_expression_is_as_accurate_as_the_curve(degree):
    inputs = TABLE[["m0", "m3"]][:300] + np.array([1e6, 0])
    curve = fit_curve(*arrays(inputs), degree)
    found = compute([curve.expression(Column("m0"))], inputs)
    assert_allclose(found[:, 0], curve(inputs.m0), atol=1e-7, rtol=0)


def test_contrast_with_three_classes():
    x, response = arrays(TABLE[["m0", "m3"]])
    y = TABLE["class"].to_numpy()
    fits = [np.polyval(np.polyfit(x[y == k], response[y == k], 2), x) for k in range(3)]
    gaps = np.abs(response - fits)
    expected = [np.delete(gaps, k, axis=0).min(axis=0) - gaps[k] for k in range(3)]
    curves = fit_by_class(x, response, y, 3, degree=2)
    assert_allclose(contrast(curves, x, response), expected, atol=1e-9)


def test_a_class_with_no_rows_gets_the_curve_of_all_rows():
    x, response = arrays(TABLE[["m0", "m3"]][:50])
    curves = fit_by_class(x, response, np.arange(50) % 2, classes=3, degree=2)
    assert_allclose(curves[2](x), np.polyval(np.polyfit(x, response, 2), x))
