"""The solver on the problems that make a plain L-BFGS crawl, against scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from featurebook.features.logistic import fit_logistic, probabilities, with_intercept


@pytest.mark.parametrize("classes", [2, 3, 12])
@pytest.mark.parametrize("has_start", [False, True])
def test_features_that_all_but_repeat_each_other(classes, has_start):
    random = np.random.default_rng(0)
    X = random.normal(size=(900, 1)) + 0.02 * random.normal(size=(900, 12))
    y = np.argsort(np.argsort(X[:, 0] + 30 * (X[:, 1] - X[:, 2]) + random.normal(size=900)))
    y = y * classes // 900
    start = random.normal(size=(13, 1 if classes == 2 else classes)) if has_start else None
    design = with_intercept(X)
    ours = probabilities(design, fit_logistic(design, y, classes, 10, start=start))
    theirs = LogisticRegression(C=10, solver="newton-cholesky", tol=1e-10).fit(X, y)
    assert_allclose(ours, theirs.predict_proba(X), atol=1e-4)


@pytest.mark.parametrize("classes", [2, 3, 12])
def test_a_class_with_no_rows_is_all_but_ruled_out(classes):
    design = with_intercept(np.random.default_rng(0).normal(size=(200, 3)))
    said = probabilities(design, fit_logistic(design, np.arange(200) % (classes - 1), classes, 1))
    assert 0 < said[:, -1].max() < 1e-5
