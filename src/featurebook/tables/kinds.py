"""Decide what each column is: a number, a category, a date, an identifier, or of no use."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from featurebook.arrays import Integers
from featurebook.errors import InputError
from featurebook.names import match_name
from featurebook.parameters import Settings
from featurebook.tables.cells import Cells
from featurebook.tables.conversion import Converted, convert, to_numbers
from featurebook.tables.dates import dates_from_numbers
from featurebook.tables.identifiers import (
    count_distinct,
    has_code_name,
    has_id_name,
    has_row_name,
    identifier_evidence,
    words_of,
)
from featurebook.tables.levels import find_levels
from featurebook.tables.numbers import Mark, WrittenNumbers
from featurebook.tables.placeholders import find_placeholders
from featurebook.tables.schema import ON_REQUEST, ColumnSchema, Kind
from featurebook.tables.values import (
    SAMPLE_SIZE,
    is_date,
    is_numeric,
    is_text,
    is_whole,
    sample_of,
)

PARAMETER_KINDS: dict[str, Kind] = {
    "ignore": "ignored",
    "id": "identifier",
    "categories": "category",
    "numbers": "number",
}
ROW_NAMES = "it is the saved index of the rows"
DATE_NAME = re.compile(r"(?!.*to date$)(.* )?(date|datetime|timestamp)")
LARGEST_NUMBER = 1e100  # past this, sums of squares and products overflow
FEWEST_FREE_TEXTS = 12  # fewer values than this are levels, however short the table
LONGEST_LEVEL = 60  # in characters; longer cells are sentences
MOST_LONG_LEVELS = 50  # a questionnaire's answers may be sentences, but there are few of them


@dataclass(frozen=True)
class Decision:
    """A column's kind, its values in that kind, and how many of its cells could not be read.

    Attributes
    ----------
    column : ColumnSchema
    values : pandas.Series
        Numbers or dates where the kind is such, and otherwise the cells as typed.
    unread : int
        The cells that became gaps because they held something else.
    """

    column: ColumnSchema
    values: pd.Series
    unread: int = 0


def asked_kinds(settings: Settings, columns: list[str]) -> dict[str, Kind]:
    """The columns whose kind the user gave."""
    parameter_of: dict[str, str] = {}
    for parameter in PARAMETER_KINDS:
        for typed in getattr(settings, parameter):
            name = match_name(typed, columns)
            earlier = parameter_of.setdefault(name, parameter)
            if earlier != parameter:
                raise InputError(f"'{name}' is in both `{earlier}` and `{parameter}`. Choose one.")
    return {name: PARAMETER_KINDS[parameter] for name, parameter in parameter_of.items()}


def obey(cells: Cells, name: str, kind: Kind, decimal: Mark | None) -> Decision:
    """Give a column the kind that the user asked for."""
    column = cells.frame[name]
    schema = ColumnSchema(name, kind, ON_REQUEST)
    if kind == "ignored":
        return _ignored(name, column, "ignored on request")
    if name in cells.unreadable:
        raise InputError(f"column '{name}' holds {cells.unreadable[name]}, and cannot be used.")
    if kind == "identifier":
        return Decision(schema, column)
    if kind == "category":
        return Decision(replace(schema, levels=find_levels(column)), column)
    converted = Converted(column, cells.decimal)
    if is_text(column):
        converted = to_numbers(cells, name, WrittenNumbers(column), decimal)
    if is_date(column) or not converted.values.count():
        raise InputError(f"column '{name}' holds no numbers. Take it out of `numbers`.")
    return Decision(replace(schema, decimal=converted.decimal), converted.values, converted.unread)


def decide(cells: Cells, name: str, classes: Integers, decimal: Mark | None) -> Decision:
    """Work out a column's kind. `classes` holds each row's class as a code, or -1."""
    typed = cells.frame[name]
    if name in cells.unreadable:
        return _ignored(name, typed, cells.unreadable[name])
    is_index = name in cells.row_names or has_row_name(name)
    converted = _read_values(cells, name, is_index, decimal)
    values = converted.values
    if is_date(values):
        schema = ColumnSchema(name, "date", "it holds dates", day_first=converted.day_first)
        return Decision(schema, values, converted.unread)
    if is_index:
        return Decision(ColumnSchema(name, "identifier", ROW_NAMES), typed)
    if converted.ambiguous_dates:
        return _ignored(name, typed, "dates with the day or the month first; write 2024-03-31")
    fault = _fault(values, classes)
    if fault:
        return _ignored(name, values, fault)
    if is_text(values) or is_whole(values):
        distinct = count_distinct(values)
        evidence = identifier_evidence(name, values, distinct, classes)
        if evidence:
            return Decision(ColumnSchema(name, "identifier", evidence), typed)
        if is_text(values) or (has_code_name(name) and distinct > 2):
            return _category(name, typed, distinct)
    return _number(name, converted)


def _read_values(cells: Cells, name: str, is_index: bool, decimal: Mark | None) -> Converted:
    try:
        converted = convert(cells, name, decimal)
    except InputError:
        if is_index or has_id_name(name):  # an identifier may mix numbers and words
            return Converted(cells.frame[name])
        raise
    if is_numeric(converted.values) and DATE_NAME.fullmatch(words_of(name)):
        dates = dates_from_numbers(converted.values)
        if dates is not None:
            return Converted(dates)
    return converted


def _ignored(name: str, values: pd.Series, why: str) -> Decision:
    return Decision(ColumnSchema(name, "ignored", why), values)


def _fault(values: pd.Series, classes: Integers) -> str:
    """Why no model should be given this column, or nothing."""
    filled = values.count()
    if not filled:
        return "empty"
    first_labelled = values.iloc[:SAMPLE_SIZE][classes[:SAMPLE_SIZE] >= 0]
    if first_labelled.nunique() > classes.max() + 1:  # neither fault is possible
        return ""
    codes, distinct = pd.factorize(values)
    # One value among gaps is a tick box, and may well say something.
    if len(distinct) == 1 and filled == len(values):
        return "constant"
    return "a copy of the class" if _is_copy(codes, classes) else ""


def _is_copy(codes: Integers, classes: Integers) -> bool:
    """Whether each class has one value, and no two have the same."""
    labelled = classes >= 0
    if not labelled.any():
        return False
    codes = codes[labelled]
    classes = classes[labelled]
    value_of_class = np.full(classes.max() + 1, -1)
    value_of_class[classes] = codes
    if value_of_class.min() < 0 or len(set(value_of_class)) < len(value_of_class):
        return False
    return np.array_equal(value_of_class[classes], codes)


def _category(name: str, values: pd.Series, distinct: int) -> Decision:
    text = Decision(ColumnSchema(name, "text", "it holds free text"), values)
    are_codes = not is_text(values) or has_code_name(name)
    if not are_codes and distinct >= FEWEST_FREE_TEXTS and distinct > values.count() / 2:
        return text
    if is_text(values) and distinct > MOST_LONG_LEVELS:
        typical_length = sample_of(values).str.len().median()
        if typical_length > LONGEST_LEVEL:
            return text
    why = "it holds text that repeats" if is_text(values) else "its name says that it holds codes"
    return Decision(ColumnSchema(name, "category", why, levels=find_levels(values)), values)


def _number(name: str, converted: Converted) -> Decision:
    values = converted.values
    placeholders = find_placeholders(values)
    real = values[~values.isin(placeholders)] if placeholders else values
    if max(-real.min(), real.max()) > LARGEST_NUMBER:
        return _ignored(name, values, "too large to square")
    schema = ColumnSchema(name, "number", "it holds numbers", placeholders, converted.decimal)
    return Decision(schema, values)
