"""Tell a column that names rows or subjects from one that measures them, in any row order."""

import math
import re

import numpy as np
import pandas as pd

from featurebook.tables.values import is_numeric, is_text, sample_of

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
CODE_NAME = re.compile(r"(.* )?(code|zip|zipcode|postcode)")

FEWEST_SUBJECTS = 20  # a store_id with fewer values than this is a category
NEARLY_ALL = 0.95  # an identifier may repeat now and then, as when a row was pasted twice
# Measurements this closely packed would have repeated so often by chance.
TELLING_REPEATS = 8
TIMES_FEWER_REPEATS = 10  # an identifier repeats this many times less often than chance would
LARGEST_COUNT = 999
SHORTEST_LONG_CODE = 10**15  # sixteen digits, as on a card, are more than anything is counted to


def words_of(name: str) -> str:
    """As in "patient id" for PatientID, patient_id and Patient.Id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no ")
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def has_id_name(name: str) -> bool:
    return bool(ID_NAME.fullmatch(words_of(name)))


def has_code_name(name: str) -> bool:
    """Whether the name says that the column's numbers are labels, with no size."""
    return has_id_name(name) or bool(CODE_NAME.fullmatch(words_of(name)))


def count_distinct(column: pd.Series) -> int:
    if is_text(column):
        return column.nunique()
    # For millions of distinct numbers, sorting is quicker and leaner than hashing.
    ordered = np.sort(column.dropna().to_numpy())
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(ordered))


def may_be_count(name: str, column: pd.Series, distinct: int) -> bool:
    """Under a name such as employee_num, small numbers that skip some may say how many."""
    if is_text(column) or not COUNT_NAME.fullmatch(words_of(name)):
        return False
    skips = distinct < column.max() - column.min() + 1 or column.min() > 1
    return bool(skips and column.max() <= LARGEST_COUNT and distinct < NEARLY_ALL * column.count())


def identifier_evidence(name: str, column: pd.Series, distinct: int, labels: pd.Series) -> str:
    """Why a column of text or whole numbers is an identifier, or nothing if it is not one."""
    if has_id_name(name):
        if distinct >= FEWEST_SUBJECTS and not may_be_count(name, column, distinct):
            return "its name says so, and it has many values"
        if _has_one_label_each(column, distinct, labels):
            return "its name says so, and each of its values has one outcome"
    fewest = min(len(column) / 2, FEWEST_SUBJECTS) if is_text(column) else len(column) / 2
    if distinct < NEARLY_ALL * column.count() or column.count() < fewest:
        return ""
    if has_code_name(name) or NUMBERING_NAME.fullmatch(words_of(name)):
        return "its name says so, and its values hardly repeat"
    if is_text(column):
        return "it holds codes that hardly repeat" if holds_codes(column) else ""
    if column.min() >= SHORTEST_LONG_CODE:
        return "it holds long codes that hardly repeat"
    return "it numbers the rows" if _too_packed_to_be_distinct(column, distinct) else ""


def _has_one_label_each(column: pd.Series, distinct: int, labels: pd.Series) -> bool:
    """Ten patients, each of one class: as an input, the column would be learnt by heart."""
    if distinct <= 2 * (2 if is_numeric(labels) else len(labels.cat.categories)):
        return False
    return bool(labels.groupby(column.to_numpy()).nunique().max() == 1)


def holds_codes(column: pd.Series) -> bool:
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
