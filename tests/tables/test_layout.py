"""What surrounds a table is skipped and noted, in CSV and in a workbook alike."""

import csv
import io

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from featurebook import InputError

HEADER = ["a", "b", "c", "class"]
BODY = [[i + 0.25, -i - 0.5, i * 37 % 11, "xy"[i % 2]] for i in range(40)]
EXPECTED = pd.DataFrame(BODY, columns=HEADER)


@pytest.fixture(params=["csv", "xlsx"])
def load_rows(request, load, xlsx):
    def load_rows(rows, **parameters):
        width = max(map(len, rows))
        rows = [[*row, *[None] * (width - len(row))] for row in rows]
        if request.param == "xlsx":
            return load(xlsx(rows), "t.xlsx", **parameters)
        csv.writer(text := io.StringIO()).writerows(rows)
        return load(text.getvalue(), **parameters)

    return load_rows


SUMS = EXPECTED.iloc[:, :3].sum().tolist()
MEANS = EXPECTED.iloc[:, :3].mean().round(2).tolist()
AROUND = {
    "title": ([["Claims export"], [], HEADER, *BODY], "taken for a title: ‘Claims export’"),
    "a year as the title": ([[2024], HEADER, *BODY], "a title: ‘2024’"),
    "export details": (
        [["Claims"], ["Exported:", "2024-03-31"], ["Rows:", 40], [], HEADER, *BODY],
        "s taken for a title: ‘Claims’",
    ),
    "groups above the names": ([["size", None, "counts"], HEADER, *BODY], "title: ‘size, counts’"),
    "a name in the upper header": ([["size", "sign", None, "kind"], HEADER, *BODY], "title: ‘size"),
    "units": ([HEADER, ["mm", "kg", "s"], *BODY], "units or a second header: ‘mm, kg, s’"),
    "one unit": ([HEADER, ["$", "-"], *BODY], "units or a second header: ‘$, -’"),
    "average in the class": ([HEADER, *BODY, [*MEANS, "Average"]], "from ‘Average’"),
    "total among numbers": ([HEADER, *BODY, [], ["Total:", -800, 200]], "from ‘Total:’"),
    "two summaries and a note": (
        [HEADER, *BODY, [*SUMS, "Sum"], [*MEANS, "MEAN"], ["Source: survey"]],
        "from ‘Sum’",
    ),
    "subtotals": (
        [HEADER, *BODY[:20], ["Subtotal", 1, 2], *BODY[20:], ["Subtotal", 3, 4]],
        "2 rows of subtotals",
    ),
    "header repeated": ([HEADER, *BODY[:20], HEADER, *BODY[20:]], "1 repeat of its header"),
    "note in the margin": (
        [HEADER, [*BODY[0], None, "check this"], *BODY[1:], [None] * 5 + ["done"]],
        "2 stray cells beside it",
    ),
    "indented under a title": (
        [["Claims"], *([None, *row] for row in [HEADER, *BODY])],
        "a title: ‘Claims’",
    ),
}


@pytest.mark.parametrize("form", AROUND)
def test_same_as_clean_with_a_note(load_rows, form):
    rows, note = AROUND[form]
    dataset = load_rows(rows)
    assert_frame_equal(dataset.inputs, EXPECTED[["a", "b", "c"]].astype(float))
    assert dataset.labels.tolist() == EXPECTED["class"].tolist()
    assert note in " ".join(dataset.notes) and not dataset.set_aside


def test_a_clean_table_needs_no_note(load_rows):
    assert load_rows([HEADER, *BODY], target="class").notes == []


@pytest.mark.parametrize("last", [[1, 2, 3, "Average"], [1, None, None, None]])
def test_a_last_row_of_data_is_kept(load_rows, last):
    rated = [[*row[:3], ["Good", "Average"][i % 2]] for i, row in enumerate(BODY)]
    assert len(load_rows([HEADER, *rated, last]).inputs) == 41


@pytest.mark.parametrize("word", ["Sum", "Total", "Subtotal"])
@pytest.mark.parametrize("classes", ["xy", (0, 1)])
def test_a_full_last_row_is_no_summary_whatever_it_is_called(load_rows, word, classes):
    rows = [["Esso", *row[:3], classes[i % 2]] for i, row in enumerate(BODY)]
    assert len(load_rows([["brand", *HEADER], *rows, [word, 1, 2, 3, classes[0]]]).y) == 41


def test_a_row_of_sums_is_no_row_of_a_numeric_target(load_rows):
    rows = [[f"shop {i}", *row[:3]] for i, row in enumerate(BODY)]
    dataset = load_rows([["shop", "a", "b", "c"], *rows, ["Total", *SUMS]], target="a")
    assert dataset.y.tolist() == EXPECTED.a.tolist()


def test_a_total_that_leaves_the_class_empty_is_skipped(load_rows):
    rows = [["brand", *HEADER], *(["Esso", *row] for row in BODY), ["Total", None, 7]]
    assert len(load_rows(rows).inputs) == 40


def test_a_subtotal_beside_a_class_is_data(load_rows):
    rows = [["Subtotal" if i % 10 == 3 else "Total", *row] for i, row in enumerate(BODY)]
    assert len(load_rows([["operation", *HEADER], *rows]).y) == 40


def test_a_first_row_with_a_code_is_no_second_header(load_rows):
    rows = [[f"r{i}", i * 7 if i % 4 else f"PC {i}", "aab"[i % 3], "xy"[i % 2]] for i in range(40)]
    assert len(load_rows([[None, "ticket", "deck", "class"], *rows]).y) == 40


def test_dressed_numbers_and_gaps(load_rows):
    dressed = [[f"${a * 1000:,.2f}", f"({-b})", f"{c}%", label] for a, b, c, label in BODY]
    dressed[3][:3] = ["\\N", ".", "None"]
    expected = EXPECTED[["a", "b", "c"]] * [1000.0, 1.0, 1.0]
    expected.loc[3] = None
    assert_frame_equal(load_rows([HEADER, *dressed]).inputs, expected)


def test_a_cell_on_two_lines(load_rows):
    rows = [[f"{i} Mill Lane, Flat 2,\nTown, Shire, UK", *row] for i, row in enumerate(BODY)]
    dataset = load_rows([["home\naddress", *HEADER], *rows])
    assert dataset.X["home address"].tolist() == [row[0] for row in rows] and len(dataset.y) == 40


def test_a_slip_is_placed_where_the_user_will_find_it(load_rows):
    rows = [["Title"], [], HEADER, *BODY[:5], [], HEADER, [1.5, "oops", 2, "x"], *BODY[5:]]
    with pytest.raises(InputError, match=r"column 'b', (line|row) 11: 'oops'"):
        load_rows(rows)
