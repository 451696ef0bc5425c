"""Decide which spellings of a category are one level."""

from collections.abc import Sequence

import pandas as pd

from featurebook.names import fold
from featurebook.tables.values import cell_text, commonest_spellings, count_codes, distinct_text

SHORT_ANSWERS = {"y", "n", "no", "t", "f", "m"}
LONGEST_CASED_CODE = 2  # in codes this short, such as the genotypes Aa and aa, case has a meaning


def find_levels(column: pd.Series) -> tuple[str, ...]:
    """A column's levels. Spellings that differ only in case are one, except in short codes."""
    codes, typed = distinct_text(column)
    are_short = all(len(value) <= LONGEST_CASED_CODE for value in typed)
    are_answers = {fold(value) for value in typed} <= SHORT_ANSWERS
    if are_short and not are_answers:
        return tuple(sorted(set(typed)))
    return tuple(sorted(set(commonest_spellings(typed, count_codes(codes, len(typed))))))


def match_levels(typed: Sequence[str], levels: Sequence[str]) -> list[str]:
    """Each value as the known level that it spells, or unchanged if it is new."""
    known = set(levels)
    if known.issuperset(typed):
        return list(typed)
    by_meaning = {_meaning(level): level for level in levels}
    return [value if value in known else by_meaning.get(_meaning(value), value) for value in typed]


def _meaning(value: str) -> str:
    """What is left of a value once a spreadsheet has saved it: TRUE is True, and 007 is 7."""
    try:
        return cell_text(float(value))
    except ValueError:
        return fold(value)
