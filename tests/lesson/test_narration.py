"""The branches of the chapters' sentences that choose a verdict."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from formulas import evaluate
from support import ROOT, curved_table

from featurebook.lesson.narration import (
    exploration,
    pipeline,
    real_tables,
    regression,
    residuals,
    scaling,
)
from featurebook.lesson.narration.common import Gain, rows_used, strength


@pytest.mark.parametrize(
    ("gain", "words"),
    [
        (Gain(0.6, 0.7, 1e-9), "a clear gain"),
        (Gain(0.6, 0.63, 1e-9), "a small gain"),
        (Gain(0.6, 0.605, 1e-200), "too small to matter"),
        (Gain(0.6, 0.6001, 1e-200), "no visible gain"),
        (Gain(0.1, 0.4, 0.2), "chance"),
    ],
)
def test_a_gain_must_be_both_real_and_large(gain, words):
    assert words in gain.verdict


def test_the_gain_of_class_curves_is_the_f_test():
    table = curved_table(60, classes=3)
    powers = np.vander(table.m0, 3)
    pooled = sm.OLS(table.m2, powers).fit()
    by_class = np.hstack([powers * (table[["class"]] == k).to_numpy() for k in range(3)])
    apart = sm.OLS(table.m2, by_class).fit()
    gain = Gain.of_class_curves(pooled.rsquared, apart.rsquared, table["class"], 2)
    assert gain.p == pytest.approx(apart.compare_f_test(pooled)[1])


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (residuals.spread_verdict, [1, 1.1, 1e-200], "practically constant"),
        (residuals.spread_verdict, [1.7, 2.7, 3e-9], "is not constant"),
        (residuals.spread_verdict, [1, 1.6, 0.03], "no firm sign"),
        (residuals.spread_verdict, [1, 3, 0.3], "neither test confirms"),
        (residuals.drift_verdict, [0.1, 10**6], "close to zero"),
        (residuals.drift_verdict, [0.4, 200], "wobbles"),
        (residuals.drift_verdict, [0.6, 10], "chance"),
        (residuals.drift_verdict, [0.6, 200], "drifts"),
        (strength, [-1], "exact"),
        (strength, [-0.8], "strong"),
        (strength, [0.5], "moderate"),
        (strength, [0.25], "weak"),
        (strength, [0.1], "negligible"),
    ],
)
def test_wording(function, arguments, words):
    assert words in function(*arguments)


@pytest.mark.parametrize(
    ("misses", "enough"),
    [
        ([1, 1.01, 1.02, 1.1, 2], 0),
        ([1, 0.5, 0.495, 0.49, 0.49, 0.3], 1),
        ([1, 1, 0.5, 0.5, 0.5], 2),
        ([1, 1, 1, 0.5, 0.5], 3),
        ([1, 1e-15, 1e-16, 1e-17], 1),
        ([1, 0.5, 0.25], 2),
    ],
)
def test_the_lowest_degree_that_is_enough(misses, enough):
    assert regression.lowest_sufficient_degree(pd.Series(misses)) == enough


def test_the_degree_that_was_asked_for_does_not_move_the_answer():
    misses = {100: pd.DataFrame({"held-out rows": [4, 3, 2, 2, 2, 2, 1.8, 1.8]})}
    for degree in (2, 10):
        assert "degree 2 is enough" in regression.enough_degree(misses, degree).text


def test_simpsons_paradox_is_named_only_where_it_shows(banknotes):
    penguins = pd.read_csv(ROOT / "data/penguins.csv").set_index("species").iloc[:, 1:3]
    within = penguins.groupby("species").corr()
    text = exploration.within_classes(penguins.corr(), within, "bill_length_mm").text
    assert "r = -0.24, but within the classes 0.39, 0.65 and 0.64" in text
    assert "Simpson" in text
    X, y = banknotes
    assert exploration.within_classes(X.corr(), X.groupby(y).corr(), "skewness").text == ""


def test_an_exact_fit_leaves_nothing_to_check():
    response = pd.Series(np.arange(12.0))
    found = residuals.centring(pd.DataFrame(), response, 1e-15 * np.sin(response))
    assert "fits exactly" in found.text


@pytest.mark.parametrize(
    ("after", "words"),
    [
        ([10, 12], "leaves the scaled model as it was"),
        ([20, 21], "hurts"),
        ([2, 3], "helps"),
        ([30, 11], "no clear effect"),
        ([10.1, 12.1], "no clear effect"),
    ],
)
def test_an_experiment_counts_only_a_large_change_in_every_split(after, words):
    before = pd.DataFrame({"scaled": [10, 12], "unscaled": [5, 5]})
    assert words in scaling.noise({"before": before, "after": before.assign(scaled=after)}).title


@pytest.mark.parametrize(
    ("after", "words"),
    [(0.2, "falls"), (0.9, "rises"), (0.51, "hardly moves"), (np.nan, "does not vary")],
)
def test_the_change_in_correlation(run_on, after, words):
    measures = pd.DataFrame({"before": [0.5], "predictor dropped": [0.3], "after": [after]})
    assert words in pipeline.change(run_on(curved_table()), measures, 60).text


def test_rows_that_were_dropped_or_tamed_are_owned_up_to(run_on):
    table = curved_table()
    table.loc[:9, "m0"] = np.nan
    table.loc[20, "m1"] = 54_321
    run = run_on(table)
    dropped, tamed = rows_used(run, run.table(["m0", "m1"]))
    assert "the 290 rows that have no gap in these columns, of 300" in dropped
    assert "1 wild value of ‘m1’" in tamed
    assert rows_used(run, run.table(["m2", "m3"])) == []


def test_the_printed_parabola_reproduces_the_fit_on_years(run_on):
    table = curved_table().rename(columns={"m0": "year", "m1": "price"})
    table["year"] = (2010 + 3 * table.year).round()
    run = run_on(table, predictor="year", residual_of="price")
    text = regression.formula(run).text.partition(": ")[2]
    expected = np.polynomial.Polynomial.fit(table.year, table.price, 2)(table.year)
    np.testing.assert_allclose(evaluate(text, table), expected, atol=1e-4 * table.price.std())


@pytest.mark.parametrize(("change", "words"), [(1e-4, "about the same"), (0.01, "worse")])
def test_two_losses_that_read_alike_are_not_called_different(change, words):
    losses = pd.DataFrame({"guessing": [0.7] * 5, "numbers": 0.127, "categories": 0.127 + change})
    splits = [(range(80), range(20))] * 5
    assert f"({words})" in real_tables.stage_scores(losses, splits).text
