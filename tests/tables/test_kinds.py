"""What each column is taken to be, and that the user has the last word."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from public_tables import needed_table
from support import curved_table

from featurebook.tables.schema import INPUT_KINDS

TABLE = curved_table().sort_values("class", ignore_index=True)
RANDOM = np.random.default_rng(0)
ROWS = np.arange(300)
SPARSE = RANDOM.choice(10**6, 300, replace=False)
FIFTY = RANDOM.integers(50, size=300)
DAYS = pd.date_range("2020", periods=300)
SENTENCE = "The customer rang to say that the parcel had not come, and asked about order number"

KINDS = [
    ("Unnamed: 0", ROWS * 3 % 500, "identifier"),
    ("n", ROWS + 1, "identifier"),
    ("n", np.append(ROWS[:297], [5, 6, 7]), "identifier"),
    ("n", RANDOM.choice(2000, 300, replace=False), "identifier"),
    ("PatientId", FIFTY, "identifier"),
    ("customer", [f"C{i}" for i in FIFTY], "identifier"),
    ("patientid", SPARSE, "identifier"),
    ("patient_no", SPARSE, "identifier"),
    ("Order #", SPARSE, "identifier"),
    ("user_id", [*SPARSE[1:], "unknown"], "identifier"),
    ("n", [f"R{i}" if i % 100 == 7 else i for i in SPARSE], "identifier"),
    ("n", [f"{i:07}" for i in SPARSE], "identifier"),
    ("n", SPARSE + 4 * 10**15, "identifier"),
    ("subject", TABLE["class"] * 4 + ROWS % 4, "identifier"),
    ("hour", ROWS % 24, "number"),
    ("hour", [f"{i % 24:02}" for i in ROWS], "number"),
    ("n", ROWS % 170, "number"),
    ("n", np.cumsum(RANDOM.integers(1, 999, 300)), "number"),
    ("paid", SPARSE, "number"),
    ("acid", FIFTY, "number"),
    ("index", FIFTY, "number"),
    ("hasID", ROWS % 2, "number"),
    ("days_to_date", FIFTY, "number"),
    ("sales_to_date", 20_000 + FIFTY * 99.5, "number"),
    ("time", np.linspace(0.1, 9.9, 300), "number"),
    ("gaps", np.where(ROWS % 10, np.nan, TABLE.m0), "number"),
    ("note", ["a", "b", "c"] * 100, "category"),
    ("abroad", ROWS % 3 == 0, "category"),
    ("ticked", ["x", None, None] * 100, "category"),
    ("store_id", ROWS % 5, "category"),
    ("zip_code", 10_000 + FIFTY, "category"),
    ("area", [f"{i:05}" for i in FIFTY], "category"),
    ("when", DAYS, "date"),
    ("when", DAYS.strftime("%d.%m.%Y"), "date"),
    ("OrderDate", DAYS.strftime("%Y%m%d"), "date"),
    ("date", ROWS + 45_000, "date"),
    ("timestamp", 1_600_000_000 + ROWS * 5000, "date"),
    ("k", 1.5, "constant"),
    ("k", "same", "constant"),
    ("k", np.nan, "empty"),
    ("code", TABLE["class"] * 2.5, "a copy of the class"),
    ("word", TABLE["class"].map({0: "a", 1: "b"}), "a copy of the class"),
    ("zip", [f"{i % 200:05}" for i in ROWS], "category"),
    ("sku", [f"K-{i % 200}" for i in ROWS], "category"),
    ("ticket", [f"K-{i}" if i % 3 == 0 else None for i in ROWS], "identifier"),
    ("salary_at_start_date", 40_000 + SPARSE % 9000 // 50 * 50, "number"),
    ("date", 20_000 + SPARSE % 40_000 // 50 * 50, "number"),
    ("employee_num", FIFTY + RANDOM.poisson(3, 300) ** 2, "number"),
    ("employee_num", ROWS % 50 + 1, "identifier"),
    ("patient_number", 4000 + FIFTY * 7, "identifier"),
    ("address", [f"{i} Mill Lane" for i in ROWS], "text"),
    ("comment", [f"{SENTENCE} {i % 100}" for i in ROWS], "text"),
    ("huge", 10 ** np.linspace(90, 200, 300), "too large to square"),
]


def kinds_of(dataset):
    return {c.name: c.why if c.kind == "ignored" else c.kind for c in dataset.schema.columns}


@pytest.mark.parametrize(("name", "values", "kind"), KINDS)
def test_the_kind_of_a_column_in_any_row_order(prepare, name, values, kind):
    frame = TABLE.assign(**{name: values})
    for ordered in (frame, frame.sample(frac=1, random_state=0)):
        dataset = prepare(ordered)
        assert kinds_of(dataset)[name] == kind
        assert (name in dataset.X) == (kind in INPUT_KINDS)
        assert (name in dataset.identifiers) == (kind == "identifier")
        assert (name in dataset.set_aside) == (kind not in INPUT_KINDS)


def test_a_counter_in_a_tiny_table(prepare):
    assert kinds_of(prepare(TABLE[::25].assign(n=range(12))))["n"] == "identifier"


def test_an_unnamed_index_is_set_aside_in_any_order(prepare):
    frame = TABLE.set_index(RANDOM.choice(10**6, 300)).rename_axis("").reset_index()
    assert prepare(frame).set_aside == {"column_1": "an identifier"}


def test_identifiers_are_as_typed(prepare):
    typed = [f"{i:02}" for i in ROWS]
    assert prepare(TABLE.assign(id=typed)).identifiers.id.tolist() == typed


def test_the_user_has_the_last_word(prepare):
    frame = TABLE.assign(ref=TABLE.m0.map("{:.2f}".format), grade=ROWS % 3, n=ROWS)
    dataset = prepare(frame, id="REF", categories="grade", numbers="n")
    assert dataset.identifiers.ref.tolist() == frame.ref.tolist()
    assert dataset.X.grade.cat.categories.tolist() == ["0", "1", "2"]
    assert_array_equal(dataset.X.n, ROWS)


def test_numbers_on_request_make_gaps_of_words_and_keep_placeholders(prepare):
    dataset = prepare(TABLE.assign(rain=["trace", -999, *TABLE.m0[2:]]), numbers="rain")
    assert_array_equal(dataset.X.rain, [np.nan, -999, *TABLE.m0[2:]])
    assert "‘rain’ has 1 cell with no number" in " ".join(dataset.notes) and not dataset.cautions


def test_an_ignored_column_may_hold_anything(prepare):
    dataset = prepare(TABLE.assign(odd=["oops", *range(299)]), ignore="ODD, m2")
    assert list(dataset.X) == ["m0", "m1", "m3"] and set(dataset.set_aside) == {"odd", "m2"}
    assert "‘m2’ and ‘odd’ are set aside (ignored on request)." in dataset.notes


@pytest.mark.parametrize(
    ("typed", "levels"),
    [
        (["Leeds", "Leeds", "LEEDS ", "York"], ["Leeds", "York"]),
        (["Y", "Y", "y", "N"], ["N", "Y"]),
        (["AA", "Aa", "aa", None], ["AA", "Aa", "aa"]),
    ],
)
def test_levels_merge_by_case_unless_case_is_their_meaning(prepare, typed, levels):
    assert prepare(TABLE.assign(v=typed * 75)).X.v.cat.categories.tolist() == levels


def test_thousands_of_levels(prepare):
    frame = curved_table(9000).assign(town=[f"town {i % 3000}" for i in range(9000)])
    assert prepare(frame).X.town.tolist() == frame.town.tolist()


def test_inputs_are_typed_and_not_encoded(prepare):
    dates = pd.Series(pd.Timestamp("2020") + pd.to_timedelta(SPARSE, "min")).mask(ROWS == 5)
    notes = [f"{i} Mill Lane" for i in ROWS]
    X = prepare(TABLE.assign(n=FIFTY, when=dates, note=notes, town=["a", "b", "c"] * 100)).X
    assert list(map(str, X.dtypes))[4:] == ["float64", "datetime64[us]", "str", "category"]
    assert X.when.tolist() == dates.tolist() and X.note.tolist() == notes


AGES = 18.0 + FIFTY
INCOMES = SPARSE / 7


@pytest.mark.parametrize(
    ("values", "inserted"),
    [
        (TABLE.m0, [-999]),
        (TABLE.m0, [-9999.9, 999]),
        (TABLE.m0, [9.96921e36]),
        (TABLE.m0, [-1e300, 1e20]),
        (TABLE.m0, [float(np.float32(-999.9))]),
        (AGES, [999, 999, 9999]),
        (AGES, [-32768]),
        (INCOMES, [-999]),
        (ROWS % 5 + 1, [99, 99]),
    ],
)
def test_placeholders_become_gaps_with_a_caution(prepare, values, inserted):
    dataset = prepare(TABLE.assign(v=[*inserted, *values[len(inserted) :]]))
    assert_array_equal(dataset.X.v, np.where(len(inserted) > ROWS, np.nan, values))
    (caution,) = dataset.cautions
    assert (caution.kind, caution.column) == ("placeholder", "v")
    assert f" in {len(inserted)} row" in caution.message


@pytest.mark.parametrize(
    ("values", "real"),
    [
        (AGES, 99),
        ([0, 9, 29] * 100, 99),
        (INCOMES, 999),
        (INCOMES - 50_000, -999),
        (TABLE.m0, 1e6),
        ([4.99, 9.99, 19.99] * 100, 99.99),
        (INCOMES * 1e24, 1e30),
    ],
)
def test_a_real_value_is_no_placeholder(prepare, values, real):
    dataset = prepare(TABLE.assign(v=[real, *values[1:]]))
    assert dataset.X.v[0] == real and not dataset.cautions


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("modeldata/credit_data", "Status"),
        ("modeldata/lending_club", "Class"),
        ("modeldata/attrition", "Attrition"),
        ("modeldata/mlc_churn", "churn"),
        ("carData/TitanicSurvival", "survived"),
        ("keel/german", "class"),
        ("islp/Default", "default"),
        ("islp/Caravan", "Purchase"),
        ("islp/Bikeshare", "workingday"),
    ],
)
def test_public_tables_are_used_whole_and_as_pandas_types_them(prepare, name, target):
    frame = needed_table(name)
    dataset = prepare(frame, target=target)
    expected = frame.drop(columns=target)
    assert dataset.X.shape == expected.shape and not dataset.cautions
    assert list(dataset.X.select_dtypes("number")) == list(expected.select_dtypes("number"))
    assert dataset.groups is None and dataset.times is None
