"""What the search may try: the factors of each column and pair, and the contrasts."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from featurebook.arrays import Floats
from featurebook.features.curves import ROUNDING
from featurebook.features.search.contrasts import Plan
from featurebook.features.search.factors import Factor, Quantity, ShapeName
from featurebook.features.search.rows import Rows, z_scores
from featurebook.features.search.text import round_within, significant

# Shapes start at the inner quantiles, and reach to their neighbours. Later rounds move them.
COLUMN_QUANTILES = (0.03, 1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6, 0.97)
PAIR_QUANTILES = (0.03, 0.2, 0.5, 0.8, 0.97)
SKEWED = 1.1  # a mean this many times the median suggests a logarithm
LOG_WIDTH = 0.25  # of the median: below this a logarithm flattens, so that zero is no trouble
LEAST_DIVISOR = 0.02  # the quantile of a column's positive values below which it does not divide
POSITION_STEPS = 8  # a position is rounded to no more than this part of its width
WIDTH_DIGITS = 2
SHIFT = 0.4  # a typical move of a position, in widths
STRETCH = 0.4  # and a typical change in the logarithm of a width

RESPONSES = 10
# How many predictors, and the degree. More than ten terms would be too long to read.
CURVES = ((1, 2), (3, 1), (3, 2), (8, 1))
LEAST_DISTINCT = 6  # a column with fewer values cannot scatter about a curve


def column_factors(column: int, rows: Rows) -> list[Factor]:
    """The plainest factor comes first."""
    quantity = Quantity("column", (column,))
    if column in rows.flags:
        return [Factor(quantity, "yes"), Factor(quantity, "no")]
    x = rows.table[column]
    factors = [_rounded(quantity, "line", x.mean(), x.std()), *_logarithms(quantity, x)]
    for at, width in _knots(x, COLUMN_QUANTILES):
        factors += [
            _rounded(quantity, "bend_up", at, width),
            _rounded(quantity, "bend_down", at, width),
            _rounded(quantity, "ramp_up", at - width / 2, width),
            _rounded(quantity, "ramp_down", at + width / 2, width),
            _rounded(quantity, "bump", at, width),
        ]
    return [_on_whole_numbers(factor, rows) for factor in factors]


def pair_factors(columns: list[int], rows: Rows) -> Iterator[Factor]:
    """Ratios, and bends in ratios, sums and differences: boundaries that run at a slant."""
    for quantity in _pair_quantities(columns, rows):
        x = quantity.values(rows.table)
        if x.std() <= ROUNDING * np.abs(x).max():  # one column is a multiple of the other
            continue
        if quantity.kind == "ratio":
            yield _rounded(quantity, "line", 0, x.std())
        for at, width in _knots(x, PAIR_QUANTILES):
            side: ShapeName = "bend_up" if at > x.mean() else "bend_down"
            yield _rounded(quantity, side, at, width)


def moved(factor: Factor, rows: Rows, random: np.random.Generator) -> Factor:
    """The same shape, a little to one side and a little wider or narrower."""
    if factor.is_flag:
        return factor
    if factor.shape == "log":
        return _rounded(factor.quantity, "log", 0, factor.width * math.exp(random.normal()))
    at = factor.at + factor.width * random.normal(scale=SHIFT)
    width = factor.width * math.exp(random.normal(scale=STRETCH))
    return _on_whole_numbers(_rounded(factor.quantity, factor.shape, at, width), rows)


def contrast_plans(columns: list[int], rows: Rows) -> list[Plan]:
    """Each leading column on its own, and on the columns that predict it best within a class."""
    columns = [column for column in columns if len(np.unique(rows.table[column])) >= LEAST_DISTINCT]
    if not columns:
        return []
    closeness = _closeness_within_classes(rows.lines(columns), rows)
    plans = []
    for place, response in enumerate(columns[:RESPONSES]):
        plans.append(Plan(response, (), 0))
        closest_first = np.argsort(-closeness[place], kind="stable")
        others = [columns[other] for other in closest_first if other != place]
        if not others:
            continue
        for count, degree in CURVES:
            plans.append(Plan(response, tuple(sorted(others[:count])), degree))
    class_sizes = np.bincount(rows.codes)
    most_classes = rows.classes // 2 + 1
    distinct = dict.fromkeys(plans)
    return [plan for plan in distinct if len(plan.supported(class_sizes)) >= most_classes]


def _closeness_within_classes(lines: Floats, rows: Rows) -> Floats:
    """Each pair's squared correlation, summed over the classes."""
    closeness = np.zeros((len(lines), len(lines)))
    for code in np.unique(rows.codes):
        z = z_scores(lines[:, rows.codes == code])
        closeness += (z @ z.T / z.shape[1]) ** 2
    return closeness


def _pair_quantities(columns: list[int], rows: Rows) -> Iterator[Quantity]:
    spreads = {column: rows.table[column].std() for column in columns}
    least_divisors = {
        column: _least_divisor(rows.table[column])
        for column in columns
        if rows.table[column].min() >= 0
    }
    for first, second in combinations(columns, 2):
        weight = significant(spreads[first] / spreads[second], WIDTH_DIGITS)
        yield Quantity("sum", (first, second), weight)
        yield Quantity("sum", (first, second), -weight)
        if first in least_divisors and second in least_divisors:
            yield Quantity("ratio", (first, second), least_divisors[second])
            yield Quantity("ratio", (second, first), least_divisors[first])


def _least_divisor(x: Floats) -> float:
    return significant(np.quantile(x[x > 0], LEAST_DIVISOR), WIDTH_DIGITS)


def _logarithms(quantity: Quantity, x: Floats) -> list[Factor]:
    if x.min() < 0 or x.mean() <= SKEWED * np.median(x):
        return []
    return [_rounded(quantity, "log", 0, LOG_WIDTH * float(np.median(x[x > 0])))]


def _knots(x: Floats, quantiles: tuple[float, ...]) -> list[tuple[float, float]]:
    """Positions spread through the values, each with half the distance between its neighbours."""
    ordered = np.sort(x)
    marks = sorted({float(ordered[int(quantile * len(x))]) for quantile in quantiles})
    if len(marks) < 3:  # most of the values are the same
        return [(float(x.mean()), float(x.std()))]
    return [(marks[i], (marks[i + 1] - marks[i - 1]) / 2) for i in range(1, len(marks) - 1)]


def _on_whole_numbers(factor: Factor, rows: Rows) -> Factor:
    """A count bends at a whole number. A ramp that is one wide is then a step."""
    quantity = factor.quantity
    if quantity.kind != "column" or quantity.columns[0] not in rows.counts:
        return factor
    return factor._replace(at=round(factor.at, 0), width=max(1.0, round(factor.width, 0)))


def _rounded(quantity: Quantity, shape: ShapeName, at: float, width: float) -> Factor:
    """A factor whose numbers are short enough to print in full."""
    at = round_within(at, width / POSITION_STEPS)
    return Factor(quantity, shape, at, significant(width, WIDTH_DIGITS))
