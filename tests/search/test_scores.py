"""The shortcuts that stand in for refitting, checked against independent libraries."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from featurebook.features.search.contrasts import Contrast, Plan
from featurebook.features.search.factors import Factor, Quantity
from featurebook.features.search.judge import PENALTY, Judge
from featurebook.features.search.prices import basic_price, prices_of
from featurebook.features.search.products import Product
from featurebook.features.search.rows import Rows
from featurebook.features.search.selection import _beyond_noise
from featurebook.features.search.stepwise import Quadratic, choose


def penalised_loss(X, y):
    model = LogisticRegression(C=1 / PENALTY, tol=1e-10).fit(X, y)
    logs = model.predict_log_proba(X)[np.arange(len(y)), y]
    return PENALTY * np.sum(model.coef_**2) / 2 - logs.sum()


def test_gains_match_refitting_with_and_without():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 5000))
    y = (a + 0.3 * a * b + 0.4 * np.maximum(0, b) + random.logistic(size=5000) > 0).astype(int)
    candidates = scale(np.column_stack([a * b, np.maximum(0, b), np.abs(b - 0.3)]))
    judge = Judge.fit(Rows([a, b], y, 2), [0, 1], [])
    loss = Quadratic.around(judge.doubts, judge.design.T, candidates.T, [])

    def refitted(*chosen):
        return penalised_loss(np.column_stack([scale(a), scale(b), candidates[:, chosen]]), y)

    expected = [
        refitted(1) - refitted(0, 1),
        refitted() - refitted(1),
        refitted(1) - refitted(1, 2),
    ]
    np.testing.assert_allclose(loss.gains([1]), expected, rtol=0.1, atol=0.2)
    assert loss.total_gain([0, 1]) == pytest.approx(refitted() - refitted(0, 1), rel=0.1)


def quadratic(candidates, aim):
    return Quadratic((candidates @ candidates.T)[np.newaxis], (candidates @ aim)[np.newaxis])


def test_a_better_copy_replaces_a_feature_and_a_useless_one_is_pruned():
    truth, noise, useless = np.random.default_rng(0).normal(size=(3, 500))
    loss = quadratic(np.array([truth + 0.1 * noise, useless, truth]), truth)
    assert choose(loss, [0, 1], np.full(3, 5.0), 30, lambda *_: True) == [2]
    assert choose(loss, [0, 1], np.full(3, 5.0), 30, lambda *_: False) == [0]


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
    contrast = Contrast.fit(Plan(0, (1,), 2), [response, x], y, 2)
    np.testing.assert_allclose(
        contrast.values([response, x])[0], np.diff(densities, axis=0)[0], atol=0.005
    )


def test_a_gain_must_exceed_its_standard_error_with_a_group_counted_once():
    gains = np.repeat([1.0, -0.8, 0.9, -0.7], 100)
    assert _beyond_noise(gains, np.arange(400))
    assert not _beyond_noise(gains, np.repeat(np.arange(4), 100))
    assert not _beyond_noise(np.full(10, 0.1), np.arange(10))  # steady, but too slight


def test_a_gain_of_one_standard_error_is_not_enough():
    swings = np.tile([1.0, -1.0], 200)  # their sum has a standard error of 20
    assert not _beyond_noise(swings + 25 / 400, np.arange(400))
    assert _beyond_noise(swings + 35 / 400, np.arange(400))


def test_only_a_rule_gets_cheaper_and_only_where_little_loss_is_left():
    random = np.random.default_rng(0)
    table = list(random.integers(2, size=(3, 4000)).astype(float))
    rule = Product.of(*(Factor(Quantity("column", (column,)), "yes") for column in range(3)))
    bend = Product.of(Factor(Quantity("column", (0,)), "bend_up"))

    def prices(codes):
        return prices_of([rule, bend], Judge.fit(Rows(table, codes, 2), [0, 1, 2], []))

    assert prices(random.integers(2, size=4000)) / basic_price(2) == pytest.approx([1, 1])
    assert prices(table[0].astype(int)) / basic_price(2) == pytest.approx([0.4, 1])
