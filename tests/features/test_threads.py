"""Fits that alternate between NumPy and SciPy keep to one thread, and then give the others back."""

import numpy as np
from threadpoolctl import ThreadpoolController, threadpool_limits

from featurebook import FeatureSearch
from featurebook.features.search import stepwise

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(300, 3))
Y = (X[:, 0] > 0).astype(int)


def test_scipy_is_called_on_one_thread(monkeypatch):
    blas = ThreadpoolController().select(user_api="blas")
    original = stepwise.solve_triangular
    seen = set()

    def threads():
        return {pool["num_threads"] for pool in blas.info()}

    def watched(*arguments, **options):
        seen.update(threads())
        return original(*arguments, **options)

    monkeypatch.setattr(stepwise, "solve_triangular", watched)
    with threadpool_limits(2, "blas"):
        FeatureSearch().fit(X, Y)
        assert threads() == {2}
    assert seen == {1}
