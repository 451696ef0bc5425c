"""The banknote values, computed beforehand with NumPy, SciPy, statsmodels and scikit-learn."""

import hashlib

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import ROOT, results_of

from featurebook import diagnostics
from featurebook.features.curves import fit_by_class, fit_curve


def test_the_table_is_the_published_one_with_a_header():
    body = (ROOT / "data/banknotes.csv").read_bytes().split(b"\n", 1)[1]
    expected = "50573e4d341c0c211668136a8b83b592b8dda436520785c3cc3d536fe407a157"
    assert hashlib.sha256(body).hexdigest() == expected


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
def test_curves(banknotes, response, degree, label, coefficients, r2):
    X, y = banknotes
    curves = fit_by_class(X.skewness, X[response], y, degree)
    curve = curves.get(label) or fit_curve(X.skewness, X[response], degree)
    assert_allclose(curve.coefficients[::-1], coefficients, atol=1e-10, rtol=0)
    assert curve.r2 == pytest.approx(r2, abs=1e-6)


def test_robust_line(banknotes):
    line = diagnostics.robust_line(banknotes[0].skewness, banknotes[0]["kurtosis"]).convert()
    assert_allclose(line.coef, [2.3572, -0.5662], atol=1e-4)


def test_feature_file(default_run):
    features = pd.read_csv(default_run / "features.csv")
    assert list(features) == ["variance", "kurtosis_residual", "entropy_contrast", "class"]
    assert len(features) == 1372 and features["class"].dtype.kind == "i"
    expected = [
        [1.274436551, -0.554433047, -1.776443522, 0],
        [1.599696576, -0.407969222, -1.707452845, 0],
        [-0.894491460, 0.436693947, -0.328757834, 1],
    ]
    assert_allclose(features.iloc[[0, 1, -1]], expected, atol=1e-9, rtol=0)


def test_numbers_that_the_report_quotes(default_run):
    results = results_of(default_run)
    regression, residuals = results["regression"], results["residuals"]
    assert results["data"]["repeated_rows"] == 24
    assert results["data"]["classes"] == {"0": 762, "1": 610}
    terms = pd.DataFrame(regression["coefficients"]).T
    assert_allclose(list(terms["standard error"]), [0.001484192, 0.010569957, 0.08236871], 1e-6)
    assert terms["p-value"].max() == pytest.approx(6.4156e-50, rel=1e-4, abs=0)
    intercept = regression["second_response"]["all rows"]["constant"]
    assert intercept["p-value"] == pytest.approx(0.7477, abs=1e-4) and not intercept["below 1%"]
    assert regression["turns"] == pytest.approx([9.0038], abs=1e-4)
    assert (regression["beyond"], regression["enough_degree"]) == ([180], 2)
    assert regression["class_r2"] == pytest.approx(0.746998, abs=1e-6)
    assert residuals["breusch_pagan"] == pytest.approx(7.3198, abs=1e-4)
    assert residuals["breusch_pagan_p"] == pytest.approx(0.0257, abs=1e-4)
    assert residuals["correlation"] == pytest.approx({"before": -0.786895, "after": 0}, abs=1e-6)
    assert residuals["contrast_correlation"] == pytest.approx(-0.638507, abs=1e-6)
    assert residuals["nearest_curve_accuracy"] == pytest.approx(0.8287, abs=1e-4)
    divisors = [feature["divisor"] for feature in results["pipeline"]["features"].values()]
    assert_allclose(divisors, [2.841726, 2.240544, 2.650469], atol=1e-6)


@pytest.mark.parametrize(
    ("features", "percentages"),
    [
        ("raw", [0.56, 15.63, 0.28]),
        ("recipe_without_predictor", [1.77, 3.57, 1.37]),
        ("recipe_with_predictor", [0.59, 3.33, 0.17]),
        ("searched", [0, 0.71, 0.07]),
    ],
)
def test_cross_validated_errors(default_run, features, percentages):
    errors = pd.DataFrame(results_of(default_run)["evaluation"]).set_index(["features", "model"])
    found = 100 * errors.loc[features].error[["logistic", "naive_bayes", "knn"]]
    assert_allclose(found, percentages, atol=0.3)  # other splits move these by a few tenths


def test_the_leak_shows_skill_that_the_right_way_does_not(default_run):
    leak = results_of(default_run)["leak"]
    assert leak["error_with_leak"] < 0.4 and 0.44 < leak["error_without_leak"] < 0.56


def test_penguins_slope_changes_sign(penguins_run):
    first = results_of(penguins_run)["exploration"]["reversals"][0]
    assert (first["predictor"], first["response"]) == ("bill_length_mm", "bill_depth_mm")
    assert first["pooled"] == pytest.approx(-0.085, abs=5e-4)
    assert first["by_class"] == pytest.approx([0.2] * 3, abs=0.03)
