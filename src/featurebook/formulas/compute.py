"""Work out expressions for the rows of a table, with NumPy."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featurebook.arrays import Booleans, Floats, Integers
from featurebook.formulas.functions import DATE_PARTS, WORD_CHARACTERS
from featurebook.formulas.tree import Call, Column, Constant, Expression, Lookup, Named

# An array or a constant: numbers, true and false, `Levels`, or dates. `FUNCTIONS` trusts its caller
# to pass the kind that each function takes.
Value = Any


@dataclass(frozen=True, eq=False)
class Levels:
    """A column of text, so held that each distinct text is looked at once."""

    codes: Integers  # each row's place in `texts`, or -1 for a gap
    texts: pd.Series

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        if isinstance(column.array, pd.Categorical):
            levels = column.array
            if len(levels.categories) > len(levels):  # a block of rows has few of a code's levels
                levels = levels.remove_unused_categories()
            codes, distinct = levels.codes, levels.categories
        else:
            codes, distinct = pd.factorize(column)
        if distinct.dtype != "str":
            distinct = pd.Index([_as_text(value) for value in distinct.tolist()], dtype="str")
        return cls(codes, pd.Series(distinct))

    def for_rows(self, of_texts: pd.Series, of_gap: float) -> Value:
        """Give each row the result for its text."""
        return np.append(of_texts.to_numpy(), of_gap)[self.codes]

    def equal_to(self, other: "Levels | str") -> Booleans:
        if isinstance(other, Levels):
            return self.for_rows(self.texts, np.nan) == other.for_rows(other.texts, np.nan)
        return np.isin(self.codes, np.flatnonzero(np.asarray(self.texts.array == other)))

    @cached_property
    def words(self) -> pd.Series:
        """Every word of every text, in lower case, as a category indexed by the text's place."""
        lower = pc.utf8_lower(pa.array(self.texts, pa.large_string()))
        pieces = pc.split_pattern_regex(lower, f"[^{WORD_CHARACTERS}]+")
        words = pc.list_flatten(pieces)
        filled = pc.not_equal(words, "")
        places = pc.list_parent_indices(pieces).filter(filled).to_numpy()
        return words.filter(filled).dictionary_encode().to_pandas().set_axis(places)


def _as_text(value: object) -> str:
    # One gap makes pandas hold whole numbers as floats, and level 1.0 is still level 1.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def _numeric(function: Callable[..., Value]) -> Callable[..., Value]:
    """True and false count as 1 and 0."""
    return lambda *values: function(*(np.asarray(value, dtype=float) for value in values))


def _chained(function: Callable[[Value, Value], Value]) -> Callable[..., Value]:
    return _numeric(lambda *values: reduce(function, values))


def _finite(values: Floats) -> Floats:
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values) if infinite.any() else values


def _holds(value: Value) -> Booleans:
    """A number holds if it is neither 0 nor a gap."""
    value = np.asarray(value)
    return value if value.dtype == bool else np.abs(value) > 0


def _among(value: Value, *wanted: Value) -> Booleans:
    equal_to = value.equal_to if isinstance(value, Levels) else partial(np.equal, value)
    return reduce(np.logical_or, map(equal_to, wanted))


def _power(base: Floats, power: Floats) -> Floats:
    # NumPy says that 1 to any power is 1, and so is anything to the power 0: even a gap.
    return np.where(np.isnan(base + power), np.nan, _finite(base**power))


def _days_between(start: Value, end: Value) -> Floats:
    start, end = (np.asarray(day, dtype="datetime64[us]") for day in (start, end))
    return (end - start) / np.timedelta64(1, "D")


def _missing(value: Value) -> Booleans:
    return value.codes < 0 if isinstance(value, Levels) else np.asarray(pd.isna(value))


def _contains(text: Levels, word: str) -> Booleans:
    if word == word.lower() and re.fullmatch(f"[{WORD_CHARACTERS}]+", word):
        # A model may ask for a hundred words of one column, which is then split only once.
        return np.isin(text.codes, text.words.index[text.words == word], kind="table")
    edge = f"[^{WORD_CHARACTERS}]"
    pattern = f"(?:^|{edge}){re.escape(word)}(?:{edge}|$)"
    return text.for_rows(text.texts.str.contains(pattern, case=False), False)


def _date_part(part: str, dates: pd.DatetimeIndex) -> Floats:
    return np.asarray(getattr(dates, part), dtype=float)


FUNCTIONS: dict[str, Callable[..., Value]] = {
    # These six take two arguments or more.
    "+": _chained(np.add),
    "*": _chained(np.multiply),
    "min": _chained(np.minimum),
    "max": _chained(np.maximum),
    "and": lambda *values: reduce(np.logical_and, map(_holds, values)),
    "or": lambda *values: reduce(np.logical_or, map(_holds, values)),
    "-": _numeric(np.subtract),
    "/": _numeric(lambda above, below: _finite(above / below)),
    "**": _numeric(_power),
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": _among,
    "in": _among,
    "not": lambda value: ~_holds(value),
    "where": lambda condition, then, otherwise: np.where(_holds(condition), then, otherwise),
    "missing": _missing,
    "fill": _numeric(lambda value, instead: np.where(np.isnan(value), instead, value)),
    "clip": _numeric(np.clip),
    "abs": _numeric(np.abs),
    "log": _numeric(lambda value: _finite(np.log(value))),
    "exp": _numeric(lambda value: _finite(np.exp(value))),
    **{name: partial(_date_part, part) for name, part in DATE_PARTS.items()},
    "days_between": _days_between,  # either may be a text, such as '2024-12-31'
    "contains": _contains,  # as a whole word, in any case
    "length": lambda text: text.for_rows(text.texts.str.len(), np.nan),
}


def compute(
    expressions: Sequence[Expression],
    table: pd.DataFrame,
    known: Mapping[Named, Floats] | None = None,
) -> Floats:
    """A column of numbers for each expression, with NaN for a gap.

    `known` gives values to use for some named steps, in place of their formulas.
    """
    value_of = evaluator(lambda name: read(table[name]), known)
    result = np.empty((len(table), len(expressions)), order="F")  # each column lies in one piece
    for position, expression in enumerate(expressions):
        result[:, position] = value_of(expression)
    return result


def evaluator(
    column: Callable[[str], Value], known: Mapping[Named, Floats] | None = None
) -> Callable[[Expression], Value]:
    """A function that gives any expression's value. It works out a column or a step only once."""
    cache: dict[Expression, Value] = dict((known or {}).items())
    return np.errstate(all="ignore")(partial(_value, column, cache))  # what would warn is a gap


def _value(
    column: Callable[[str], Value], known: dict[Expression, Value], node: Expression
) -> Value:
    match node:
        case Constant(value):
            return value
        case Call(function, arguments):
            return FUNCTIONS[function](*(_value(column, known, part) for part in arguments))
        case Lookup(of, _, default):
            levels = _value(column, known, of)
            return levels.for_rows(levels.texts.map(node.series).fillna(default), default)
        case Column(name) if node not in known:
            known[node] = column(name)
        case Named(_, expression) if node not in known:
            known[node] = _value(column, known, expression)
    return known[node]


def read(column: pd.Series) -> Value:
    """A column as the functions take it."""
    if column.dtype.kind in "fiub":
        return _finite(column.to_numpy(dtype=float, na_value=np.nan))
    if column.dtype.kind == "M":
        return pd.DatetimeIndex(column).tz_localize(None)  # the time on the local clock
    return Levels.of(column)
