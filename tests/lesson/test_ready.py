"""What chapters 1 to 6 get of a table, and what they say about it."""

import numpy as np
import pandas as pd
import pytest
from support import curved_table

from featurebook import InputError
from featurebook.lesson import begin


def test_the_banknotes_come_whole(banknotes):
    X, y = banknotes
    table = begin({}).table()
    pd.testing.assert_frame_equal(table.drop(columns="class"), X)
    assert table["class"].tolist() == y.tolist()


def test_rows_have_no_gap_and_no_wild_value(run_on, capsys):
    table = curved_table().assign(words=["a", "b", "c"] * 100)
    table.loc[0, "m0"] = np.nan
    table.loc[1, "m1"] = 54_321
    table.loc[::2, "m2"] = np.nan  # not worth half of the rows
    rows = run_on(table).table()
    assert list(rows) == ["m0", "m1", "m3", "class"]
    np.testing.assert_allclose(rows.m0, table.m0[1:])
    assert rows.m1.max() == pytest.approx(table.m1.drop([0, 1]).max())
    said = capsys.readouterr().out
    assert "Of the 300 rows, 299" in said and "1 wild value" in said


def test_a_far_off_column_is_measured_from_nearby(run_on, capsys):
    table = curved_table()
    rows = run_on(table.assign(m0=table.m0 + 1.7e9)).table()
    np.testing.assert_allclose(rows.m0, table.m0, atol=1e-6)
    assert "‘m0’ from 1700000000" in capsys.readouterr().out


def test_the_columns_are_the_roles_and_those_that_part_the_classes(run_on):
    table = curved_table(columns=12)
    table["m7"] += table["class"]
    columns = run_on(table).table().columns
    assert len(columns) == 6
    assert {"m0", "m1", "m11", "m7"} < set(columns)


def test_a_large_table_is_sampled_from_end_to_end_and_keeps_a_rare_class(run_on, capsys):
    table = curved_table(20_000).assign(**{"class": np.arange(20_000) % 1000 == 7})
    rows = run_on(table.sort_values("m0")).table()
    assert rows["class"].value_counts().tolist() == [1998, 20]
    assert rows.m0.mean() == pytest.approx(table.m0.mean(), abs=0.1)
    assert "picked at random" in capsys.readouterr().out


def test_of_many_classes_the_largest_are_kept(run_on, capsys):
    labels = np.repeat(list("abcdefgh"), [12, 14, 40, 41, 42, 43, 44, 45])
    rows = run_on(curved_table(len(labels)).assign(**{"class": labels})).table()
    assert rows["class"].cat.categories.tolist() == list("cdefgh")
    assert "Of the 8 classes, the 6 largest" in capsys.readouterr().out


def test_random_folds_never_part_a_subject(run_on):
    table = curved_table(600).assign(patient_id=[f"p{row // 4}" for row in range(600)])
    rows = run_on(table, group="patient_id").table()
    patients = rows.m0.round(9).map(table.set_index(table.m0.round(9))["patient_id"])
    assert len(rows) == patients.nunique() == 150


def test_scores_that_ignore_time_are_not_to_be_quoted(run_on, capsys):
    run_on(curved_table().assign(day=pd.date_range("2020", periods=300))).table()
    assert "in order of ‘day’, but the lessons deal rows at random" in capsys.readouterr().out


def test_thinning_draws_from_the_whole_table():
    points = begin({}).thin(pd.DataFrame({"row": range(50_000)}))
    assert len(points) == 3000
    assert points.row.mean() == pytest.approx(25_000, rel=0.05)


UNFIT = {
    "two numbers": curved_table().drop(columns=["m1", "m2"]),
    "no numbers": curved_table().gt(0).replace({True: "high", False: "low"}),
    "a numeric target": curved_table().drop(columns="class").rename(columns={"m3": "class"}),
    "no complete row": curved_table(columns=3).mask(np.tile(np.eye(3, 4, dtype=bool), (100, 1))),
    "few rows": curved_table(30),
    "a tiny second class": curved_table().assign(**{"class": np.arange(300) < 7}),
}


@pytest.mark.parametrize("kind", UNFIT)
def test_an_unfit_table_is_refused_in_one_sentence(run_on, kind):
    run = run_on(UNFIT[kind], target="class")  # the capstone can still use it
    with pytest.raises(InputError, match=r"^Chapters 1 to 6 need [^.]*‘table.csv’ lacks[^.]*\.$"):
        run.table()
