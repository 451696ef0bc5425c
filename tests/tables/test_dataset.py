"""Choosing the class, accounting for every row, and refusing tables that cannot work."""

import hashlib

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from support import ROOT, curved_table

from featurebook import InputError
from featurebook.parameters import IN_MEMORY, Settings
from featurebook.tables.dataset import open_dataset

TABLE = curved_table().sort_values("class", ignore_index=True)


def labelled(labels):
    return TABLE.assign(**{"class": np.resize(np.array(labels, dtype=object), 300)})


def test_the_banknotes_are_as_pandas_reads_them(banknotes):
    X, y = banknotes
    dataset = open_dataset(Settings())
    assert_frame_equal(dataset.X, X)
    assert dataset.y.tolist() == y.tolist() and dataset.y.cat.categories.tolist() == [0, 1]
    assert dataset.X is dataset.inputs and dataset.y is dataset.labels
    assert dataset.groups is None and dataset.times is None and not dataset.notes
    content = (ROOT / "data/banknotes.csv").read_bytes()
    assert dataset.source.checksum == hashlib.sha256(content).hexdigest()


def test_the_penguins_keep_every_row_and_column():
    dataset = open_dataset(Settings.defaults_for("penguins"))
    assert dataset.X.shape == (344, 7) and dataset.X.sex.isna().sum() == 11
    assert dataset.X.island.cat.categories.tolist() == ["Biscoe", "Dream", "Torgersen"]


def in_memory(frame, **parameters):
    return open_dataset(Settings.from_values({"data": IN_MEMORY} | parameters), frame)


def test_a_frame_gives_what_its_file_gives_and_is_left_as_it_is(prepare):
    frame = TABLE.round(6).assign(
        when=pd.date_range("2020", periods=300),
        ok=[True, False, None] * 100,
        price=[f"${i},000.50" for i in range(1, 301)],
        wait=pd.to_timedelta(np.arange(300) % 77 * 61, "s"),
        mixed=[1, "two", 3.5] * 100,
    )
    frame.index = frame.index[::-1] * 2
    before = frame.copy()
    dataset = in_memory(frame)
    assert_frame_equal(dataset.X, prepare(frame).X)
    assert_frame_equal(frame, before)
    assert dataset.source.path is None
    assert dataset.source.checksum == in_memory(before).source.checksum
    assert dataset.source.checksum != in_memory(frame.assign(m0=frame.m0 + 1)).source.checksum


def test_what_a_frame_says_of_its_columns_is_kept():
    frame = TABLE.assign(grade=pd.Categorical([1, 2, 3] * 100), band=pd.cut(TABLE.m0, 3))
    dataset = in_memory(frame.assign(tags=[[1, 2]] * 300).rename_axis("row_key"))
    assert dataset.X.grade.cat.categories.tolist() == ["1", "2", "3"]
    assert dataset.X.band.nunique() == 3
    assert dataset.set_aside == {"row_key": "an identifier", "tags": "lists or records"}
    with pytest.raises(InputError, match="Two columns are called 'm0'"):
        in_memory(TABLE[["m0", "m0", "class"]])


def test_a_named_column_of_many_numbers_is_a_number(prepare):
    dataset = prepare(TABLE.assign(again=TABLE.m1), target="m1")
    assert dataset.task == "number" and dataset.schema.classes == ()
    assert dataset.y.dtype == float and dataset.y.tolist() == TABLE.m1.tolist()
    assert "‘m1’ has too many values for classes" in dataset.notes[0]
    assert dataset.set_aside == {"again": "a copy of the target"}


def test_few_numbers_are_classes_unless_the_task_says_otherwise(prepare):
    frame = labelled([3, 4, 5, 6])
    assert prepare(frame).task == "class" and "`task`" in prepare(frame).notes[1]
    assert prepare(frame, target="class", task="number").y.tolist()[:4] == [3, 4, 5, 6]


def test_a_numeric_target_gets_the_care_of_any_number(prepare):
    prices = 1000 + np.arange(300) * 7.5
    cells = [f"${price:,.2f}" for price in prices]
    cells[:2] = ["-999", "n/a"]
    dataset = prepare(TABLE.assign(price=cells), target="price")
    assert dataset.y.tolist() == prices[2:].tolist() and len(dataset.labels) == 300
    assert dataset.unused_rows == {"no target": 2} and dataset.cautions[0].column == "price"
    cells[5] = "ask"
    with pytest.raises(InputError, match="column 'price', line 7: 'ask' is not a number"):
        prepare(TABLE.assign(price=cells), target="price")
    assert len(prepare(TABLE.assign(price=cells), target="price", numbers="price").y) == 298


def test_a_target_that_was_named_must_exist(save):
    settings = Settings(str(save(TABLE.rename(columns={"class": "kind"}).to_csv(index=False))))
    with pytest.raises(InputError, match="no column 'class'"):
        open_dataset(settings)


def test_choosing_the_target(prepare):
    assert prepare(TABLE.rename(columns={"class": " Label"}).iloc[:, ::-1]).y.name == "Label"
    last = prepare(TABLE.rename(columns={"class": "kind"}))
    assert last.y.name == "kind" and "last column" in last.notes[0]
    assert prepare(TABLE.assign(kind=["a", "b"] * 150), target=" KIND ").y.name == "kind"
    before_a_note = TABLE.rename(columns={"class": "kind"}).assign(note=["a", "b"] * 150)
    assert prepare(before_a_note, ignore="note").y.name == "kind"


@pytest.mark.parametrize(
    ("typed", "classes"),
    [
        (["01", "1", "02"], ["01", "02", "1"]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["10", "-1", "2"], [-1, 2, 10]),
        (["1.0", "0.0", None], [0, 1]),
        (["None", "Mild"], ["Mild", "None"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["<=50K", "<=50K", "<=50K.", ">50K"], ["<=50K", ">50K"]),
        (["TRUE", "FALSE"], ["FALSE", "TRUE"]),
        (["caf\xe9", "cafe\u0301", "tea"], ["caf\xe9", "tea"]),
    ],
)
def test_labels_stay_as_typed(prepare, typed, classes):
    assert prepare(labelled(typed)).y.cat.categories.tolist() == classes


def test_a_last_column_of_padded_labels_stays_as_typed(prepare):
    frame = labelled(["01", "1", "02"]).rename(columns={"class": "kind"})
    assert prepare(frame).y.nunique() == 3


def test_a_last_column_of_sizes_holds_classes(prepare):
    frame = labelled(["0.5kg", "1.5kg"]).rename(columns={"class": "pack"})
    assert prepare(frame).schema.classes == ("0.5kg", "1.5kg")


def test_case_and_spaces_merge_into_the_commonest_spelling(prepare):
    dataset = prepare(labelled(["YES ", "yes", "yes", " no", "no", "No"]), target="class")
    assert dataset.y.value_counts().to_dict() == {"no": 150, "yes": 150}
    assert "The class ‘yes’ includes the rows labelled ‘YES’." in dataset.notes


def test_a_class_too_small_to_score_is_left_out_and_named(prepare):
    frame = labelled(["no", "yes"])
    frame.loc[[7, 8], "class"] = ["nno", None]
    frame.loc[20:24, "class"] = "rare"
    dataset = prepare(frame)
    assert dataset.y.cat.categories.tolist() == ["no", "rare", "yes"]
    assert dataset.labels[7] == "nno" and len(dataset.inputs) == 300
    assert np.flatnonzero(~dataset.usable).tolist() == [7, 8]
    assert_frame_equal(dataset.X, TABLE.drop(index=[7, 8], columns="class").reset_index(drop=True))
    assert dataset.unused_rows == {"no class": 1, "a class too small to score (‘nno’)": 1}
    assert "Fitting and scoring leave out 1 row with no class." in dataset.notes


def test_two_rows_are_enough_for_one_of_only_two_classes(prepare):
    assert len(prepare(labelled([1, 1] + [0] * 298)).y) == 300


def test_no_row_or_class_is_lost_to_a_gap(prepare):
    frame = curved_table(classes=3)
    frame["m2"] = frame.m2.mask(frame["class"] == 2)
    dataset = prepare(frame)
    assert_frame_equal(dataset.X, frame.drop(columns="class"))
    assert dataset.y.nunique() == 3 and not dataset.set_aside and not dataset.unused_rows


def test_scattered_gaps_use_up_no_rows_or_columns(prepare):
    wide = curved_table(columns=100)
    gaps = (np.random.default_rng(0).random(wide.shape) < 0.03) & (wide.columns != "class")
    assert prepare(wide.mask(gaps)).X.shape == (300, 100)


@pytest.mark.parametrize(
    "columns",
    [
        {"size": TABLE.m0},
        {"colour": ["red", "green", "blue"] * 100},
        {"colour": ["red", "green", "blue"] * 100, "ok": [True, False] * 150},
        {"male": [0, 1] * 150, "female": [1, 0] * 150},
    ],
)
def test_one_column_or_categories_alone_will_do(prepare, columns):
    frame = pd.DataFrame(columns).assign(label=TABLE["class"].map({0: "no", 1: "yes"}))
    assert prepare(frame).X.shape == (300, len(columns))


def test_roles_and_the_positive_class(prepare):
    dataset = prepare(labelled(["Yes", "no", "no"]))
    asked = Settings(predictor=" M1", residual_of="AUTO", contrast_of="m3")
    assert dataset.roles(asked) == ("m1", "auto", "m3")
    assert dataset.positive(Settings()) == "Yes"
    assert dataset.positive(Settings(positive="NO")) == "no"
    assert prepare(labelled(["AA", "Aa", "aa"])).positive(Settings(positive="aa")) == "aa"
    balanced = prepare(labelled([0, 1]))
    assert balanced.positive(Settings()) == 1 and balanced.positive(Settings(positive="0")) == 0
    with pytest.raises(InputError, match=r"'maybe'\. The classes to score are 'Yes' and 'no'"):
        dataset.positive(Settings(positive="maybe"))


MIXED = TABLE.assign(colour=["red", "green", "blue"] * 100, k=1)
TWO = TABLE[["m0", "m1", "class"]]


@pytest.mark.parametrize(
    ("frame", "parameters", "message"),
    [
        (labelled([1]), {}, "one class only"),
        (labelled([None]), {}, "no labels"),
        (TABLE, {"target": "m1", "task": "class"}, "limit of 50 classes.*`task`"),
        (TABLE, {"task": "number"}, "Name the number to predict with `target`"),
        (labelled(TABLE.m1), {}, "Name the column to predict with `target`"),
        (MIXED, {"target": "colour", "task": "number"}, "'colour' holds no numbers"),
        (MIXED, {"target": "k", "task": "number"}, "two different numbers"),
        (labelled(list("abcdefghij"))[:14], {}, "10 distinct values in 14 rows, and classes need"),
        (TABLE.drop(columns="class"), {}, "`target`"),
        (TABLE.assign(n=np.arange(300) % 30).drop(columns="class"), {}, "30 .*look like counts"),
        (labelled([f"c{i}" for i in range(51)]), {}, "50 classes"),
        (TABLE[["class"]].assign(k=1), {}, r"no column beside the target.*'k' \(constant"),
        (TABLE[::40], {}, "too few rows"),
        (labelled([0, 1] * 5 + [None] * 290), {}, "too few rows with a class: 10"),
        (labelled([1] + [0] * 299), {}, "two classes with at least two"),
        (TABLE[::20], {"folds": 20}, "20 folds"),
        (TABLE, {"target": "clas"}, "Did you mean 'class'"),
        (TABLE, {"ignore": "m11"}, "Did you mean 'm1'"),
        (TABLE, {"target": "class", "id": "class"}, "'class' is the target"),
        (TABLE, {"ignore": "m1", "numbers": "M1"}, "both `ignore` and `numbers`"),
        (MIXED, {"numbers": "colour"}, "'colour' holds no numbers"),
        (TABLE, {"predictor": "class"}, r"`predictor` cannot be 'class' \(the target"),
        (MIXED, {"residual_of": "colour"}, r"`residual_of` cannot be 'colour' \(a category"),
        (MIXED, {"contrast_of": "k"}, r"`contrast_of` cannot be 'k' \(constant"),
        (TABLE, {"predictor": "m0", "contrast_of": "M0"}, "cannot predict itself"),
        (TWO, {"residual_of": "m0", "contrast_of": "m1"}, "No column is left"),
    ],
)
def test_refusals(prepare, frame, parameters, message):
    with pytest.raises(InputError, match=message):
        prepare(frame, **parameters)
