"""What chapter 7 says follows from what it computes, and its task shows its lesson."""

import numpy as np
import pytest
from lessons import chapter
from sklearn.metrics import log_loss
from sklearn.preprocessing import SplineTransformer

from featurebook import FeatureSearch

pytestmark = pytest.mark.slow


@pytest.fixture
def c():
    return chapter(7)


def test_no_mix_is_on_both_sides_of_a_split(c):
    ingredients = c.X.drop(columns="age")
    for train, test in c.splits:
        assert ingredients.iloc[train].merge(ingredients.iloc[test]).empty


def test_the_pattern_in_the_residuals(c):
    c.says(
        "far too hopeful about the youngest", "too gloomy at a month or two", "wobble about zero"
    )
    means = {name: c.by_slice(c.X.loc[c.train, name], c.residuals)["mean"] for name in c.X}
    age = means.pop("age")
    assert age.iloc[0] < -2 * max(others.abs().max() for others in means.values())
    assert age[[28, 56]].min() > 0.05 and age.iloc[-1] < -0.05


def test_the_first_week_pays_on_held_out_rows(c):
    c.says("in its first week", "the condition pays")
    assert c.best == "age <= 7"
    before, after = (log_loss(c.y[c.test], said[c.test]) for said in (c.before, c.after))
    assert after < 0.9 * before
    assert c.residuals[c.candidates[c.best]].mean() < -0.1


def test_the_search_leads_with_the_age(c):
    c.says("The first line brings most of the gain, and it is about `age`")
    first = c.search.features_[0]
    assert "age" in first.inputs and first.share > 0.5


def test_the_rivals(c):
    c.says("most of the way from its raw score", "need 56 columns", "Boosting gains nothing")
    raw = c.losses["raw columns"]
    gap = raw["logistic"].mean() - raw["boosting"].mean()
    for name in ("searched features", "splines", "squares and products"):
        gains = raw["logistic"] - c.losses[name]["logistic"]
        assert gains.mean() > gap / 2 and c.compare(-gains, 1 / 4).verdict == "better"
        assert c.compare(c.losses[name]["boosting"] - raw["boosting"], 1 / 4).verdict != "better"
    assert SplineTransformer().fit(c.X).n_features_out_ == 56


def test_the_banknotes_get_a_contrast_that_all_but_settles_them(c):
    c.says("predicts one column from the other three", "all but settles the matter")
    first = c.on_notes.features_[0]
    assert first.kind == "contrast" and len(first.inputs) == 4
    (name,) = first.formulas
    contrast = c.on_notes.transform(c.notes.drop(columns="class"))[name]
    assert ((contrast > 0) == c.notes["class"]).mean() > 0.98


def test_the_second_round_passes_over_the_runner_up(c):
    c.says("`age <= 28`, which was not even in the first five")
    assert c.solve(1)["answer"] == "age <= 28"
    assert "age <= 28" not in c.promises.nlargest(5)


def test_the_task_a_planted_rule_is_found_and_noise_is_not(c):
    c.says("`cement` is over 300 and `water` is under 180", "a random 5%", "five times over")
    random = np.random.default_rng(0)
    rule = (c.X["cement"] > 300) & (c.X["water"] < 180)
    planted = rule ^ (random.random(len(rule)) < 0.05)
    search = FeatureSearch().fit(c.X, planted)
    first = search.features_[0]
    assert first.kind == "rule" and set(first.inputs) == {"cement", "water"}
    (name,) = first.formulas
    assert (search.transform(c.X)[name] == rule).mean() > 0.98
    shuffles = (random.permutation(planted) for _ in range(5))
    assert not any(FeatureSearch().fit(c.X, shuffled).features_ for shuffled in shuffles)
