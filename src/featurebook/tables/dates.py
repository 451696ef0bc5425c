"""Read dates as people write them, by what is remembered of their order, century and clock."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featurebook.arrays import Booleans, Integers
from featurebook.errors import InputError
from featurebook.parameters import AUTO
from featurebook.tables.cells import Cells, Reading
from featurebook.tables.numbers import DURATIONS
from featurebook.tables.schema import ColumnSchema
from featurebook.tables.values import NUMBER_GAPS, is_date, is_text, is_whole, proven, sample_of
from featurebook.wording import listed, quoted

DAY = (
    r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}"  # 2024-03-31
    r"|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}"  # 31/3/2024
    r"|[0-9]{1,2}[-/][0-9]{1,2}[-/][0-9]{2}|[0-9]{2}\.[0-9]{2}\.[0-9]{2}"  # 31/3/24
    r"|[0-9]{1,2}(?:st|nd|rd|th)?[- ]?[A-Za-z]{3,9}\.?[- ]?[0-9]{2,4}"  # 31 March 2024
    r"|[A-Za-z]{3,9}\.?(?: [0-9]{1,2}(?:st|nd|rd|th)?,?)?[- ][0-9]{4}"  # March 31, 2024
    r"|[0-9]{4}-[0-9]{2}|[A-Za-z]{3,4}-[0-9]{2}"  # 2024-03 and Mar-24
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
SPREADSHEET_DAYS = (1, 80_000)  # from 1900 to 2119
SPREADSHEET_ORIGIN = pd.Timestamp("1899-12-30")
PACKED_DAYS = (1800_01_01, 2200_12_31)

WRITE_DATES = "Write dates as 2024-03-31."
FIRST_REAL_DAY = pd.Timestamp("1907")  # earlier ones are bare times, or years taken for day counts
REMEDY = "Set `dates` to day-first or month-first"
UTC = "UTC"
SHORT_YEARS = "yy"  # the unit of dates whose years all have two digits
UTC_NAMES = {"Z", "GMT", "Etc/UTC", "Etc/GMT", "UTC+00:00", "UTC-00:00"}
MANY_CELLS = 0.25  # beside those that could have the day or the month first
LATEST_MIDDLE = 2035  # years of two digits are taken for the past if most would be later than this
STRPTIME_FIRST_YEAR = 1969  # of a model that remembers no century
ORDINARY_YEARS = (1700, 2200)  # others, such as 9999, stand for "never" and are left as they are
Times = tuple[pd.Series, pd.Series, list[str]]  # on the local clock, in UTC, and their zones


def may_hold_dates(column: pd.Series) -> bool:
    """A quick look, which spares a column of words the full reading."""
    cells = [cell for cell in sample_of(column).tolist() if cell not in NUMBER_GAPS]
    return sum(bool(DATE.match(cell)) for cell in cells) > len(cells) / 2


def _international_dates(column: pd.Series) -> pd.Series | None:
    """Arrow reads 2024-03-31 09:00 far more quickly. None if any cell is written another way."""
    cells = pa.array(column)
    with suppress(pa.ArrowInvalid):
        cells[:1].cast("timestamp[us]")  # a cast is slow to fail, so try one cell first
        return cells.cast("timestamp[us]").to_pandas()
    return None


class WrittenDates:
    """The dates in a column of trimmed text, in both orders. Each distinct day is read once."""

    def __init__(self, column: pd.Series) -> None:
        pieces = pc.extract_regex(pa.array(column), DATE.pattern)
        days, clocks, self.zones = (pc.struct_field(pieces, n).to_pandas() for n in DATE.groupindex)
        clocks = clocks.str.replace(" ", "").replace("", "00:00")
        self._times = _parse(clocks, CLOCKS) - STRPTIME_DAY
        self._codes, distinct = pd.factorize(days.replace("", str(STRPTIME_DAY.date())))
        typed = pd.Series(distinct, dtype="str")
        spaced = typed.str.replace(r"(?i)(sep)t\b|([0-9])(?:st|nd|rd|th)\b", r"\1\2", regex=True)
        spaced = spaced.str.replace("[-/., ]+", " ", regex=True)
        self._is_short = is_short = ~typed.str.contains("[0-9]{4}").to_numpy(dtype=bool)
        self._days: dict[bool | None, pd.Series] = {}  # by whether the day comes first
        for day_first, order in ORDERS.items():
            short = [form.replace("%Y", "%y") for form in (order, *ONE_WAY)]
            days = _parse(spaced, (*YEAR_FIRST, order, *ONE_WAY))
            self._days[day_first] = days.mask(is_short, _parse(spaced.where(is_short), short))
        either = self._days[None] = self._days[True].fillna(self._days[False])
        self.short_years = either[is_short].dropna().dt.year.to_numpy() % 100  # from 0 to 99
        self.are_short = bool(is_short[either.notna()].all())
        is_doubtful = (self._days[True] - self._days[False]).abs() > pd.Timedelta(0)
        self.are_dotted = bool(typed[is_doubtful].str.contains(".", regex=False).all())
        # The rows, such as 01/02/2024, that the order decides, and those that allow only one.
        self.doubtful_rows = self._rows(is_doubtful)
        self.only = {o: self._rows(either.notna() & self._days[not o].isna()) for o in ORDERS}
        self.proofs = Counter({order: int(rows.sum()) for order, rows in self.only.items()})

    def _rows(self, chosen: pd.Series) -> Booleans:
        return np.append(chosen.to_numpy(dtype=bool), False)[self._codes]

    def values(self, day_first: bool | None, first_year: int) -> pd.Series:
        """Each row's date, or NaT. With no order, a cell is read in whichever one fits it."""
        days = self._days[day_first]
        days = days.mask(self._is_short, _in_century(days.where(self._is_short), first_year))
        return days.reindex(self._codes).reset_index(drop=True) + self._times


def _in_century(dates: pd.Series, first_year: int) -> pd.Series:
    shifts = (first_year - dates.dt.year + 99) // 100
    for centuries in set(shifts.dropna()) - {0}:
        dates = dates.mask(shifts == centuries, dates + pd.DateOffset(years=100 * int(centuries)))
    return dates


def _parse(text: pd.Series, formats: Sequence[str]) -> pd.Series:
    """Read each distinct cell in the first of the formats that fits it."""
    codes, distinct = pd.factorize(text)
    dates = pd.Series(pd.NaT, index=range(len(distinct)), dtype="datetime64[us]")
    for form in formats:
        unread = dates.isna().to_numpy()
        if unread.any():
            parsed = pd.to_datetime(distinct[unread], format=form, errors="coerce")
            dates[unread] = parsed.as_unit("us")
    return dates.reindex(codes).reset_index(drop=True)


def _dates_from_numbers(column: pd.Series) -> pd.Series | None:
    """The dates in 20240331, a spreadsheet's 45382 or Unix time. None if these are no such."""
    low, high = column.min(), column.max()
    if PACKED_DAYS[0] <= low and high <= PACKED_DAYS[1] and is_whole(column):
        return _parse(column.astype("Int64").astype("str"), ("%Y%m%d",))
    if SPREADSHEET_DAYS[0] <= low and high <= SPREADSHEET_DAYS[1]:
        return pd.to_datetime(column, unit="D", origin=SPREADSHEET_ORIGIN).dt.round("s")
    for per_second in (1, 1000):  # Unix time is counted in seconds or in milliseconds
        if UNIX_SECONDS[0] <= low / per_second and high / per_second <= UNIX_SECONDS[1]:
            return pd.to_datetime(column / per_second, unit="s", utc=True).dt.round("ms")
    return None


def read_dates(cells: Cells, name: str, known: ColumnSchema) -> Reading:
    """The dates that `cells` calls `name`, on the first table's clock, with NaT for a slip."""
    column = cells.frame[name]
    # In a short file, `read_table` may have guessed wrongly what the first table's memory settles.
    if cells.units.get(name) in DURATIONS:
        column = STRPTIME_DAY + pd.to_timedelta(column, "s")
    elif cells.units.get(name) == SHORT_YEARS and known.first_year and is_date(column):
        column = _in_century(column, known.first_year)
    stored: pd.Series | None = column
    if not is_date(column):
        stored = _international_dates(column) if is_text(column) else _dates_from_numbers(column)
    if stored is None:
        return _from_text(cells, name, known)
    stored = stored.dt.as_unit("us")
    if stored.dt.tz is None:
        return _on_clock(cells, name, known, (stored, stored, []))
    zone, instants = _zone_name(str(stored.dt.tz)), stored.dt.tz_convert(None)
    return _on_clock(cells, name, known, (_in_zone(instants, zone), instants, [zone]))


def _from_text(cells: Cells, name: str, known: ColumnSchema) -> Reading:
    written = WrittenDates(cells.frame[name].astype("str"))
    day_first = _day_first(cells, name, written, known.day_first)
    first_year = known.first_year or STRPTIME_FIRST_YEAR
    notes = []
    if len(written.short_years) and not cells.options.known:
        first_year = _first_year(written.short_years)
        years = (written.short_years - first_year) % 100 + first_year
        notes.append(f"The years in {quoted(name)} are read as {years.min()} to {years.max()}.")
    local = instants = written.values(day_first, first_year)
    zones = {typed: _zone_name(typed) for typed in written.zones.dropna().unique() if typed}
    if zones:
        offsets = {typed: pd.Timestamp(0, tz=zone).utcoffset() for typed, zone in zones.items()}
        instants = local - written.zones.map(offsets).astype("timedelta64[us]")
    found = replace(known, day_first=proven(written.proofs) if day_first is None else day_first)
    found = replace(found, unit=SHORT_YEARS if written.are_short else None)
    times = local, instants, sorted(set(zones.values()))
    return replace(_on_clock(cells, name, found, times), notes=notes)


def _day_first(cells: Cells, name: str, written: WrittenDates, usual: bool | None) -> bool | None:
    """Whether the day comes first, or None if no cell depends on it."""
    if cells.options.dates != AUTO:
        return cells.options.dates == "day-first"
    doubtful, proofs = written.doubtful_rows, written.proofs
    if not doubtful.any():
        return None
    shown = proven(proofs)
    if written.are_dotted:  # such dates have the day first, unless the first table's did not
        usual = None if usual is False else True
    if shown is not None and (usual is None or not cells.options.known):
        return shown
    if usual is None:
        raise cells.refusal(name, doubtful, f"could have the day or the month first. {REMEDY}.")
    contrary = proofs[not usual]
    if not contrary:
        return usual
    # A file that was saved in the other order has many such cells, and a slip makes few.
    if shown is not None and not proofs[usual] and contrary >= MANY_CELLS * doubtful.sum():
        return not usual
    fault = "has the month first, not the day" if usual else "has the day first, not the month"
    raise cells.refusal(name, written.only[not usual], f"{fault}. {REMEDY}, or correct that cell.")


def _first_year(short_years: Integers) -> int:
    """The start of a century that keeps the years together, so that 99 is followed by 00."""
    years = np.unique(short_years)
    steps = np.diff(years, append=years[0] + 100)
    start = int(years[steps.argmax()] + (steps.max() + 1) // 2) % 100
    middle = 1900 + start + np.median((years - start) % 100)
    return 1900 + start + 100 * int((LATEST_MIDDLE - middle) // 100)


def _zone_name(zone: str) -> str:
    if zone[0] in "+-":
        zone = f"{UTC}{zone[:3]}:{zone[3:].lstrip(':') or '00'}"
    return UTC if zone in UTC_NAMES else zone


def _in_zone(instants: pd.Series, zone: str) -> pd.Series:
    ordinary = instants.where(instants.dt.year.between(*ORDINARY_YEARS))
    return ordinary.dt.tz_localize(UTC).dt.tz_convert(zone).dt.tz_localize(None).fillna(instants)


def _on_clock(cells: Cells, name: str, known: ColumnSchema, times: Times) -> Reading:
    """Move the times to the first table's zone, if it had just one."""
    local, instants, zones = times
    column = cells.frame[name]
    unread = local.isna() & column.notna()
    if is_text(column) and unread.any():
        unread &= ~column.isin(NUMBER_GAPS)
    warnings = cells.unread(name, unread.to_numpy(), "date")
    if local.max() < FIRST_REAL_DAY and (known.first_year or 0) > FIRST_REAL_DAY.year:
        raise cells.refusal(name, local.notna().to_numpy(), f"has no day. {WRITE_DATES}")
    new_zones = [] if known.zones is None else [zone for zone in zones if zone not in known.zones]
    if known.zones and len(known.zones) == 1 and zones and zones != list(known.zones):
        local = _in_zone(instants, known.zones[0]).fillna(local)
    elif UTC in new_zones and (local.dropna() != local.dropna().dt.normalize()).any():
        raise InputError(
            f"column '{name}' holds times in UTC, and the model learned it on a local clock. "
            "Convert them to that clock, and leave out the zone."
        )
    elif new_zones:
        warnings.append(f"{quoted(name)} is in a new zone, {listed(new_zones)}, and is not moved.")
    return Reading(replace(known, zones=tuple(zones)), local, (), warnings, int(unread.sum()))


def century_around(dates: pd.Series) -> int | None:
    """The earliest year that two digits should mean in a later table."""
    years = dates.dt.year[lambda years: years.between(*ORDINARY_YEARS)]
    middle = (years.min() + years.max()) // 2
    return None if years.empty else int(max(middle - 49, years.max() - 99))
