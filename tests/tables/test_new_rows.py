"""Next week's file is read as the first one was."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from featurebook import InputError, read_table
from featurebook.tables.new_rows import from_frame, read_with_schema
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


@pytest.mark.parametrize("damage", [{"kind": "other"}, {"extra": 1}])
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
    for same in (frame, frame.astype(object), frame.convert_dtypes()):
        assert_frame_equal(from_frame(same, schema).inputs, dataset.inputs)


@pytest.mark.parametrize("row", range(5))
@pytest.mark.parametrize("dropped", [[], ["class", "id"]])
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
    assert rows.inputs[["when", "size", "rating"]].isna().all(axis=None)
    assert rows.warnings == [
        "‘when’, ‘size’ and ‘rating’ are empty in every row, and taken as missing."
    ]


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
        (TABLE.assign(when="soon"), "column 'when', line 2: 'soon' is not a date"),
        (TABLE.assign(rating="Gut"), "‘rating’ has levels that are new.* 60 of 60 rows: ‘Gut’"),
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
        ('size,other\n"1,234",a\n2.5,b\n', [1.234, 2.5]),
    ],
)
def test_a_decimal_comma_is_remembered_between_commas(load, save, later_file, sizes):
    schema = load(TABLE[["size", "class"]].to_csv(index=False, decimal=",")).schema
    assert read_with_schema(save(later_file), schema).inputs["size"].tolist() == sizes


@pytest.fixture
def again(prepare, save):
    """Learn one column from some cells, and read it again from others, in a file or a frame."""

    def again(first, later, way="csv", **overrides):
        table = pd.DataFrame({"v": first, "other": 1.5, "class": np.resize([0, 1, 1], len(first))})
        schema = prepare(table).schema
        frame = pd.DataFrame({"v": later, "other": 2.5})
        if way == "frame":
            return from_frame(frame, schema)
        if way == "xlsx":
            frame.to_excel(content := io.BytesIO(), index=False)
            return read_with_schema(save(content.getvalue(), "later.xlsx"), schema)
        path = save(frame.to_csv(index=False), "later.csv")
        if way == "read_table":
            return from_frame(read_table(path), schema)
        return read_with_schema(path, schema, **overrides)

    return again


def written(form, values=ROWS + 1.5):
    return [form.format(value) for value in values]


WAYS = ["csv", "xlsx", "frame", "read_table"]
YES_NO = ["yes", "no"] * 30
BERLIN = (DAYS + pd.Timedelta(hours=9)).tz_localize("Europe/Berlin")
BORN = pd.date_range("1930", "1999", periods=60).strftime("%d/%m/%y")
NOON = ["2024-03-07 12:00:00+00:00"]
SAME = {
    "1 and 0": (YES_NO, [1, 0], ["yes", "no"]),
    "true and false": (YES_NO, [True, False], ["yes", "no"]),
    "letters": ([*YES_NO, "unsure"], ["Y", "N"], ["yes", "no"]),
    "typography": (["O'Neil", "Lee"] * 30, ["O’NEIL"], ["O'Neil"]),
    "words for 1 and 0": ([1, 0] * 30, ["TRUE", "no"], [1, 0]),
    "fractions for percentages": (written("{}%"), [0.538, 0.21, 0.073], [53.8, 21, 7.3]),
    "bare percentages": (written("{}%"), [53.8], [53.8]),
    "percentages for fractions": (ROWS / 100 + 0.005, ["53.8%", "21%"], [0.538, 0.21]),
    "no unit": (written("{} kg"), [3.5], [3.5]),
    "millions in full": (written("{} M"), [6_200_000, 33_000_000], [6.2, 33]),
    "thousands of dollars in full": (written("${}k"), [6200, 33_000], [6.2, 33]),
    "metres, however many": (written("{} m"), [900.5], [900.5]),
    "durations as parts of a day": (written("0:{:02}:30", ROWS), [1 / 32, 1 / 64], [2700, 1350]),
    "an odd duration in seconds": (written("0:{:02}:30", ROWS), [90_000], [90_000]),
    "the unit's other name": (written("${}"), ["3.5 USD"], [3.5]),
    "minutes and seconds": (written("0:{:02}:30", ROWS), ["55:46", "31:02"], [3346, 1862]),
    "times before dawn": (
        written("{}:30", ROWS % 9 + 8),
        ["01:30"],
        [pd.Timestamp("1900-01-01 01:30")],
    ),
    "the century": (
        BORN,
        ["25/03/31", "26/03/31"],
        list(pd.to_datetime(["1931-03-25", "1931-03-26"])),
    ),
    "the order of dates": (TABLE.when, ["07/03/2024"], [pd.Timestamp("2024-03-07")]),
    "dates saved the other way": (TABLE.when, DAYS.strftime("%m/%d/%Y"), DAYS.tolist()),
    "the zone": (
        ["2024-01-01 09:00+02:00", "2024-01-02 10:00+02:00"] * 30,
        NOON,
        [pd.Timestamp("2024-03-07 14:00")],
    ),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("form", SAME)
def test_the_same_data_saved_another_way(again, form, way):
    first, later, expected = SAME[form]
    rows = again(first, later, way)
    assert rows.inputs.v.tolist() == expected and not rows.warnings


SLIP = ["07/03/2024"] * 14 + ["03/13/2024"]
OTHER = {
    "is in lb": (written("{} kg"), ["13.4 lb"]),
    "is in €": (written("${}"), ["€13"]),
    "(line 16|row 1[56]): '03/13/2024' has the month first": (TABLE.when, SLIP),
    "could have the day or the month first": (DAYS, ["07/03/2024"]),
    "'2021' has no day": (DAYS, [2021]),
    "has no day": (DAYS, ["09:00"]),
    "in UTC": (BERLIN.tz_localize(None), NOON),
    "new to the model": (["F", "M"] * 30, [0, 1, 1]),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("message", OTHER)
def test_data_that_means_something_else_is_refused(again, message, way):
    with pytest.raises(InputError, match=message):
        again(*OTHER[message], way)


def test_a_lone_fraction_is_a_percentage_only_in_a_workbook(again):
    first = written("{}%", np.geomspace(0.1, 90, 60).round(2))
    assert again(first, [0.5], "xlsx").inputs.v.tolist() == [50]
    assert again(first, ["0.5%"], "read_table").inputs.v.tolist() == [0.5]
    with pytest.raises(InputError, match="either of two scales"):
        again(first, [0.5])


def test_the_user_can_settle_a_later_file(again):
    rows = again(TABLE.when, SLIP, dates="day-first")
    assert rows.inputs.v.count() == 14 and "‘03/13/2024’ (line 16)" in rows.warnings[0]
    assert again(ROWS + 0.5, ["1.234"], decimal="comma").inputs.v[0] == 1234


def test_a_line_that_is_skipped_is_a_warning(prepare, save):
    schema = prepare(TABLE[["size", "rating", "class"]]).schema
    rows = read_with_schema(save("rating,size\nGood,1.5\nGood,2.5\n```\n"), schema)
    assert len(rows.inputs) == 2 and "‘```’ (line 4)" in rows.warnings[0]


def test_the_same_instants_in_another_zone(load, save):
    frame = pd.DataFrame({"when": BERLIN, "class": TABLE["class"]})
    dataset = load(frame.to_parquet(), "t.parquet")
    assert (dataset.X.when.dt.hour == 9).all()
    moved = frame.assign(when=BERLIN.tz_convert("UTC"))
    for path in (save(moved.to_parquet(), "u.parquet"), save(moved.to_csv(index=False))):
        assert_frame_equal(read_with_schema(path, dataset.schema).inputs, dataset.inputs)
        assert_frame_equal(from_frame(read_table(path), dataset.schema).inputs, dataset.inputs)


def test_thousands_are_remembered_between_commas(load, save):
    rows = [f"{i + 20}.779;{i},5;{i % 2}" for i in ROWS]
    schema = load("\n".join(["size;other;class", *rows])).schema
    path = save("size,other\n55.779,1.5\n974,2.5\n")
    assert read_with_schema(path, schema).inputs["size"].tolist() == [55779, 974]
    with pytest.raises(InputError, match="thousands read as fractions"):
        from_frame(pd.read_csv(path).head(1), schema)


@pytest.mark.parametrize("way", ["csv", "xlsx", "frame"])
@pytest.mark.parametrize(
    ("first", "cell", "warning"),
    [
        (TABLE.when, "31/02/2024", "no date that can be read, treated as missing: ‘31/02/2024’"),
        (YES_NO, "perhaps", "new to the model, in 1 of 1 row: ‘perhaps’"),
        (ROWS + 0.5, None, "‘v’ is empty in every row"),
        (ROWS + 0.5, "3 lb", "‘v’ is in lb"),
    ],
)
def test_one_row_gets_its_warning(again, first, cell, warning, way):
    assert warning in again(first, [cell], way).warnings[0]


def test_a_spreadsheet_error_is_a_gap_that_is_told(again):
    assert again(ROWS + 0.5, ["#DIV/0!", 2.5]).notes == ["‘v’ has 1 gap, and had none before."]


def test_a_category_of_many_levels_may_bring_mostly_new_ones(again):
    rows = again(written("item {}", np.arange(600) % 200), written("new {}", range(9)))
    assert "in 9 of 9 rows" in rows.warnings[0]


def test_long_codes_are_not_matched_by_their_first_digits(again):
    codes = written("00{}", 10**18 + ROWS % 4)
    assert again(codes, [10**18 + 2, 10**18 + 5]).inputs.v.tolist() == [codes[2], str(10**18 + 5)]


def test_the_level_that_pandas_takes_for_a_gap(again):
    rows = again(["None", "Full"] * 30, [np.nan, "Full"], "frame")
    assert rows.inputs.v.tolist() == ["None", "Full"] and "pandas.read_csv" in rows.warnings[0]
    assert again(["None", "Full"] * 30, [np.nan, "Full"], "read_table").inputs.v.hasnans


def test_labels_that_end_in_a_full_stop(dataset, later):
    assert later(TABLE.assign(**{"class": TABLE["class"] + "."})).labels.equals(dataset.labels)


def test_a_numeric_target_is_read_by_its_memory(prepare, save):
    schema = prepare(TABLE.assign(rate=written("{}%")), target="rate").schema
    frame = TABLE[:3].assign(rate=[0.538, 0.21, 0.073])
    assert from_frame(frame, schema).labels.tolist() == [53.8, 21, 7.3]
    rows = from_frame(frame.assign(rate="soon"), schema)
    assert rows.labels is None and len(rows.inputs) == 3 and "nothing is scored" in rows.warnings[0]


def test_an_empty_row_keeps_its_place(prepare, save, xlsx):
    schema = prepare(TABLE[["size", "rating", "class"]]).schema
    cells = [["size", "rating"], [], [1.5, "Good"], [], [2.5, "Good"]]
    text = "size,rating\n,\n1.5,Good\n,\n\n2.5,Good\n,\n"
    for path in (save(text), save(xlsx(cells), "t.xlsx")):
        rows = read_with_schema(path, schema)
        assert rows.inputs["size"].fillna(0).tolist() == [0, 1.5, 0, 2.5]
        assert "2 empty rows" in rows.warnings[-1]


def test_the_encoding_is_remembered(load, save):
    text = "v,class\n" + "żółć,0\nśnieg,1\nśnieg,0\n" * 9
    dataset = load(text.encode("cp1250"), encoding="windows-1250")
    for encoding in ("cp1250", "utf-8"):
        rows = read_with_schema(save(text.encode(encoding)), dataset.schema)
        assert_frame_equal(rows.inputs, dataset.inputs)


HEADERLESS = "".join(f"{i}.5,{i % 7}.25,{'xyz'[i % 3]},{i % 2}\n" for i in ROWS)


@pytest.mark.parametrize("names", ["a,b,colour,class", ""])
@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("4.5,2.5,x,0\n", [4.5, 2.5, "x"]),
        ("4.5,2.5,new\n", [4.5, 2.5, "new"]),
        ("4.5,,x,0\n" * 12, [4.5, 0, "x"]),
        (",2.5,x,0\n" * 12, [0, 2.5, "x"]),
    ],
)
def test_headerless_columns_keep_their_places(load, save, names, content, first):
    rows = read_with_schema(save(content, "later.csv"), load(HEADERLESS, names=names).schema)
    assert rows.inputs.astype(object).fillna(0).iloc[0].tolist() == first
    assert len(rows.inputs) == content.count("\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("b,a,color\n1.5,2.5,x\n", "needs 'colour'"),
        ("oops,oops,x,0\n1.5,2.5,x,0\n", "line 1: 'oops' is not a number"),
        ("7,1.5,2.5,x,0\n" * 3, "4 names were given for 5 columns"),
    ],
)
def test_a_place_is_never_guessed(load, save, content, message):
    schema = load(HEADERLESS, names="a,b,colour,class").schema
    with pytest.raises(InputError, match=message):
        read_with_schema(save(content), schema)


def test_a_header_that_was_renamed_is_known_in_any_order(load, save):
    schema = load("p,q,r,s\n" + HEADERLESS, names="a,b,colour,class").schema
    rows = read_with_schema(save("q,r,p\n1.5,x,2.5\n"), schema)
    assert rows.inputs.iloc[0].tolist() == [2.5, 1.5, "x"] and not rows.warnings


def test_a_schema_of_the_first_version_remembers_nothing_more_and_still_reads(save):
    blank = {"why": "", "placeholders": [], "decimal": None, "levels": [], "day_first": None}
    columns = [blank | {"name": "weight", "kind": "number"}, blank | {"name": "at", "kind": "date"}]
    schema = Schema.from_values({"columns": columns, "target": "y", "classes": [0, 1], "names": []})
    rows = read_with_schema(save("weight,at\n3.5 kg,25/03/24 09:00Z\n"), schema)
    assert rows.inputs.iloc[0].tolist() == [3.5, pd.Timestamp("2024-03-25 09:00")]
    assert not rows.warnings
