"""Numbers and dates, as people write them."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from featurebook import InputError
from featurebook.tables.numbers import parse_number


@pytest.fixture
def column(read):
    """Read cells as one column of a file, beside a class."""

    def column(cells, separator=";", **options):
        frame = pd.DataFrame({"v": cells, "kind": [["x", "y"][i % 2] for i in range(len(cells))]})
        return read(frame.to_csv(index=False, sep=separator), **options).v

    return column


WRITTEN = {
    "$4,774.62": 4774.62,
    "-$5.5": -5.5,
    "$-5.5": -5.5,
    "($1,200.50)": -1200.5,
    "$ (12.5)": -12.5,
    "$ -": 0,
    "1.234,5 €": 1234.5,
    "EUR 12,5": 12.5,
    "1\xa0234,5": 1234.5,
    "1'234.5": 1234.5,
    "₹1,23,456.5": 123456.5,
    "1.234.567": 1234567,
    "30.1%": 30.1,
    "(2.5%)": -2.5,
    "4.5-": -4.5,
    "+.5": 0.5,
    "1,5E−3": 0.0015,
    "7.5 kg": 7.5,
    "0,125": 0.125,
    "53.3kg": 53.3,
    "165.79 zł": 165.79,
    "12,5 m²": 12.5,
    "00:55:46": 3346,
    "30:00:05.5": 108_005.5,
    "1 days 00:00:05": 86_405,
    "-0:05:00": -300,
}


@pytest.mark.parametrize("cell", WRITTEN)
def test_a_dressed_number(column, cell):
    assert column([cell] * 5).tolist() == [WRITTEN[cell]] * 5


@pytest.mark.parametrize(
    "cell",
    [
        "1,23,4",
        "12 34",
        "--5",
        "(-5)",
        "<0.1",
        "1.2.3",
        "0x1f",
        "3-4",
        "$",
        "1_000",
        "5²",
        "4th",
        "12B",
    ],
)
def test_what_is_no_number(cell):
    assert parse_number(cell) is None


STYLES = {
    "thousands": "{:,.2f}".format,
    "continental": lambda v: f"{v:,.2f}".translate(str.maketrans(",.", ".,")),
    "accounts": lambda v: f"(£{-v:,.2f})" if v < 0 else f"£{v:,.2f}",
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("separator", ",;\t")
def test_any_number_comes_back_as_it_was(column, style, separator):
    random = np.random.default_rng(0)
    values = (random.normal(size=300) * 10 ** random.uniform(0, 9, 300)).round(2)
    assert_array_equal(column(list(map(STYLES[style], values)), separator), values)


@pytest.mark.parametrize(("mark", "decimal"), [(".", "comma"), (",", "point")])
@pytest.mark.parametrize("separator", ",;")
def test_thousands_beside_small_whole_numbers(column, mark, decimal, separator):
    values = [15, 55779, 7, 78080, 59, 1200] * 5
    cells = [f"{value:,}".replace(",", mark) for value in values]
    assert column(cells, separator, decimal=decimal).tolist() == values
    assert column([*cells, *[f"1{mark}200{mark}000"] * 2], separator)[:30].tolist() == values


@pytest.mark.parametrize("odd", ["-999", "2", "12,5"])
@pytest.mark.parametrize("place", [0, 150, 300])
def test_one_odd_cell_never_turns_fractions_into_thousands(column, odd, place):
    cells = [f"{value:.3f}" for value in np.random.default_rng(0).uniform(1, 9, 300)]
    cells.insert(place, odd)
    assert column(cells, ",").tolist() == [float(cell.replace(",", ".")) for cell in cells]


def test_three_decimals_throughout_are_fractions(column):
    assert column(["1.234", "15.000", "7.250"]).tolist() == [1.234, 15, 7.25]


def test_the_other_cells_of_a_column_settle_its_mark(column):
    assert column(["1,234", "0,5", "2"]).tolist() == [1.234, 0.5, 2]
    assert column(["1,234", "0.5", "2.5"]).tolist() == [1234, 0.5, 2.5]
    assert column(["1.234", "0,5", "2,5"]).tolist() == [1234, 0.5, 2.5]


def test_the_other_columns_settle_it_next(read):
    assert read("a;b\n" + "0,5;1.234\n1,5;974\n" * 3).b[0] == 1234
    assert read("a;b\n" + "0.5;1.234\n1.5;974\n" * 3).b[0] == 1.234
    assert read("a;b\n" + "1;1.234\n1;974\n" * 300 + "0,5;1\n1,5;2\n").b[0] == 1234


def test_between_commas_too_the_other_columns_may_show_thousands(read):
    assert read("a,b\n" + '"0,5",1.234\n"1,5",974\n' * 3).b[0] == 1234
    assert read("a,b\n" + "1.200.000,1.234\n7,974\n" * 3).b[0] == 1234


def test_and_failing_that_the_user(column):
    with pytest.raises(InputError, match=r"'1,234'.*`decimal`"):
        column(["1,234", "974"])
    assert column(["1,234", "974"], decimal="point")[0] == 1234
    assert column(["1,234", "974"], decimal="comma")[0] == 1.234
    assert column(["1.234", "974"], decimal="comma")[0] == 1234


MIXED_UNITS = [("${}", "€5"), ("{}%", "0.5"), ("{} kg", "300 g"), ("{}kg", "3lb"), ("{}", "62.2 k")]
MIXED_UNITS += [("{} k", "77645"), ("${}", "$62k")]


@pytest.mark.parametrize(("usual", "odd"), MIXED_UNITS)
def test_mixed_units_are_refused(column, usual, odd):
    with pytest.raises(InputError, match=re.escape(f"line 32: '{odd}' is not in the same unit")):
        column([*(usual.format(i + 1.5) for i in range(30)), odd])


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2", "3+"] * 9,
        ["1 year", "2 years", "10+ years"] * 9,
        ["250.1", "V57", "E9", "V1"],
    ],
)
def test_levels_and_codes_that_look_like_numbers_stay_text(column, cells):
    assert column(cells).tolist() == cells


DATES = pd.Series(pd.Timestamp("2023-01-05 00:30") + pd.to_timedelta(range(0, 9000, 299), "h"))
DAY_FORMS = [
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%y",
    "%d.%m.%Y",
    "%Y/%m/%d",
    "%d-%b-%y",
    "%B %d, %Y",
    "%a, %d %b %Y",
]
CLOCK_FORMS = [
    "%Y-%m-%d %H:%M",
    "%Y-%m-%dT%H:%M:%S+02:00",
    "%m/%d/%Y %I:%M %p",
    "%d.%m.%Y %H:%M:%S",
]


@pytest.mark.parametrize("form", DAY_FORMS + CLOCK_FORMS)
def test_a_written_date(column, form):
    expected = DATES.dt.normalize() if form in DAY_FORMS else DATES
    dates = column([*DATES.dt.strftime(form), "-"])
    assert dates[:-1].dt.tz_localize(None).tolist() == expected.tolist() and dates.isna().iloc[-1]


def test_dates_that_could_be_either_way_round_are_not_guessed(prepare):
    cells = [f"0{day}/0{month}/2024" for day in range(1, 6) for month in range(1, 7)]
    frame = pd.DataFrame({"when": cells, "x": np.arange(30) / 7, "class": [0, 1, 1] * 10})
    for odd in ([], ["13/01/2024"]):  # one cell is no proof
        with pytest.raises(InputError, match=r"'when', line 3: '01/02/2024'.*`dates`"):
            prepare(frame.assign(when=[*cells[: 30 - len(odd)], *odd]))
    assert prepare(frame, dates="day-first").X.when[1] == pd.Timestamp("2024-02-01")
    assert prepare(frame, dates="month-first").X.when[1] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize("years", [(1945, 1999), (1945, 1968), (1985, 2012), (2021, 2033)])
def test_the_century_comes_from_the_column_and_is_said(prepare, years):
    days = pd.date_range(f"{years[0]}-01-20", f"{years[1]}-12-20", periods=60).normalize()
    frame = pd.DataFrame({"born": days.strftime("%d/%m/%y"), "class": [0, 1] * 30})
    dataset = prepare(frame)
    assert dataset.X.born.tolist() == days.tolist()
    assert f"The years in ‘born’ are read as {years[0]} to {years[1]}." in dataset.notes


@pytest.mark.parametrize(
    ("cell", "day"),
    [
        ("Dec-11", "2011-12-01"),
        ("3 Sept 2024", "2024-09-03"),
        ("Sept. 3rd, 2024", "2024-09-03"),
        ("SEPT-24", "2024-09-01"),
        ("03.09.2024", "2024-09-03"),
    ],
)
def test_other_ways_to_write_a_day(column, cell, day):
    assert column([cell] * 3).tolist() == [pd.Timestamp(day)] * 3


def test_minutes_and_seconds_beside_hours(column):
    assert column(["55:46", "1:02:03"]).tolist() == [3346, 3723]


def test_times_of_day_are_dates_and_not_durations(column):
    assert column(["09:15", "17:40", "01:05"]).dt.hour.tolist() == [9, 17, 1]


def test_full_precision_is_kept(column):
    values = np.random.default_rng(0).normal(size=50) * 1e-7
    assert_allclose(column([*map(repr, values.tolist()), "None"])[:-1], values, rtol=0)
