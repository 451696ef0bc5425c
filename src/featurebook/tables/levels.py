"""Decide which spellings of a category or a class are one level."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal, DecimalException

import pandas as pd

from featurebook.arrays import Integers
from featurebook.names import fold
from featurebook.tables.values import categorical, count_codes, distinct_text

TRUE = ("1", "true", "t", "yes", "y", "ja", "oui", "wahr", "vrai")
FALSE = ("0", "false", "f", "no", "n", "nein", "non", "falsch", "faux")
TRUTH = dict.fromkeys(TRUE, "1") | dict.fromkeys(FALSE, "0")
SHORT_ANSWERS = {*TRUTH, "m", "ok"}
LONGEST_CASED_CODE = 2  # in codes this short, such as the genotypes Aa and aa, case has a meaning


def merge_spellings(codes: Integers, typed: Sequence[str]) -> list[str]:
    """Each value as most rows spell it, apart from case, typography and a full stop at the end."""
    are_short = all(len(value) <= LONGEST_CASED_CODE for value in typed)
    if are_short and not SHORT_ANSWERS.issuperset(map(fold, typed)):
        return list(typed)
    counts = count_codes(codes, len(typed)).tolist()
    commonest = {_key(value): value for _, value in sorted(zip(counts, typed, strict=True))}
    return [commonest[_key(value)] for value in typed]


def _key(value: str) -> str:
    return unicodedata.normalize("NFKC", fold(value)).replace("’", "'").removesuffix(".")


def as_category(column: pd.Series, levels: Sequence[str] | None = None) -> pd.Series:
    """A column as levels: its own, or else those of the first table and any that are new."""
    codes, typed = distinct_text(column)
    spelt = merge_spellings(codes, typed) if levels is None else _match_levels(typed, levels)
    return categorical(codes, spelt)


def _match_levels(typed: Sequence[str], levels: Sequence[str]) -> list[str]:
    """Each value as the known level that it spells, or unchanged if it is new."""
    known = set(levels)
    if known.issuperset(typed):
        return list(typed)
    meanings = list(map(_meaning, levels))
    shared = Counter(meanings)
    spelt = {m: level for m, level in zip(meanings, levels, strict=True) if shared[m] == 1}
    truths = {TRUTH[meaning]: level for meaning, level in spelt.items() if meaning in TRUTH}
    # Among other numbers 1 is a number, and beside M, F is not false.
    is_flag = len(truths) == sum(m in TRUTH or m.isdigit() for m in meanings) == min(len(levels), 2)
    if is_flag:
        spelt = {word: truths[truth] for word, truth in TRUTH.items() if truth in truths} | spelt
    return [value if value in known else spelt.get(_meaning(value), value) for value in typed]


def _meaning(value: str) -> str:
    """What is left of a value once a spreadsheet has saved it: TRUE is True, and 007 is 7."""
    try:
        number = Decimal(value.replace(",", "."))
        return str(int(number)) if number == round(number, 0) else str(number.normalize())
    except DecimalException:
        return _key(value)
