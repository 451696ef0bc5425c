"""What a feature is called, and what is said of its rows, is plain and true."""

import re

import numpy as np
import pandas as pd
import pytest

from featurebook import FeatureSearch
from featurebook.features.search import describe
from featurebook.features.search.groupings import like_columns


def flipped(rule, random, share=0.03):
    return (rule ^ (random.random(len(rule)) < share)).rename("late")


def test_a_rule_is_described_by_its_own_rows():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(3000, 4))).add_prefix("noise")
    X["calls"] = random.poisson(2, len(X))
    X["plan"] = random.choice(["basic", "plus", "world"], len(X))
    rule = (X.calls >= 4) & (X.plan == "world")
    y = flipped(rule, random)
    assert FeatureSearch().fit(X, y).features_[0].description == (
        f"calls is 4 or more, and plan is world: {rule.sum()} rows; "
        f"late is True in {y[rule].mean():.0%}, against {y.mean():.0%} overall"
    )


def test_an_amount_is_described_by_its_lowest_and_highest_quarters():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"age": random.lognormal(3, 1, 2000)})
    y = (5 * np.log(X.age) + random.normal(size=len(X))).rename("strength")
    low, _, _, high = y.groupby(pd.qcut(X.age, 4)).mean()
    assert FeatureSearch().fit(X, y).features_[0].description == (
        f"the logarithm of age: 2,000 rows; strength averages {low:.3g} where it is lowest, "
        f"and {high:.3g} where it is highest"
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_planted_rule_gets_round_limits_and_no_needless_condition(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(250, 80, size=(1500, 6)), columns=list("abcdef"))
    y = flipped((X.a > 300) & (X.d < 220), random)
    assert FeatureSearch().fit(X, y).features_[0].words == "a is over 300, and d is under 220"


def test_like_columns_are_added_and_a_repeat_is_passed_over():
    random = np.random.default_rng(0)
    X = pd.DataFrame({f"{time}_charge": random.normal(20, 5, 3000) for time in ("am", "pm", "eve")})
    y = flipped(X.sum(axis=1).between(55, 65), random)
    search = FeatureSearch().fit(X.assign(am_minutes=6 * X.am_charge), y)
    assert search.features_[0].words == "charge (am + pm + eve) is between 55 and 65"
    assert search.repeats_ == {"am_minutes": "am_charge"}


def test_only_columns_that_end_in_one_unit_or_in_a_number_are_alike():
    names = ["day_calls", "eve_calls", "day_charge", "Year_Built", "Year_Sold", "item_1", "item_2"]
    assert like_columns(dict(enumerate(names))) == [[0, 1], [5, 6]]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (lambda when: (when.hour >= 22) | (when.hour < 6), "is from 22:00 to 05:59"),
        (
            lambda when: (when.day_of_year >= 350) | (when.day_of_year < 20),
            "16 December to 19 January",
        ),
    ],
)
def test_a_range_of_a_date_wraps_round(rule, words):
    random = np.random.default_rng(0)
    hours = pd.to_timedelta(random.uniform(0, 3 * 365 * 24, 4000), unit="h")
    X = pd.DataFrame({"when": pd.Timestamp("2021-01-01") + hours})
    y = flipped(rule(X.when.dt), random)
    assert FeatureSearch().fit(X, y).features_[0].words.endswith(words)


def test_a_word_of_a_text_can_be_a_condition():
    random = np.random.default_rng(0)
    words = ["study", *(f"{a}{b}ing" for a in "bcdfg" for b in ("al", "ol", "ur", "em"))]
    titles = [" ".join(random.choice(words, 4)) for _ in range(3000)]
    X = pd.DataFrame({"title": titles, "year": random.integers(1900, 2000, 3000)})
    y = flipped(X.title.str.contains("study") & (X.year >= 1950), random)
    first = FeatureSearch().fit(X, y).features_[0]
    assert first.words == "title contains 'study', and year is 1950 or more"


def test_a_target_encoding_is_described_by_rows_that_it_did_not_see():
    random = np.random.default_rng(0)
    shop = random.integers(1000, size=8000)
    X = pd.DataFrame({"shop": [f"s{one}" for one in shop], "open": random.random(8000) < 0.5})
    effects = random.normal(size=1000)
    y = (effects[shop] * X.open + random.normal(size=len(X)) > 0).rename("sold")
    search = FeatureSearch().fit(X, y)
    feature = next(one for one in search.features_ if set(one.inputs) == {"shop", "open"})

    def contrast_in(description):
        first, second = map(int, re.findall(r"(\d+)%", description))
        return abs(first - second)

    new_y = random.normal(size=len(X)) + effects[shop] * X.open > 0
    honest = contrast_in(describe(feature, X, new_y, "sold", positive=True))
    assert contrast_in(feature.description) <= honest + 4
    assert contrast_in(describe(feature, X, y, "sold")) > honest + 10
