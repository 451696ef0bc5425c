"""The parts of a date that a model can use, and the days from one date to another."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from featurebook.arrays import Floats
from featurebook.features.encodings.numbers import NumberRule
from featurebook.features.encodings.prepared import Prepared, flag
from featurebook.formulas.compute import compute
from featurebook.formulas.tree import Column, call

PARTS = ("year", "month", "day_of_year", "weekday", "hour")
CYCLES = ("day_of_year", "hour")
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
LEVEL_NAMES = {"weekday": dict(enumerate(WEEKDAYS)), "month": dict(enumerate(MONTHS, start=1))}
PARTNERS = 3  # a date is set against this many before it, so that pairs do not swamp a table


class Part(NamedTuple):
    """A number that dates give each row, and the columns that it becomes."""

    name: str
    values: Floats
    prepared: list[Prepared]


def parts_of_date(dates: pd.Series) -> Iterator[Part]:
    """Those that vary."""
    source = str(dates.name)
    parts = ("year", "month", "hour") if is_monthly(dates) else PARTS
    lines = compute([call(part, Column(source)) for part in parts], dates.to_frame(source)).T
    for part, values in zip(parts, lines, strict=True):
        if _varies(values):
            prepare = _flags if part in LEVEL_NAMES else _number
            yield Part(f"{source}_{part}", values, prepare(source, part, values))


def is_monthly(dates: pd.Series) -> bool:
    """In monthly data the day is a convention, and its weekday an accident."""
    return bool((dates.dt.is_month_start | dates.dt.is_month_end | dates.isna()).all())


def spans(dates: pd.DataFrame) -> Iterator[Part]:
    """The days from each date to its neighbours, counted from the one that is usually earlier."""
    names = list(dates.columns)
    for place, end in enumerate(names):
        for start in names[max(0, place - PARTNERS) : place]:
            days = compute([call("days_between", Column(start), Column(end))], dates)[:, 0]
            if _varies(days) and _is_time_of_day(dates[start]) == _is_time_of_day(dates[end]):
                is_forward = np.nanmedian(days) >= 0
                yield _span(start, end, days) if is_forward else _span(end, start, -days)


def _flags(source: str, part: str, values: Floats) -> list[Prepared]:
    """One for each month or weekday that occurs."""
    within = "in" if part == "month" else "on a"
    return [
        flag(
            f"{source}_{part}={level[:3]}",
            source,
            call("==", call(part, Column(source)), number),
            f"{source} is {within} {level}",
            f"{source} is not {within} {level}",
        )
        for number, level in LEVEL_NAMES[part].items()
        if (values == number).any()
    ]


def _number(source: str, part: str, values: Floats) -> list[Prepared]:
    name = f"{source}_{part}"
    words = f"{part.replace('_', ' ')} of {source}"
    rule = NumberRule.fit(values)
    filled = call("fill", call(part, Column(source)), rule.median)
    if part in CYCLES:
        return [Prepared(name, filled, words, source, "cycle", filled)]
    # A later year counts as the last one of training, or its trend would run on for ever.
    year = call("clip", filled, rule.low, rule.high)
    return [Prepared(name, year, words, source, "number", year)]


def _span(start: str, end: str, days: Floats) -> Part:
    value = call("days_between", Column(start), Column(end))
    name = f"days_from_{start}_to_{end}"
    prepared = NumberRule.fit(days).prepared(name, end, value, f"days from {start} to {end}")
    return Part(name, days, [prepared])


def _is_time_of_day(dates: pd.Series) -> bool:
    """A time that was written with no day is read as one on the first day of 1900."""
    return bool(dates.max().year == 1900 == dates.min().year)


def _varies(values: Floats) -> bool:
    known = values[~np.isnan(values)]
    return len(known) > 0 and bool(known.min() < known.max())
