"""A file as people really save it gives the clean result, or a message that names the cause."""

import bz2
import gzip
import io
import lzma
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from featurebook import InputError, limits
from featurebook.tables import formats
from featurebook.tables.cells import Cells

LINES = ["größe,b,c,kind"] + [f"{i}.25,-{i}.5,{i * 37 % 11},{'éx'[i % 2]}" for i in range(30)]
CLEAN = "\n".join(LINES) + "\n"
EXPECTED = pd.read_csv(io.StringIO(CLEAN))


def with_line(number, text):
    return "\n".join([*LINES[: number - 1], text, *LINES[number - 1 :]])


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


QUOTED = re.sub(r"([^,\n]+)", r'"\1"', CLEAN)
SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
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
    "blank line under the header": with_line(2, ""),
    "spaces only": with_line(3, "   "),
    "bare separators": with_line(9, ",,,") + "\n,,,\n",
    "empty last column": CLEAN.replace("\n", ",\n"),
    "empty last cell in rows only": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": QUOTED.replace(".", ","),
    "typographic minus": CLEAN.replace("-", "−"),
    "short title": "Measurements\n" + CLEAN,
    "title with commas": "Measurements, March, by hand, twice, checked\n" + CLEAN,
    "title over decimal commas": "Werte, roh\n" + CLEAN.replace(",", ";").replace(".", ","),
    "code fence": f"```csv\n{CLEAN}```\n",
    "short footnote": CLEAN + "\nSource: our own survey\n(30 rows)\n",
}


@pytest.mark.parametrize("form", SAME)
def test_same_as_clean(read, form):
    assert_frame_equal(read(SAME[form], "TABLE.CSV"), EXPECTED)


COMPRESSED = {
    "t.csv.gz": gzip.compress(CLEAN.encode()),
    "t.tsv.BZ2": bz2.compress(SAME["utf-16"]),
    "t.xz": lzma.compress(SAME["quoted with spaces"].encode()),
    "t.zip": zipped({"data/t.csv": CLEAN, "__MACOSX/data/._t.csv": "x"}),
    "parquet.zip": zipped({"t.parquet": EXPECTED.to_parquet()}),
}


@pytest.mark.parametrize("name", COMPRESSED)
def test_compressed(read, name):
    assert_frame_equal(read(COMPRESSED[name], name), EXPECTED)


def test_a_zip_of_several_files_is_refused(read):
    with pytest.raises(InputError, match=r"2 files \('a.csv' and 'b.csv'\)"):
        read(zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "t.zip")


def test_parquet(read):
    assert_frame_equal(read(EXPECTED.to_parquet(), "t.parquet"), EXPECTED)


def test_a_new_format_is_one_entry(load, monkeypatch):
    def read_json(stream, options):
        return Cells(pd.read_json(stream), options)

    monkeypatch.setitem(formats.READERS, ".json", read_json)
    dataset = load(gzip.compress(EXPECTED.to_json().encode()), "t.json.gz")
    assert_frame_equal(dataset.X, EXPECTED.drop(columns="kind").astype(float))


def test_an_accent_far_down_a_large_file(read):
    text = "a,b,kind\n" + "1.5,2.5,x\n" * 200_000 + "1.5,2.5,café\n"
    for encoding in ("utf-8", "cp1252", "utf-16"):
        assert read(text.encode(encoding)).kind.iloc[-1] == "café"


def labelled_text(name, yes):
    return f"{name},class\n" + "".join(f"{i % 9},{[yes, 'Ei'][i % 2]}\n" for i in range(40))


@pytest.mark.parametrize("word", ["Määrä", "à côté", "œuvre"])
def test_a_western_file_is_read_and_said_to_be(load, word):
    dataset = load(labelled_text(word, word).encode("cp1252"))
    assert list(dataset.X) == [word] and word in dataset.schema.classes
    assert "read as windows-1252" in dataset.notes[0] and "`encoding`" in dataset.notes[0]


@pytest.mark.parametrize(
    ("word", "encoding"), [("żółć", "windows-1250"), ("да", "cp1251"), ("é", "utf-16-le")]
)
def test_another_encoding_can_be_named(load, word, encoding):
    dataset = load(labelled_text(word, word).encode(encoding), target="class", encoding=encoding)
    assert list(dataset.X) == [word] and word in dataset.schema.classes and not dataset.notes


def test_a_file_of_no_bytes_gets_one_message(read, caplog):
    with pytest.raises(InputError, match="file is empty"):
        read(b"")
    assert not caplog.records


def test_a_file_that_is_no_text_is_no_table(load):
    with pytest.raises(InputError):
        load(bytes(range(256)) * 9)


def test_the_header_can_be_named_by_its_line(read):
    above = "a,b,c,d\n\n1,2,3,4\n"
    assert_frame_equal(read(above + CLEAN, header_row=4), EXPECTED)
    assert len(read("a,b\n" + "x,y\n" * 9, header_row="none")) == 10
    with pytest.raises(InputError, match="line 2 is empty"):
        read(above + CLEAN, header_row=2)


@pytest.mark.parametrize("first", ["9.5,oops,2,x", "2023,2024,2022,kind"])
def test_a_first_row_that_could_be_either_is_not_guessed(read, first):
    content = "\n".join([first, *LINES[1:]])
    with pytest.raises(InputError, match=r"line 1 mixes numbers.*`header_row`"):
        read(content)
    assert list(read(content, header_row=1)) == first.split(",")


@pytest.mark.parametrize("rows", ["{}.5,3,x", "{}.5,x"])
def test_a_word_in_the_first_row_of_a_headerless_file_does_not_lose_it(load, rows):
    content = "\n".join([rows.format(0).replace("0.5", "oops"), *map(rows.format, range(30))])
    names = [*"ab"[: rows.count(",")], "class"]
    content += "\n" + "\n".join(rows.replace("x", "y").format(i) for i in range(30))
    with pytest.raises(InputError, match="column 'a', line 1: 'oops'"):
        load(content, names=names)
    assert len(load(content, names=names, numbers="a").y) == 61


def test_no_header(read):
    body = "\n".join(LINES[1:])
    assert_frame_equal(read(body), EXPECTED.set_axis([f"column_{i}" for i in (1, 2, 3, 4)], axis=1))
    assert_frame_equal(read(body, names=list(EXPECTED)), EXPECTED)
    assert_frame_equal(read("A title\n" + body, names=list(EXPECTED)), EXPECTED)
    assert_frame_equal(read(CLEAN, names=list("wxyz")), EXPECTED.set_axis(list("wxyz"), axis=1))
    with pytest.raises(InputError, match="2 names were given for 4 columns"):
        read(body, names=["a", "b"])


def test_a_table_of_text_with_and_without_a_header(read):
    body = "".join(f"c{i},{'abc'[i % 3]},{'xy'[i % 2]}\n" for i in range(30))
    assert read(body).shape == (30, 3)
    with_header = read("Survey\nref,colour,kind\n" + body)
    assert list(with_header) == ["ref", "colour", "kind"] and len(with_header) == 30


@pytest.mark.parametrize("header", ["0,1,2,3", "400,410,425,kind", "2021,2020,2019,kind"])
def test_numbers_as_names(read, header):
    table = read("\n".join([header, *LINES[1:]]))
    assert list(table) == header.split(",") and len(table) == 30


def test_one_number_among_the_names(read):
    table = read(
        "2023,kind\n" + "".join(f"{i}.5,{'xy'[i % 2]}\n" for i in range(30)), labels="kind"
    )
    assert list(table) == ["2023", "kind"]


@pytest.mark.parametrize("header", [",,,kind", ",,c,kind", "7,-3.5,5,class"])
def test_a_header_with_few_words(read, header):
    table = read("\n".join([header, *LINES[1:]]))
    assert len(table) == 30 and table.columns[-1] == header.split(",")[-1]


@pytest.mark.parametrize("first", [",,,x", "NA,NA,NA,x", "NA,NA,NA,NA"])
def test_a_first_row_of_gaps_is_no_header(read, first):
    assert len(read("\n".join([first, *LINES[1:]]))) == 31


def test_the_numbered_header_of_pandas_above_small_counts(read):
    frame = pd.DataFrame(np.random.default_rng(0).integers(16, size=(300, 5)))
    assert_frame_equal(read(frame.to_csv(index=False)), frame.rename(columns=str))


def test_a_first_row_that_happens_to_rise_is_a_row(read):
    rows = ["1,2,3,4", *(f"{i % 5},{i % 4},{i % 3 + 1},{i % 6}" for i in range(40))]
    assert len(read("\n".join(rows))) == len(read("\n".join(rows), names=list("abcd"))) == 41
    assert len(read("0,1,2\n2,1,0\n" * 20)) == 40


def test_row_names_from_r(load):
    rows = (f"{number}\t{line}" for number, line in enumerate(LINES[1:], 1))
    dataset = load("\n".join([LINES[0], *rows]).replace(",", "\t"))
    assert_frame_equal(dataset.X, EXPECTED.drop(columns="kind").astype(float))
    assert dataset.identifiers.column_1.tolist() == list(range(1, 31))


@pytest.mark.parametrize("address", ["4 Mill Lane\nLeeds", "4 Mill Lane, Flat 2,\nTown, Shire, UK"])
@pytest.mark.parametrize("row", [0, 12, 29])
def test_a_cell_on_two_lines(read, address, row):
    frame = EXPECTED.copy()
    frame.insert(0, "address", [address if i == row else f"{i} Mill Lane" for i in range(30)])
    assert_frame_equal(read(frame.to_csv(index=False)), frame)


def test_labels_that_differ_stay_different(read):
    assert read("a,b,class\n" + "1,2,1.1\n1,2,1.10\n1,2,1.2\n" * 9)["class"].nunique() == 3
    assert read("a,b,class\n" + "1,2,1.1\n1,2,1.2\n" * 9)["class"].dtype == float


def test_repeated_names_are_numbered(read):
    assert list(read(CLEAN.replace("größe,b,c", "b,b,b"))) == ["b", "b_2", "b_3", "kind"]


GAPS = ["", "NA", "n/a", " N/a ", "?", "#DIV/0!", "inf", "-Infinity", "1e999", "\\N", ".", "None"]


@pytest.mark.parametrize("word", GAPS)
@pytest.mark.parametrize(("name", "line"), [("b", "1.5,{},2,x"), ("c", "1.5,1.5,{},x")])
def test_missing_values(read, word, name, line):
    column = read(with_line(4, line.format(word)))[name]
    assert column.dtype == float and np.flatnonzero(column.isna()).tolist() == [2]


def test_none_is_a_level_among_words(read):
    assert read(with_line(4, "1.5,1.5,2,None")).kind[2] == "None"


def test_a_row_of_missing_values_is_still_a_row(read):
    assert len(read(with_line(4, "NA,NA,NA,NA") + "\n,,,")) == 31


REFUSED = {
    "column 'b', line 9: 'oops'": "\n" + with_line(8, "1.5,oops,2,x"),
    "column 'b', line 2: 'oops'": with_line(2, "NA,oops,NA,x"),
    "column 'b', line 10: 'about 3'": "Title\n\n" + with_line(8, "1.5,about 3,2,x"),
    "column 'b', line 8: 'x3'": with_line(8, "1.5,x3,2,x"),
    "line 7 has 3 field": with_line(7, "1.5,2,x"),
    "line 7 has 5 field": with_line(7, "1,5,2.5,2,x"),
    "line 7 has 1 field": with_line(7, "stray"),
    "line 32 has 1 field": CLEAN + "30.2",
    "line 1 has 2 fields": "\n".join(["a,b", *LINES[1:]]),
    "line 7 has a quote": with_line(7, '1.5,2.5,2,"x'),
    "line 1 mixes numbers with 'oops'": "\n".join(["9.5,oops,2,x", *LINES[1:]]),
    "line 3 has a quote": with_line(3, '1.5,2.5,2,"open') + '\n1.5,2.5,2,shut"\n',
    "line 32 has a quote": CLEAN + '1.5,2.5,2,"open\n1.5,2.5,2,shut"',
    "line 3: '1.929'.*thousands.*`decimal`": "a;b;kind\n" + "974;1;x\n1.929;2;y\n" * 9,
    "line 32: 'a'": CLEAN + "".join(f"1.5,{word},2,x\n" for word in "abcdefg"),
    "file is empty": " \n\n",
    "header with no rows": LINES[0],
}


@pytest.mark.parametrize("message", REFUSED)
def test_refused_with_the_cause(read, message):
    with pytest.raises(InputError, match=message):
        read(REFUSED[message])


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.gz", "t.bz2", "t.xz", "t.zip"])
def test_a_damaged_file(read, name):
    with pytest.raises(InputError, match="cannot be read"):
        read(CLEAN, name)


@pytest.mark.parametrize("name", COMPRESSED)
def test_a_download_that_was_cut_short(read, name):
    with pytest.raises(InputError, match="cannot be read"):
        read(COMPRESSED[name][:-40], name)


def test_codes_stay_text_and_labels_stay_as_typed(read):
    rows = (f"{i}.5,{f'PC {i}' if i % 4 == 0 else i},0{i % 2}" for i in range(40))
    table = read("\n".join(["a,ticket,class", *rows]))
    assert table.ticket[:2].tolist() == ["PC 0", "1"] and set(table["class"]) == {"00", "01"}


def test_a_padded_code_far_down_the_file_keeps_its_zeros(read):
    table = read("a,code\n" + "1.5,12345\n" * 2000 + "1.5,00042\n")
    assert table.code.iloc[[0, -1]].tolist() == ["12345", "00042"]


def test_past_a_limit_nothing_is_parsed(read, monkeypatch):
    monkeypatch.setattr("pyarrow.csv.read_csv", None)
    with pytest.raises(InputError, match="20,000,000 rows"):
        read(b"a,b\n" + b"1,2\n" * 20_100_000)
    with pytest.raises(InputError, match="2,000 columns"):
        read(("1.5," * 2500 + "1\n") * 3)
    monkeypatch.setitem(limits.LIMITS, "rows", 10)
    monkeypatch.setattr("pyarrow.parquet.ParquetFile.read", None)
    with pytest.raises(InputError, match="10 rows"):
        read(EXPECTED.to_parquet(), "t.parquet")
