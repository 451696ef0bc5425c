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
from featurebook.features.search.groupings import level_sets, like_columns, sum_words, unit_of
from featurebook.features.search.quantities import Quantity
from featurebook.features.search.rows import Rows
from featurebook.formulas.compute import compute
from featurebook.formulas.tree import Call, Column, Expression, call

# How many of the leading columns are used for what. These keep a wide table quick.
SPOKEN_COLUMNS = 60
PAIRED_COLUMNS = 7
DIVIDED_COLUMNS = 16
CURVED_COLUMNS = 24
MOST_SUMS = 8
MOST_RATIOS = 8
MOST_LEVEL_SETS = 18

REPEATS = 0.998  # at this correlation, a column adds nothing to another
# Two columns this close are near copies. Their difference is mostly rounding, or the gap between
# two instruments, and the least change in either would swamp it.
NEAR_COPIES = 0.98
OUTLYING = 4  # standard deviations: a further value is brought in before columns are compared
NEW_PAIR = 0.95  # a pair that is this close to a column says little more, in more words
RELATED = 0.8  # correlation, from which columns such as income and costs may be subtracted
LEAST_DISTINCT = 6  # values: a column with fewer is neither paired nor given a curve
FAR_FROM_ZERO = 12  # standard deviations
CLOCK_WORDS = {"hour", "day", "weekday", "week", "month", "year"}
LIKE_SIZES = 3  # times: columns further apart than this are probably in other units
SHARE_SIZES = 50  # times: within this, a ratio is a share, as of debt in income; past it, a rate
MOSTLY_POSITIVE = 0.99  # of the rows, for a column to divide by
BETTER_RATIO = 1.1  # times what either of its columns says alone
LOG_SHIFT = 0.02  # of a column's mean, which gives its zeros a logarithm


@dataclass(frozen=True)
class Vocabulary:
    """What the search may speak of.

    The most promising `quantities` come first. `curved` are the columns that suit a contrast, and
    `repeats` those that were passed over, each with the one that it repeats.
    """

    quantities: list[Quantity]
    curved: list[int]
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
        measured = [
            column
            for column in columns
            if column.kind == "number" and column.distinct >= LEAST_DISTINCT and column.spread > 0
        ]
        sums = _new_among(sums, measured, REPEATS)
        pairs = [
            *_sums_and_differences(measured[:PAIRED_COLUMNS], with_gaps),
            *_ratios(measured, training, with_gaps),
        ]
        pairs = _new_among(pairs, measured + sums, NEW_PAIR)
        # A curve of one near copy on another would leave only their difference.
        curved = [one.columns[0] for one in _new_among(measured, [], NEAR_COPIES)]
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
        return cls(columns + sums + pairs + sets[:MOST_LEVEL_SETS], curved[:CURVED_COLUMNS], names)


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


def _sums_and_differences(
    columns: list[Quantity], with_gaps: dict[int, Floats]
) -> Iterator[Quantity]:
    """Of pairs of columns that seem to share a unit."""
    for first, second in combinations(sorted(columns, key=lambda column: column.columns), 2):
        if not _is_like_in_size(first, second):
            continue
        closeness = _closeness([first.values, second.values])[0, 1]
        same_unit = unit_of(first.words) == unit_of(second.words)
        if same_unit:
            yield _sum([first, second], with_gaps)
        if (same_unit or closeness > RELATED) and closeness < NEAR_COPIES:
            places = first.columns + second.columns
            words = f"{first.words} minus {second.words}"
            values = with_gaps[places[0]] - with_gaps[places[1]]
            expression = first.expression - second.expression
            yield Quantity.of("difference", places, expression, words, values)


def _is_like_in_size(first: Quantity, second: Quantity) -> bool:
    sizes = [(one.spread, abs(one.typical) + one.spread) for one in (first, second)]
    return all(max(pair) < LIKE_SIZES * min(pair) for pair in zip(*sizes, strict=True))


def _ratios(
    columns: list[Quantity], training: Rows, with_gaps: dict[int, Floats]
) -> list[Quantity]:
    """The ratios that add most to what the better of their two columns says of the target."""
    measures = [column for column in columns if _is_a_measure(column)][:DIVIDED_COLUMNS]
    if len(measures) < 2:
        return []
    held = np.array([one.values.clip(one.low, one.high) for one in measures])
    sizes = held.mean(axis=1)
    logs = np.log(held[:, training.part] / sizes[:, np.newaxis] + LOG_SHIFT)
    logs -= logs.mean(axis=1, keepdims=True)
    totals = np.array(
        [logs[:, own].sum(axis=1) / len(own) ** 0.5 for own in training.by_class if len(own)]
    )
    between, overall = totals.T @ totals, logs @ logs.T + 1e-9 * np.eye(len(logs))
    closeness = _closeness(list(held))

    def telling(signs: Floats) -> float:
        """The share of the variance of this sum of logarithms that lies between the classes."""
        return float(signs @ between @ signs / (signs @ overall @ signs))

    alone = np.eye(len(measures))
    gains = {}
    for small, large in combinations(np.argsort(sizes, kind="stable"), 2):
        is_share = sizes[large] < SHARE_SIZES * sizes[small]
        orders = [(small, large), (large, small)][:: 1 if is_share else -1]
        orders = [order for order in orders if np.mean(held[order[1]] > 0) > MOSTLY_POSITIVE]
        if orders and closeness[small, large] < NEAR_COPIES:
            a, b = alone[small], alone[large]
            gains[orders[0]] = telling(a - b) - BETTER_RATIO * max(telling(a), telling(b))
    best = sorted(gains, key=lambda order: -gains[order])[:MOST_RATIOS]
    luck = len(totals) / len(training)
    return [_ratio(measures[a], measures[b], with_gaps) for a, b in best if gains[a, b] > luck]


def _is_a_measure(column: Quantity) -> bool:
    """Whether it counts up from zero, unlike an hour or a latitude, whose ratios mean nothing."""
    is_from_zero = column.low >= 0 and column.typical < FAR_FROM_ZERO * column.spread
    return is_from_zero and unit_of(column.words) not in CLOCK_WORDS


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
