"""Read a column of numbers by what is remembered of it, which for a first table is nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from featurebook.arrays import Floats
from featurebook.errors import InputError
from featurebook.tables.cells import Cells, Reading
from featurebook.tables.levels import TRUTH
from featurebook.tables.numbers import DURATIONS, LONG_CLOCK, SHORT_CLOCK, Mark, WrittenNumbers
from featurebook.tables.schema import ON_REQUEST, ColumnSchema
from featurebook.tables.values import Choice, is_date, is_text, proven, sample_of
from featurebook.wording import quoted

# By the first table's unit and a later one's: a factor that the later numbers may or may not need.
OTHER_SCALE = {
    ("%", ""): 100.0,
    ("", "%"): 0.01,
    ("k", ""): 0.001,
    (LONG_CLOCK, SHORT_CLOCK): 1 / 60,
    (SHORT_CLOCK, LONG_CLOCK): 60.0,
}
CLEAR_ODDS = 100
NEAR = np.log(2)  # values within this factor of each other are of one size
LEAST_SHARE = 1e-4  # the chance of a size that the first table never had
OTHER_REMEDIES = " Or name the column in `numbers` (for a gap there), `categories` or `ignore`."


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
    values = pd.Series(written.values(mark), index=column.index, copy=False)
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

    if other := OTHER_SCALE.get((known.unit or "", unit)):
        factor = _fitting({1.0: numbers, other: other * numbers}, known.sizes)
        if factor is None and cells.in_workbook and known.unit == "%":
            factor = other  # a spreadsheet stores its percentages as fractions
        if factor == 1:
            return reading
        if factor:
            note = f"{quoted(name)} is multiplied by {factor:.3g}, to the model's scale."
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
