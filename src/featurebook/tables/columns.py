"""Find the part that each column plays: an input, the rows' group, their time, or none."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from featurebook.errors import InputError
from featurebook.names import fold, match_name
from featurebook.parameters import AUTO, NONE
from featurebook.tables import kinds
from featurebook.tables.cells import Cells, Reading
from featurebook.tables.kinds import ID_NAME, NEARLY_ALL, count_distinct, is_named
from featurebook.tables.schema import INPUT_KINDS
from featurebook.tables.values import is_numeric, is_text, sample_of
from featurebook.wording import counted, listed, quoted

Readings = dict[str, Reading]
Times = tuple[pd.Series | None, list[str]]

IDENTIFIER = "an identifier"
FEWEST_GROUPS = 5  # one for each of the usual five folds
LARGEST_GROUP_SHARE = 0.5  # a value on most rows, such as "guest", names no one subject
FEWEST_DATES = 10  # with fewer, there is too little past and future to split
IN_ORDER = 0.98  # the rank correlation of date with row; a few late entries do not matter
BIRTH_NAME = re.compile(r".*\b(birth\w*|born|dob)\b.*")
PERIOD_NAME = re.compile(r"(.* )?(year|quarter|month|week|day|period|date|time|timestamp)")


class Survey:
    """Each column's reading and each row's time, and the group of each row that has a label."""

    def __init__(self, cells: Cells, labels: pd.Series) -> None:
        settings, names = cells.options, list(cells.frame.columns)
        group = _named_column(settings.group, names, labels.name, "group")
        time = _named_column(settings.time, names, labels.name, "time")
        asked = kinds.asked_kinds(cells)
        if group:  # a held-out group's value is never seen in training, so it could teach nothing
            asked.setdefault(group, "identifier")
        self.readings = {
            name: kinds.read_column(cells, name, asked.get(name), labels)
            for name in names
            if name != labels.name
        }
        if fold(settings.group) == AUTO:
            group = _find_group(self.readings)
        self.group = group_codes(cells.frame[group][labels.notna().to_numpy()]) if group else None
        self.time, time_notes = _find_times(cells, self.readings, time)

        self.codes = {}  # the identifiers that repeat and are no input
        for name, reading in self.readings.items():
            if name == time and reading.column.kind == "number" and name not in asked:
                why = "used only to order the rows"
                self.readings[name] = kinds.as_typed(cells.frame[name], "ignored", why)
            elif not _repeats(reading):
                continue
            # An order is within its customer, so no split has the same one on both sides.
            elif name in asked or (group and _contains(cells.frame[group], reading.values)):
                # These are never saved, so they need none of the slower care over spellings.
                self.codes[name] = reading.values.astype("category").cat.rename_categories(str)
            else:
                code = kinds.category(reading.values, reading.column.why)
                note = f"The codes in {quoted(name)} are an input. `id` would leave them out."
                column = replace(code.column, identifies=True)
                self.readings[name] = Reading(column, code.values, [note])
        self.set_aside = {
            name: reading.column.why if reading.column.kind == "ignored" else IDENTIFIER
            for name, reading in self.readings.items()
            if reading.column.kind not in INPUT_KINDS
        }
        self.inputs = {n: r.clean for n, r in self.readings.items() if n not in self.set_aside}
        if not self.inputs:
            reasons = listed(f"'{name}' ({why})" for name, why in self.set_aside.items())
            raise InputError(
                f"no column beside the target can be used. Set aside: {reasons or 'nothing'}. "
                "To use one all the same, name it in `numbers` or `categories`."
            )
        said = [note for r in self.readings.values() for note in (*r.notes, *r.warnings)]
        self.notes = [*_set_aside_notes(self.set_aside), *said, *time_notes]
        if self.group is not None:
            self.notes.append(
                f"Rows that share a value of {quoted(group)} stay on the same side of every split "
                f"({counted(self.group.max() + 1, 'group')}). Set `group` to another column, or to "
                "none, to change that."
            )


def _repeats(reading: Reading) -> bool:
    if reading.column.kind != "identifier" or reading.column.why == kinds.ROW_NAMES:
        return False
    return count_distinct(reading.values) < NEARLY_ALL * reading.values.count()


def _set_aside_notes(set_aside: dict[str, str]) -> list[str]:
    names_by_reason = defaultdict(list)
    for name, why in set_aside.items():
        names_by_reason[why].append(quoted(name))
    return [
        f"{names[0]} is set aside ({why})."
        if len(names) == 1
        else f"{listed(names)} are set aside ({'identifiers' if why == IDENTIFIER else why})."
        for why, names in names_by_reason.items()
    ]


def _named_column(asked: str, columns: list[str], target: object, parameter: str) -> str | None:
    """The column that `group` or `time` names, or None for auto and none."""
    name = None if fold(asked) in (AUTO, NONE) else match_name(asked, columns)
    if name == target:
        raise InputError(f"`{parameter}` cannot be '{name}', which is the target. Choose another.")
    return name


def _find_group(readings: Readings) -> str | None:
    """The identifier that repeats. Of several, the finest, or a coarser one that contains it."""
    repeating = {name: r.values for name, r in readings.items() if _names_subjects(r)}
    if not repeating:
        return None
    chosen, *coarser = sorted(repeating, key=lambda name: -count_distinct(repeating[name]))
    for name in coarser:  # as when each order belongs to one customer
        if _contains(repeating[name], repeating[chosen]):
            chosen = name
    return chosen


def _contains(wider: pd.Series, narrower: pd.Series) -> bool:
    return bool(wider.groupby(narrower).nunique().max() == 1)


def _names_subjects(reading: Reading) -> bool:
    column, values = reading.column, reading.values
    # Row numbers repeat when two tables are stacked, and mean nothing by it.
    is_row_number = column.why == kinds.ROW_NAMES and not is_named(column.name, ID_NAME)
    if column.kind != "identifier" or is_row_number:
        return False
    repeats = FEWEST_GROUPS <= count_distinct(values) < values.count()
    return repeats and values.value_counts().max() <= LARGEST_GROUP_SHARE * len(values)


def group_codes(column: pd.Series) -> pd.Series:
    """A number for each row's group, whatever the rows' order. A row with a gap is on its own."""
    codes, distinct = pd.factorize(column, sort=True)
    gaps = codes < 0
    codes[gaps] = len(distinct) + np.arange(np.count_nonzero(gaps))
    return pd.Series(codes, name=column.name)


def _find_time(readings: Readings) -> str | None:
    """The first column of dates that the rows follow, forwards or backwards."""
    for name, reading in readings.items():
        if reading.column.kind != "date" or is_named(name, BIRTH_NAME):
            continue
        sample = sample_of(reading.values)
        if reading.values.count() > len(reading.values) / 2 and sample.nunique() >= FEWEST_DATES:
            correlation = np.corrcoef(sample.rank(), np.arange(len(sample)))[0, 1]
            if abs(correlation) >= IN_ORDER:
                return name
    return None


def _period_notes(readings: Readings) -> list[str]:
    """A table sorted by a number such as a year may be a history, or merely sorted."""
    for name, reading in readings.items():
        values = reading.values
        if not is_numeric(values) or not is_named(name, PERIOD_NAME):
            continue
        if values.is_monotonic_increasing and count_distinct(values) >= FEWEST_GROUPS:
            return [
                f"The rows are in order of {quoted(name)}, which is not a date. If they form a "
                "history, name that column in `time` to score later rows from earlier ones."
            ]
    return []


def _find_times(cells: Cells, readings: Readings, name: str | None) -> Times:
    """Each row's date or number, if rows are to be scored forward, and what to say of that."""
    if name:
        notes = [f"Later rows, by {quoted(name)}, are scored by models fitted on earlier ones."]
    elif fold(cells.options.time) == NONE:
        return None, []
    elif name := _find_time(readings):
        notes = [
            f"The rows are in order of {quoted(name)}, so later rows are scored by models fitted "
            "on earlier ones. Set `time` to none to split at random."
        ]
    else:
        return None, _period_notes(readings)
    reading = readings[name] if readings[name].column.kind == "date" else kinds.convert(cells, name)
    times = reading.values
    if is_text(times):
        raise InputError(f"`time` cannot be '{name}', which holds text. It needs numbers or dates.")
    if not times.min() < times.max():
        raise InputError(f"`time` cannot be '{name}', which never changes. Choose another.")
    if gaps := len(times) - times.count():  # as the earliest, such a row is never scored
        notes.append(f"{quoted(name)} is empty in {counted(gaps, 'row')}, taken as the earliest.")
    return times.fillna(times.min()).rename(name), notes
