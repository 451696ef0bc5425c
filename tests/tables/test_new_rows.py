"""Next week's file is read as the first one was."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from featurebook import InputError
from featurebook.tables.new_rows import read_with_schema
from featurebook.tables.schema import Schema

ROWS = np.arange(60)
DAYS = pd.Timestamp("2023-02-01") + pd.to_timedelta(ROWS * 37 % 60 * 11, "D")
TABLE = pd.DataFrame(
    {
        "id": [f"{i:03}" for i in ROWS],
        "when": DAYS.strftime("%d/%m/%Y"),
        "size": np.where(ROWS == 3, -999, ROWS / 8 + 1.1),
        "area": [f"{i % 4:03}" for i in ROWS],
        "abroad": ROWS % 3 == 0,
        "rating": ["Good", "Average", None] * 20,
        "note": [f"some words {i} more" for i in ROWS],
        "class": ["Yes", "No", "No", "No", "Yes"] * 12,
    }
)


@pytest.fixture
def dataset(prepare):
    return prepare(TABLE)


@pytest.fixture
def schema(dataset):
    return Schema.from_values(json.loads(json.dumps(dataset.schema.as_values(), allow_nan=False)))


@pytest.fixture
def later(save, schema):
    return lambda frame: read_with_schema(save(frame.to_csv(index=False), "later.csv"), schema)


def test_a_schema_is_plain_data(dataset, schema):
    assert schema == dataset.schema


@pytest.mark.parametrize("damage", [{"kind": "other"}, {"parts": {"era": "x"}}, {"extra": 1}])
def test_a_damaged_schema_is_noticed(schema, damage):
    values = schema.as_values()
    values["columns"][1] |= damage
    with pytest.raises((ValueError, TypeError)):
        Schema.from_values(values)


def test_any_format_and_column_order_gives_the_same_inputs(dataset, schema, save):
    frame = TABLE.iloc[:, ::-1].rename(columns=str.upper).assign(extra="anything")
    frame.to_excel(workbook := io.BytesIO(), index=False)
    files = {
        "t.csv": "A title\n" + frame.to_csv(index=False, sep=";", decimal=","),
        "t.xlsx": workbook.getvalue(),
        "t.parquet": frame.assign(WHEN=DAYS).astype({"RATING": "category"}).to_parquet(),
    }
    for name, content in files.items():
        rows = read_with_schema(save(content, name), schema)
        assert_frame_equal(rows.inputs, dataset.inputs)
        assert rows.identifiers.iloc[:, 0].tolist() == TABLE.id.tolist()
        assert rows.labels.equals(dataset.labels)


def test_a_frame_from_pandas_gives_the_same_inputs(dataset, schema):
    frame = pd.read_csv(dataset.source.path).set_axis(ROWS[::-1] * 2)
    assert frame.area.dtype == int  # pandas has dropped the zeros
    expected = dataset.inputs.set_axis(frame.index)
    assert_frame_equal(schema.inputs(frame), expected)
    assert_frame_equal(schema.inputs(frame.astype(object)), expected)
    assert_frame_equal(schema.inputs(frame.convert_dtypes()), expected)


@pytest.mark.parametrize("row", range(5))
@pytest.mark.parametrize("dropped", [[], ["class", "id", "note"]])
def test_one_row_is_read_as_it_was_among_many(dataset, later, row, dropped):
    inputs = later(TABLE.iloc[[row]].drop(columns=dropped)).inputs
    expected = dataset.inputs.iloc[[row]].reset_index(drop=True)
    assert_frame_equal(inputs.astype(object), expected.astype(object))


def test_a_last_row_rated_average_is_no_summary(prepare, save):
    schema = prepare(TABLE[["size", "rating", "class"]]).schema
    rows = read_with_schema(save("size,rating\n1.5,Good\n2.5,Average\n"), schema)
    assert rows.inputs.rating.tolist() == ["Good", "Average"]


def test_the_decimal_mark_is_remembered(load, save):
    schema = load(TABLE[["size", "class"]].to_csv(index=False, sep=";", decimal=",")).schema
    rows = read_with_schema(save("size;other\n1,234;a\n7;b\n"), schema)
    assert rows.inputs["size"].tolist() == [1.234, 7]


def test_new_levels_and_classes_are_kept_and_known_ones_matched(later):
    rows = later(
        TABLE[:3].assign(rating=["GOOD ", "Superb", None], **{"class": ["YES", "?", "Eh"]})
    )
    assert rows.inputs.rating.dropna().tolist() == ["Good", "Superb"]
    assert rows.labels.dropna().tolist() == ["Yes", "Eh"]


def test_whole_number_labels_stay_whole(prepare, save):
    schema = prepare(TABLE.assign(**{"class": ROWS % 2})).schema
    content = TABLE[:3].assign(**{"class": [1.0, None, 0.0]}).to_csv(index=False)
    assert read_with_schema(save(content), schema).labels.cat.categories.tolist() == [0, 1]


def test_the_class_and_whole_columns_may_be_empty(later):
    rows = later(TABLE.assign(when=None, size=None, rating=None, **{"class": None}))
    assert rows.labels is None and len(rows.inputs) == 60
    assert rows.inputs[["when_month", "size", "rating"]].isna().all(axis=None)


def test_names_given_to_the_first_file_serve_the_next(load, save):
    frame = TABLE[["size", "rating", "class"]]
    dataset = load(frame.to_csv(index=False, header=False), names="a,b,class")
    for columns in (frame, frame.iloc[:, :2]):
        path = save(columns.to_csv(index=False, header=False))
        assert_frame_equal(read_with_schema(path, dataset.schema).inputs, dataset.inputs)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (TABLE.drop(columns=["size", "area"]), "later.csv: .*'size' and 'area'"),
        (TABLE.assign(size=[*ROWS[1:], "big"]), "column 'size', line 61: 'big' is not a number"),
        (TABLE.assign(when="soon"), "'when' must hold dates"),
    ],
)
def test_refusals(later, frame, message):
    with pytest.raises(InputError, match=message):
        later(frame)


@pytest.mark.parametrize(
    ("later_file", "sizes"),
    [
        ('size,other\n"1,234",a\n"2,345",b\n', [1.234, 2.345]),
        ('"size","other"\n1.234,"a"\n2.345,"b"\n', [1.234, 2.345]),
        ('size,other\n"1,234",a\n2.5,b\n', [1234, 2.5]),
    ],
)
def test_a_decimal_comma_is_remembered_between_commas(load, save, later_file, sizes):
    schema = load(TABLE[["size", "class"]].to_csv(index=False, decimal=",")).schema
    assert read_with_schema(save(later_file), schema).inputs["size"].tolist() == sizes
