"""Fits that alternate between NumPy and SciPy keep to one thread, and then give the others back."""

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController, threadpool_limits

from featurebook import FeatureSearch
from featurebook.features import logistic
from featurebook.features.search import stepwise

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(300, 80))
Y = (X[:, 0] > 0).astype(int)


@pytest.mark.parametrize(
    ("module", "name", "fit"),
    [
        (logistic.optimize, "minimize", lambda: logistic.fit_logistic(X, Y, 2, C=1)),
        (stepwise, "solve_triangular", lambda: FeatureSearch().fit(X[:, :3], Y)),
    ],
    ids=["logistic", "search"],
)
def test_scipy_is_called_on_one_thread(monkeypatch, module, name, fit):
    blas = ThreadpoolController().select(user_api="blas")
    original = getattr(module, name)
    seen = set()

    def threads():
        return {pool["num_threads"] for pool in blas.info()}

    def watched(*arguments, **options):
        seen.update(threads())
        return original(*arguments, **options)

    monkeypatch.setattr(module, name, watched)
    with threadpool_limits(2, "blas"):
        fit()
        assert threads() == {2}
    assert seen == {1}
