"""The banknote values that the report quotes, computed beforehand with other libraries."""

import hashlib

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import ROOT, results_of


def test_the_table_is_the_published_one_with_a_header():
    body = (ROOT / "data/banknotes.csv").read_bytes().split(b"\n", 1)[1]
    expected = "50573e4d341c0c211668136a8b83b592b8dda436520785c3cc3d536fe407a157"
    assert hashlib.sha256(body).hexdigest() == expected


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


def test_the_curves_of_chapter_2(default_run):
    regression = results_of(default_run)["regression"]
    terms = pd.DataFrame(regression["quadratic"]).T
    assert_allclose(terms["coefficient"], [0.0350806788, -0.6317204940, 1.2748802486], atol=1e-10)
    assert_allclose(terms["standard error"], [0.001484192, 0.010569957, 0.08236871], 1e-6)
    assert terms["p-value"].max() == pytest.approx(6.4156e-50, rel=1e-4, abs=0)
    explained = [regression[key] for key in ("r2", "pooled_r2", "class_r2")]
    assert_allclose(explained, [0.729565, 0.496001, 0.746998], atol=1e-6)
    assert regression["turns"] == pytest.approx([9.0038], abs=1e-4)
    assert regression["beyond"] == [180]


def test_the_other_numbers_of_chapters_1_to_5(default_run):
    results = results_of(default_run)
    residuals = results["residuals"]
    assert results["exploration"]["repeated_rows"] == 24
    assert results["data"]["classes"] == {"0": 762, "1": 610}
    assert residuals["spread_p_values"]["Breusch-Pagan"] == pytest.approx(0.0257, abs=1e-4)
    assert residuals["correlation"] == pytest.approx({"before": -0.786895, "after": 0}, abs=1e-6)
    assert residuals["contrast_correlation"] == pytest.approx(-0.638507, abs=1e-6)
    assert residuals["nearest_curve_accuracy"] == pytest.approx(0.8287, abs=1e-4)
    divisors = [feature["divisor"] for feature in results["pipeline"]["features"].values()]
    assert_allclose(divisors, [2.841726, 2.240544, 2.650469], atol=1e-6)


def test_the_leak_shows_skill_that_the_right_way_does_not(default_run):
    leak = results_of(default_run)["leak"]
    assert leak["error_with_leak"] < 0.4 and 0.44 < leak["error_without_leak"] < 0.56


def test_the_penguins_show_simpsons_paradox(penguins_run):
    (reversal,) = results_of(penguins_run)["exploration"]["reversals"]
    assert reversal["columns"] == ["body_mass_g", "bill_depth_mm"]
    assert reversal["pooled"] == pytest.approx(-0.472, abs=1e-3)
    assert reversal["by_class"] == pytest.approx([0.576, 0.604, 0.719], abs=1e-3)
