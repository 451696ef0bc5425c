"""Find what makes rows depend on each other: a shared subject, or an order in time."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from featurebook.errors import InputError
from featurebook.names import fold, match_name
from featurebook.parameters import AUTO, NONE
from featurebook.tables.cells import Cells, Reading
from featurebook.tables.identifiers import count_distinct, has_id_name, words_of
from featurebook.tables.kinds import ROW_NAMES, convert
from featurebook.tables.values import is_numeric, is_text, sample_of
from featurebook.wording import counted, quoted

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
        raise InputError(f"`{parameter}` cannot be '{name}', which is the target. Choose another.")
    return name


def find_group(readings: Mapping[str, Reading]) -> str | None:
    """The identifier that repeats. Of several, the finest, or a coarser one that contains it."""
    repeating = {name: r.values for name, r in readings.items() if _names_subjects(r)}
    if not repeating:
        return None
    chosen, *coarser = sorted(repeating, key=lambda name: -count_distinct(repeating[name]))
    for name in coarser:  # as when each order belongs to one customer
        if contains(repeating[name], repeating[chosen]):
            chosen = name
    return chosen


def contains(wider: pd.Series, narrower: pd.Series) -> bool:
    return bool(wider.groupby(narrower).nunique().max() == 1)


def _names_subjects(reading: Reading) -> bool:
    column = reading.column
    values = reading.values
    if column.kind != "identifier":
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


def _find_time(readings: Mapping[str, Reading]) -> str | None:
    """The first column of dates that the rows follow, forwards or backwards."""
    for name, reading in readings.items():
        if reading.column.kind != "date" or BIRTH_NAME.fullmatch(words_of(name)):
            continue
        sample = sample_of(reading.values)
        if reading.values.count() > len(reading.values) / 2 and sample.nunique() >= FEWEST_DATES:
            correlation = np.corrcoef(sample.rank(), np.arange(len(sample)))[0, 1]
            if abs(correlation) >= IN_ORDER:
                return name
    return None


def _period_notes(readings: Mapping[str, Reading]) -> list[str]:
    """A table sorted by a number such as a year may be a history, or merely sorted."""
    for name, reading in readings.items():
        values = reading.values
        if not is_numeric(values) or not PERIOD_NAME.fullmatch(words_of(name)):
            continue
        if values.is_monotonic_increasing and count_distinct(values) >= FEWEST_GROUPS:
            return [
                f"The rows are in order of {quoted(name)}, which is not a date. If they form a "
                "history, name that column in `time` to score later rows from earlier ones."
            ]
    return []


def find_times(
    cells: Cells, readings: Mapping[str, Reading], name: str | None, asked: str
) -> tuple[pd.Series | None, list[str]]:
    """Each row's date or number, if rows are to be scored forward, and what to say of that."""
    if name:
        notes = [f"Later rows, by {quoted(name)}, are scored by models fitted on earlier ones."]
    elif fold(asked) == NONE:
        return None, []
    elif name := _find_time(readings):
        notes = [
            f"The rows are in order of {quoted(name)}, so later rows are scored by models fitted "
            "on earlier ones. Set `time` to none to split at random."
        ]
    else:
        return None, _period_notes(readings)
    if name in cells.unreadable:
        raise InputError(f"`time` cannot be '{name}', which holds {cells.unreadable[name]}.")
    reading = readings[name] if readings[name].column.kind == "date" else convert(cells, name)
    times = reading.values
    if is_text(times):
        raise InputError(f"`time` cannot be '{name}', which holds text. It needs numbers or dates.")
    if not times.min() < times.max():
        raise InputError(f"`time` cannot be '{name}', which never changes. Choose another.")
    if gaps := len(times) - times.count():  # as the earliest, such a row is never scored
        notes.append(f"{quoted(name)} is empty in {counted(gaps, 'row')}, taken as the earliest.")
    return times.fillna(times.min()).rename(name), notes
