"""The parts of dates, and what may be used when later rows are predicted from earlier ones."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from featurebook.features.preparation import PrepareColumns
from featurebook.features.table_recipe import TableRecipe

ROWS = 3000


def moments(start, days, rows=ROWS):
    hours = np.random.default_rng(0).integers(24 * days, size=rows)
    return pd.Series(pd.Timestamp(start) + pd.to_timedelta(hours, unit="h"), name="when")


def stems(preparation):
    return list(dict.fromkeys(name.split("=")[0] for name in preparation.get_feature_names_out()))


def test_the_parts_are_those_of_pandas():
    when = moments("2022-06-01", 500)
    preparation = PrepareColumns()
    found = preparation.fit_transform(when.to_frame())
    assert_allclose(found["when_year"], when.dt.year)
    assert_allclose(found["when_hour"], when.dt.hour)
    assert_allclose(found["when_day_of_year"], when.dt.day_of_year)
    for part, names in {"month": when.dt.month_name(), "weekday": when.dt.day_name()}.items():
        expected = pd.get_dummies(names.str[:3]).add_prefix(f"when_{part}=")
        assert_allclose(found.filter(like=part)[list(expected)], expected)

    said = {item.name: item for item in preparation.formulas_}
    assert said["when_weekday=Mon"].words == "when is on a Monday"
    assert said["when_month=Dec"].opposite == "when is not in December"
    cycles = [name for name, item in said.items() if item.kind == "cycle"]
    assert cycles == ["when_day_of_year", "when_hour"]


def test_a_zone_keeps_its_own_clock_and_a_gap_is_filled():
    when = pd.Series(pd.to_datetime(["2024-03-01 09:00", "2024-03-01 11:00", None]), name="when")
    found = PrepareColumns().fit_transform(when.dt.tz_localize("Asia/Tokyo").to_frame())
    assert found.to_dict("list") == {"when_hour": [9, 11, 10], "when_missing": [0, 0, 1]}


def test_pythons_own_dates_are_dates():
    days = moments("2022-06-01", 500).dt.normalize()
    found = PrepareColumns().fit_transform(days.dt.date.to_frame())
    assert found.equals(PrepareColumns().fit_transform(days.to_frame()))


def test_monthly_dates_have_no_weekday():
    X = pd.DataFrame({"when": pd.date_range("2020-01-01", periods=30, freq="MS")})
    assert stems(PrepareColumns().fit(X)) == ["when_year", "when_month"]


def test_days_between_two_dates_count_from_the_earlier():
    ordered = moments("2024-01-01", 100)
    wait = np.arange(ROWS) % 40 / 4
    shipped = ordered + pd.to_timedelta(wait, unit="D")
    clock = moments("1900-01-01", 1)
    X = pd.DataFrame({"shipped": shipped, "ordered": ordered, "opens": clock})
    spans = PrepareColumns().fit_transform(X).filter(like="days_from")
    assert list(spans) == ["days_from_ordered_to_shipped"]
    assert_allclose(spans.iloc[:, 0], wait)


@pytest.mark.parametrize(
    ("start", "days", "parts"),
    [
        ("2013-01-01", 1, []),
        ("2013-01-01", 9, ["hour"]),
        ("2013-01-01", 304, ["weekday", "hour"]),
        ("2012-07-01", 500, ["weekday", "hour"]),
        ("2012-01-01", 731, ["month", "day_of_year", "weekday", "hour"]),
        ("2000-05-01", 5000, ["month", "day_of_year", "weekday", "hour"]),
    ],
)
def test_forward_in_time_a_part_must_have_come_round(start, days, parts):
    when = moments(start, days)
    preparation = PrepareColumns().fit(when.to_frame(), times=when)
    assert stems(preparation) == [f"when_{part}" for part in parts]
    everything = stems(PrepareColumns().fit(when.to_frame()))
    assert [name for name in everything if name not in preparation.left_out_] == stems(preparation)


@pytest.mark.parametrize("rows", [200, ROWS])
@pytest.mark.parametrize("start", ["2013-01-01", "2012-08-01"])
def test_whatever_only_counts_time_is_left_out_and_nothing_else(start, rows):
    when = moments(start, 304, rows)
    random = np.random.default_rng(1)
    days = (when - when.min()).dt.days
    counters = {
        "month": when.dt.month,
        "day": when.dt.day,
        "day_in_utc": (when + pd.Timedelta(hours=5)).dt.day,
        "week": when.dt.isocalendar().week.astype(float).mask(days % 9 == 0),
        "month_name": when.dt.month_name(),
        "ticket": days * 100 + random.integers(300, size=rows),
        "days_left": 400 - days,
    }
    others = {
        "hour": when.dt.hour,
        "weekday": when.dt.day_of_week,
        "noise": random.normal(size=rows),
        "rising_price": days / 100 + random.normal(size=rows),
        "storm": (days % 100 == 50) * 30.0,
        "seldom": (random.random(rows) < 0.02) * 5.0,
        "new_policy": days > 150,
        "carrier": random.choice(list("abcdef"), rows),
    }
    X = pd.DataFrame(counters | others)
    assert list(PrepareColumns().fit(X, times=when).left_out_) == list(counters)
    assert PrepareColumns().fit(X).left_out_ == {}


def test_a_time_that_is_a_number_is_left_out_and_the_order_within_it_says_nothing():
    X = pd.DataFrame({"year": np.repeat([2020, 2021], 100), "size": np.tile(np.arange(100), 2)})
    assert list(PrepareColumns().fit(X, times=X.year).left_out_) == ["year"]


@pytest.mark.parametrize("earlier_rows", [0, 100_000])
def test_a_year_that_has_only_just_turned_counts_time(earlier_rows):
    when = pd.concat([moments("2012-01-02", 366), moments("2012-01-02", 300, earlier_rows)])
    X = pd.DataFrame({"year": when.dt.year})
    assert 0 < (X.year == 2013).mean() < 0.005
    assert list(PrepareColumns().fit(X, times=when).left_out_) == ["year"]


def test_the_days_since_a_fixed_date_count_time():
    when = moments("2013-01-01", 304)
    X = pd.DataFrame({"when": when, "opened": pd.Timestamp("2010-01-01")})
    assert "days_from_opened_to_when" in stems(PrepareColumns().fit(X))
    assert "days_from_opened_to_when" in PrepareColumns().fit(X, times=when).left_out_


def test_a_year_stops_at_the_last_one_seen():
    X = moments("2000-01-01", 3650).to_frame("joined")
    preparation = PrepareColumns().fit(X)
    later = pd.DataFrame({"joined": pd.to_datetime(["2005-05-05", "2012-05-05"])})
    assert preparation.transform(later)["joined_year"].tolist() == [2005, 2009]


def test_a_column_that_counts_time_takes_no_role_and_may_leave_nothing():
    when = moments("2013-01-01", 304)
    X = pd.DataFrame({"month": when.dt.month, "a": when.dt.hour, "b": when.dt.hour % 7})
    y = np.arange(ROWS) % 2
    recipe = TableRecipe("month", "auto", "auto").fit(X, y, times=when)
    assert recipe.predictor_ in ("a", "b")
    assert TableRecipe().fit_transform(X[["month"]], y, times=when).shape == (ROWS, 0)
