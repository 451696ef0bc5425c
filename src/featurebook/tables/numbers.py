"""Read numbers as people write them: $4,774.62, 30.1%, (12.50), 1.234,5, 7 kg and 0:55:46."""

import math
import re
from collections import Counter
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from featurebook.arrays import Booleans, Floats
from featurebook.tables.values import NUMBER_GAPS, count_codes, sample_of

Mark: TypeAlias = Literal["point", "comma"]

PLAIN = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR"
SYMBOLS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
# Against the digits, an ending such as "th", or most single letters, make a label and not a unit.
UNIT = r"(?:(?<= )|(?!(?:st|nd|rd|th)$)(?=[gmshlk]|\w\S))[^\W\d_²³](?:[^\W\d_]|/){0,5}[23.]?"
DRESSED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{CURRENCY})? ?(?P<inner_sign>-?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<exponent>[eE][-+]?[0-9]+)?"
    rf" ?(?P<unit>%|{CURRENCY}|°[CF]?|{UNIT})?(?P<last_sign>-?)"
)
DURATION = re.compile(
    r"(?:(?P<days>-?[0-9]{1,9}) days?,? \+?)?(?P<sign>-?)"
    r"(?P<hours>[0-9]{1,9}):(?P<minutes>[0-5][0-9])(?::(?P<seconds>[0-5][0-9](?:\.[0-9]+)?))?"
)
SHORT_CLOCK = "h:mm"  # the units of a duration, which is counted in seconds
LONG_CLOCK = "h:mm:ss"
DURATIONS = {LONG_CLOCK: "durations", SHORT_CLOCK: "durations in hours and minutes"}
BRACKETED = re.compile(r"([^0-9()]*)\(([^()]*[^a-z()])\)([^0-9()]*)")  # but not "(30 rows)"
ACCOUNTING_ZERO = re.compile(rf"({CURRENCY}) *-|- *({CURRENCY})")
TYPOGRAPHY = str.maketrans("−–’\xa0\u202f\u2009", "--'   ")
# Thousands come in threes, or in India in twos before the last three.
WITH_POINT = r"[0-9]*|[1-9][0-9]{0,2}([,' ][0-9]{3})+|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}"
WITH_COMMA = r"[0-9]*|[1-9][0-9]{0,2}([.' ][0-9]{3})+"

EITHER_WAY = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1.234 is just over one, or over a thousand
MULTIPLES = {"k": 1e3, "tsd": 1e3, "tys": 1e3, "lakh": 1e5, "crore": 1e7, "b": 1e9, "bn": 1e9}
MULTIPLES |= dict.fromkeys(["m", "mn", "mil", "mln", "mio"], 1e6) | {"mrd": 1e9, "t": 1e12}
# Beside 62 k or 5%, a bare number may be on either scale.
SCALING = re.compile(rf"(.* )?(%|{'|'.join(MULTIPLES)}|h:mm.*)\.?")
# By the first table's unit and a later one's: a factor that the later numbers may or may not need.
OTHER_SCALE = {
    ("%", ""): 100.0,
    ("", "%"): 0.01,
    ("k", ""): 0.001,
    (LONG_CLOCK, SHORT_CLOCK): 1 / 60,
    (SHORT_CLOCK, LONG_CLOCK): 60.0,
}
# Bare numbers may be in full where the first table had 6.2 M, or a spreadsheet's parts of a day.
FROM_BARE = {unit: 1 / size for unit, size in MULTIPLES.items()} | dict.fromkeys(DURATIONS, 86_400)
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


def parse_number(cell: str) -> Number | None:
    """The number in a cell, or None if it holds none."""
    cell = cell.translate(TYPOGRAPHY)
    if ACCOUNTING_ZERO.fullmatch(cell):
        return Number(0, 0)
    if time := DURATION.fullmatch(cell):
        clock = 3600 * int(time["hours"]) + 60 * int(time["minutes"]) + float(time["seconds"] or 0)
        seconds = 86_400 * int(time["days"] or 0) + (-clock if time["sign"] else clock)
        return Number(seconds, seconds, LONG_CLOCK if time["seconds"] else SHORT_CLOCK)
    if bracketed := BRACKETED.fullmatch(cell):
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
    units = [SYMBOLS.get(unit, unit.lower()) for unit in parts.group("currency", "unit") if unit]
    return Number(with_point, with_comma, " ".join(dict.fromkeys(units)))


def _value(sign: str, digits: str, exponent: str, mark: str, grouping: str) -> float:
    whole, _, fraction = digits.partition(mark)
    if len(sign) > 1 or not re.fullmatch(grouping, whole) or not (fraction or "0").isdigit():
        return math.nan
    value = float(f"{sign}{re.sub('[^0-9]', '', whole)}.{fraction}{exponent}")
    return value if math.isfinite(value) else math.nan


class WrittenNumbers:
    """The numbers in a column of trimmed text. Each distinct cell is examined once."""

    def __init__(self, column: pd.Series) -> None:
        self._codes, distinct = pd.factorize(column)
        self._cells = pd.Series(distinct, dtype="str")
        self._counts = count_codes(self._codes, len(distinct))
        self._with_point = np.full(len(distinct), np.nan)
        self._with_comma = np.full(len(distinct), np.nan)
        self._units = np.full(len(distinct), "", dtype=object)
        self.unit = ""  # the usual one; a cell in another is a stray
        is_gap = self._cells.isin(NUMBER_GAPS).to_numpy()
        is_plain = self._read_plain_cells()
        dressed = np.flatnonzero(~is_plain & ~is_gap)
        for index, cell in zip(dressed, self._cells.iloc[dressed].tolist(), strict=True):
            if number := parse_number(cell):
                self._with_point[index], self._with_comma[index], self._units[index] = number
        is_readable = ~np.isnan(self._with_point) | ~np.isnan(self._with_comma)
        self._is_number = is_readable & self._settle_unit(is_readable)
        is_gap = is_gap | (is_plain & ~is_readable)  # 1e999 is as good as infinite
        self._is_stray = ~self._is_number & ~is_gap
        is_doubtful = self._is_number & (np.abs(self._with_point - self._with_comma) > 0)
        self.is_all_doubtful = not np.any(self._is_number & ~is_doubtful & (self._with_point != 0))
        # The rows with neither a number nor a gap, and those, such as 1,234, that the mark decides.
        self.stray_rows = np.append(self._is_stray, False)[self._codes]
        self.doubtful_rows = np.append(is_doubtful, False)[self._codes]
        # How many rows can be read under only one mark.
        points = self._counts[self._is_number & np.isnan(self._with_comma)].sum()
        commas = self._counts[self._is_number & np.isnan(self._with_point)].sum()
        self.proofs: Counter[Mark] = Counter({"point": int(points), "comma": int(commas)})

    def _like(self, pattern: str) -> Booleans:
        return self._cells.str.fullmatch(pattern).to_numpy(dtype=bool)

    def _read_plain_cells(self) -> Booleans:
        """Arrow reads the cells that need no thought, which in a long column are nearly all."""
        is_plain = self._like(PLAIN.replace(r"\.", "[.,]"))
        plain = self._cells[is_plain].str.removeprefix("+")
        values = plain.str.replace(",", ".").astype("float64[pyarrow]").to_numpy(dtype=float)
        values = np.where(np.isinf(values), np.nan, values)
        as_thousands = np.rint(1000 * np.where(self._like(EITHER_WAY)[is_plain], values, np.nan))
        for readings, other_mark in ((self._with_point, ","), (self._with_comma, ".")):
            has_other = plain.str.contains(other_mark, regex=False).to_numpy(dtype=bool)
            readings[is_plain] = np.where(has_other, as_thousands, values)
        return is_plain

    def _settle_unit(self, is_readable: Booleans) -> Booleans:
        """Which cells are in the usual unit. $5 may stand beside 5, but not beside €5."""
        is_bare: Booleans = self._units == ""
        if is_bare.all():
            return is_bare
        if np.any(self._units == LONG_CLOCK):  # beside 1:02:03, 55:46 is minutes and seconds
            is_short = self._units == SHORT_CLOCK
            self._with_point[is_short] /= 60
            self._with_comma[is_short] /= 60
            self._units[is_short] = LONG_CLOCK
        rows = pd.Series(self._counts[is_readable]).groupby(self._units[is_readable]).sum()
        commonest = str(rows.drop("", errors="ignore").idxmax())
        self.unit = commonest if re.fullmatch(CURRENCY, commonest.upper()) else str(rows.idxmax())
        may_be_bare = is_bare & (not SCALING.fullmatch(self.unit))
        return (self._units == self.unit) | may_be_bare | (self._with_point == 0)

    def fault(self, row: int) -> str:
        has_unit = parse_number(self._cells.iloc[self._codes[row]])
        return "is not in the same unit as the rest" if has_unit else "is not a number"

    def has_thousands(self, mark: Mark) -> bool:
        """Whether any cell separates thousands, if this is the decimal mark."""
        separator = "," if mark == "point" else r"\."
        return bool(np.any(self._is_number & self._like(f".*{separator}[0-9]{{3}}([^0-9].*)?")))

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
        varied_words = np.sum(self._is_stray & np.isnan(self._with_point)) > distinct
        grades = distinct <= MOST_GRADES and rows > 2 * distinct
        return not (mostly_words or varied_words or grades or self._strays_are_codes())

    def _strays_are_codes(self) -> bool:
        is_code = self._is_stray & self._like(CODE)
        has_fractions = np.any(self._with_point[self._is_number] % 1 > 0)
        if has_fractions and is_code.sum() < FEWEST_CODES_AMONG_FRACTIONS:
            return False
        return bool(self._counts[is_code].sum() > self._counts[self._is_stray].sum() / 2)

    def values(self, mark: Mark) -> Floats:
        """Each row's number, or NaN. The mark decides only the cells that could be either."""
        preferred = self._with_comma if mark == "comma" else self._with_point
        fallback = self._with_point if mark == "comma" else self._with_comma
        values = np.where(np.isnan(preferred), fallback, preferred)
        values[~self._is_number] = np.nan
        return np.append(values, np.nan)[self._codes]


def as_numbers(column: pd.Series) -> WrittenNumbers | None:
    """A column of text as numbers, if it is meant as such. A quick look spares one of words."""
    cells = [cell for cell in sample_of(column).tolist() if cell not in NUMBER_GAPS]
    needed = math.ceil(LEAST_NUMERIC_SHARE / 2 * len(cells))
    if len(list(islice(filter(parse_number, cells), needed))) < needed:
        return None
    written = WrittenNumbers(column)
    return written if written.meant_as_numbers else None
