"""Sheets, merged cells and stray cells, and the column types of Parquet."""

import datetime
import decimal
import io
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from pyarrow import parquet
from support import curved_table

from featurebook import InputError

TABLE = curved_table(60).round(6)
ROWS = [list(TABLE), *TABLE.astype(object).to_numpy().tolist()]


def add_sheet(name, rows, state="visible"):
    def edit(workbook):
        sheet = workbook.create_sheet(name, 0)
        sheet.sheet_state = state
        for row in rows:
            sheet.append(row)
        workbook.active = 1

    return edit


def set_cells(**cells):
    def edit(workbook):
        for place, value in cells.items():
            workbook.active[place] = value

    return edit


SAME = {
    "one sheet": None,
    "a cover sheet": add_sheet("cover", [["Notes"], ["see the next sheet"]]),
    "an empty sheet": add_sheet("empty", []),
    "a larger hidden sheet": add_sheet("old", ROWS + ROWS[1:], "hidden"),
    "two cells far apart": add_sheet("notes", [["Notes"], *[[]] * 99, [None] * 11 + ["JB"]]),
    "a note nearby": set_cells(H70="checked"),
}


@pytest.mark.parametrize("form", SAME)
def test_same_as_clean(read, xlsx, form):
    assert_frame_equal(read(xlsx(ROWS, SAME[form]), "t.XLSX"), TABLE)


def test_the_sheet_is_named_and_can_be_chosen(load, xlsx):
    content = xlsx(ROWS, add_sheet("Old", ROWS[:31], "hidden"))
    dataset = load(content, "t.xlsx")
    assert dataset.source.name == "t.xlsx (sheet Sheet)" and "‘Sheet’" in dataset.notes[0]
    assert len(load(content, "t.xlsx", sheet="old").y) == 30
    with pytest.raises(InputError, match=r"no sheet 'older'\. Did you mean 'Old'"):
        load(content, "t.xlsx", sheet="older")


def test_rows_after_a_wide_gap_are_kept(read, xlsx):
    assert_frame_equal(read(xlsx([*ROWS[:30], *[[]] * 2000, *ROWS[30:]]), "t.xlsx"), TABLE)


@pytest.mark.parametrize("place", ["XFD1048576", "XFD2", "GA1000000"])
def test_cells_scattered_too_widely_to_load_are_refused(read, xlsx, place):
    with pytest.raises(InputError, match="Delete any that lie far from the table"):
        read(xlsx(ROWS, set_cells(**{place: 1})), "t.xlsx")


@pytest.mark.parametrize(("value", "form"), [(1.7e9, "[h]:mm:ss"), (-1e15, "yyyy-mm-dd")])
def test_an_absurd_date_or_duration_is_refused_by_its_row(read, xlsx, value, form):
    def edit(workbook):
        workbook.active["B7"] = value
        workbook.active["B7"].number_format = form

    with pytest.raises(InputError, match=r"row 7 of the sheet 'Sheet'.*too large"):
        read(xlsx(ROWS, edit), "t.xlsx")


def test_durations_are_seconds(read, xlsx):
    waits = [datetime.timedelta(seconds=42), datetime.timedelta(hours=30), datetime.time(0, 5, 3)]
    table = read(xlsx([["n", "wait"], *([1.5, wait] for wait in waits)]), "t.xlsx")
    assert table.wait.tolist() == [42, 108_000, 303]


def test_the_header_can_be_named_by_its_row(read, xlsx):
    assert_frame_equal(read(xlsx([[], list("vwxyz"), *ROWS]), "t.xlsx", header_row=3), TABLE)


def test_merged_cells_are_filled_but_a_merged_title_is_no_header(read, xlsx):
    def merge(workbook):
        for cells in ("A1:C1", "C3:C22", "C23:C42", "A3:B3", "A43:C43"):
            workbook.active.merge_cells(cells)

    body = [[i + 0.5, i % 7, "xy"[i // 20]] for i in range(40)]
    table = read(xlsx([["Title"], ["a", "b", "class"], *body, ["Source: us"]], merge), "t.xlsx")
    assert table["class"].tolist() == ["x"] * 20 + ["y"] * 20
    assert table.b[:2].tolist() == [0.5, 1]


def test_stored_values_keep_their_meaning(read, xlsx):
    start = datetime.datetime(2024, 2, 1, 9, 30)
    rows = [
        [start + datetime.timedelta(days=i), i % 2 == 0, f"{i:03}", 1.234 if i else "2,5"]
        for i in range(12)
    ]
    table = read(xlsx([["when", "flag", "code", "size"], *rows]), "t.xlsx", decimal="comma")
    assert table.iloc[1].tolist() == [pd.Timestamp("2024-02-02 09:30"), "False", "001", 1.234]
    assert table["size"][0] == 2.5


def test_an_opendocument_sheet(read):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p>'
        return f'<table:table-cell office:value-type="float" office:value="{value}">'

    rows = ("".join(f"{cell(value)}</table:table-cell>" for value in row) for row in ROWS)
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{body}</table:table>')
    assert_frame_equal(read(content.getvalue(), "t.ods"), TABLE)


def parquet_with(**columns):
    table = pa.Table.from_pandas(TABLE)
    for name, value in columns.items():
        table = table.append_column(name, pa.array([value, None] * 30))
    parquet.write_table(table, content := io.BytesIO())
    return content.getvalue()


def test_parquet_columns_that_no_model_could_use_are_set_aside_by_name(load, read):
    content = parquet_with(
        photo=b"\xff\x00", clock=datetime.time(9), wait=datetime.timedelta(1), tags=[1, 2]
    )
    dataset = load(content, "t.parquet")
    assert dataset.set_aside == {
        "photo": "binary data",
        "tags": "lists or records",
    }
    assert dataset.source.suffix == ".parquet" and dataset.X.shape == (60, 6)
    assert dataset.X.wait[0] == 86_400 and dataset.X.clock[0].hour == 9
    assert read(content, "t.parquet").photo[0] == b"\xff\x00"


@pytest.mark.parametrize("parameter", ["target", "time", "group", "numbers", "categories"])
def test_such_a_column_cannot_be_given_a_part(load, parameter):
    with pytest.raises(InputError, match=r"'photo'.*binary data"):
        load(parquet_with(photo=b"\xff"), "t.parquet", **{parameter: "photo"})


def test_parquet_types(read):
    moment = pd.Timestamp("2024-03-31 09:00", tz="Asia/Tokyo")
    content = parquet_with(price=decimal.Decimal("1.25"), at=moment, ok=True, big=2**60 + 1)
    first = read(content, "t.parquet").iloc[0]
    assert first[["price", "ok", "big"]].tolist() == [1.25, "True", str(2**60 + 1)]
    assert first["at"] == moment


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo", "America/New_York"])
def test_the_end_of_time_is_no_invented_date(load, zone):
    moments = [datetime.datetime(9999, 12, 31, 23, 59), datetime.datetime(2020, 5, 1)] * 30
    table = pa.Table.from_pandas(TABLE.assign(**{"class": [0, 0, 1] * 20}))
    table = table.append_column("until", pa.array(moments, pa.timestamp("us", zone)))
    as_spark = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    parquet.write_table(table, content := io.BytesIO(), **({} if zone else as_spark))
    assert load(content.getvalue(), "t.parquet").X.until[0] == moments[0]


def test_long_whole_decimals_keep_their_digits(load):
    codes = [decimal.Decimal(4 * 10**18 + i % 20) for i in range(60)]
    table = pa.Table.from_pandas(TABLE)
    table = table.append_column("customer_id", pa.array(codes, pa.decimal128(38, 0)))
    parquet.write_table(table, content := io.BytesIO())
    dataset = load(content.getvalue(), "t.parquet")
    assert dataset.identifiers.customer_id.tolist() == codes and dataset.groups.nunique() == 20


@pytest.mark.parametrize("name", ["anything", None])
def test_a_pandas_index_is_an_identifier_and_never_the_class(load, name):
    index = pd.Index(np.random.default_rng(0).choice(10**6, 60), name=name)
    frame = TABLE.rename(columns={"class": "kind"}).set_index(index)
    dataset = load(frame.to_parquet(), "t.parquet")
    assert dataset.y.name == "kind" and list(dataset.X) == ["m0", "m1", "m2", "m3"]
    assert dataset.identifiers.iloc[:, 0].tolist() == index.tolist()
