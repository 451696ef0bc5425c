"""Say what was done with a table's columns and rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from featurebook.tables.labels import Label
from featurebook.tables.schema import ON_REQUEST, ColumnSchema
from featurebook.wording import counted, listed, quoted

IDENTIFIER = "an identifier"
PLURALS = {IDENTIFIER: "identifiers", "a copy of the class": "copies of the class"}


def target_notes(target: str, reason: str) -> list[str]:
    if not reason:
        return []
    return [f"The class is {quoted(target)}, chosen {reason}."]


def count_unused_rows(labels: pd.Series, too_small: Sequence[Label]) -> dict[str, int]:
    names = listed(map(quoted, too_small))
    counts = {
        "no class": int(labels.isna().sum()),
        f"a class too small to score ({names})": int(labels.isin(too_small).sum()),
    }
    return {why: count for why, count in counts.items() if count}


def unused_row_notes(unused_rows: Mapping[str, int]) -> list[str]:
    return [
        f"Fitting and scoring leave out {counted(count, 'row')} with {why}."
        for why, count in unused_rows.items()
    ]


def set_aside_notes(set_aside: Mapping[str, str]) -> list[str]:
    names_by_reason = defaultdict(list)
    for name, why in set_aside.items():
        names_by_reason[why].append(quoted(name))
    return [_set_aside_note(names, why) for why, names in names_by_reason.items()]


def _set_aside_note(names: Sequence[str], why: str) -> str:
    if len(names) > 1:
        why = PLURALS.get(why, why)
    return f"{_subject(names)} set aside ({why})."


def code_notes(categories: Sequence[ColumnSchema], numeric: Sequence[str]) -> list[str]:
    """For the columns of numbers that were taken as categories without being asked."""
    names = [quoted(c.name) for c in categories if c.name in numeric and c.why != ON_REQUEST]
    if not names:
        return []
    return [f"{_subject(names)} read as codes, not quantities. Use `numbers` to overrule that."]


def unread_note(column: ColumnSchema, count: int) -> str:
    return (
        f"{quoted(column.name)} has {counted(count, 'cell')} with no {column.kind} that can be "
        "read, treated as missing."
    )


def _subject(names: Sequence[str]) -> str:
    verb = "is" if len(names) == 1 else "are"
    return f"{listed(names)} {verb}"
