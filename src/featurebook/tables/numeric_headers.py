"""Tell a header that is made of numbers from a first row of data."""

import math
import re
from collections.abc import Sequence

import numpy as np

from featurebook.errors import InputError
from featurebook.tables.head import Profile, Row, is_word
from featurebook.tables.numbers import PLAIN

FAR = 3  # a number this many ranges from its column's middle is no value of that column
FEWEST_COUNTED = 3  # a row of just 0 and 1 is likelier to be data
MANY_FRACTIONS = 20  # above this many fractions and nothing else, a whole number stands out


def names_a_series(row: Row, profile: Profile, named: bool, unit: str) -> bool:
    """Whether a row of numbers is a header: 0, 1, 2, or years, or wavelengths.

    `profile` describes the rows below it. If the row could as well be data, it is refused, unless
    the user has `named` the columns.
    """
    if _counts_columns(row, profile):
        return True
    words = [cell for cell in profile.above_numbers(row) if is_word(cell)]
    plain = {i: float(row.cells[i]) for i in profile.numeric if _is_plain(row.cells[i])}
    in_order = _runs_in_order(list(plain.values()))
    odd = sum(_stands_out(value, profile.columns[i]) for i, value in plain.items())
    stands_out = odd >= max(len(plain) / 2, 1)
    new_levels = [row.cells[i] for i in profile.categories if is_word(row.cells[i])]
    if not any(profile.known_levels(row)):
        if in_order and (words or stands_out):
            return True
        if stands_out and new_levels:
            return True
        if in_order:
            words += new_levels
    if words and not named:
        raise InputError(
            f"{unit} {row.number} mixes numbers with '{words[0]}', so it could be the header or a "
            "row. If it is a row, give `names`. If it is the header, put a letter in each name."
        )
    return False


def _is_plain(cell: str) -> bool:
    return bool(re.fullmatch(PLAIN, cell)) and math.isfinite(float(cell))


def _counts_columns(row: Row, profile: Profile) -> bool:
    """pandas names columns 0, 1, 2 and so on. A row of small counts would turn up again."""
    names = row.cells[1:] if row.cells[0] == "" else row.cells
    if len(names) < FEWEST_COUNTED or names != [str(number) for number in range(len(names))]:
        return False
    return tuple(row.cells) not in zip(*profile.columns, strict=True)


def _runs_in_order(values: Sequence[float]) -> bool:
    steps = np.diff(values)
    return len(values) > 1 and bool(np.all(steps > 0) or np.all(steps < 0))


def _stands_out(value: float, cells: Sequence[str]) -> bool:
    """Whether a number is far outside its column's range, or whole above nothing but fractions."""
    below = np.array([float(cell) for cell in cells if _is_plain(cell)])
    if len(below) < 2:
        return False
    spread = np.ptp(below)
    is_far = spread > 0 and abs(value - np.median(below)) > FAR * spread
    is_lone_whole = value % 1 == 0 and len(below) > MANY_FRACTIONS and np.all(below % 1)
    return bool(is_far or is_lone_whole)
