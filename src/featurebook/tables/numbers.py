"""Read numbers as people write them: $4,774.62, 30.1%, (12.50), 1.234,5 and 7 kg."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from featurebook.arrays import Booleans, Floats
from featurebook.tables.values import NUMBER_GAPS, count_codes, sample_of

Mark: TypeAlias = Literal["point", "comma"]

PLAIN = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
EITHER_WAY = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1.234 is just over one, or over a thousand
CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR"
DRESSED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{CURRENCY})? ?(?P<inner_sign>-?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<exponent>[eE][-+]?[0-9]+)?"
    rf" ?(?P<unit>%|{CURRENCY}|°[CF]?|(?<= )[a-zA-Zµ/]{{1,6}})?(?P<last_sign>-?)"
)
BRACKETED = re.compile(r"([^0-9()]*)\(([^()]*[^a-z()])\)([^0-9()]*)")  # but not "(30 rows)"
ACCOUNTING_ZERO = re.compile(rf"({CURRENCY}) *-|- *({CURRENCY})")
TYPOGRAPHY = str.maketrans("−–’\xa0\u202f\u2009", "--'   ")
# Thousands come in threes, or in India in twos before the last three.
WITH_POINT = re.compile(
    r"([0-9]*|[1-9][0-9]{0,2}([,' ][0-9]{3})+|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3})"
)
WITH_COMMA = re.compile(r"([0-9]*|[1-9][0-9]{0,2}([.' ][0-9]{3})+)")

# Such as the order number R700104 or the ticket "PC 17599", but not "about 12".
CODE = r"[A-Za-z]{1,4}[-_/]?[0-9][-0-9A-Za-z.]*|[A-Z][A-Z0-9./ ]* [0-9]+"
FEWEST_CODES_AMONG_FRACTIONS = 3  # diagnoses run 250.01, V57, E909; one or two such are slips
PADDED_CODE = r"0[0-9]{2,}|[0-9]{16,}"  # 007 and card numbers, but not the hour 07
MOST_GRADES = 12  # so few numbers beside a word, as in 0, 1, 2 and "3+", are levels
LEAST_NUMERIC_SHARE = 0.1  # with fewer numbers than this, a column is text


class Number(NamedTuple):
    """A cell's value under each decimal mark, or NaN where it cannot be read that way."""

    with_point: float
    with_comma: float
    unit: str = ""

    @property
    def mark(self) -> Mark | None:
        """The decimal mark that the cell proves, if only one will do."""
        if math.isnan(self.with_comma):
            return "point"
        return "comma" if math.isnan(self.with_point) else None


def parse_number(cell: str) -> Number | None:
    """The number in a cell, or None if it holds none."""
    cell = cell.translate(TYPOGRAPHY)
    if ACCOUNTING_ZERO.fullmatch(cell):
        return Number(0, 0)
    bracketed = BRACKETED.fullmatch(cell)
    if bracketed:
        cell = "-" + "".join(bracketed.groups())
    parts = DRESSED.fullmatch(cell)
    if not parts:
        return None
    signs = parts["sign"] + parts["inner_sign"] + parts["last_sign"]
    exponent = parts["exponent"] or ""
    with_point = _value(signs, parts["digits"], exponent, ".", WITH_POINT)
    with_comma = _value(signs, parts["digits"], exponent, ",", WITH_COMMA)
    if math.isnan(with_point) and math.isnan(with_comma):
        return None
    return Number(with_point, with_comma, parts["currency"] or parts["unit"] or "")


def _value(sign: str, digits: str, exponent: str, mark: str, grouping: re.Pattern[str]) -> float:
    whole, _, fraction = digits.partition(mark)
    has_bad_fraction = bool(fraction) and not fraction.isdigit()
    if len(sign) > 1 or not grouping.fullmatch(whole) or has_bad_fraction:
        return math.nan
    whole = re.sub("[^0-9]", "", whole)
    value = float(f"{sign}{whole}.{fraction}{exponent}")
    return value if math.isfinite(value) else math.nan


def proven_mark(cells: Iterable[str]) -> Mark | None:
    """The decimal mark of most of the cells that can be read in only one way."""
    numbers = filter(None, map(parse_number, cells))
    votes = Counter(number.mark for number in numbers)
    return _majority(votes["point"], votes["comma"])


def _majority(points: int, commas: int) -> Mark | None:
    if commas > points:
        return "comma"
    return "point" if points else None


class WrittenNumbers:
    """A column of text, read as numbers. Each distinct cell is examined once.

    Parameters
    ----------
    column : pandas.Series
        Trimmed text, with NaN for gaps.
    """

    def __init__(self, column: pd.Series) -> None:
        self._codes, distinct = pd.factorize(column)
        self._cells = pd.Series(distinct, dtype="str")
        self._counts = count_codes(self._codes, len(distinct))
        self._with_point = np.full(len(distinct), np.nan)
        self._with_comma = np.full(len(distinct), np.nan)
        self._units = np.full(len(distinct), "", dtype=object)
        is_gap = self._cells.isin(NUMBER_GAPS).to_numpy()
        is_plain = self._read_plain_cells()
        self._read_dressed_cells(~is_plain & ~is_gap)
        is_readable = ~np.isnan(self._with_point) | ~np.isnan(self._with_comma)
        self._is_number = is_readable & self._has_usual_unit(is_readable)
        is_gap = is_gap | (is_plain & ~is_readable)  # 1e999 is as good as infinite
        self._is_stray = ~self._is_number & ~is_gap

    def _like(self, pattern: str) -> Booleans:
        return self._cells.str.fullmatch(pattern).to_numpy(dtype=bool)

    def _read_plain_cells(self) -> Booleans:
        """Arrow reads the cells that need no thought, which in a long column are nearly all."""
        is_plain = self._like(PLAIN) & ~self._like(EITHER_WAY)
        plain = self._cells[is_plain].str.removeprefix("+")
        values = plain.astype("float64[pyarrow]").to_numpy(dtype=float)
        values = np.where(np.isinf(values), np.nan, values)
        has_point = plain.str.contains(".", regex=False).to_numpy(dtype=bool)
        self._with_point[is_plain] = values
        self._with_comma[is_plain] = np.where(has_point, np.nan, values)
        return is_plain

    def _read_dressed_cells(self, chosen: Booleans) -> None:
        for index, cell in zip(np.flatnonzero(chosen), self._cells[chosen].tolist(), strict=True):
            number = parse_number(cell)
            if number:
                self._with_point[index], self._with_comma[index], self._units[index] = number

    def _has_usual_unit(self, is_readable: Booleans) -> Booleans:
        """$5 may stand beside 5, but not beside €5. Beside 5%, a bare 0.05 could mean either."""
        has_unit = self._units != ""
        if not has_unit.any():
            return is_readable
        rows = pd.Series(self._counts[is_readable]).groupby(self._units[is_readable]).sum()
        usual = rows.drop("", errors="ignore").idxmax()
        if usual != "%":
            return ~has_unit | (self._units == usual)
        return (self._units == rows.idxmax()) | (self._with_point == 0)

    @property
    def stray_rows(self) -> Booleans:
        """The rows that hold neither a number nor a gap."""
        return np.append(self._is_stray, False)[self._codes]

    @property
    def meant_as_numbers(self) -> bool:
        """Whether these are measurements, perhaps with slips, rather than codes or levels."""
        rows = self._counts[self._is_number].sum()
        stray_rows = self._counts[self._is_stray].sum()
        if not rows or self._like(PADDED_CODE).any():
            return False
        if not stray_rows:
            return True
        distinct = self._is_number.sum()
        mostly_words = rows < LEAST_NUMERIC_SHARE * (rows + stray_rows)
        varied_words = self._is_stray.sum() > distinct
        grades = distinct <= MOST_GRADES and rows > 2 * distinct
        return not (mostly_words or varied_words or grades or self._strays_are_codes())

    def _strays_are_codes(self) -> bool:
        is_code = self._is_stray & self._like(CODE)
        has_fractions = np.any(self._with_point[self._is_number] % 1 > 0)
        if has_fractions and is_code.sum() < FEWEST_CODES_AMONG_FRACTIONS:
            return False
        return bool(self._counts[is_code].sum() > self._counts[self._is_stray].sum() / 2)

    @property
    def _is_ambiguous(self) -> Booleans:
        return self._is_number & (np.abs(self._with_point - self._with_comma) > 0)

    @property
    def ambiguous_rows(self) -> Booleans:
        """The rows, such as 1,234, whose value depends on the decimal mark."""
        return np.append(self._is_ambiguous, False)[self._codes]

    def mark(self, usual: Mark | None) -> Mark | None:
        """The column's decimal mark, or None if nothing settles it. `usual` is that of the file."""
        points = self._counts[self._is_number & np.isnan(self._with_comma)].sum()
        commas = self._counts[self._is_number & np.isnan(self._with_point)].sum()
        proven = _majority(points, commas)
        if proven:
            return proven
        ambiguous = self._cells[self._is_ambiguous]
        has_commas = ambiguous.str.contains(",").any()
        has_bare = np.any(self._is_number & ~self._is_ambiguous & (self._with_point != 0))
        # Whoever writes the fraction 55.780 also writes 15.000. Beside 15, it is a whole number.
        if has_bare and ambiguous.str.contains("[.,][0-9]{2}0").any():
            return "point" if has_commas else "comma"
        if ambiguous.empty or not (has_bare or has_commas):
            return usual or "point"
        return usual

    def values(self, mark: Mark) -> Floats:
        """Each row's number, or NaN. The mark decides only the cells that could be either."""
        preferred = self._with_comma if mark == "comma" else self._with_point
        fallback = self._with_point if mark == "comma" else self._with_comma
        values = np.where(np.isnan(preferred), fallback, preferred)
        values[~self._is_number] = np.nan
        return np.append(values, np.nan)[self._codes]


def may_hold_numbers(column: pd.Series) -> bool:
    """A quick look, which spares a column of words the full reading."""
    cells = set(sample_of(column).tolist()) - NUMBER_GAPS
    return not cells or any(map(parse_number, cells))
