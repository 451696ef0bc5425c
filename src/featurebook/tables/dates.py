"""Read dates as people write them."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featurebook.arrays import Booleans
from featurebook.tables.values import NUMBER_GAPS, is_whole, sample_of

DAY = "|".join(
    [
        r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",  # 2024-03-31
        r"[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}",  # 31/3/2024
        r"[0-9]{1,2}[-/][0-9]{1,2}[-/][0-9]{2}|[0-9]{2}\.[0-9]{2}\.[0-9]{2}",  # 31/3/24
        r"[0-9]{1,2}(?:st|nd|rd|th)?[- ]?[A-Za-z]{3,9}\.?[- ]?[0-9]{2,4}",  # 31 March 2024
        r"[A-Za-z]{3,9}\.?(?: [0-9]{1,2}(?:st|nd|rd|th)?,?)?[- ][0-9]{4}",  # March 31, 2024
        r"[0-9]{4}-[0-9]{2}|[A-Za-z]{3,4}-[0-9]{2}",  # 2024-03 and Mar-24
    ]
)
WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? "
CLOCK = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?: ?[AaPp][Mm])?"
ZONE = r"Z|UTC|GMT|[-+](?:[01][0-9]|2[0-3])(?::?[0-5][0-9])?"
DATE = re.compile(
    rf"^(?:{WEEKDAY})?(?P<day>{DAY})?,?[T ]*(?:(?P<clock>{CLOCK}) ?(?P<zone>{ZONE})?)?$"
)

# Dashes, slashes, points and commas have become spaces by the time that these are tried.
# The same forms with %y read years of two digits.
ONE_WAY = ("%d %b %Y", "%d %B %Y", "%d%b%Y", "%b %d %Y", "%B %d %Y", "%b %Y", "%B %Y")
YEAR_FIRST = ("%Y %m %d", "%Y %m")
ORDERS = {True: "%d %m %Y", False: "%m %d %Y"}  # by whether the day comes first
CLOCKS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S%p", "%I:%M%p")
STRPTIME_DAY = pd.Timestamp("1900-01-01")  # the day of a time that was written without one

UNIX_SECONDS = (1e8, 4.1e9)  # from 1973 to 2100
UNIX_TICKS = (1, 1000)  # in a second: Unix time is counted in seconds or in milliseconds
SPREADSHEET_DAYS = (1, 80_000)  # from 1900 to 2119
SPREADSHEET_ORIGIN = pd.Timestamp("1899-12-30")
PACKED_DAYS = (1800_01_01, 2200_12_31)


def may_hold_dates(column: pd.Series) -> bool:
    """A quick look, which spares a column of words the full reading."""
    cells = [cell for cell in sample_of(column).tolist() if cell not in NUMBER_GAPS]
    return sum(bool(DATE.match(cell)) for cell in cells) > len(cells) / 2


def international_dates(column: pd.Series) -> pd.Series | None:
    """Arrow reads 2024-03-31 09:00 far more quickly. None if any cell is written another way."""
    cells = pa.array(column)
    with suppress(pa.ArrowInvalid):
        cells[:1].cast("timestamp[us]")  # a cast is slow to fail, so try one cell first
        return cells.cast("timestamp[us]").to_pandas().set_axis(column.index)
    return None


class WrittenDates:
    """The dates in a column of trimmed text, in both orders. Each distinct day is read once."""

    def __init__(self, column: pd.Series) -> None:
        pieces = pc.extract_regex(pa.array(column), DATE.pattern)
        days, clocks, self.zones = (
            pc.struct_field(pieces, part).to_pandas().set_axis(column.index)
            for part in DATE.groupindex
        )
        clocks = clocks.str.replace(" ", "").replace("", "00:00")
        self._times = _parse(clocks, CLOCKS) - STRPTIME_DAY
        self._codes, distinct = pd.factorize(days.replace("", str(STRPTIME_DAY.date())))
        typed = pd.Series(distinct, dtype="str")
        spaced = typed.str.replace(r"(?i)(sep)t\b|([0-9])(?:st|nd|rd|th)\b", r"\1\2", regex=True)
        spaced = spaced.str.replace("[-/., ]+", " ", regex=True)
        self._is_short = ~typed.str.contains("[0-9]{4}").to_numpy(dtype=bool)
        self._days = {}
        for day_first, order in ORDERS.items():
            short = [form.replace("%Y", "%y") for form in (order, *ONE_WAY)]
            self._days[day_first] = _parse(spaced, (*YEAR_FIRST, order, *ONE_WAY)).mask(
                self._is_short, _parse(spaced.where(self._is_short), short)
            )
        either = self._days[True].fillna(self._days[False])
        # The years that were written in two digits, from 0 to 99.
        self.short_years = either[self._is_short].dropna().dt.year.to_numpy() % 100
        self._is_doubtful = (self._days[True] - self._days[False]).abs() > pd.Timedelta(0)
        self.are_dotted = bool(typed[self._is_doubtful].str.contains(".", regex=False).all())

    def _rows(self, chosen: pd.Series) -> Booleans:
        return np.append(chosen.to_numpy(dtype=bool), False)[self._codes]

    @property
    def doubtful_rows(self) -> Booleans:
        """The rows, such as 01/02/2024, whose date depends on the order."""
        return self._rows(self._is_doubtful)

    def only(self, day_first: bool) -> Booleans:
        """The rows that can be read in this order and not in the other."""
        return self._rows(self._days[day_first].notna() & self._days[not day_first].isna())

    def values(self, day_first: bool | None, first_year: int) -> pd.Series:
        """Each row's date, or NaT. With no order, a cell is read in whichever one fits it."""
        either = self._days[True].fillna(self._days[False])
        days = either if day_first is None else self._days[day_first].copy()
        shifts = ((first_year - days.dt.year + 99) // 100).where(self._is_short, 0)
        for centuries in set(shifts.dropna()) - {0}:
            days[shifts == centuries] += pd.DateOffset(years=100 * int(centuries))
        return days.reindex(self._codes).set_axis(self._times.index) + self._times


def _parse(text: pd.Series, formats: Sequence[str]) -> pd.Series:
    """Read each distinct cell in the first of the formats that fits it."""
    codes, distinct = pd.factorize(text)
    dates = pd.Series(pd.NaT, index=range(len(distinct)), dtype="datetime64[us]")
    for form in formats:
        unread = dates.isna().to_numpy()
        if unread.any():
            parsed = pd.to_datetime(distinct[unread], format=form, errors="coerce")
            dates[unread] = parsed.as_unit("us")
    return dates.reindex(codes).set_axis(text.index)


def dates_from_numbers(column: pd.Series) -> pd.Series | None:
    """The dates in 20240331, a spreadsheet's 45382 or Unix time. None if these are no such."""
    low, high = column.min(), column.max()
    if PACKED_DAYS[0] <= low and high <= PACKED_DAYS[1] and is_whole(column):
        return _parse(column.astype("Int64").astype("str"), ("%Y%m%d",))
    if SPREADSHEET_DAYS[0] <= low and high <= SPREADSHEET_DAYS[1]:
        return pd.to_datetime(column, unit="D", origin=SPREADSHEET_ORIGIN).dt.round("s")
    for per_second in UNIX_TICKS:
        if UNIX_SECONDS[0] <= low / per_second and high / per_second <= UNIX_SECONDS[1]:
            return pd.to_datetime(column / per_second, unit="s", utc=True).dt.round("ms")
    return None
