"""Read a column of numbers: its decimal mark, its scale, and stand-ins such as -999."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from featurebook.arrays import Booleans, Floats
from featurebook.errors import InputError
from featurebook.findings import Caution
from featurebook.tables.cells import Cells, Reading
from featurebook.tables.levels import TRUTH
from featurebook.tables.numbers import DURATIONS, FROM_BARE, OTHER_SCALE, Mark, WrittenNumbers
from featurebook.tables.schema import ON_REQUEST, ColumnSchema
from featurebook.tables.values import (
    SAMPLE_SIZE,
    Choice,
    cell_text,
    is_date,
    is_text,
    proven,
    sample_of,
)
from featurebook.wording import counted, listed, number, quoted

CLEAR_ODDS = 100
NEAR = np.log(2)  # values within this factor of each other are of one size
LEAST_SHARE = 1e-4  # the chance of a size that the first table never had
OTHER_REMEDIES = " Or name the column in `numbers` (for a gap there), `categories` or `ignore`."

WHOLE_NINES = [10**digits - 1 for digits in range(2, 11)]
DECIMAL_NINES = [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
# A decimal is slightly different once it has been stored in 32 bits.
NINES = [*WHOLE_NINES, *DECIMAL_NINES, *np.array(DECIMAL_NINES, np.float32).tolist()]
INTEGER_LIMITS = [-(2**15), 2**15 - 1, 2**16 - 1, -(2**31), 2**31 - 1, 2**32 - 1]
SMALLEST_FILL = 1e20  # scientific formats fill empty cells with 1e20, 1e37 and the like
# How far a suspect must lie beyond the other values, in multiples of their range.
CLEAR_DISTANCE = 2
FILL_DISTANCE = 1e6
MOST_TIERS = 12  # so few values have too little of a range to lie beyond
TOP_TIER = 20  # times the next one


def read_numbers(
    cells: Cells, name: str, known: ColumnSchema, written: WrittenNumbers | None = None
) -> Reading:
    """The numbers that `cells` calls `name`. A stray cell is refused, unless it was allowed for."""
    column = cells.readable(name)
    if is_date(column):
        raise InputError(f"column '{name}' holds dates, where numbers are needed.")
    if not is_text(column):
        found = replace(known, decimal=proven(cells.marks), unit=cells.units.get(name, ""))
        return Reading(found, column)
    if set(known.sizes) == {1}:  # a column of 1 and 0 may come as yes and no
        column = column.str.lower().map(TRUTH).fillna(column).astype("str")
    written = written or WrittenNumbers(column)
    strays = written.stray_rows
    if strays.any() and known.why != ON_REQUEST:
        fault = written.fault(int(strays.argmax()))
        remedy = "" if cells.options.known else OTHER_REMEDIES
        raise cells.refusal(name, strays, f"{fault}. Correct or empty that cell.{remedy}")
    mark = cells.options.mark or _decimal_mark(cells, name, written, known)
    found = replace(known, decimal=mark, thousands=written.has_thousands(mark), unit=written.unit)
    values = pd.Series(written.values(mark), copy=False)
    notes = []
    if written.unit in DURATIONS and not cells.options.known:
        notes.append(f"{quoted(name)} holds {DURATIONS[written.unit]}, counted here in seconds.")
    return Reading(found, values, notes, cells.unread(name, strays, "number"))


def _decimal_mark(cells: Cells, name: str, written: WrittenNumbers, known: ColumnSchema) -> Mark:
    doubtful = written.doubtful_rows
    proofs = +written.proofs
    if not doubtful.any():
        return max(proofs or cells.marks, key=proofs.__getitem__, default="point")
    readings = {mark: written.values(mark)[doubtful] for mark in get_args(Mark)}
    # Under this mark, the doubtful cells are fractions and not thousands.
    as_fractions = min(readings, key=lambda mark: np.abs(readings[mark]).sum())
    own = as_fractions if set(proofs) == {as_fractions} else proven(proofs)
    shown = own or cells.mark
    if not shown and as_fractions == "point" and cells.separator == ",":
        shown = "point"
    if shown and shown == known.decimal:
        return shown

    if known.sizes:  # the first table's mark says nothing of thousands unless it had some
        remembered = known.decimal if known.thousands or known.decimal == as_fractions else None
        marks = {own, _fitting(readings, known.sizes)} - {None} or {shown, remembered} - {None}
    else:
        is_usual = cells.separator == "," or (as_fractions == "point" and written.is_all_doubtful)
        marks = {shown or ("point" if is_usual else None)} - {None}
    if len(marks) == 1 and (mark := marks.pop()):
        return mark
    remedy = "Set `decimal` to point or comma, whichever marks decimals in this file."
    raise cells.refusal(name, doubtful, f"could have thousands or decimals. {remedy}")


def recall_numbers(cells: Cells, name: str, known: ColumnSchema) -> Reading:
    """A later table's numbers, on the scale of the first table's."""
    reading = read_numbers(cells, name, known)
    reading = replace(reading, values=reading.clean)
    unit = reading.column.unit or ""
    numbers = reading.values.to_numpy()
    may_be_misread = known.thousands and known.decimal == "comma" and not is_text(cells.frame[name])
    if may_be_misread and _fitting({1: numbers, 1000: 1000 * numbers}, known.sizes) == 1000:
        raise InputError(f"'{name}' had its thousands read as fractions. Give its cells as text.")
    if known.unit in (None, unit) or not np.any(np.abs(numbers) > 0):
        return reading

    other = OTHER_SCALE.get((known.unit or "", unit))
    if known.unit and not unit and (bare := FROM_BARE.get(known.unit.split()[-1].rstrip("."))):
        # Only on clear evidence, since "m" may be metres and a lone duration may be an odd one.
        other = bare if _fitting({1: numbers, bare: bare * numbers}, known.sizes) == bare else other
    if other:
        factor = _fitting({1.0: numbers, other: other * numbers}, known.sizes)
        if factor is None and cells.in_workbook and known.unit == "%":
            factor = other  # a spreadsheet stores its percentages as fractions
        if factor == 1:
            return reading
        if factor:
            note = f"{quoted(name)} is multiplied by {factor:g}, to the model's scale."
            # Rounding makes 100 times 0.538 the very number that 53.8 is.
            return replace(reading, values=(factor * reading.values).round(12), notes=[note])
        fault = "could be on either of two scales"
    elif unit and known.unit:
        fault = f"is in {unit}"
    else:
        warning = f"{quoted(name)} is in {unit}, and the model learned it without a unit."
        is_new = unit and unit not in DURATIONS
        return replace(reading, warnings=[*reading.warnings, warning]) if is_new else reading
    form = f"in {known.unit}" if known.unit else "without a unit"
    remedy = f"Write the column {form}, as it was for the run."
    raise cells.refusal(name, np.abs(numbers) > 0, f"{fault}. {remedy}")


def sizes_of(values: pd.Series) -> tuple[float, ...]:
    """A summary of how large a column's numbers are, to tell their scale in a later table."""
    sizes = sample_of(values[values != 0]).abs()
    if sizes.empty:
        return ()
    return tuple(float(f"{size:.3g}") for size in np.quantile(sizes, np.linspace(0, 1, 11)))


def _fitting(readings: Mapping[Choice, Floats], sizes: Sequence[float]) -> Choice | None:
    """Of two readings, such as 0.538 and 53.8, the one that is far more like the first table."""
    if not sizes:
        return None
    chances = {choice: _log_chance(values, sizes) for choice, values in readings.items()}
    worse, better = sorted(chances, key=lambda choice: chances[choice])
    return better if chances[better] - chances[worse] > np.log(CLEAR_ODDS) else None


def _log_chance(values: Floats, sizes: Sequence[float]) -> float:
    logs = np.log(np.unique(np.abs(values[np.abs(values) > 0])))
    shares = np.linspace(0, 1, len(sizes))
    below, above = np.interp([logs - NEAR, logs + NEAR], np.log(sizes), shares)
    return float(np.log(np.maximum(above - below, LEAST_SHARE)).sum())


def find_placeholders(column: pd.Series) -> tuple[float, ...]:
    """The values that both look like a placeholder and lie apart from the rest."""
    values = column.to_numpy(dtype=float)
    extremes = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    if not _is_suspect(extremes).any():
        return ()
    distinct = np.unique(values[~np.isnan(values)])
    is_suspect = _is_suspect(distinct)
    others = distinct[~is_suspect]
    if len(others) < 2 or _are_prices(others):
        return ()
    suspects = distinct[is_suspect].tolist()
    # Beside 9 and 29, 99 may be the top price. Beside a scale from 1 to 5, it is no rating.
    if len(others) <= MOST_TIERS and others[-1] - others[0] >= 2 * len(others):
        suspects = [value for value in suspects if not 0 < value <= TOP_TIER * others[-1]]
    return tuple(value for value in suspects if _lies_apart(value, others[0], others[-1]))


def _is_suspect(values: Floats) -> Booleans:
    size = np.abs(values)
    return (size >= SMALLEST_FILL) | np.isin(size, NINES) | np.isin(values, INTEGER_LIMITS)


def _are_prices(values: Floats) -> bool:
    """Beside 9.99 and 19.99, or 199 and 299, a row of nines is one more price."""
    some = values[:SAMPLE_SIZE].tolist()
    return sum(cell_text(value).endswith("99") for value in some) > len(some) / 2


def _lies_apart(value: float, low: float, high: float) -> bool:
    if value < 0 <= low:  # the only negative number, as in an income of -999
        return True
    distance = max(low - value, value - high)
    needed = FILL_DISTANCE if abs(value) >= SMALLEST_FILL else CLEAR_DISTANCE
    return distance > needed * (high - low)


def placeholder_caution(reading: Reading) -> Caution:
    name = reading.column.name
    placeholders = reading.column.placeholders
    shown = listed(number(value, 7) for value in placeholders)
    rows = counted(int(reading.values.isin(placeholders).sum()), "row")
    message = (
        f"{quoted(name)} holds {shown} in {rows}, well apart from its other values. That looks "
        "like a stand-in for a missing value, so it is treated as a gap. If it is real, name the "
        "column in `numbers`."
    )
    return Caution("placeholder", name, message)
