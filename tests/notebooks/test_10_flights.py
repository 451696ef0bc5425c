"""Chapter 10's story is true, and its task can be done."""

import numpy as np
import pytest
from lessons import FULL_RUN_ONLY, cells_of, chapter
from scoreboards import BETTER, TOO_CLOSE, step, verdicts

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def c():
    return chapter(10)


def test_every_split_predicts_later_rows_and_the_drawer_stays_shut(c):
    scheduled = c.flights["scheduled"]
    assert scheduled.dt.month.max() == 10
    assert len(c.splits) == 8
    for train, test in c.splits:
        assert scheduled.iloc[train].max() < scheduled.iloc[test].min()


def test_delays_pile_up(c):
    c.says("More than one flight in five", "about tripled by five o'clock", "fairly calm")
    assert 0.2 < c.y.mean() < 0.25
    weekdays = c.by_hour.drop(columns=["Saturday", "Sunday"]).mean(axis=1)
    assert 2.7 < weekdays[17] / weekdays[6] < 3.7
    assert c.by_hour.max().idxmin() == "Saturday"


def test_the_hour_helps_and_the_weekday_is_unproven(c):
    c.says("several times as much as swapping", "84,000 flights", "only 44 Thursdays")
    assert verdicts(c, "hour") == BETTER
    swap = c.losses["hour", "logistic"].mean() - c.losses["hour", "boosting"].mean()
    assert -step(c, "hour", "logistic").change > 3 * abs(swap)
    assert verdicts(c, "hour, weekday") == TOO_CLOSE
    assert all(step(c, "hour, weekday", kind).change < 0 for kind in c.models)
    assert round(len(c.flights), -3) == 84_000
    assert c.when.date[c.weekday == "Thursday"].nunique() == 44


def test_sines_mend_a_midnight_in_the_rush(c):
    c.says("most of what the hour gave it", "win it all back", "do no better", "hardly notices")
    lost, gained = step(c, "UTC number", "logistic"), step(c, "hour", "logistic")
    assert lost.verdict == "worse"
    assert lost.change > -gained.change / 2
    assert step(c, "UTC sines", "logistic").change <= -lost.change
    assert verdicts(c, "UTC splines") == verdicts(c, "UTC category") == TOO_CLOSE
    for name in ("UTC number", "UTC sines", "UTC splines", "UTC category"):
        assert abs(step(c, name, "boosting").change) < 0.002


def test_the_cyclic_encodings_end_where_they_begin(c):
    for encode in (c.waves, c.splines):
        basis = encode(c.clock)
        np.testing.assert_allclose(basis.iloc[0], basis.iloc[-1], atol=1e-9)


def test_only_the_slopes_let_southwest_catch_up(c):
    c.says("Southwest (WN) begins well and catches it up", "gain is too close to call")
    one, each = (c.observed_and_fitted(columns, c.groups).unstack() for columns in c.fits.values())
    shares = {"observed": one["observed"], "one": one["fitted"], "each": each["fitted"]}
    lead = {name: share["FL"] - share["WN"] for name, share in shares.items()}
    assert lead["observed"][6] > 0.15 and abs(lead["observed"][18]) < 0.02
    assert lead["one"][18] > 0.1 and abs(lead["each"][18]) < 0.02
    assert step(c, "hour, slopes", "logistic").verdict == "too close to call"
    assert step(c, "hour, slopes", "boosting").change >= 0


def test_shuffled_folds_flatter_the_day(c):
    c.says("as good a find as the hour", "worse in seven months of the eight")
    assert c.promise.verdict == "better"
    assert c.promise.change == pytest.approx(step(c, "hour", "boosting").change, abs=0.005)
    assert (c.losses["hour, day", "boosting"] > c.losses["hour", "boosting"]).sum() == 7


def test_the_holidays_bring_no_clear_gain(c):
    c.says("It brings no clear gain")
    c.solve(2)
    assert verdicts(c, "hour, holiday") == TOO_CLOSE


def test_the_task_to_hand_in(c):
    hour_of_week = c.when.day_of_week * 24 + c.hour
    encodings = {
        "sines": c.waves(hour_of_week, period=168),
        "7 splines": c.splines(hour_of_week, period=168, humps=7),
        "28 splines": c.splines(hour_of_week, period=168, humps=28),
    }
    c.says("Set `every = 1`")
    month = c.when.month
    splits = [(np.flatnonzero(month < m), np.flatnonzero(month == m)) for m in c.predicted]
    before = c.judge(c.logistic, c.with_hour.assign(weekday=c.weekday), splits)
    found = {}
    for name, columns in encodings.items():
        losses = c.judge(c.logistic, c.no_time.join(columns), splits)
        change = c.compare(losses - before, c.test_ratio)
        found[name] = change.verdict
    # The first two are too smooth to rise and fall within a day.
    assert found == {"sines": "worse", "7 splines": "worse", "28 splines": "too close to call"}


def test_the_seed_changes_the_line_about_shuffled_folds(c):
    (cell,) = (cell for cell in cells_of(c.path, "code") if "shuffled =" in cell.source)
    _, printed = c.run_more("seed = 1\n" + cell.source.partition("record(")[0])
    assert printed.startswith("on shuffled folds") and printed != cell.outputs[0].text


@FULL_RUN_ONLY
def test_other_parameters(c):
    run = chapter.__wrapped__  # a list cannot be a key of the cache
    other = run(
        10, late_after=60, first_month=9, every=9, humps=4, two_carriers=["AA", "US"], seed=1
    )
    assert [line.get_label() for line in other.axes[0].lines[:2]] == ["AA", "US"]
    assert other.y.mean() < c.y.mean() / 2
    assert len(other.splits) == 2
    assert len(other.splits[-1][1]) == pytest.approx(len(c.splits[-1][1]) / 3, abs=1)
    assert other.splines(other.clock).shape[1] == 4
    assert len(other.figures) == len(c.figures)
