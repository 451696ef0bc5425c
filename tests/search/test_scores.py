"""The shortcuts that stand in for refitting, checked against independent libraries."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from featurebook.features.search.contrasts import Contrast, Plan
from featurebook.features.search.judge import PENALTY, Judge
from featurebook.features.search.prices import Prices
from featurebook.features.search.rounding import roundest
from featurebook.features.search.rows import Rows
from featurebook.features.search.selection import beyond_noise
from featurebook.features.search.stepwise import Quadratic, choose
from featurebook.features.target import as_target


def rows_of(columns, y):
    return Rows(columns, as_target(y), slice(None))


def penalised_loss(X, y):
    model = LogisticRegression(C=1 / PENALTY, tol=1e-10).fit(X, y)
    logs = model.predict_log_proba(X)[np.arange(len(y)), y]
    return PENALTY * np.sum(model.coef_**2) / 2 - logs.sum()


def test_gains_match_refitting_with_and_without():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 5000))
    y = (a + 0.3 * a * b + 0.4 * np.maximum(0, b) + random.logistic(size=5000) > 0).astype(int)
    candidates = scale(np.column_stack([a * b, np.maximum(0, b), np.abs(b - 0.3)]))
    judge = Judge.fit(rows_of([a, b], y), [0, 1], [])
    loss = Quadratic.around(judge, judge.design.T, candidates.T, [])

    def refitted(*chosen):
        return penalised_loss(np.column_stack([scale(a), scale(b), candidates[:, chosen]]), y)

    expected = [
        refitted(1) - refitted(0, 1),
        refitted() - refitted(1),
        refitted(1) - refitted(1, 2),
    ]
    gains = loss.gains([1])
    found = [gains.beside[0], gains.instead[0, 1], gains.beside[2]]
    np.testing.assert_allclose(found, expected, rtol=0.1, atol=0.2)
    assert loss.total_gain([0, 1]) == pytest.approx(refitted() - refitted(0, 1), rel=0.1)


def quadratic(candidates, aim):
    return Quadratic((candidates @ candidates.T)[np.newaxis], (candidates @ aim)[np.newaxis])


def test_a_better_copy_replaces_a_feature_and_a_useless_one_is_pruned():
    truth, noise, useless = np.random.default_rng(0).normal(size=(3, 500))
    loss = quadratic(np.array([truth + 0.1 * noise, useless, truth]), truth)
    apart = np.eye(3, dtype=bool)
    assert choose(loss, [0, 1], Prices(np.full(3, 5.0), np.ones(3)), apart, 30) == [2]
    assert choose(loss, [0, 1], Prices(np.array([5.0, 5.0, 50.0]), np.ones(3)), apart, 30) == [0]


def test_two_that_clash_are_not_both_chosen():
    parts = np.random.default_rng(0).normal(size=(2, 500))
    loss, prices = quadratic(parts, parts[0] + 2 * parts[1]), Prices(np.ones(2), np.ones(2))
    assert choose(loss, [], prices, np.eye(2, dtype=bool), 30) == [1, 0]
    assert choose(loss, [0], prices, np.ones((2, 2), dtype=bool), 30) == [1]


def test_a_contrast_is_the_log_ratio_of_two_t_densities():
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(2, 400))
    y = np.arange(400) % 2
    response = np.where(y, x**2 + 2 * noise, 0.5 * noise - x)
    densities = []
    for code in (0, 1):
        residual = response - np.polyval(np.polyfit(x[y == code], response[y == code], 2), x)
        spread = residual[y == code].std() / stats.t(4).std()
        densities.append(stats.t(4, scale=spread).logpdf(residual))
    rows = rows_of([response, x], y)
    (values,) = Contrast.fit(Plan(0, (1,), 2), rows).values(rows)
    np.testing.assert_allclose(values, densities[1] - densities[0], atol=1e-9)


def test_a_gain_must_exceed_its_standard_error_with_a_group_counted_once():
    gains = np.repeat([1.0, -0.8, 0.9, -0.7], 100)
    assert beyond_noise(gains, np.arange(400))
    assert not beyond_noise(gains, np.repeat(np.arange(4), 100))
    assert not beyond_noise(np.full(10, 0.1), np.arange(10))  # steady, but too slight


def test_a_gain_of_one_standard_error_is_not_enough():
    swings = np.tile([1.0, -1.0], 200)  # their sum has a standard error of 20
    assert not beyond_noise(swings + 25 / 400, np.arange(400))
    assert beyond_noise(swings + 35 / 400, np.arange(400))


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(-3, 8, 0), (48, 54.5, 50), (53.2, 54.5, 54), (73.96, 74.05, 74), (-0.36, -0.31, -0.35)],
)
def test_the_roundest_number(low, high, expected):
    assert roundest(low, high) == expected
