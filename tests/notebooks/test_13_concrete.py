"""Chapter 13's story is true, and its task can be done."""

import numpy as np
import pytest
from lessons import FULL_RUN_ONLY, chapter
from scoreboards import TOO_CLOSE, WORSE, step, verdicts
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import KFold, cross_val_score

pytestmark = pytest.mark.slow

SHUFFLED = KFold(5, shuffle=True, random_state=0)


@pytest.fixture(scope="module")
def c():
    return chapter(13)


def shuffled_error(c, model, columns):
    return -cross_val_score(model, columns, c.y, cv=SHUFFLED, scoring=c.rmse).mean()


def test_the_reference_errors(c):
    found = [shuffled_error(c, c.linear, columns) for columns in (c.raw, c.logged, c.engineered)]
    np.testing.assert_allclose(found, [10.5, 7.1, 7.0], atol=0.15)  # its folds are not ours
    boosting = HistGradientBoostingRegressor()  # the reference has scikit-learn's larger trees
    by_mix = [c.judge(boosting, columns).mean() for columns in (c.raw, c.engineered)]
    np.testing.assert_allclose(by_mix, [5.9, 5.5], atol=0.15)


def test_no_mix_is_on_both_sides_of_a_split(c):
    for train, test in c.splits:
        assert not c.mix.iloc[test].isin(c.mix.iloc[train]).any()


def test_the_logarithm_helps_only_the_linear_model(c):
    c.says("from two weeks to four", "nearly a third", "it changes nothing at all")
    by_age = c.y.groupby([c.mix, c.raw["age"]]).mean().unstack()
    assert (by_age[28] - by_age[14]).mean() == pytest.approx(
        (by_age[56] - by_age[28]).mean(), abs=1
    )
    assert 0.28 < -step(c, "log age", "linear").change / c.losses["raw", "linear"].mean() < 1 / 3
    assert verdicts(c, "log age") == ["better", "no different"]


def test_the_ratios(c):
    c.says("clearly help one tree", "smaller, and too close to call", "within about half an MPa")
    assert c.tree_gain.verdict == "better"
    assert verdicts(c, "ratios") == TOO_CLOSE
    assert c.tree_gain.change < step(c, "ratios", "boosting").change < 0
    assert abs(step(c, "ratios", "linear").change) < 0.1
    assert all(step(c, "only ratios, age", kind).change < 0.55 for kind in c.models)


def test_mutual_information_sees_the_bend_in_age(c):
    c.says("the engineer's ratios at the top", "ranks `age` below `cement`", "ranks it above")
    correlation, information = (c.ranking[name].abs() for name in c.ranking)
    assert set(correlation.nlargest(2).index) == set(information.nlargest(2).index) == {*c.ratios}
    assert correlation["age"] < correlation["cement"]
    assert information["age"] > information["cement"]


def test_the_ratios_take_the_credit(c):
    c.says("cement is the most important ingredient", "over 6 MPa", "less than half of one")
    before, after = (table.mean() for table in c.found.values())
    assert before[c.ingredients].idxmax() == "cement"
    assert (after / before)[["cement", "water", "slag"]].max() < 0.3
    assert after["water_binder"] > 6
    assert step(c, "no water_binder", "boosting").change < 0.5
    assert verdicts(c, "no age") == WORSE


def test_the_components(c):
    c.says("water against superplasticizer", "The last adds up everything", "clearly hurts both")
    first, last = c.summary.iloc[0][c.ingredients], c.summary.iloc[-1][c.ingredients]
    assert (first.idxmax(), first.idxmin()) == ("water", "superplasticizer")
    assert (last > 0).all() and c.summary["share of variance"].iloc[-1] < 0.01
    strength = c.summary["correlation with strength"].abs()
    assert strength.iloc[0] < 0.15 and strength.iloc[3] > 0.3
    assert abs(step(c, "all components", "linear").change) < 0.01
    assert verdicts(c, "first components") == WORSE


def test_the_first_exercise_has_one_right_answer(c):
    assert [name for name in c.candidates if c.has_a_new_order(name)] == ["all aggregate"]


def test_the_task_to_hand_in(c):
    board = c.scoreboard.loc[:"first components", ["linear", "boosting"]]  # without the exercises
    assert shuffled_error(c, c.boosting, c.raw) < board.min(axis=None) - 0.5
    assert shuffled_error(c, c.linear, c.raw) == pytest.approx(board.loc["raw", "linear"], abs=0.1)
    met = [c.mix.iloc[test].isin(c.mix.iloc[train]) for train, test in SHUFFLED.split(c.raw)]
    assert np.concatenate(met).mean() == pytest.approx(0.75, abs=0.02)


@FULL_RUN_ONLY
def test_other_parameters(c):
    other = chapter(13, rounds=10, keep=1, components=6, seed=1)
    change = other.scoreboard[["linear", "boosting"]] - c.scoreboard[["linear", "boosting"]]
    assert change.loc["raw", "boosting"] > 1
    assert change.loc["most important", "linear"] > 1
    assert change.loc["first components", "linear"] < -1
