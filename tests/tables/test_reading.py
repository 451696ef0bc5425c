"""A file as people really save it gives the clean result, or a message that names the cause."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from featurebook import InputError, errors, read_table

LINES = ["größe,b,c,kind"] + [f"{i}.25,-{i}.5,{i * 37 % 11},{'éx'[i % 2]}" for i in range(30)]
CLEAN = "\n".join(LINES) + "\n"
EXPECTED = pd.read_csv(io.StringIO(CLEAN))


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / "my files [2] é" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


def with_line(number, text):
    return "\n".join([*LINES[: number - 1], text, *LINES[number - 1 :]])


QUOTED = re.sub(r"([^,\n]+)", r'"\1"', CLEAN)
SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": "\n".join("".join(f"{c:>9}" for c in line.split(",")) for line in LINES),
    "quoted": QUOTED,
    "spaces": CLEAN.replace(",", ", "),
    "quoted with spaces": QUOTED.replace(",", ", "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "blank lines": "\n\n" + with_line(5, "") + "\n\n",
    "spaces only": with_line(3, "   "),
    "bare separators": with_line(9, ",,,") + "\n,,,\n",
    "empty last column": CLEAN.replace("\n", ",\n"),
    "empty last cell in rows only": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "typographic minus": CLEAN.replace("-", "−"),
}


@pytest.mark.parametrize("form", SAME)
def test_same_as_clean(read, form):
    assert_frame_equal(read(SAME[form], "TABLE.CSV"), EXPECTED)


def test_excel_behind_a_cover_sheet_and_parquet(read):
    with pd.ExcelWriter(workbook := io.BytesIO(), engine="openpyxl") as writer:
        pd.DataFrame({"Notes": ["see the next sheet"]}).to_excel(
            writer, sheet_name="a", index=False
        )
        EXPECTED.to_excel(writer, sheet_name="b", index=False)
    assert_frame_equal(read(workbook.getvalue(), "t.XLSX"), EXPECTED)
    assert_frame_equal(read(EXPECTED.to_parquet(), "t.parquet"), EXPECTED)


def test_an_accent_far_down_a_large_file(read):
    text = "a,b,kind\n" + "1.5,2.5,x\n" * 200_000 + "1.5,2.5,café\n"
    for encoding in ("utf-8", "cp1252", "utf-16"):
        assert read(text.encode(encoding)).kind.iloc[-1] == "café"


def test_no_header(read):
    body = "\n".join(LINES[1:])
    assert_frame_equal(read(body), EXPECTED.set_axis([f"column_{i}" for i in (1, 2, 3, 4)], axis=1))
    assert_frame_equal(read(body, names=list(EXPECTED)), EXPECTED)
    assert_frame_equal(read(CLEAN, names=list("wxyz")), EXPECTED.set_axis(list("wxyz"), axis=1))
    with pytest.raises(InputError, match="2 names were given for 4 columns"):
        read(body, names=["a", "b"])


@pytest.mark.parametrize("header", ["0,1,2,3", "400,410,425,kind", "2021,2020,2019,kind"])
def test_numbers_as_names(read, header):
    table = read("\n".join([header, *LINES[1:]]))
    assert list(table) == header.split(",") and len(table) == 30


def test_a_first_row_that_happens_to_rise_is_a_row(read):
    rows = ["1,2,3,4", *(f"{i % 5},{i % 4},{i % 3 + 1},{i % 6}" for i in range(40))]
    assert len(read("\n".join(rows))) == len(read("\n".join(rows), names=list("abcd"))) == 41


def test_labels_that_differ_stay_different(read):
    assert read("a,b,class\n" + "1,2,1.1\n1,2,1.10\n1,2,1.2\n" * 9)["class"].nunique() == 3


def test_repeated_names_are_numbered(read):
    assert list(read(CLEAN.replace("größe,b,c", "b,b,b"))) == ["b", "b_2", "b_3", "kind"]


@pytest.mark.parametrize(
    "word", ["", "NA", "n/a", " N/a ", "?", "#DIV/0!", "inf", "-Infinity", "1e999"]
)
def test_missing_values(read, word):
    column = read(with_line(4, f"1.5,{word},2,x")).b
    assert column.dtype == float and np.flatnonzero(column.isna()).tolist() == [2]


def test_a_row_of_missing_values_is_still_a_row(read):
    assert len(read(with_line(4, "NA,NA,NA,NA") + "\n,,,")) == 31


REFUSED = {
    "line 1.*title": "Measurements\n" + CLEAN,
    "line 1 looks like a title": "Measurements,,,\n" + CLEAN,
    "lines 1 and 2.*units row": with_line(2, "mm,kg,s,"),
    "lines 1 and 2.*second header": "size,,counts,\n" + CLEAN,
    "column 'b', line 9: 'oops'": "\n" + with_line(8, "1.5,oops,2,x"),
    "line 5: '1,234.5'.*thousands": with_line(5, '1.5,"1,234.5",2,x'),
    "line 2: '0,25'.*decimal comma": QUOTED.replace(".", ","),
    "line 5: '1.234'.*thousands": with_line(5, "1.5,1.5,1@234,x").translate(
        str.maketrans(",.@", ";,.")
    ),
    "line 7 has 3 field": with_line(7, "1.5,2,x"),
    "line 7 has 5 field": with_line(7, "1,5,2.5,2,x"),
    "line 7 has a quote": with_line(7, '1.5,2.5,2,"x'),
    "line 1 mixes numbers with 'oops'": "\n".join(["9.5,oops,2,x", *LINES[1:]]),
    "line 3 has a quote": with_line(3, '1.5,2.5,2,"open') + '\n1.5,2.5,2,shut"\n',
    "line 3: '1.929'.*thousands": "a;b;kind\n" + "974;1;x\n1.929;2;y\n" * 9,
    "line 32: 'a'": CLEAN + "".join(f"1.5,{word},2,x\n" for word in "abcdefg"),
    "file is empty": " \n\n",
    "header with no rows": LINES[0],
    "table.csv": bytes(range(256)) * 9,
}


@pytest.mark.parametrize("message", REFUSED)
def test_refused_with_the_cause(read, message):
    with pytest.raises(InputError, match=message):
        read(REFUSED[message])


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet"])
def test_a_damaged_file(read, name):
    with pytest.raises(InputError, match="cannot be read"):
        read(CLEAN, name)


def test_codes_stay_text_and_labels_stay_as_typed(read):
    rows = (f"{i}.5,{f'PC {i}' if i % 4 == 0 else i},0{i % 2}" for i in range(40))
    table = read("\n".join(["a,ticket,class", *rows]))
    assert table.ticket[:2].tolist() == ["PC 0", "1"] and set(table["class"]) == {"00", "01"}


def test_past_a_limit_nothing_is_parsed(read, monkeypatch):
    monkeypatch.setattr("featurebook.tables.delimited.Delimited.parse", None)
    with pytest.raises(InputError, match="20,000,000 rows"):
        read(b"a,b\n" + b"1,2\n" * 20_100_000)
    with pytest.raises(InputError, match="2,000 columns"):
        read(("1.5," * 2500 + "1\n") * 3)
    monkeypatch.setitem(errors.LIMITS, "rows", 10)
    with pytest.raises(InputError, match="10 rows"):
        read(EXPECTED.to_parquet(), "t.parquet")
