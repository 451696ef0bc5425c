"""Read dates as people write them, and split them into parts that a model can use."""

import re
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featurebook.tables.values import NUMBER_GAPS, is_whole, sample_of

DAY = "|".join(
    [
        r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",  # 2024-03-31
        r"[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}",  # 31/3/2024
        r"[0-9]{1,2}[-/][0-9]{1,2}[-/][0-9]{2}|[0-9]{2}\.[0-9]{2}\.[0-9]{2}",  # 31/3/24
        r"[0-9]{1,2}[- ]?[A-Za-z]{3,9}[- ]?[0-9]{2,4}",  # 31 March 2024
        r"[A-Za-z]{3,9}(?: [0-9]{1,2},?)?[- ][0-9]{4}",  # March 31, 2024
        r"[0-9]{4}-[0-9]{2}",  # 2024-03
    ]
)
CLOCK = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?: ?[AaPp][Mm])?"
ZONE = r" ?(?:Z|UTC|GMT|[-+][0-9]{2}(?::?[0-9]{2})?)"  # dropped: the local hour is what matters
DATE = re.compile(rf"^(?P<day>{DAY})?,?[T ]*(?:(?P<clock>{CLOCK})(?:{ZONE})?)?$")

# Dashes, slashes and commas have become spaces by the time that these are tried.
DAY_FIRST = ("%d %m %Y", "%d %m %y")
MONTH_FIRST = ("%m %d %Y", "%m %d %y")
UNAMBIGUOUS = (
    *("%Y %m %d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y", "%d %B %Y", "%d %b %y"),
    *("%d%b%Y", "%b %d %Y", "%B %d %Y", "%b %Y", "%B %Y"),
)
MONTH_ONLY = "%Y-%m"
CLOCKS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S%p", "%I:%M%p")
STRPTIME_DAY = pd.Timestamp("1900-01-01")  # the day of a time that was written without one

LEAST_DATE_SHARE = 0.9  # a few slips do not stop a column from being dates
# Seconds from 1973 to 2100 are the numbers that pass for Unix time.
UNIX_SECONDS = (1e8, 4.1e9)
UNIX_TICKS = (1, 1000)  # in a second: Unix time is counted in seconds or in milliseconds
SPREADSHEET_DAYS = (20_000, 60_000)  # from 1954 to 2064
SPREADSHEET_ORIGIN = pd.Timestamp("1899-12-30")
PACKED_DAYS = (1800_01_01, 2200_12_31)


@dataclass(frozen=True)
class WrittenDates:
    """A column of text, read as dates.

    Attributes
    ----------
    values : pandas.Series
        The dates, with NaT for a cell that holds none.
    day_first : bool or None
        How 01/02/2024 was read, or None if no cell was written like that.
    ambiguous : bool
        Whether nothing showed which of the day and the month comes first.
    """

    values: pd.Series
    day_first: bool | None = None
    ambiguous: bool = False


def may_hold_dates(column: pd.Series) -> bool:
    """A quick look, which spares a column of words the full reading."""
    cells = set(sample_of(column).tolist()) - NUMBER_GAPS
    matches = sum(bool(DATE.match(cell)) for cell in cells)
    return matches > len(cells) / 2


def read_dates(column: pd.Series, day_first: bool | None = None) -> WrittenDates:
    """Read text as dates. `day_first` settles a column whose own cells do not."""
    cells = pa.array(column)
    with suppress(pa.ArrowInvalid):  # Arrow reads the international form far more quickly
        cells[:1].cast("timestamp[us]")  # a cast is slow to fail, so try one cell first
        return WrittenDates(cells.cast("timestamp[us]").to_pandas().set_axis(column.index))
    pieces = pc.extract_regex(cells, DATE.pattern)
    days = pc.struct_field(pieces, "day").to_pandas().set_axis(column.index)
    clocks = pc.struct_field(pieces, "clock").to_pandas().set_axis(column.index)
    clocks = clocks.str.replace(" ", "").replace("", "00:00")
    time_of_day = _parse(clocks, CLOCKS) - STRPTIME_DAY
    read = _read_days(days.replace("", str(STRPTIME_DAY.date())), day_first)
    return WrittenDates(read.values + time_of_day, read.day_first, read.ambiguous)


def _read_days(days: pd.Series, day_first: bool | None) -> WrittenDates:
    spaced = days.str.replace("[-/, ]+", " ", regex=True)
    certain = _parse(spaced, UNAMBIGUOUS).fillna(_parse(days, (MONTH_ONLY,)))
    doubtful = spaced.where(certain.isna())
    as_day_first = _parse(doubtful, DAY_FIRST)
    as_month_first = _parse(doubtful, MONTH_FIRST)
    if as_day_first.equals(as_month_first):
        return WrittenDates(certain.fillna(as_day_first))
    if as_day_first.count() != as_month_first.count():
        day_first = bool(as_day_first.count() > as_month_first.count())
    chosen = as_day_first if day_first else as_month_first
    return WrittenDates(certain.fillna(chosen), day_first, ambiguous=day_first is None)


def _parse(text: pd.Series, formats: tuple[str, ...]) -> pd.Series:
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
        dates = _parse(column.astype("Int64").astype("str"), ("%Y%m%d",))
        return dates if dates.count() == column.count() else None
    if SPREADSHEET_DAYS[0] <= low and high <= SPREADSHEET_DAYS[1]:
        return pd.to_datetime(column, unit="D", origin=SPREADSHEET_ORIGIN).dt.round("s")
    for per_second in UNIX_TICKS:
        if UNIX_SECONDS[0] <= low / per_second and high / per_second <= UNIX_SECONDS[1]:
            return pd.to_datetime(column / per_second, unit="s")
    return None
