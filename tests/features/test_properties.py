"""Changes to a table that should not matter, or should matter in one known way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import curved_table

from featurebook import ContrastSearch, RegressionFeatures

pytestmark = [
    pytest.mark.parametrize("seed", range(6)),
    pytest.mark.parametrize("kind", [RegressionFeatures, ContrastSearch]),
]


@pytest.fixture
def case(kind, seed):
    X = curved_table(400, 5, classes=2 + seed % 2, seed=seed)
    y = X.pop("class")
    features = kind().fit_transform(X, y)
    assert any("contrast" in name for name in features)
    return X, y, features, np.random.default_rng(seed)


def test_row_order(kind, case):
    X, y, features, random = case
    order = random.permutation(len(X))
    shuffled = kind().fit_transform(X.iloc[order], y.iloc[order])
    assert list(shuffled) == list(features)
    assert_allclose(shuffled.sort_index(), features, atol=1e-8)


def test_column_order(kind, case):
    X, y, features, random = case
    moved = kind().fit_transform(X[random.permutation(X.columns)], y)

    def by_content(frame):  # a searched name lists its predictors in the table's order
        return frame.rename(columns=lambda n: "".join(sorted(n))).sort_index(axis=1, kind="stable")

    assert_allclose(by_content(moved), by_content(features), atol=1e-8)


def test_renaming_the_classes(kind, case):
    X, y, features, _ = case
    renamed = kind().fit_transform(X, y.map({0: "z", 1: "y", 2: "x"}))  # reverses their order
    for name, column in features.items():
        if "contrast" not in name:
            assert_allclose(renamed[name], column, atol=1e-8)
        elif y.nunique() == 2:
            assert_allclose(renamed[name], -column, atol=1e-8)
        else:
            assert_allclose(renamed[name[:-1] + "zyx"[int(name[-1])]], column, atol=1e-8)


def test_changing_units(kind, case):
    X, y, features, random = case
    factors = 10.0 ** random.integers(-9, 13, size=X.shape[1])
    changed = kind().fit_transform((X + random.normal(size=X.shape[1]) * 10) * factors, y)
    assert list(changed) == list(features)
    assert_allclose(*((f - f.mean()) / f.std() for f in (changed, features)), atol=1e-7)
