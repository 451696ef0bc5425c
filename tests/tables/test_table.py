"""Choosing the class, setting columns aside, and refusing tables that cannot work."""

import numpy as np
import pandas as pd
import pytest
from support import curved_table

from featurebook import InputError
from featurebook.parameters import complete
from featurebook.tables.dataset import open_table

TABLE = curved_table().sort_values("class", ignore_index=True)
RANDOM = np.random.default_rng(0)


@pytest.fixture
def prepare(tmp_path):
    def prepare(frame, **parameters):
        frame.to_csv(tmp_path / "t.csv", index=False)
        parameters = complete({"data": str(tmp_path / "t.csv")} | parameters)
        table = open_table(parameters)
        table.roles(parameters)
        return table

    return prepare


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("Unnamed: 0", np.arange(300) * 3 % 500, "a row number or ID"),
        ("n", RANDOM.permutation(300), "a row number or ID"),
        ("n", np.cumsum(RANDOM.integers(1, 99, 300)), "a row number or ID"),
        ("n", np.arange(300) % 170, "a row number or ID"),
        ("PatientId", RANDOM.integers(50, size=300), "a row number or ID"),
        ("when", pd.date_range("2020", periods=300), "a date"),
        ("when", pd.date_range("2020", periods=300).strftime("%d.%m.%Y"), "a date"),
        ("note", ["a", "b", "c"] * 100, "text"),
        ("k", 1.5, "constant"),
        ("gaps", [1.5, np.nan, np.nan] * 100, "mostly empty"),
        ("patientid", RANDOM.choice(10**6, 300, replace=False), "a row number or ID"),
        ("n", RANDOM.choice(2000, 300, replace=False), "a row number or ID"),
        ("code", TABLE["class"] * 2.5, "a copy of the class"),
        ("acid", RANDOM.integers(50, size=300), None),
        ("price", RANDOM.choice(10**6, 300, replace=False), None),
        ("time", np.linspace(0.1, 9.9, 300), None),
    ],
)
def test_what_is_set_aside(prepare, name, values, reason):
    table = prepare(TABLE.assign(**{name: values}))
    assert table.set_aside.get(name) == reason and (name in table.X) == (reason is None)


def test_an_unnamed_index_is_set_aside_in_any_order(prepare):
    frame = TABLE.set_index(RANDOM.choice(10**6, 300)).rename_axis("").reset_index()
    assert prepare(frame).set_aside == {"column_1": "a row number or ID"}


def test_no_class_is_lost_in_silence(prepare):
    frame = curved_table(classes=3)
    table = prepare(frame.assign(m2=frame.m2.mask(frame["class"] == 2)))
    assert table.y.nunique() == 3 and list(table.set_aside) == ["m2"]
    frame.loc[0, ["m2", "class"]] = np.nan, 9
    assert prepare(frame).unused_rows == {"a missing value (all of class '9')": 1}


def test_choosing_the_target(prepare):
    assert prepare(TABLE.rename(columns={"class": " Label"}).iloc[:, ::-1]).y.name == "Label"
    last = prepare(TABLE.rename(columns={"class": "kind"}))
    assert last.y.name == "kind" and "last column" in last.notes[0]
    assert prepare(TABLE.assign(kind=["a", "b"] * 150), target=" KIND ").y.name == "kind"


def test_an_ignored_column_may_hold_anything(prepare):
    table = prepare(TABLE.assign(odd=["oops", *range(299)]), ignore="ODD, m2")
    assert list(table.X) == ["m0", "m1", "m3"] and list(table.set_aside) == ["odd", "m2"]


def test_scattered_gaps_do_not_use_up_the_rows(prepare):
    wide = curved_table(columns=100)
    table = prepare(wide.mask((RANDOM.random(wide.shape) < 0.03) & (wide.columns != "class")))
    assert len(table.X) >= 150 and table.X.shape[1] + len(table.set_aside) == 100
    assert table.unused_rows == {"a missing value": 300 - len(table.X)}


TOTAL = pd.DataFrame([[1.0, 2.0, 3.0, 4.0, "Total"]], columns=TABLE.columns)


@pytest.mark.parametrize(
    ("frame", "parameters", "message"),
    [
        (TABLE.assign(**{"class": 1}), {}, "one class only"),
        (TABLE, {"target": "m1"}, "'m1' looks continuous"),
        (TABLE.drop(columns="class"), {}, "--target"),
        (TABLE.assign(**{"class": [f"c{i % 51}" for i in range(300)]}), {}, "50 classes"),
        (TABLE[["m0", "class"]].assign(k=1), {}, "two numeric columns.*'k' \\(constant"),
        (TABLE[::40], {}, "too few rows"),
        (TABLE.assign(**{"class": [1] + [0] * 299}), {}, "two classes with at least two"),
        (TABLE[::20], {"folds": 20}, "20 folds"),
        (TABLE, {"target": "clas"}, "Did you mean 'class'"),
        (TABLE, {"ignore": "m11"}, "Did you mean 'm1'"),
        (TABLE, {"predictor": "class"}, "predictor cannot be 'class'"),
        (TABLE, {"predictor": "m0", "contrast_of": "M0"}, "cannot predict itself"),
        (pd.concat([TABLE, TOTAL]), {}, "summary row"),
    ],
)
def test_refusals(prepare, frame, parameters, message):
    with pytest.raises(InputError, match=message):
        prepare(frame, **parameters)
