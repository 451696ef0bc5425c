"""Find what makes rows depend on each other: a shared subject, or an order in time."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from featurebook.errors import InputError
from featurebook.names import fold, match_name
from featurebook.parameters import AUTO
from featurebook.tables.dates import may_hold_dates, read_dates
from featurebook.tables.identifiers import count_distinct, has_id_name, words_of
from featurebook.tables.kinds import ROW_NAMES, Decision
from featurebook.tables.values import is_numeric, is_text, sample_of
from featurebook.wording import counted, quoted

NONE = "none"
FEWEST_GROUPS = 5  # one for each of the usual five folds
LARGEST_GROUP_SHARE = 0.5  # a value on most rows, such as "guest", names no one subject
FEWEST_DATES = 10  # with fewer, there is too little past and future to split
IN_ORDER = 0.98  # the rank correlation of date with row; a few late entries do not matter
BIRTH_NAME = re.compile(r".*\b(birth\w*|born|dob)\b.*")
PERIOD_NAME = re.compile(r"(.* )?(year|quarter|month|week|day|period|date|time|timestamp)")


def named_column(asked: str, columns: list[str], target: str, parameter: str) -> str | None:
    """The column that `group` or `time` names, or None for auto and none."""
    if fold(asked) in (AUTO, NONE):
        return None
    name = match_name(asked, [*columns, target])
    if name == target:
        raise InputError(f"`{parameter}` cannot be '{name}', which is the class. Choose another.")
    return name


def find_group(decisions: Mapping[str, Decision]) -> str | None:
    """The identifier that repeats. Of several, the finest, or a coarser one that contains it."""
    repeating = {name: d.values for name, d in decisions.items() if _names_subjects(d)}
    if not repeating:
        return None
    chosen, *coarser = sorted(repeating, key=lambda name: -count_distinct(repeating[name]))
    for name in coarser:  # as when each order belongs to one customer
        if repeating[name].groupby(repeating[chosen]).nunique().max() == 1:
            chosen = name
    return chosen


def _names_subjects(decision: Decision) -> bool:
    column = decision.column
    values = decision.values
    if column.kind != "identifier" or not values.count():
        return False
    # Row numbers repeat when two tables are stacked, and mean nothing by it.
    if column.why == ROW_NAMES and not has_id_name(column.name):
        return False
    if not FEWEST_GROUPS <= count_distinct(values) < values.count():
        return False
    return values.value_counts().max() <= LARGEST_GROUP_SHARE * len(values)


def group_codes(column: pd.Series) -> pd.Series:
    """A number for each row's group, whatever the rows' order. A row with a gap is on its own."""
    codes, distinct = pd.factorize(column, sort=True)
    gaps = codes < 0
    codes[gaps] = len(distinct) + np.arange(np.count_nonzero(gaps))
    return pd.Series(codes, name=column.name)


def group_note(groups: pd.Series) -> str:
    return (
        f"Rows that share a value of {quoted(groups.name)} stay on the same side of every split "
        f"({counted(count_distinct(groups), 'group')}). Set `group` to another column, or to "
        "none, to change that."
    )


def find_time(decisions: Mapping[str, Decision]) -> str | None:
    """The first column of dates that the rows follow, forwards or backwards."""
    for name, decision in decisions.items():
        if decision.column.kind != "date" or BIRTH_NAME.fullmatch(words_of(name)):
            continue
        mostly_filled = decision.values.count() > len(decision.values) / 2
        if mostly_filled and _is_in_order(decision.values, FEWEST_DATES):
            return name
    return None


def _is_in_order(column: pd.Series, fewest_values: int) -> bool:
    sample = sample_of(column)
    if sample.nunique() < fewest_values:
        return False
    correlation = np.corrcoef(sample.rank(), np.arange(len(sample)))[0, 1]
    return bool(abs(correlation) >= IN_ORDER)


def period_notes(decisions: Mapping[str, Decision]) -> list[str]:
    """A table sorted by a number such as a year may be a history, or merely sorted."""
    for name, decision in decisions.items():
        values = decision.values
        if not is_numeric(values) or not PERIOD_NAME.fullmatch(words_of(name)):
            continue
        if values.is_monotonic_increasing and count_distinct(values) >= FEWEST_GROUPS:
            return [
                f"The rows are in order of {quoted(name)}, which is not a date. If they form a "
                "history, name that column in `time` to score later rows from earlier ones."
            ]
    return []


def time_values(name: str, column: pd.Series) -> pd.Series:
    """Each row's date or number. A row with none counts as the earliest, so it is not scored."""
    if is_text(column):
        written = read_dates(column) if may_hold_dates(column) else None
        if written is None or written.ambiguous:
            raise InputError(
                f"`time` cannot be '{name}', which holds text. It needs numbers, or dates "
                "written as 2024-03-31."
            )
        column = written.values
    if not column.min() < column.max():
        raise InputError(f"`time` cannot be '{name}', which never changes. Choose another.")
    return column.fillna(column.min()).rename(name)


def time_notes(name: str, column: pd.Series, automatic: bool) -> list[str]:
    if automatic:
        notes = [
            f"The rows are in order of {quoted(name)}, so later rows are scored by models fitted "
            "on earlier ones. Set `time` to none to split at random."
        ]
    else:
        notes = [f"Later rows, by {quoted(name)}, are scored by models fitted on earlier ones."]
    gaps = len(column) - column.count()
    if gaps:
        notes.append(f"{quoted(name)} is empty in {counted(gaps, 'row')}, taken as the earliest.")
    return notes
