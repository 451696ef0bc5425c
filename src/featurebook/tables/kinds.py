"""Decide what a column is: a number, a category, a date, text, an identifier, or of no use."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from featurebook.errors import InputError
from featurebook.names import match_name
from featurebook.parameters import KIND_PARAMETERS
from featurebook.tables.cells import Cells, Reading
from featurebook.tables.dates import century_around, may_hold_dates, read_dates
from featurebook.tables.levels import as_category
from featurebook.tables.number_columns import find_placeholders, read_numbers, sizes_of
from featurebook.tables.numbers import DURATIONS, WrittenNumbers, as_numbers
from featurebook.tables.schema import ON_REQUEST, ColumnSchema, Kind
from featurebook.tables.values import SAMPLE_SIZE, is_date, is_numeric, is_text, is_whole, sample_of
from featurebook.wording import quoted

ASKED_KINDS: tuple[Kind, ...] = ("ignored", "identifier", "category", "number")
ROW_NAMES = "it is the saved index of the rows"
INDEX_NAME = re.compile(r"unnamed 0|row ?names?|index level [0-9]+")  # from pandas or R
# In "salary at start date", the date only says when.
DATE_NAME = re.compile(r"(?!.*\b(at|on|to|by|per|since|from) )(.* )?(date|datetime|timestamp)")
LIKELY_YEARS = (1990, 2040)  # amounts that happen to be under such a name seldom stay within these
MOST_SLIPS = 0.1  # so few slips do not stop a column from being dates
WAKING_SECONDS = (6 * 3600, 24 * 3600)
LARGEST_NUMBER = 1e100  # past this, sums of squares and products overflow
FEWEST_FREE_TEXTS = 12  # fewer values than this are levels, however short the table
LONGEST_LEVEL = 60  # in characters; longer cells are sentences
MOST_LONG_LEVELS = 50  # a questionnaire's answers may be sentences, but there are few of them

# A subject's name is enough alone, as in "patient". A record's needs a numbering: "order no".
SUBJECTS = (
    "customer|client|patient|subject|participant|respondent|person|user|member|employee|student|"
    "household|borrower|applicant|visitor|donor|speaker|cust|subj"
)
RECORDS = (
    "emp|account|acct|order|invoice|case|policy|claim|loan|transaction|record|serial|"
    "sample|device|row"
)
NUMBERINGS = "id|no|nr|nbr|num|number|key|ref|code"
# These match a name's words, in lower case with spaces between them.
ID_NAME = re.compile(
    rf"(.* )?(id|uuid|guid)|id .*|{SUBJECTS}|(.* )?({SUBJECTS}|{RECORDS}) ?({NUMBERINGS})"
)
NUMBERING_NAME = re.compile(
    r"(.* )?(no|nr|nbr|num|number|key|ref|phone|ssn|iban|barcode)|index|idx|row"
)
COUNT_NAME = re.compile(rf"(.* )?({SUBJECTS}|{RECORDS}) ?(num|number)")
CODE_NAME = re.compile(rf"{ID_NAME.pattern}|(.* )?(code|zip|zipcode|postcode)")  # with no size

FEWEST_SUBJECTS = 20  # a store_id with fewer values than this is a category
NEARLY_ALL = 0.95  # an identifier may repeat now and then, as when a row was pasted twice
# Measurements this closely packed would have repeated so often by chance.
TELLING_REPEATS = 8
TIMES_FEWER_REPEATS = 10  # an identifier repeats this many times less often than chance would
LARGEST_COUNT = 999
SHORTEST_LONG_CODE = 10**15  # sixteen digits, as on a card, are more than anything is counted to


def asked_kinds(cells: Cells) -> dict[str, Kind]:
    """The columns whose kind the user gave."""
    asked: dict[str, Kind] = {}
    for parameter, kind in zip(KIND_PARAMETERS, ASKED_KINDS, strict=True):
        for typed in getattr(cells.options, parameter):
            name = match_name(typed, cells.frame.columns)
            earlier = KIND_PARAMETERS[ASKED_KINDS.index(asked.setdefault(name, kind))]
            if earlier != parameter:
                raise InputError(f"'{name}' is in both `{earlier}` and `{parameter}`. Choose one.")
    return asked


def read_column(cells: Cells, name: str, kind: Kind | None, labels: pd.Series) -> Reading:
    """A column in the kind that the user asked for, if any. `labels` holds each row's target."""
    if kind is None:
        return _decide(cells, name, labels)
    if kind == "ignored":
        return as_typed(cells.frame[name], kind, "ignored on request")
    if kind == "identifier":
        return as_typed(cells.readable(name), kind, ON_REQUEST)
    if kind == "category":
        return category(cells.readable(name), ON_REQUEST)
    reading = read_numbers(cells, name, ColumnSchema(name, kind, ON_REQUEST))
    if not reading.values.count():
        raise InputError(f"column '{name}' holds no numbers. Take it out of `numbers`.")
    return finish_numbers(reading)


def _decide(cells: Cells, name: str, labels: pd.Series) -> Reading:
    typed = cells.frame[name]
    if name in cells.unreadable:
        return as_typed(typed, "ignored", cells.unreadable[name])
    is_index = name in cells.row_names or is_named(name, INDEX_NAME)
    reading = _read_values(cells, name, is_index or is_named(name, ID_NAME))
    values = reading.values
    if is_index and reading.column.kind != "date":
        return as_typed(typed, "identifier", ROW_NAMES)
    if fault := _fault(values, labels):
        return as_typed(typed, "ignored", fault)
    if reading.column.kind == "date":
        return replace(reading, column=replace(reading.column, first_year=century_around(values)))
    if is_text(values) or (is_whole(values) and not reading.column.unit):
        distinct = count_distinct(values)
        if evidence := _identifier_evidence(name, values, distinct, labels):
            return as_typed(typed, "identifier", evidence)
        if is_text(values) and name not in cells.categories and _is_free_text(values, distinct):
            return as_typed(typed, "text", "it holds free text")
        if is_text(values):
            return category(typed, reading.column.why)
        if _may_be_count(name, values, distinct):
            note = f"{quoted(name)} is read as a count. If it numbers subjects, name it in `group`."
            reading = replace(reading, notes=[note])
        elif is_named(name, CODE_NAME) and distinct > 2:
            note = f"{quoted(name)} is read as codes, not quantities. `numbers` overrules that."
            return replace(category(typed, "its name says that it holds codes"), notes=[note])
    if name in cells.categories:
        return category(typed, "it is stored as a category")
    return finish_numbers(reading)


def _read_values(cells: Cells, name: str, may_identify: bool) -> Reading:
    try:
        reading = convert(cells, name)
    except InputError:
        if may_identify and not may_hold_dates(cells.frame[name]):  # it may mix numbers and words
            return as_typed(cells.frame[name], "category", "it holds text that repeats")
        raise
    if not (is_numeric(cells.frame[name]) and is_named(name, DATE_NAME)):
        return reading
    dates = read_dates(cells, name, ColumnSchema(name, "date", "it holds dates as numbers"))
    years = dates.values.dt.year.dropna()
    is_packed = (reading.values.dropna() // 10_000).eq(years).all()  # as in 20240331
    if dates.unread or not (is_packed or years.between(*LIKELY_YEARS).all()):
        return reading
    note = f"The numbers in {quoted(name)} are read as dates. Use `numbers` to overrule that."
    return replace(dates, notes=[note])


def convert(cells: Cells, name: str) -> Reading:
    """Numbers or dates if that is what the column holds. A slip among numbers is refused."""
    column = cells.readable(name)
    dates = ColumnSchema(name, "date", "it holds dates")
    if is_date(column):
        return read_dates(cells, name, dates)
    written = as_numbers(column) if is_text(column) else None
    if not is_text(column) or (written and not _are_times_of_day(written)):
        return read_numbers(cells, name, ColumnSchema(name, "number", "it holds numbers"), written)
    if may_hold_dates(column):
        reading = read_dates(cells, name, dates)
        if reading.unread <= MOST_SLIPS * column.count():
            return reading
    return as_typed(column, "category", "it holds text that repeats")


def _are_times_of_day(written: WrittenNumbers) -> bool:
    """Such times stay within a day, and mostly come after dawn. Other such cells are durations."""
    if written.unit not in DURATIONS:
        return False
    seconds = pd.Series(written.values("point"))
    dawn, midnight = WAKING_SECONDS
    return bool(seconds.min() >= 0 and seconds.median() >= dawn and seconds.max() < midnight)


def as_typed(column: pd.Series, kind: Kind, why: str) -> Reading:
    return Reading(ColumnSchema(str(column.name), kind, why), column)


def category(column: pd.Series, why: str) -> Reading:
    values = as_category(column)
    levels = tuple(values.cat.categories.tolist())
    schema = ColumnSchema(str(column.name), "category", why, levels=levels, has_gaps=values.hasnans)
    return Reading(schema, values)


def finish_numbers(reading: Reading) -> Reading:
    """Find a column's placeholders and sizes. Its values still hold the placeholders."""
    is_asked = reading.column.why == ON_REQUEST
    placeholders = () if is_asked else find_placeholders(reading.values)
    reading = replace(reading, column=replace(reading.column, placeholders=placeholders))
    real = reading.clean
    if max(-real.min(), real.max()) > LARGEST_NUMBER:
        return as_typed(real.rename(reading.column.name), "ignored", "too large to square")
    column = replace(reading.column, sizes=sizes_of(real), has_gaps=real.hasnans)
    return replace(reading, column=column)


def _fault(values: pd.Series, labels: pd.Series) -> str:
    """Why no model should be given this column, or nothing."""
    if not values.count():
        return "empty"
    labelled = labels.notna().to_numpy()
    first = values.iloc[:SAMPLE_SIZE][labelled[:SAMPLE_SIZE]]  # spares most columns a full pass
    classes = 0 if is_numeric(labels) else len(labels.cat.categories)
    is_like = not classes and np.array_equal(first, labels.iloc[:SAMPLE_SIZE].dropna())
    if is_like and np.array_equal(values[labelled], labels[labelled]):
        return "a copy of the target"
    if first.nunique() > max(classes, 1):
        return ""
    if values.nunique(dropna=False) == 1:  # one value among gaps is a tick box
        return "constant"
    if not classes or values[labelled].nunique() != classes:
        return ""
    pairs = pd.factorize(values[labelled])[0] * classes + labels.cat.codes.to_numpy()[labelled]
    return "a copy of the class" if len(pd.unique(pairs)) == classes else ""


def _is_free_text(values: pd.Series, distinct: int) -> bool:
    if distinct >= FEWEST_FREE_TEXTS and distinct > values.count() / 2:
        return not _holds_codes(values)
    return distinct > MOST_LONG_LEVELS and sample_of(values).str.len().median() > LONGEST_LEVEL


def is_named(name: str, pattern: re.Pattern[str]) -> bool:
    """Whether a name's words match, as "patient id" does for PatientID and patient_id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no ")
    return bool(pattern.fullmatch(" ".join(re.findall(r"[^\W_]+", spaced.casefold()))))


def count_distinct(column: pd.Series) -> int:
    if is_text(column):
        return column.nunique()
    # For millions of distinct numbers, sorting is quicker and leaner than hashing.
    ordered = np.sort(column.dropna().to_numpy())
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(ordered))


def _may_be_count(name: str, column: pd.Series, distinct: int) -> bool:
    """Under a name such as employee_num, small numbers that skip some may say how many."""
    if is_text(column) or not is_named(name, COUNT_NAME):
        return False
    skips = distinct < column.max() - column.min() + 1 or column.min() > 1
    return bool(skips and column.max() <= LARGEST_COUNT and distinct < NEARLY_ALL * column.count())


def _identifier_evidence(name: str, column: pd.Series, distinct: int, labels: pd.Series) -> str:
    """Why a column of text or whole numbers is an identifier, or nothing if it is not one."""
    if is_named(name, ID_NAME):
        if distinct >= FEWEST_SUBJECTS and not _may_be_count(name, column, distinct):
            return "its name says so, and it has many values"
        if _has_one_label_each(column, distinct, labels):
            return "its name says so, and each of its values has one outcome"
    fewest = min(len(column) / 2, FEWEST_SUBJECTS) if is_text(column) else len(column) / 2
    if distinct < NEARLY_ALL * column.count() or column.count() < fewest:
        return ""
    if is_named(name, CODE_NAME) or is_named(name, NUMBERING_NAME):
        return "its name says so, and its values hardly repeat"
    if is_text(column):
        return "it holds codes that hardly repeat" if _holds_codes(column) else ""
    if column.min() >= SHORTEST_LONG_CODE:
        return "it holds long codes that hardly repeat"
    return "it numbers the rows" if _too_packed_to_be_distinct(column, distinct) else ""


def _has_one_label_each(column: pd.Series, distinct: int, labels: pd.Series) -> bool:
    """Ten patients, each of one class: as an input, the column would be learnt by heart."""
    if distinct <= 2 * (2 if is_numeric(labels) else len(labels.cat.categories)):
        return False
    return bool(labels.groupby(column.to_numpy()).nunique().max() == 1)


def _holds_codes(column: pd.Series) -> bool:
    """Codes have at most one space, as in "INV 0042". Names and addresses are free text."""
    is_code = sample_of(column).str.fullmatch(r"\S+|\S+ [0-9]\S*")
    return bool(is_code.mean() >= NEARLY_ALL)


def _too_packed_to_be_distinct(column: pd.Series, distinct: int) -> bool:
    rows = column.count()
    possible = float(column.max()) - float(column.min()) + 1
    if possible == distinct == rows:
        return True
    # Even spread evenly, which makes repeats rarest, measurements would repeat this often.
    expected_repeats = rows + possible * math.expm1(-rows / possible)
    repeats = rows - distinct
    return expected_repeats >= TELLING_REPEATS and repeats < expected_repeats / TIMES_FEWER_REPEATS
