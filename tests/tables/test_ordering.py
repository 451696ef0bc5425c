"""Rows of one subject, and rows in order of time."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from support import curved_table

from featurebook import InputError

TABLE = curved_table()
ROWS = np.arange(300)
WEEKLY = pd.Timestamp("2020-01-01 09:00") + pd.to_timedelta(ROWS * 173, "h")
DATED = TABLE.assign(when=WEEKLY)


def test_a_repeating_identifier_is_the_group(prepare):
    frame = TABLE.assign(id=ROWS, customer_id=[f"C{i % 50:02}" for i in ROWS])
    frame.loc[0, "class"] = None
    dataset = prepare(frame)
    assert dataset.groups.name == "customer_id"
    assert_array_equal(dataset.groups, ROWS[1:] % 50)
    assert "‘customer_id’ stay on the same side of every split (50 groups)" in dataset.notes[-1]
    assert prepare(frame, group="none").groups is None


def test_rows_with_no_identifier_are_each_alone(prepare):
    groups = prepare(TABLE.assign(customer_id=np.where(ROWS < 10, np.nan, ROWS % 50))).groups
    assert groups.nunique() == 60 and groups[:10].is_unique


def test_of_nested_identifiers_the_wider_is_the_group(prepare):
    frame = TABLE.assign(order_id=ROWS // 2, customer_id=ROWS // 6, product_id=ROWS % 23)
    dataset = prepare(frame)
    assert dataset.groups.name == "customer_id"
    assert list(dataset.codes) == ["order_id", "customer_id"]
    assert dataset.codes.customer_id.tolist() == frame.customer_id.astype(str).tolist()


def test_a_repeating_code_that_is_not_the_group_is_an_input(prepare):
    frame = TABLE.assign(id=ROWS, customer_id=ROWS // 6, product_id=ROWS % 23)
    dataset = prepare(frame)
    assert list(dataset.X)[4:] == ["product_id"] and dataset.X.product_id.nunique() == 23
    assert list(dataset.identifiers) == ["id", "customer_id", "product_id"]
    assert "product_id" not in prepare(frame, id="product_id").X
    assert list(prepare(frame, group="none").X)[4:] == ["customer_id", "product_id"]


def test_a_code_named_as_a_category_is_not_the_group(prepare):
    dataset = prepare(TABLE.assign(customer_id=ROWS // 6), categories="customer_id")
    assert dataset.groups is None and dataset.codes.shape == (300, 0) and "customer_id" in dataset.X


@pytest.mark.parametrize(
    "columns",
    [{"id": ROWS}, {"Unnamed: 0": ROWS % 150}, {"customer_id": np.where(ROWS < 200, 0, ROWS)}],
)
def test_what_is_no_group(prepare, columns):
    assert prepare(TABLE.assign(**columns)).groups is None


def test_a_named_group_is_no_input(prepare):
    dataset = prepare(TABLE.assign(site=list("abcdef") * 50), group="SITE")
    assert_array_equal(dataset.groups, ROWS % 6)
    assert "site" not in dataset.X and "site" in dataset.identifiers


@pytest.mark.parametrize("order", [ROWS, ROWS[::-1], [*range(1, 20), 0, *range(20, 300)]])
def test_a_table_in_date_order_is_scored_forward(prepare, order):
    dataset = prepare(DATED.iloc[order])
    assert dataset.times.name == "when" and dataset.times.tolist() == WEEKLY[order].tolist()
    assert list(dataset.X)[4:] == ["when"]
    assert "in order of ‘when’" in dataset.notes[-1]


@pytest.mark.parametrize(
    ("frame", "parameters"),
    [
        (DATED.sample(frac=1, random_state=0), {}),
        (DATED.sort_values(["class", "when"]), {}),
        (DATED.rename(columns={"when": "DateOfBirth"}), {}),
        (DATED, {"time": "none"}),
    ],
)
def test_what_is_not_scored_forward(prepare, frame, parameters):
    dataset = prepare(frame, **parameters)
    assert dataset.times is None and len(dataset.X.columns) == 5


def test_a_sorted_year_is_pointed_out_and_can_be_named(prepare):
    frame = TABLE.assign(year=2000 + ROWS // 50)
    automatic = prepare(frame)
    assert automatic.times is None and "year" in automatic.X and "`time`" in automatic.notes[-1]
    named = prepare(frame.sample(frac=1, random_state=0), time="year")
    assert named.times.name == "year"
    assert named.set_aside == {"year": "used only to order the rows"}


def test_a_row_with_no_time_is_kept_as_the_earliest(prepare):
    dataset = prepare(DATED.assign(when=WEEKLY.where(ROWS != 200)))
    assert dataset.times[200] == WEEKLY[0] and "empty in 1 row" in dataset.notes[-1]


def test_an_ignored_date_can_still_be_the_time(prepare):
    frame = TABLE.assign(when=WEEKLY.strftime("%d/%m/%Y %H:%M"))
    dataset = prepare(frame, ignore="when", time="when")
    assert dataset.times.tolist() == WEEKLY.tolist() and dataset.X.shape[1] == 4


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"target": "class", "group": "class"}, "`group` cannot be 'class'"),
        ({"group": "sight"}, "Did you mean 'site'"),
        ({"group": "site"}, "5 folds need more than the 3 groups of 'site'"),
        ({"time": "site"}, "`time` cannot be 'site', which holds text"),
        ({"time": "k"}, "never changes"),
    ],
)
def test_refusals(prepare, parameters, message):
    with pytest.raises(InputError, match=message):
        prepare(TABLE.assign(site=list("abc") * 100, k=1), **parameters)
