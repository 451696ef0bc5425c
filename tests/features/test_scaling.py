import pytest
from numpy.testing import assert_allclose
from sklearn import clone
from sklearn.preprocessing import StandardScaler
from support import curved_table

from featurebook import parameters
from featurebook.features import scaling

X = curved_table(1000).assign(constant=0.5, gaps=lambda table: table.m0.where(table.m1 > 0))
BY_HAND = {
    "variance": (0 * X.mean(), X.std(ddof=0)),
    "standard": (X.mean(), X.std(ddof=0)),
    "minmax": (X.min(), X.max() - X.min()),
    "robust": (X.median(), X.quantile(0.75) - X.quantile(0.25)),
    "none": (0 * X.mean(), 0 * X.mean() + 1),
}


@pytest.mark.parametrize("name", parameters.SCALERS)
def test_scalers_follow_their_formulas_across_blocks(name, monkeypatch):
    monkeypatch.setattr(scaling, "BLOCK_CELLS", 2000)
    offset, divisor = scaling.fit_scaler(name, X.to_numpy())
    expected_offset, spread = BY_HAND[name]
    assert_allclose(offset, expected_offset, atol=1e-9)
    assert_allclose(divisor, spread.replace(0, 1), atol=1e-9)
    assert_allclose(
        (X - offset) / divisor, clone(scaling.SCALERS[name]).fit_transform(X), atol=1e-9
    )


def test_a_constant_is_not_magnified_by_the_rounding_of_its_mean():
    assert scaling.fit_scaler("variance", X.assign(tenth=0.1).to_numpy())[1][-1] == 1


def test_z_scores_are_scikit_learns_and_a_constant_becomes_zero():
    values = X.drop(columns="gaps").assign(tenth=0.1).to_numpy()
    z = scaling.standardise(values)
    assert_allclose(z, StandardScaler().fit_transform(values), atol=1e-12)
    assert not z[:, -1].any()


def test_the_parameter_offers_every_scaler():
    assert tuple(scaling.SCALERS) == parameters.SCALERS
