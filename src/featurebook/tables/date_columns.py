"""Read a column of dates by what is remembered of it: its order, its century and its clock."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from featurebook.arrays import Integers
from featurebook.errors import InputError
from featurebook.parameters import AUTO
from featurebook.tables.cells import Cells, Reading
from featurebook.tables.dates import WrittenDates, dates_from_numbers, international_dates
from featurebook.tables.evidence import CLEAR_LEAD, FEWEST_PROOFS, proven
from featurebook.tables.schema import ColumnSchema
from featurebook.tables.values import NUMBER_GAPS, is_date, is_text
from featurebook.wording import listed, quoted

REMEDY = "Set `dates` to day-first or month-first"
UTC = "UTC"
UTC_NAMES = {"Z", "GMT", "Etc/UTC", "Etc/GMT", "UTC+00:00", "UTC-00:00"}
LATEST_MIDDLE = 2035  # years of two digits are taken for the past if most would be later than this
STRPTIME_FIRST_YEAR = 1969  # of a model that remembers no century
ORDINARY_YEARS = (1700, 2200)  # others, such as 9999, stand for "never" and are left as they are
Times = tuple[pd.Series, pd.Series, list[str]]  # on the local clock, in UTC, and their zones


def read_dates(cells: Cells, name: str, known: ColumnSchema) -> Reading:
    """The dates that `cells` calls `name`, on the first table's clock, with NaT for a slip."""
    column = cells.frame[name]
    stored: pd.Series | None = column
    if not is_date(column):
        stored = international_dates(column) if is_text(column) else dates_from_numbers(column)
    if stored is None:
        return _from_text(cells, name, known)
    stored = stored.dt.as_unit("us")
    if stored.dt.tz is None:
        return _on_clock(cells, name, known, (stored, stored, []))
    zone = _zone_name(str(stored.dt.tz))
    instants = stored.dt.tz_convert(None)
    return _on_clock(cells, name, known, (_in_zone(instants, zone), instants, [zone]))


def _from_text(cells: Cells, name: str, known: ColumnSchema) -> Reading:
    written = WrittenDates(cells.frame[name].astype("str"))
    proofs = Counter({order: int(written.only(order).sum()) for order in (True, False)})
    day_first = _day_first(cells, name, written, proofs, known.day_first)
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
    found = replace(known, day_first=proven(proofs) if day_first is None else day_first)
    times = local, instants, sorted(set(zones.values()))
    return replace(_on_clock(cells, name, found, times), notes=notes)


def _day_first(
    cells: Cells, name: str, written: WrittenDates, proofs: Counter[bool], usual: bool | None
) -> bool | None:
    """Whether the day comes first, or None if no cell depends on it."""
    if cells.options.dates != AUTO:
        return cells.options.dates == "day-first"
    doubtful = written.doubtful_rows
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
    if not proofs[usual] and contrary >= max(FEWEST_PROOFS, doubtful.sum() / CLEAR_LEAD):
        return not usual
    fault = "has the month first, not the day" if usual else "has the day first, not the month"
    raise cells.refusal(name, written.only(not usual), f"{fault}. {REMEDY}, or correct that cell.")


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
