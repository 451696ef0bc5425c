import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from featurebook.analysis.model.drift import summarise
from featurebook.formulas.tree import Column, Formula, call

MAKERS = {
    "normal": lambda random, rows: random.normal(size=rows),
    "mostly zero": lambda random, rows: random.poisson(0.1, rows) * 1.0,
    "gappy": lambda random, rows: np.where(random.random(rows) < 0.5, np.nan, random.random(rows)),
    "levels": lambda random, rows: pd.Categorical(random.choice(list("abcdefghijkl"), rows)),
}
HOURS = pd.date_range("2024-01-01", periods=240, freq="h")


def changes(before, now):
    (summary,) = summarise(pd.DataFrame({"x": before}))
    return " ".join(summary.changes(pd.DataFrame({"x": now})))


def levels(letters):
    return pd.Categorical(list(letters) * 50)


@pytest.mark.parametrize("rows", [1, 20, 2000])
@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_rows_from_the_same_source_raise_no_alarm(make, rows):
    for seed in range(20):
        random = np.random.default_rng(seed)
        assert changes(make(random, 500), make(random, rows)) == ""


def test_a_certain_but_slight_change_is_not_reported():
    values = np.random.default_rng(0).normal(size=50_000)
    assert changes(values, values + 0.1) == ""


@pytest.mark.parametrize(
    ("before", "now", "sentence"),
    [
        (np.arange(1001.0), np.arange(1001.0) + 300, "Its median is 800, and was 500."),
        ([0.0] * 950 + [1.0] * 50, [0.0] * 50 + [1.0] * 50, "by 45.0% of its rows"),
        (np.arange(100.0), [np.nan] * 40, "missing in 100% of rows, and was in 0%"),
        ([np.nan] * 50 + [1.0] * 50, [1.0] * 50, "missing in 0% of rows, and was in 50.0%"),
        (levels("aaabc"), levels("bbbac"), "The share of ‘a’ is 20.0%, and was 60.0%."),
        (levels("aabbc"), levels("abczz"), "rare and new categories is 40.0%, and was 0%."),
        (HOURS, HOURS.normalize(), "‘hour(x)’ has drifted"),
        (["a few words", "and more"] * 50, ["none"] * 50, "‘length(x)’ has drifted"),
        (np.arange(100.0), [50.0, 1e4], "far outside its training range in 1 row"),
    ],
)
def test_a_change_is_described(before, now, sentence):
    assert sentence in changes(before, now)


def test_later_dates_are_no_drift_but_a_longer_wait_is():
    wait = pd.to_timedelta(np.arange(240) % 5, "D")
    days = call("days_between", Column("start"), Column("end"))
    formulas = [Formula("wait", days, ""), Formula("twice", days * 2, "")]
    summaries = summarise(pd.DataFrame({"start": HOURS, "end": HOURS + wait}), formulas)
    later = HOURS + pd.Timedelta(days=400)
    rows = pd.DataFrame({"start": later, "end": later + 2 * wait})
    (sentence,) = [line for summary in summaries for line in summary.changes(rows)]
    assert sentence.startswith("‘days_between(start, end)’ has drifted")
    assert sentence.endswith("Its median is 4, and was 2.")


def test_the_alarm_is_scipys_g_test():
    agreed = []
    for moved in range(10, 30):
        now = ["a"] * (50 + moved) + ["b"] * (50 - moved)
        table = [[50, 50], [50 + moved, 50 - moved]]
        test = chi2_contingency(table, correction=False, lambda_="log-likelihood")
        assert bool(changes(levels("ab"), pd.Categorical(now))) == (test.pvalue < 0.001)
        agreed.append(test.pvalue < 0.001)
    assert set(agreed) == {True, False}
