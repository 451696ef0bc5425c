"""Choose the quantities: the leading columns, sums of like columns, and pairs of columns."""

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
from featurebook.features.search.groupings import level_sets, like_columns, share_a_word, sum_words
from featurebook.features.search.quantities import Quantity
from featurebook.features.search.rows import Rows
from featurebook.formulas.compute import compute
from featurebook.formulas.tree import Call, Column, Expression, call

# How many of the leading columns are used for what. These keep a wide table quick.
SPOKEN_COLUMNS = 60
PAIRED_COLUMNS = 7
MOST_SUMS = 8
MOST_LEVEL_SETS = 18

REPEATS = 0.998  # at this correlation, a column adds nothing to another
# Two columns this close are near copies. Their difference is mostly rounding, or the gap between
# two instruments, and the least change in either would swamp it.
NEAR_COPIES = 0.98
OUTLYING = 4  # standard deviations: a further value is brought in before columns are compared
NEW_PAIR = 0.95  # a pair that is this close to a column says little more, in more words
RELATED = 0.5  # correlation, from which columns such as income and costs may be subtracted
FAR_FROM_ZERO = 12  # standard deviations
LIKE_SIZES = 3  # times: columns further apart than this are probably in other units
MOSTLY_POSITIVE = 0.99  # of the rows, for a column to divide by


@dataclass(frozen=True)
class Vocabulary:
    """The `quantities`, with the most promising first, and the columns that repeat others."""

    quantities: list[Quantity]
    repeats: dict[str, str]

    @classmethod
    def of(
        cls,
        prepared: Sequence[Prepared],
        table: pd.DataFrame,
        rows: Rows,
        training: Rows,
        ranked: list[int],
    ) -> Self:
        """`rows` hold the prepared columns of the raw `table`, of which `ranked` vary."""
        values = rows.table
        numbers = [place for place in ranked if not _is_condition(prepared[place])]
        with_gaps = _with_gaps(prepared, values, table, numbers)
        spoken = sorted(ranked[:SPOKEN_COLUMNS])
        closeness = _closeness([values[place] for place in spoken])
        repeats = {
            spoken[later]: spoken[first] for later, first in _repeats(closeness, REPEATS).items()
        }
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
        paired = [
            column
            for column in columns
            if column.kind == "number" and column.distinct > 2 and column.spread > 0
        ]
        sums = _new_among(sums, paired, REPEATS)
        pairs = _new_among(
            list(_pairs(paired[:PAIRED_COLUMNS], with_gaps)), paired + sums, NEW_PAIR
        )
        rank = {place: position for position, place in enumerate(ranked)}
        sets = sorted(
            level_sets(prepared, rows, training),
            key=lambda one: min(rank.get(place, len(rank)) for place in one.columns),
        )
        sets = [one for one in sets if one.distinct > 1]
        names = {
            prepared[later].source: prepared[first].source
            for later, first in repeats.items()
            if later in addable and first in addable
        }
        return cls(columns + sums + pairs + sets[:MOST_LEVEL_SETS], names)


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
    words = sum_words([part.words for part in parts])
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
        is_alike = _is_like_in_size(first, second)
        is_akin = share_a_word(first.words, second.words)
        if is_alike and is_akin:
            yield _sum([first, second], with_gaps)
        if is_alike and (is_akin or closeness[i, j] > RELATED):
            expression = first.expression - second.expression
            words = f"{first.words} minus {second.words}"
            yield Quantity.of("difference", places, expression, words, a - b)
        for above, below in ((first, second), (second, first)):
            if (
                _is_a_measure(above)
                and _is_a_measure(below)
                and np.mean(below.values > 0) > MOSTLY_POSITIVE
            ):
                yield _ratio(above, below, with_gaps)


def _is_like_in_size(first: Quantity, second: Quantity) -> bool:
    sizes = [(one.spread, abs(one.typical) + one.spread) for one in (first, second)]
    return all(max(pair) < LIKE_SIZES * min(pair) for pair in zip(*sizes, strict=True))


def _is_a_measure(column: Quantity) -> bool:
    """Whether it counts up from zero, unlike a year or a latitude, whose ratios mean nothing."""
    return column.low >= 0 and column.typical < FAR_FROM_ZERO * column.spread


def _ratio(above: Quantity, below: Quantity, with_gaps: dict[int, Floats]) -> Quantity:
    places = above.columns + below.columns
    with np.errstate(all="ignore"):  # a division by zero is a gap
        values = with_gaps[places[0]] / with_gaps[places[1]]
    words = f"{above.words} / {below.words}"
    return Quantity.of("ratio", places, above.expression / below.expression, words, values)


def _new_among(compounds: list[Quantity], columns: list[Quantity], most: float) -> list[Quantity]:
    """Those that vary, and repeat neither a column nor one another."""
    both = [quantity for quantity in columns + compounds if quantity.distinct > 2]
    if not both:
        return []
    repeats = _repeats(_closeness([one.values.clip(one.low, one.high) for one in both]), most)
    return [one for place, one in enumerate(both) if one in compounds and place not in repeats]


def _closeness(columns: Columns) -> Floats:
    """The size of each pair's correlation."""
    z = standardise(standardise(np.array(columns).T).clip(-OUTLYING, OUTLYING))
    return np.abs(z.T @ z) / len(z)


def _repeats(closeness: Floats, most: float) -> dict[int, int]:
    """Each column that repeats an earlier one, with the earliest such one that is itself in use."""
    repeats: dict[int, int] = {}
    for later, first in np.argwhere(np.tril(closeness > most, -1)).tolist():
        if first not in repeats:
            repeats.setdefault(later, first)
    return repeats
