"""Choose the quantities: the leading columns, sums of like columns, and pairs of columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from featurebook.arrays import Floats
from featurebook.features.columns import Columns
from featurebook.features.encodings.prepared import Prepared
from featurebook.features.scaling import standardise
from featurebook.features.search.quantities import Quantity
from featurebook.formulas.compute import compute
from featurebook.formulas.tree import Call, Column, Expression, call

# How many of the leading columns are used for what. These keep a wide table quick.
SPOKEN_COLUMNS = 60
PAIRED_COLUMNS = 7
MOST_SUMS = 8
MOST_NAMED_PARTS = 5  # a longer sum is named by its first and last columns

REPEATS = 0.998  # at this correlation, a column adds nothing to another
# Two columns this close are near copies. Their difference is mostly rounding, or the gap between
# two instruments, and the least change in either would swamp it.
NEAR_COPIES = 0.98
OUTLYING = 4  # standard deviations: a further value is brought in before columns are compared
LIKE_SPREADS = 5  # times: columns further apart than this are probably in other units
MOSTLY_POSITIVE = 0.95  # of the rows, for a column to divide by
TAIL = 0.005  # of a pair's values at each end, which a small divisor can throw far out
NAME_PARTS = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+")


@dataclass(frozen=True)
class Vocabulary:
    """The `quantities`, with the most promising first, and the columns that repeat others."""

    quantities: list[Quantity]
    repeats: dict[int, int]

    @classmethod
    def of(
        cls, prepared: Sequence[Prepared], values: Columns, table: pd.DataFrame, ranked: list[int]
    ) -> Self:
        """`values` are the prepared columns of the raw `table`, of which `ranked` vary."""
        numbers = [place for place in ranked if not _is_condition(prepared[place])]
        with_gaps = _with_gaps(prepared, values, table, numbers)
        spoken = sorted(ranked[:SPOKEN_COLUMNS])
        closeness = _closeness([values[place] for place in spoken])
        repeats = {spoken[later]: spoken[first] for later, first in _repeats(closeness).items()}
        columns = [
            _column(prepared[place], place, with_gaps.get(place, values[place]))
            for place in ranked[:SPOKEN_COLUMNS]
            if place not in repeats
        ]

        addable = {
            place: prepared[place].source
            for place in sorted(numbers)
            if isinstance(_unfilled(prepared[place].plain), Column)
        }
        groups = sorted(like_columns(addable), key=lambda group: min(map(ranked.index, group)))
        sums = [
            _sum([_column(prepared[place], place, with_gaps[place]) for place in group], with_gaps)
            for group in groups[:MOST_SUMS]
        ]
        paired = [column for column in columns if column.kind == "number" and column.distinct > 2]
        compounds = [*sums, *_pairs(paired[:PAIRED_COLUMNS], with_gaps)]
        return cls(columns + _new_among(compounds, paired), repeats)


def like_columns(names: dict[int, str]) -> list[list[int]]:
    """Groups of columns whose names differ in one word, as `day_charge` and `eve_charge` do.

    The last word usually names the unit. So `day_charge` and `day_calls` are alike only if
    neither is like any other column.
    """
    words = {place: NAME_PARTS.findall(name) for place, name in names.items()}
    by_ending: dict[tuple[object, ...], list[int]] = {}
    by_beginning: dict[tuple[str, ...], list[int]] = {}
    for place, parts in words.items():
        for varying in range(len(parts) - 1):
            pattern = (*parts[:varying], None, *parts[varying + 1 :])
            by_ending.setdefault(pattern, []).append(place)
    groups = [group for group in by_ending.values() if len(group) > 1]
    grouped = {place for group in groups for place in group}
    for place, parts in words.items():
        if len(parts) > 1 and place not in grouped:
            by_beginning.setdefault(tuple(parts[:-1]), []).append(place)
    return groups + [group for group in by_beginning.values() if len(group) > 1]


def sum_words(names: list[str]) -> str:
    """As in "total charge (day + eve + night)"."""
    words = [NAME_PARTS.findall(name) for name in names]
    places = list(zip(*words, strict=False))
    shared = [parts[0] for parts in places if len(set(parts)) == 1]
    if len(names) > MOST_NAMED_PARTS:
        return f"the sum of {len(names)} columns, {names[0]} to {names[-1]},"
    (varying,) = [parts for parts in places if len(set(parts)) > 1] or [()]
    if len(names) == 2 or not varying or varying[0].isdigit():
        return " + ".join(names)
    return f"{' '.join(shared)} ({' + '.join(varying)})"


def _unfilled(expression: Expression) -> Expression:
    match expression:
        case Call("fill", (inner, _)):
            return inner
    return expression


def _with_gaps(
    prepared: Sequence[Prepared], values: Columns, table: pd.DataFrame, places: list[int]
) -> dict[int, Floats]:
    """The prepared values, with the gaps opened again."""
    raw = compute([_unfilled(prepared[place].plain) for place in places], table)
    gaps = dict(zip(places, np.isnan(raw).T, strict=True))
    return {place: np.where(gaps[place], np.nan, values[place]) for place in places}


def _column(column: Prepared, place: int, values: Floats) -> Quantity:
    if _is_condition(column):
        opposite = column.opposite
        return Quantity("flag", (place,), column.plain, column.words, values, opposite=opposite)
    if column.kind == "flag":
        return Quantity.of("number", (place,), _unfilled(column.plain), column.source, values)
    return Quantity.of(column.kind, (place,), _unfilled(column.plain), column.words, values)


def _is_condition(column: Prepared) -> bool:
    """A column of 0s and 1s is a flag too, but it may have gaps, and so is taken as a number."""
    return column.kind == "flag" and _unfilled(column.plain) is column.plain


def _sum(parts: list[Quantity], with_gaps: dict[int, Floats]) -> Quantity:
    columns = tuple(part.columns[0] for part in parts)
    expression = call("+", *(part.expression for part in parts))
    names = [part.words for part in parts]
    words = sum_words(names) if len(parts) > 2 else " + ".join(names)
    values = np.sum([with_gaps[place] for place in columns], axis=0)
    return Quantity.of("sum", columns, expression, words, values)


def _pairs(columns: list[Quantity], with_gaps: dict[int, Floats]) -> Iterator[Quantity]:
    """Sums and differences of columns that seem to share a unit, and ratios of positive ones."""
    if len(columns) < 2:
        return
    columns = sorted(columns, key=lambda column: column.columns)
    closeness = _closeness([column.values for column in columns])
    for (i, first), (j, second) in combinations(enumerate(columns), 2):
        if closeness[i, j] > NEAR_COPIES:
            continue
        places = first.columns + second.columns
        a, b = (with_gaps[place] for place in places)
        if 1 / LIKE_SPREADS < first.spread / second.spread < LIKE_SPREADS:
            yield _sum([first, second], with_gaps)
            words = f"{first.words} minus {second.words}"
            yield Quantity.of(
                "difference", places, first.expression - second.expression, words, a - b
            )
        for above, below in ((first, second), (second, first)):
            if above.low >= 0 and below.low >= 0 and np.mean(below.values > 0) > MOSTLY_POSITIVE:
                yield _ratio(above, below, with_gaps)


def _ratio(above: Quantity, below: Quantity, with_gaps: dict[int, Floats]) -> Quantity:
    places = above.columns + below.columns
    with np.errstate(all="ignore"):  # a division by zero is a gap
        values = with_gaps[places[0]] / with_gaps[places[1]]
    words = f"{above.words} / {below.words}"
    return Quantity.of("ratio", places, above.expression / below.expression, words, values, TAIL)


def _new_among(compounds: list[Quantity], columns: list[Quantity]) -> list[Quantity]:
    """Those that vary, and repeat neither a column nor one another."""
    both = [quantity for quantity in columns + compounds if quantity.distinct > 2]
    if not both:
        return []
    repeats = _repeats(_closeness([quantity.values for quantity in both]))
    return [both[place] for place in range(len(columns), len(both)) if place not in repeats]


def _closeness(columns: Columns) -> Floats:
    """The size of each pair's correlation."""
    z = standardise(standardise(np.array(columns).T).clip(-OUTLYING, OUTLYING))
    return np.abs(z.T @ z) / len(z)


def _repeats(closeness: Floats) -> dict[int, int]:
    """Each column that repeats an earlier one, with the earliest such one that is itself in use."""
    repeats: dict[int, int] = {}
    for later, first in np.argwhere(np.tril(closeness > REPEATS, -1)).tolist():
        if first not in repeats:
            repeats.setdefault(later, first)
    return repeats
