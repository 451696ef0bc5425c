"""What a formula means, how it is printed, and how a bad one is refused."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from random_formulas import awkward_table, random_formulas

from featurebook import InputError
from featurebook.formulas.compute import FUNCTIONS, compute
from featurebook.formulas.parse import kinds_of, parse, parse_definition
from featurebook.formulas.saving import formulas_as_values, formulas_from_values
from featurebook.formulas.text import steps_of, text_of
from featurebook.formulas.tree import Call, Column, Formula, Lookup, Named, call, walk

GAP = np.nan
TABLE = pd.DataFrame(
    {
        "a": [4, 0, GAP],
        "day charge": [2.0, -1.0, 1.0],
        "sepal.length": [1, 2, 3],
        "class": pd.Categorical(["Yes", "7", None]),
        "title": ["A study", "7", None],
        "start": pd.to_datetime(["2024-02-29 18:00", "2023-12-31 00:00", None]),
        "end": pd.to_datetime(["2024-03-01 06:00", "2024-01-02 00:00", "2024-01-01 00:00"]),
    }
)
KINDS = kinds_of(TABLE)
LEVELS = {"class": ["Yes", "7"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a + `day charge` * 2", [8, -2, GAP]),
        ("A - `Day Charge` - sepal.length", [1, -1, GAP]),
        ("-a^2 + 1", [-15, 1, GAP]),
        ("1 / a", [0.25, GAP, GAP]),
        ("sqrt(`day charge`)", [2**0.5, GAP, 1]),
        ("a ** 0", [1, 1, GAP]),
        ("log(a)", [np.log(4), GAP, GAP]),
        ("LOG1P(a) + log10(100) + 3", [np.log(5) + 5, 5, GAP]),
        ("exp(a * 1000)", [GAP, 1, GAP]),
        ("max(a, 1, `day charge`)", [4, 1, GAP]),
        ("clip(fill(a, 9), 1, 5)", [4, 1, 5]),
        ("0 < a <= 4", [1, 0, 0]),
        ("a != 4", [0, 1, 1]),
        ("a <> 4 AND NOT missing(a)", [0, 1, 0]),
        ("a > 3 | sepal.length = 3 & `day charge` > 0", [1, 0, 1]),
        ("(a > 3) + (a > 2)", [2, 0, 0]),
        ("where(a, 10, -1)", [10, -1, -1]),
        ("class == 'yes'", [1, 0, 0]),
        ("'Yes' == class", [1, 0, 0]),
        ("class == 7.0", [0, 1, 0]),
        ("class in ('Yes', 7)", [1, 1, 0]),
        ("class not in ['Yes']", [0, 1, 1]),
        ("class == title", [0, 1, 0]),
        ("lookup(class, {'Yes': -2}, 5)", [-2, 5, 5]),
        ("contains(title, 'STUDY') + contains(title, 'stud')", [1, 0, 0]),
        ("length(title)", [7, 1, GAP]),
        ("end - start", [0.5, 2, GAP]),
        ("start < end", [1, 1, 0]),
        ("end >= '2024-01-02'", [1, 1, 0]),
        ("weekday(start) + 10 * month(start)", [23, 126, GAP]),
        ("day_of_year(start) + hour(start) / 100 + year(start) * 1000", [2024060.18, 2023365, GAP]),
        ("a +\n 1", [5, 1, GAP]),
    ],
)
def test_what_a_formula_gives(text, expected):
    assert_allclose(compute([parse(text, KINDS, levels=LEVELS)], TABLE)[:, 0], expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a + 1", "Start it with a name"),
        ("a == 1", "Start it with a name"),
        ("A = a + 1", "name 'A' is taken"),
        ("x = 1 + 2", "uses no column"),
        ("x =", "cannot be read"),
        ("x = (a + 1", "cannot be read"),
        ("x = day charge", "between backticks"),
        ("x = a # 2", "cannot be read"),
        ("x = a\0", "cannot be read"),
        ("x = titel", "no column 'titel'. Did you mean 'title'"),
        ("x = class == 'Yse'", "no level 'Yse'. Did you mean 'Yes'"),
        ("x = class == Yes", "Put the level 'Yes' in quotes"),
        ("x = 1 < a in 2", "Join a test that has 'in'"),
        ("x = class * 2", "'class' is not a number. Compare it with a level"),
        ("x = class > 2", "'class' is not a number"),
        ("x = 'day charge' + a", "between backticks, not quotes"),
        ("x = start + 1", "'start' is not a number. Use a part"),
        ("x = month(a)", "'a' is not a column of dates"),
        ("x = start > '31/12/2024'", "as in '2024-12-31'"),
        ("x = contains(title, a)", "in quotes"),
        ("x = contains(title, '')", "in quotes"),
        ("x = a in ()", "is empty"),
        ("x = a % 2", "only arithmetic"),
        ("x = sin(a)", "no function 'sin'. Use abs, "),
        ("x = clip(a, 1)", r"clip\(\) takes 3 arguments, not 2"),
        ("x = max(a)", r"max\(\) takes 2 arguments, not 1"),
        ("x = lookup(class)", "Write a look-up as"),
        ("x = a * 1e999", "too large"),
        ("x = a[0]", "only columns, numbers"),
        ("x = open('notes.txt')", "no function 'open'"),
        ("x = " + "a + " * 10**5 + "a", "over 2,000 characters"),
        ("x = " + "(" * 300 + "a" + ")" * 300, "Check its brackets"),
        ("x = " + "-" * 1900 + "a", "nested too deeply"),
        ("x = " + "a-" * 900 + "a", "nested too deeply"),
        ("x = " + "(0<" * 60 + "a" + "<1)" * 60, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_is_one_line_that_says_why(text, message):
    with pytest.raises(InputError, match=message) as refusal:
        parse_definition(text, KINDS, levels=LEVELS)
    assert len(str(refusal.value).splitlines()) == 1
    assert len(str(refusal.value)) < 300


def test_a_definition_may_use_an_earlier_one():
    name, bill = parse_definition("`the bill` = a + `day charge`", KINDS)
    _, half = parse_definition("half=`The Bill`/2", KINDS, {name: Named(name, bill)})
    assert text_of(half) == "`the bill` / 2"
    assert steps_of(half) == {"the bill": "a + `day charge`"}
    assert_allclose(compute([half], TABLE)[:, 0], [3, -0.5, GAP])


@pytest.mark.parametrize(
    "text",
    [
        "a - 3 * a - (a - 1)",
        "-(a + 1)**2 / (a * 2)",
        "(a > 1 or a < -1) and `class` != 'Yes'",
        "`class` not in ('Yes', \"it's\")",
        "(a > 1) * fill(`day charge`, 0.1)",
    ],
)
def test_a_formula_prints_as_it_is_best_written(text):
    assert text_of(parse(text, KINDS)) == text


def test_a_brief_formula_is_rounded_and_cut():
    lookup = Lookup(Column("class"), {str(level): level / 3 for level in range(2000)}, 0)
    expected = "lookup(`class`, {'0': 0, '1': 0.333333, '2': 0.666667, and 1,997 more}, 0)"
    assert text_of(lookup, brief=True) == expected


@pytest.mark.slow
def test_saved_formulas_compute_exactly_what_they_did():
    table, expressions = awkward_table(), random_formulas(1500, depth=4)
    assert {node.function for node in walk(*expressions) if isinstance(node, Call)} == {*FUNCTIONS}
    saved = json.dumps(formulas_as_values([Formula("f", one, "") for one in expressions]))
    loaded = formulas_from_values(json.loads(saved), kinds_of(table))
    again = compute([formula.expression for formula in loaded], table)
    assert_array_equal(again, compute(expressions, table))


def test_a_long_polynomial_is_read_back():
    total = call("+", *(call("*", (-1) ** n * n / 7, Column("a")) for n in range(1, 600)))
    assert_array_equal(compute([parse(text_of(total), KINDS)], TABLE), compute([total], TABLE))


@pytest.mark.parametrize("other", [Column("bill"), Named("bill", Column("a") * 2)])
def test_a_step_with_anothers_name_is_never_saved(other):
    with pytest.raises(ValueError, match="name of its own"):
        steps_of(Named("bill", Column("a")) + other)
