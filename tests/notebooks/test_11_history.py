"""Chapter 11's history uses only what was known, its story is true, and its task can be done."""

import numpy as np
import pandas as pd
import pytest
from lessons import FULL_RUN_ONLY, chapter
from scoreboards import BETTER, TOO_CLOSE, step, verdicts
from sklearn.model_selection import TimeSeriesSplit, cross_val_score

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def c():
    return chapter(11)


def test_the_lag_and_the_rolling_average_are_what_a_clerk_would_have_counted(c):
    flights, lags = c.flights, c.last_time(c.flights)
    expected = {}
    for flight in flights.sample(60, random_state=0).itertuples():
        known = flights[flights["left"] < flight.scheduled - pd.Timedelta("1h")]
        same = known[(known["carrier"] == flight.carrier) & (known["flight"] == flight.flight)]
        lag = same.loc[same["left"].idxmax(), "left_late"] if len(same) else np.nan
        newest = known["left"].max()
        share = known.loc[known["left"] > newest - pd.Timedelta("2h"), "left_late"].mean()
        is_fresh = flight.asked - newest <= pd.Timedelta("2h")
        expected[flight.Index] = [lag, share if is_fresh else np.nan]
    found = pd.concat([lags, c.rolling], axis=1).loc[list(expected)]
    np.testing.assert_allclose(found, list(expected.values()), atol=1e-9)
    assert found.iloc[:, 1].isna().any()


def test_the_features_give_the_reference_aucs(c):
    """Logistic regression on the whole year, as computed apart from the chapter."""
    year = c.year.assign(whole_day=c.whole_day(c.year))
    reference = {"hour": 0.658, "recent": 0.726, "whole_day": 0.780, "departure_delay": 0.899}
    for name, auc in reference.items():
        columns = year[list(dict.fromkeys([*c.timetable, name]))]
        splits = TimeSeriesSplit(4)
        found = cross_val_score(c.logistic, columns, year["late"], cv=splits, scoring="roc_auc")
        assert found.mean() == pytest.approx(auc, abs=0.015), name


def test_the_count_gives_nothing_and_the_lag_little(c):
    c.says("The count gives no clear gain", "A small gain, not much beyond its margin")
    assert verdicts(c, "count") == TOO_CLOSE
    lag = step(c, "lag", "logistic")
    assert lag.margin < -lag.change < 2 * lag.margin


def test_stale_news_misleads_the_linear_model_at_dawn(c):
    c.says("the squares at dawn", "doubles logistic regression's gain", "worked round the fault")
    stale = c.stale.notna()
    assert (c.flights["hour"][stale] < 7).mean() > 0.9
    assert c.stale.mean() > 2 * c.rolling.mean()
    assert c.y[stale].mean() < c.y.mean() / 2
    gains = {kind: step(c, "rolling", kind).change for kind in c.models}
    stale_gains = {kind: step(c, "rolling, any age", kind).change for kind in c.models}
    assert gains["logistic"] / stale_gains["logistic"] == pytest.approx(2, abs=0.3)
    assert gains["boosting"] / stale_gains["boosting"] == pytest.approx(1, abs=0.05)


def test_one_idea_is_worth_more_than_the_model(c):
    c.says("about twice the whole timetable", "over ten times as much as changing the model")
    assert verdicts(c, "rolling") == BETTER
    swap = c.losses["timetable", "boosting"].mean() - c.losses["timetable", "logistic"].mean()
    for kind in c.models:
        gain = step(c, "rolling", kind).change
        assert gain / step(c, "timetable", kind).change == pytest.approx(2, abs=0.2)
        assert gain < -10 * abs(swap)


def test_two_leaks_score_well_and_erasing_catches_all_three(c):
    c.says("The first two clearly beat", "Nearly halving the loss", "nearly the same")
    assert verdicts(c, "leak: own_delay") == verdicts(c, "leak: whole_day") == BETTER
    losses = c.scoreboard[list(c.models)]
    shares = losses / losses.loc["rolling"]
    assert shares.loc["leak: own_delay"].between(0.5, 0.6).all()
    assert shares.loc["leak: by_timetable"].between(0.98, 1).all()
    unchanged = np.isclose(c.erased["with hindsight"], c.erased["at the time"])
    assert c.erased.index[unchanged].tolist() == ["lag", "rolling"]


def test_the_drawer(c):
    c.says("holds up on months", "worse than the bare timetable for both models")
    assert set(c.flights["scheduled"].dt.month) == set(range(1, 11))
    assert set(c.drawer["scheduled"].dt.month) == {11, 12}
    np.testing.assert_array_equal(c.past["recent"], c.rolling)
    for kind in c.models:
        assert c.final.loc["rolling", kind] < c.final.loc["timetable", kind] - 0.03
        assert c.final.loc["leak", kind] > c.final.loc["timetable", kind]


def test_the_share_so_far_today(c):
    c.says("by much less than `whole_day`", "the fault at dawn again")
    so_far = c.solve(2)["answer"](c.flights)
    assert verdicts(c, "so far today") == BETTER
    for kind in c.models:
        leak = step(c, "leak: whole_day", kind, against="timetable")
        assert step(c, "so far today", kind).change > leak.change / 2
    assert so_far[c.flights["hour"] < 6.5].mean() > 2 * so_far.median()


def test_the_exercise_refuses_a_leak(c):
    assert not c.is_right(c.whole_day)


def still_waiting(flights):
    """Those that had become overdue by the prediction time, less those of them that had left."""
    overdue_from = flights["scheduled"] + pd.Timedelta("15min")
    overdue = ~(flights["left"] <= overdue_from)
    became = overdue_from[overdue].sort_values().searchsorted(flights["asked"])
    left = flights["left"][overdue].dropna().sort_values().searchsorted(flights["asked"])
    return pd.Series(became - left, flights.index)


def test_the_task_to_hand_in(c):
    flights, waiting = c.flights, still_waiting(c.flights)
    for flight in flights[waiting > 0].sample(5, random_state=0).itertuples():
        then = flights.assign(left=flights["left"].where(flights["left"] < flight.asked))
        overdue = flights["scheduled"] + pd.Timedelta("15min") < flight.asked
        counted = (overdue & then["left"].isna()).sum()
        assert waiting[flight.Index] == still_waiting(then)[flight.Index] == counted
    for kind, model in c.models.items():
        losses = c.judge(model, c.timetable.assign(recent=c.rolling, waiting=waiting))
        assert -0.01 < (losses - c.losses["rolling", kind]).mean() < 0


@FULL_RUN_ONLY
def test_other_parameters(c):
    other = chapter(11, notice="3h", window="30min", example="2013-01-01 00:00", first_month=9)
    assert other.ours["asked"] == pd.Timestamp("2013-01-01 02:29")
    assert len(other.splits) == 2
    assert other.final.loc["rolling", "logistic"] > c.final.loc["rolling", "logistic"]
    assert len(other.figures) == len(c.figures)
