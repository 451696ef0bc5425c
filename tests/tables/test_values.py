"""Numbers and dates, as people write them."""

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
}


@pytest.mark.parametrize("cell", WRITTEN)
def test_a_dressed_number(column, cell):
    assert column([cell] * 5).tolist() == [WRITTEN[cell]] * 5


@pytest.mark.parametrize(
    "cell", ["1,23,4", "12 34", "--5", "(-5)", "<0.1", "1.2.3", "0x1f", "3-4", "$", "1_000", "5²"]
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


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("separator", ",;")
def test_thousands_beside_small_whole_numbers(column, mark, separator):
    values = [15, 55779, 7, 78080, 59, 1200] * 5
    cells = [f"{value:,}".replace(",", mark) for value in values]
    assert column(cells, separator).tolist() == values


def test_three_decimals_throughout_are_fractions(column):
    assert column(["1.234", "15.000", "7.250"]).tolist() == [1.234, 15, 7.25]


def test_the_other_cells_of_a_column_settle_its_mark(column):
    assert column(["1,234", "0,5", "2"]).tolist() == [1.234, 0.5, 2]
    assert column(["1,234", "0.5", "2"]).tolist() == [1234, 0.5, 2]
    assert column(["1.234", "0,5", "2"]).tolist() == [1234, 0.5, 2]


def test_the_other_columns_settle_it_next(read):
    assert read("a;b\n" + "0,5;1.234\n1,5;974\n" * 3).b[0] == 1234
    assert read("a;b\n" + "0.5;1.234\n1.5;974\n" * 3).b[0] == 1.234


def test_and_failing_that_the_user(column):
    with pytest.raises(InputError, match=r"'1,234'.*`decimal`"):
        column(["1,234", "974"])
    assert column(["1,234", "974"], decimal="point")[0] == 1234
    assert column(["1,234", "974"], decimal="comma")[0] == 1.234
    assert column(["1.234", "974"], decimal="comma")[0] == 1234


@pytest.mark.parametrize(("usual", "odd"), [("${}", "€5"), ("{}%", "0.5"), ("{} kg", "300 g")])
def test_mixed_units_are_refused(column, usual, odd):
    with pytest.raises(InputError, match=f"line 32: '{odd}' is not in the same unit"):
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
DAY_FORMS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%y", "%B %d, %Y"]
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
    assert dates[:-1].tolist() == expected.tolist() and dates.isna().iloc[-1]


def test_dates_that_could_be_either_way_round_are_not_guessed(prepare):
    cells = [f"0{day}/0{month}/2024" for day in range(1, 6) for month in range(1, 7)]
    frame = pd.DataFrame({"when": cells, "x": np.arange(30) / 7, "class": [0, 1, 1] * 10})
    assert "2024-03-31" in prepare(frame).set_aside["when"]


def test_full_precision_is_kept(column):
    values = np.random.default_rng(0).normal(size=50) * 1e-7
    assert_allclose(column([*map(repr, values.tolist()), "None"])[:-1], values, rtol=0)
