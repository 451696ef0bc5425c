"""The banknote values that the recipe must give, computed beforehand with other libraries."""

import hashlib

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import r2_score
from support import ROOT

from featurebook import RegressionFeatures


def test_the_table_is_the_published_one_with_a_header():
    body = (ROOT / "data/banknotes.csv").read_bytes().split(b"\n", 1)[1]
    expected = "50573e4d341c0c211668136a8b83b592b8dda436520785c3cc3d536fe407a157"
    assert hashlib.sha256(body).hexdigest() == expected


@pytest.mark.slow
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


def test_what_the_residual_and_the_contrast_do(banknotes):
    X, y = banknotes
    recipe = RegressionFeatures("skewness", "kurtosis", "entropy", scaler="none")
    features = recipe.fit_transform(X, y)
    correlations = features[["kurtosis_residual", "entropy_contrast"]].corrwith(X.skewness)
    assert X["kurtosis"].corr(X.skewness) == pytest.approx(-0.786895, abs=1e-6)
    assert correlations.tolist() == pytest.approx([0, -0.638507], abs=1e-6)
    assert ((features.entropy_contrast > 0) == y).mean() == pytest.approx(0.8287, abs=1e-4)

    curves = recipe.class_curves_
    own_curve = np.where(y == 0, curves[0](X.skewness), curves[1](X.skewness))
    assert r2_score(X.entropy, own_curve) == pytest.approx(0.746998, abs=1e-6)
