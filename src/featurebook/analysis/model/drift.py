"""Remember what each column was like in training, and notice when a new table differs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from featurebook.arrays import Floats
from featurebook.features.columns import some_rows
from featurebook.formulas.compute import compute
from featurebook.formulas.parse import kinds_of, parse
from featurebook.formulas.text import text_of
from featurebook.formulas.tree import Call, Column, Expression, Formula, call, columns_of, rewrite
from featurebook.wording import counted, number, percent, quoted

BINS = 10  # a number is counted in its tenths, and a category in its commonest levels
SUMMARY_ROWS = 100_000  # enough to know each bin's share to a tenth of a point
FEWEST_ROWS = 20  # fewer have no distribution to speak of
MOVED_SHARE = 0.1  # a smaller change is not worth a warning, however certain it is
FALSE_ALARMS = 0.001  # how often a column that has not changed may be reported
WILD_RANGES = 3  # a value this many ranges beyond all those of training is worth a warning


@dataclass(frozen=True)
class Summary:
    """How the training rows fell into the bins of a category, or of a number."""

    name: str  # of a column, or else a formula
    counts: list[int]  # the rows in each bin, and then the gaps
    levels: list[str] | None = None  # a category's commonest; all its others share the next bin
    edges: Sequence[float] = ()  # where each of a number's bins starts, after the first
    median: float = 0.0
    lowest: float = 0.0  # a value below this, or above the highest, is wild
    highest: float = 0.0

    @classmethod
    def of(cls, name: str, inputs: pd.DataFrame) -> Self:
        column = values_of(name, inputs)
        some = column.iloc[some_rows(len(column), SUMMARY_ROWS)]
        if column.dtype == "category":
            rows_of = some.value_counts().head(BINS)
            levels = rows_of.index[rows_of > 0].tolist()
            return cls(name, _count(some, levels, ()), levels)
        edges = _edges(some.dropna().to_numpy())
        reach = WILD_RANGES * (column.max() - column.min())
        limits = [some.median(), column.min() - reach, column.max() + reach] if some.count() else []
        return cls(name, _count(some, None, edges), None, edges, *limits)

    def changes(self, inputs: pd.DataFrame) -> Iterator[str]:
        name, column = quoted(self.name), values_of(self.name, inputs)
        some = column.iloc[some_rows(len(column), SUMMARY_ROWS)]
        counts = np.array([self.counts, _count(some, self.levels, self.edges)])
        before, now = counts / counts.sum(axis=1, keepdims=True)
        moved = np.abs(now - before).sum() / 2  # the least share of rows that changed bins
        if len(some) >= FEWEST_ROWS and moved >= MOVED_SHARE and _differ(counts):
            if now[-1] == 1 or abs(now[-1] - before[-1]) >= moved / 2:
                how = (
                    f"It is missing in {percent(now[-1])} of rows, and was in {percent(before[-1])}"
                )
            elif self.levels is None:
                how = f"Its median is {number(some.median())}, and was {number(self.median)}"
            else:
                most = np.abs(now - before)[:-1].argmax()
                what = [*map(quoted, self.levels), "rare and new categories"][most]
                how = (
                    f"The share of {what} is {percent(now[most])}, and was {percent(before[most])}"
                )
            yield f"{name} has drifted since training, by {percent(moved)} of its rows. {how}."
        if self.levels is None and (
            wild := (column.lt(self.lowest) | column.gt(self.highest)).sum()
        ):
            yield f"{name} is far outside its training range in {counted(wild, 'row')}."


def summarise(inputs: pd.DataFrame, formulas: Sequence[Formula] = ()) -> list[Summary]:
    """A summary of each column, and of each time between two dates that the formulas use."""
    names = []
    for name, kind in kinds_of(inputs).items():
        if kind == "number" or inputs[name].dtype == "category":
            names.append(name)
        else:  # later rows have later dates and other words, so only a measure of them is compared
            names.append(text_of(call("hour" if kind == "date" else "length", Column(name))))
    expressions = [rewrite(formula.expression, wait_as_column) for formula in formulas]
    names += [name for name in columns_of(*expressions) if name not in inputs]
    return [Summary.of(name, inputs) for name in names]


def wait_as_column(node: Expression) -> Expression:
    """The days between two dates count as a column. Both move on, while that may stay the same."""
    match node:
        case Call("days_between", (Column(), Column())):
            return Column(text_of(node))
    return node


def values_of(name: str, inputs: pd.DataFrame) -> pd.Series:
    """A column, or what a formula gives."""
    if name in inputs:
        return inputs[name]
    return pd.Series(compute([parse(name, kinds_of(inputs))], inputs)[:, 0])


def _edges(known: Floats) -> list[float]:
    distinct, rows = np.unique(known, return_counts=True)
    step = len(known) // BINS + 1
    at_tenths = np.searchsorted(rows.cumsum(), range(step, len(known), step))
    # A very common value, such as 0, must not share its bin with all that lie above it.
    common = distinct[rows > step]
    return np.union1d(distinct[at_tenths], np.nextafter(common, np.inf)).tolist()


def _count(column: pd.Series, levels: list[str] | None, edges: Sequence[float]) -> list[int]:
    known = column.dropna()
    if levels is None:
        counts = np.bincount(np.searchsorted(edges, known, "right"), minlength=len(edges) + 1)[:-1]
    else:
        counts = np.array(known.value_counts(sort=False).reindex(levels, fill_value=0))
    return [*counts.tolist(), len(known) - int(counts.sum()), len(column) - len(known)]


def _differ(counts: Floats) -> bool:
    """Unlike Pearson's test, the G-test is not alarmed by a single row in a bin that was empty."""
    from scipy.special import chdtrc, rel_entr  # seldom needed, and slow to import

    table = counts[:, counts.any(axis=0)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0) / table.sum())
    return bool(chdtrc(table.shape[1] - 1, 2 * rel_entr(table, expected).sum()) < FALSE_ALARMS)
