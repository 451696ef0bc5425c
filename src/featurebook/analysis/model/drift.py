"""Remember what each column was like in training, and notice when a new table differs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from featurebook.arrays import Floats
from featurebook.features.columns import some_rows
from featurebook.formulas.compute import compute
from featurebook.formulas.parse import kinds_of, parse
from featurebook.formulas.text import text_of
from featurebook.formulas.tree import Call, Column, Expression, call, walk
from featurebook.wording import counted, number, percent, quoted

BINS = 10  # a number is counted in its tenths, and a category in its commonest levels
SUMMARY_ROWS = 100_000  # enough to know each bin's share to a tenth of a point
FEWEST_ROWS = 20  # fewer have no distribution to speak of
MOVED_SHARE = 0.1  # a smaller change is not worth a warning, however certain it is
FALSE_ALARMS = 0.001  # how often a column that has not changed may be reported
WILD_RANGES = 3  # a value this many ranges beyond all those of training is worth a warning
# Later rows have later dates and other words, so only these measures of them are compared.
MEASURES = {"date": "hour", "text": "length"}


@dataclass(frozen=True)
class NumberSummary:
    """A number column in training, or a measure of another kind of column.

    Attributes
    ----------
    formula : str
    edges : list of float
        Where each bin after the first starts.
    counts : list of int
        The rows in each bin, from the lowest up, and then the gaps.
    median, lowest, highest : float
        A value below `lowest` or above `highest` is wild.
    """

    formula: str
    edges: list[float]
    counts: list[int]
    median: float
    lowest: float
    highest: float
    kind: Literal["number"] = "number"

    @classmethod
    def of(cls, expression: Expression, inputs: pd.DataFrame) -> Self:
        values = compute([expression], inputs)[:, 0]
        some = values[some_rows(len(values), SUMMARY_ROWS)]
        known = some[np.isfinite(some)]
        edges = _edges(known)
        counts = _count_numbers(some, edges)
        if len(known) == 0:
            return cls(text_of(expression), edges, counts, 0.0, 0.0, 0.0)
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        reach = WILD_RANGES * (high - low)
        median = float(np.median(known))
        return cls(text_of(expression), edges, counts, median, low - reach, high + reach)

    def changes(self, inputs: pd.DataFrame) -> list[str]:
        expression = parse(self.formula, kinds_of(inputs))
        name = quoted(expression.name if isinstance(expression, Column) else self.formula)
        values = compute([expression], inputs)[:, 0]
        sentences = []

        some = values[some_rows(len(values), SUMMARY_ROWS)]
        counts = _count_numbers(some, self.edges)
        if _has_drifted(self.counts, counts):
            detail = _gaps(self.counts, counts)
            if not detail:
                median = number(float(np.nanmedian(some)))
                detail = f"Its median is {median}, and was {number(self.median)}."
            sentences.append(f"{_drift(name, self.counts, counts)} {detail}")

        if wild := int(np.count_nonzero((values < self.lowest) | (values > self.highest))):
            sentences.append(f"{name} is far outside its training range in {counted(wild, 'row')}.")
        return sentences


@dataclass(frozen=True)
class CategorySummary:
    """A category in training.

    Attributes
    ----------
    name : str
    levels : list of str
        The commonest few, commonest first.
    counts : list of int
        The rows of each of those, then of all other levels, and then the gaps.
    """

    name: str
    levels: list[str]
    counts: list[int]
    kind: Literal["category"] = "category"

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        rows_of = column.value_counts().head(BINS)
        levels = rows_of.index[rows_of > 0].tolist()
        return cls(str(column.name), levels, _count_levels(column, levels))

    def changes(self, inputs: pd.DataFrame) -> list[str]:
        counts = _count_levels(inputs[self.name], self.levels)
        if not _has_drifted(self.counts, counts):
            return []
        detail = _gaps(self.counts, counts) or self._greatest_change(counts)
        return [f"{_drift(quoted(self.name), self.counts, counts)} {detail}"]

    def _greatest_change(self, counts: list[int]) -> str:
        before = _shares(self.counts)[:-1]
        now = _shares(counts)[:-1]
        most = np.abs(now - before).argmax()
        what = [*map(quoted, self.levels), "rare and new categories"][most]
        return f"The share of {what} is {percent(now[most])}, and was {percent(before[most])}."


Summary: TypeAlias = NumberSummary | CategorySummary
SUMMARIES: dict[str, type[Summary]] = {"number": NumberSummary, "category": CategorySummary}


def summarise(inputs: pd.DataFrame, expressions: Sequence[Expression] = ()) -> list[Summary]:
    """A summary of each column, and of each time between two dates that the expressions use."""
    summaries: list[Summary] = []
    for name, kind in kinds_of(inputs).items():
        if inputs[name].dtype == "category":
            summaries.append(CategorySummary.of(inputs[name]))
        else:
            measure = call(MEASURES[kind], Column(name)) if kind in MEASURES else Column(name)
            summaries.append(NumberSummary.of(measure, inputs))
    for node in walk(*expressions):
        match node:
            case Call("days_between", (Column(), Column())):
                summary = NumberSummary.of(node, inputs)
                if summary not in summaries:
                    summaries.append(summary)
    return summaries


def _edges(known: Floats) -> list[float]:
    distinct, rows = np.unique(known, return_counts=True)
    step = len(known) // BINS + 1
    at_tenths = np.searchsorted(rows.cumsum(), range(step, len(known), step))
    # A very common value, such as 0, must not share its bin with all that lie above it.
    common = distinct[rows > step]
    edges = np.concatenate([distinct[at_tenths], np.nextafter(common, np.inf)])
    return np.unique(edges).tolist()


def _count_numbers(values: Floats, edges: list[float]) -> list[int]:
    known = values[np.isfinite(values)]
    counts = np.bincount(np.searchsorted(edges, known, "right"), minlength=len(edges) + 1)
    return [*counts.tolist(), len(values) - len(known)]


def _count_levels(column: pd.Series, levels: list[str]) -> list[int]:
    rows_of = column.value_counts(sort=False)
    counts = rows_of.reindex(levels, fill_value=0).tolist()
    known = int(rows_of.sum())
    return [*counts, known - sum(counts), len(column) - known]


def _shares(counts: list[int]) -> Floats:
    return np.array(counts) / sum(counts)


def _moved(before: list[int], now: list[int]) -> float:
    """The least share of rows that must change bins to turn one distribution into the other."""
    return float(np.abs(_shares(now) - _shares(before)).sum() / 2)


def _has_drifted(before: list[int], now: list[int]) -> bool:
    if sum(now) < FEWEST_ROWS or _moved(before, now) < MOVED_SHARE:
        return False
    from scipy.special import chdtrc, rel_entr  # seldom needed, and slow to import

    table = np.array([before, now])
    table = table[:, table.any(axis=0)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0) / table.sum())
    # Unlike Pearson's test, the G-test is not alarmed by a single row in a bin that was empty.
    statistic = 2 * rel_entr(table, expected).sum()
    return bool(chdtrc(table.shape[1] - 1, statistic) < FALSE_ALARMS)


def _drift(name: str, before: list[int], now: list[int]) -> str:
    return f"{name} has drifted since training, by {percent(_moved(before, now))} of its rows."


def _gaps(before: list[int], now: list[int]) -> str:
    """A sentence on the gaps, if they are most of the change."""
    was = _shares(before)[-1]
    has = _shares(now)[-1]
    if abs(has - was) < _moved(before, now) / 2 and has < 1:
        return ""
    return f"It is missing in {percent(has)} of rows, and was in {percent(was)}."
