import numpy as np
import pandas as pd
import pytest

from featurebook.features.drift import summarise

MAKERS = {
    "normal": lambda random, rows: random.normal(size=rows),
    "mostly zero": lambda random, rows: random.poisson(0.1, rows) * 1.0,
    "gappy": lambda random, rows: np.where(random.random(rows) < 0.5, np.nan, random.random(rows)),
    "levels": lambda random, rows: random.choice(list("abcdefghijkl"), rows),
}


def changes(before, now):
    return " ".join(summarise(pd.Series(before)).changes(pd.Series(now, name="x")))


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
        (list("aaabc") * 50, list("bbbac") * 50, "The share of ‘a’ is 20.0%, and was 60.0%."),
        (list("ab") * 50, list("abzzy"), "‘x’ has 2 new categories, in 3 rows: ‘z’ and ‘y’."),
        (np.arange(100.0), [50.0, 1e4], "far outside its training range in 1 row"),
    ],
)
def test_a_change_is_described(before, now, sentence):
    assert sentence in changes(before, now)
