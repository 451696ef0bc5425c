"""Go through a table's columns, and find the group, the time and the part that each one plays."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from featurebook.errors import InputError
from featurebook.names import fold
from featurebook.parameters import AUTO, Settings
from featurebook.tables import ordering
from featurebook.tables.cells import Cells, Reading
from featurebook.tables.identifiers import NEARLY_ALL, count_distinct
from featurebook.tables.kinds import ROW_NAMES, as_typed, asked_kinds, category, decide, obey
from featurebook.tables.ordering import contains
from featurebook.tables.schema import INPUT_KINDS
from featurebook.wording import listed, quoted

IDENTIFIER = "an identifier"
PLURALS = {IDENTIFIER: "identifiers"}


class Survey:
    """Each column's reading, and the group and the time, for all the rows."""

    def __init__(self, cells: Cells, labels: pd.Series, settings: Settings) -> None:
        target = str(labels.name)
        others = [name for name in cells.frame.columns if name != target]
        group = ordering.named_column(settings.group, others, target, "group")
        time = ordering.named_column(settings.time, others, target, "time")
        asked = asked_kinds(settings, list(cells.frame.columns))
        if group:  # a held-out group's value is never seen in training, so it could teach nothing
            asked.setdefault(group, "identifier")
        self.readings = {
            name: obey(cells, name, asked[name]) if name in asked else decide(cells, name, labels)
            for name in others
        }
        if fold(settings.group) == AUTO:
            group = ordering.find_group(self.readings)
        self.group = cells.frame[group] if group else None
        self.time, time_notes = ordering.find_times(cells, self.readings, time, settings.time)

        for name, reading in self.readings.items():
            if name == time and reading.column.kind == "number" and name not in asked:
                why = "used only to order the rows"
                self.readings[name] = as_typed(cells.frame[name], "ignored", why)
            elif name not in asked and _repeats(reading) and not self._is_within_group(reading):
                self.readings[name] = _code_as_input(reading)
        self.set_aside = {
            name: reading.column.why if reading.column.kind == "ignored" else IDENTIFIER
            for name, reading in self.readings.items()
            if reading.column.kind not in INPUT_KINDS
        }
        if len(self.set_aside) == len(others):
            reasons = listed(f"'{name}' ({why})" for name, why in self.set_aside.items())
            raise InputError(
                f"no column beside the target can be used. Set aside: {reasons or 'nothing'}. "
                "To use one all the same, name it in `numbers` or `categories`."
            )
        said = [note for r in self.readings.values() for note in (*r.notes, *r.warnings)]
        self.notes = [*_set_aside_notes(self.set_aside), *said, *time_notes]

    def _is_within_group(self, reading: Reading) -> bool:
        """As an order is within a customer. No split then has the same value on both sides."""
        if self.group is None:
            return False
        return self.group.name == reading.column.name or contains(self.group, reading.values)

    def inputs(self) -> dict[str, pd.Series]:
        return {name: r.clean for name, r in self.readings.items() if r.column.kind in INPUT_KINDS}

    def codes(self) -> dict[str, pd.Series]:
        """The identifiers that repeat, as categories."""
        return {name: _as_codes(r.values) for name, r in self.readings.items() if _repeats(r)}


def _repeats(reading: Reading) -> bool:
    if reading.column.kind != "identifier" or reading.column.why == ROW_NAMES:
        return False
    return count_distinct(reading.values) < NEARLY_ALL * reading.values.count()


def _as_codes(column: pd.Series) -> pd.Series:
    """These are never saved, so they need none of the slower care over spellings."""
    codes, distinct = pd.factorize(column, sort=True)
    return pd.Series(pd.Categorical.from_codes(codes, distinct.astype("str")), column.index)


def _code_as_input(identifier: Reading) -> Reading:
    reading = category(identifier.values, identifier.column.why)
    note = f"The codes in {quoted(reading.column.name)} are an input. `id` would leave them out."
    return Reading(replace(reading.column, identifies=True), reading.values, [note])


def _set_aside_notes(set_aside: Mapping[str, str]) -> list[str]:
    names_by_reason = defaultdict(list)
    for name, why in set_aside.items():
        names_by_reason[why].append(quoted(name))
    return [
        f"{names[0]} is set aside ({why})."
        if len(names) == 1
        else f"{listed(names)} are set aside ({PLURALS.get(why, why)})."
        for why, names in names_by_reason.items()
    ]
