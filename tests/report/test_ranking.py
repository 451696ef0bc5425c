"""Which differences between settings count as real."""

import doctest

import numpy as np
import pytest
from report.samples import losses
from scipy import stats

from featurebook.evaluation import ranking
from featurebook.evaluation.comparison import compare
from featurebook.evaluation.ranking import Entry, Ranking


def test_the_example_in_the_docstring():
    outcome = doctest.testmod(ranking)
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_the_interval_is_a_corrected_t_interval_shared_among_the_entries():
    raw = Entry("raw", losses(0.5, 0))
    recipes = [Entry("recipe", losses(0.4 + seed / 100, seed)) for seed in range(1, 11)]
    comparison = Ranking([raw, *recipes], test_ratio=0.25).against_raw(recipes[0])

    differences = np.subtract(recipes[0].losses, raw.losses)
    spread = differences.std(ddof=1) * np.sqrt(1 / 25 + 0.25)
    low, high = stats.t.interval(1 - 0.05 / 10, 24, differences.mean(), spread)
    assert comparison.change - comparison.margin == pytest.approx(low)
    assert comparison.change + comparison.margin == pytest.approx(high)


def test_the_luckiest_of_many_equal_settings_is_seldom_called_a_winner():
    random = np.random.default_rng(0)
    false_wins = 0
    for _ in range(100):
        # Independent splits, for which no correction for overlap is needed.
        raw, *others = 0.5 + random.normal(scale=0.05, size=(21, 25))
        ranked = Ranking([Entry("raw", raw), *(Entry("recipe", o) for o in others)], test_ratio=0)
        false_wins += any(map(ranked.beats_raw, ranked.entries))
    assert false_wins <= 5


def test_settings_that_score_alike_count_once():
    raw = [Entry("raw", losses(0.5, 0), [name]) for name in "abc"]
    nearly = np.multiply(losses(0.4, 1), 1 + 1e-9)
    recipes = [Entry("recipe", losses(0.4, 1), ["a"]), Entry("recipe", nearly, ["b"])]
    ranked = Ranking([*raw, *recipes, Entry("recipe", losses(0.4, 2), ["c"])], test_ratio=0.25)
    assert sorted(entry.settings for entry in ranked.entries) == [
        ["a", "b"],
        ["a", "b", "c"],
        ["c"],
    ]


def test_features_that_no_setting_changes_keep_the_verdict_of_their_report():
    raw = Entry("raw", losses(0.5, 0))
    searched = [Entry("searched", losses(0.49, 99), [str(degree)]) for degree in range(1, 11)]
    recipes = [Entry("recipe", losses(0.6, degree), [str(degree)]) for degree in range(1, 11)]
    ranked = Ranking([raw, *searched, *recipes], test_ratio=0.25)
    alone = compare(np.subtract(searched[0].losses, raw.losses), test_ratio=0.25)
    assert ranked.against_raw(ranked.entries[0]) == alone


def test_features_that_add_nothing_rank_behind_the_raw_columns():
    raw = Entry("raw", losses(0.5, 0))
    searched = Entry("searched", np.multiply(raw.losses, 1 - 1e-7))
    ranked = Ranking([searched, raw], test_ratio=0.25)
    assert [entry.features for entry in ranked.entries] == ["raw", "searched"]
    assert ranked.against_raw(searched).verdict == "no different"


def test_the_baseline_is_the_strongest_raw_model():
    entries = [Entry("raw", losses(0.6, 0)), Entry("raw", losses(0.4, 1))]
    recipe = Entry("recipe", losses(0.5, 2))
    assert Ranking([*entries, recipe], test_ratio=0.25).against_raw(recipe).verdict == "worse"


def test_a_real_gain_may_be_too_small_to_matter():
    raw = Entry("raw", losses(0.5, 0, noise=1e-5))
    recipe = Entry("recipe", losses(0.499, 1, noise=1e-5))
    ranked = Ranking([raw, recipe], test_ratio=0.25)
    assert ranked.against_raw(recipe).verdict == "better"
    assert not ranked.beats_raw(recipe)
