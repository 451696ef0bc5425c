"""The parts of a date that a model can use, and the days from one date to another."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from featurebook.arrays import Floats
from featurebook.features.encodings.numbers import NumberRule
from featurebook.features.encodings.prepared import Prepared, flag
from featurebook.features.encodings.timeline import Timeline
from featurebook.formulas.compute import compute
from featurebook.formulas.tree import Column, call

PARTS = ("year", "month", "day_of_year", "weekday", "hour")
PERIODS = {"day_of_year": 366, "hour": 24}
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
LEVEL_NAMES = {"weekday": dict(enumerate(WEEKDAYS)), "month": dict(enumerate(MONTHS, start=1))}
PARTNERS = 3  # a date is set against this many before it, so that pairs do not swamp a table


def varying_parts(dates: pd.Series) -> dict[str, Floats]:
    """Each row's value of each part that varies."""
    source = str(dates.name)
    values = compute([call(part, Column(source)) for part in PARTS], dates.to_frame(source))
    parts = {part: line for part, line in zip(PARTS, values.T, strict=True) if _varies(line)}
    if (dates.dt.is_month_start | dates.dt.is_month_end | dates.isna()).all():
        # The day is a convention, and its weekday an accident.
        parts.pop("weekday", None)
        parts.pop("day_of_year", None)
    return parts


def prepare_part(source: str, part: str, values: Floats) -> list[Prepared]:
    """A flag for each month or weekday that occurs, and a number for any other part."""
    name = f"{source}_{part}"
    value = call(part, Column(source))
    if part in LEVEL_NAMES:
        within = "in" if part == "month" else "on a"
        return [
            flag(
                f"{name}={level[:3]}",
                source,
                call("==", value, number),
                f"{source} is {within} {level}",
                f"{source} is not {within} {level}",
            )
            for number, level in LEVEL_NAMES[part].items()
            if (values == number).any()
        ]
    words = f"{part.replace('_', ' ')} of {source}"
    rule = NumberRule.fit(values)
    if part in PERIODS:
        filled = call("fill", value, rule.median)
        return [Prepared(name, filled, words, source, "cycle", filled, period=PERIODS[part])]
    return [rule.prepared(name, source, value, words)]


def within_range(year: Prepared, values: Floats) -> Prepared:
    """A later year counts as the last one of training."""
    held = call("clip", year.expression, np.nanmin(values), np.nanmax(values))
    return replace(year, expression=held, plain=held)


def prepare_spans(dates: pd.DataFrame, timeline: Timeline) -> Iterator[Prepared]:
    """The days from each date to its neighbours, counted from the one that is usually earlier."""
    names = list(dates.columns)
    for place, end in enumerate(names):
        for start in names[max(0, place - PARTNERS) : place]:
            if _is_time_of_day(dates[start]) != _is_time_of_day(dates[end]):
                continue
            days = compute([call("days_between", Column(start), Column(end))], dates)[:, 0]
            if _varies(days) and not timeline.is_counted_by(days):
                is_forward = np.nanmedian(days) >= 0
                yield _span(start, end, days) if is_forward else _span(end, start, -days)


def _span(start: str, end: str, days: Floats) -> Prepared:
    value = call("days_between", Column(start), Column(end))
    name = f"days_from_{start}_to_{end}"
    return NumberRule.fit(days).prepared(name, end, value, f"days from {start} to {end}")


def _is_time_of_day(dates: pd.Series) -> bool:
    """A time that was written with no day is read as one on the first day of 1900."""
    return bool(dates.max().year == 1900 == dates.min().year)


def _varies(values: Floats) -> bool:
    known = values[~np.isnan(values)]
    return len(known) > 0 and bool(known.min() < known.max())
