"""Remember what each column was like in training, and notice when a new table differs."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from featurebook.arrays import Floats
from featurebook.features.columns import as_floats, some_rows
from featurebook.features.encodings import NumberRule, count_levels, holds_numbers
from featurebook.wording import counted, listed, number, percent, quoted

BINS = 10  # a number is counted in its tenths, and a category in its commonest levels
SUMMARY_ROWS = 100_000  # enough to know each bin's share to a tenth of a point
FEWEST_ROWS = 20  # fewer have no distribution to speak of
MOVED_SHARE = 0.1  # a smaller change is not worth a warning, however certain it is
FALSE_ALARMS = 0.001  # how often a column that has not changed may be reported


@dataclass(frozen=True)
class NumberSummary:
    """A number column in training.

    Attributes
    ----------
    edges : list of float
        Where each bin after the first starts.
    counts : list of int
        The rows in each bin, from the lowest up, and then the gaps.
    median, lowest, highest : float
        A value below `lowest` or above `highest` is wild.
    """

    edges: list[float]
    counts: list[int]
    median: float
    lowest: float
    highest: float
    kind: Literal["number"] = "number"

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        rule = NumberRule.fit(column)
        values = as_floats(column)[some_rows(len(column), SUMMARY_ROWS)]
        edges = _edges(values[np.isfinite(values)])
        counts = _count_numbers(values, edges)
        return cls(edges, counts, rule.median, rule.low - rule.reach, rule.high + rule.reach)

    def changes(self, column: pd.Series) -> list[str]:
        name = quoted(column.name)
        values = as_floats(column)
        sentences = []

        some = values[some_rows(len(values), SUMMARY_ROWS)]
        counts = _count_numbers(some, self.edges)
        if _has_drifted(self.counts, counts):
            detail = _gaps(self.counts, counts)
            if not detail:
                median = number(float(np.nanmedian(some)))
                detail = f"Its median is {median}, and was {number(self.median)}."
            sentences.append(f"{_drift(name, self.counts, counts)} {detail}")

        wild = np.count_nonzero((values < self.lowest) | (values > self.highest))
        if wild:
            sentences.append(
                f"{name} is far outside its training range in {counted(int(wild), 'row')}, "
                "where the nearest end of that range was used."
            )
        return sentences


@dataclass(frozen=True)
class CategorySummary:
    """A category in training.

    Attributes
    ----------
    levels : list of str
        Every level, commonest first.
    counts : list of int
        The rows of each of the first few levels, then of all the others, and then the gaps.
    """

    levels: list[str]
    counts: list[int]
    kind: Literal["category"] = "category"

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        rows_of = count_levels(column)
        levels = list(rows_of)
        return cls(levels, _count_categories(rows_of, levels[:BINS], len(column)))

    def changes(self, column: pd.Series) -> list[str]:
        name = quoted(column.name)
        rows_of = count_levels(column)
        sentences = []

        known = set(self.levels)
        new = [level for level in rows_of if level not in known]
        if new:
            rows = counted(sum(rows_of[level] for level in new), "row")
            kinds = counted(len(new), "new category", "new categories")
            sentences.append(f"{name} has {kinds}, in {rows}: {listed(map(quoted, new))}.")

        binned = self.levels[: len(self.counts) - 2]
        counts = _count_categories(rows_of, binned, len(column))
        if _has_drifted(self.counts, counts):
            detail = _gaps(self.counts, counts) or self._greatest_change(binned, counts)
            sentences.append(f"{_drift(name, self.counts, counts)} {detail}")
        return sentences

    def _greatest_change(self, binned: list[str], counts: list[int]) -> str:
        before = _shares(self.counts)[:-1]
        now = _shares(counts)[:-1]
        most = np.abs(now - before).argmax()
        what = [*map(quoted, binned), "rare and new categories"][most]
        return f"The share of {what} is {percent(now[most])}, and was {percent(before[most])}."


Summary: TypeAlias = NumberSummary | CategorySummary
SUMMARIES: dict[str, type[Summary]] = {"number": NumberSummary, "category": CategorySummary}


def summarise(column: pd.Series) -> Summary:
    return NumberSummary.of(column) if holds_numbers(column) else CategorySummary.of(column)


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


def _count_categories(rows_of: dict[str, int], binned: list[str], rows: int) -> list[int]:
    counts = [rows_of.get(level, 0) for level in binned]
    known = sum(rows_of.values())
    return [*counts, known - sum(counts), rows - known]


def _shares(counts: list[int]) -> Floats:
    return np.array(counts) / sum(counts)


def _moved(before: list[int], now: list[int]) -> float:
    """The least share of rows that must change bins to turn one distribution into the other."""
    return float(np.abs(_shares(now) - _shares(before)).sum() / 2)


def _has_drifted(before: list[int], now: list[int]) -> bool:
    if sum(now) < FEWEST_ROWS or _moved(before, now) < MOVED_SHARE:
        return False
    table = np.array([before, now])
    occupied = table[:, table.any(axis=0)]
    # Unlike Pearson's test, this one is not alarmed by a single row in a bin that was empty.
    test = chi2_contingency(occupied, correction=False, lambda_="log-likelihood")
    return bool(test.pvalue < FALSE_ALARMS)


def _drift(name: str, before: list[int], now: list[int]) -> str:
    return f"{name} has drifted since training, by {percent(_moved(before, now))} of its rows."


def _gaps(before: list[int], now: list[int]) -> str:
    """A sentence on the gaps, if they are most of the change."""
    was = _shares(before)[-1]
    has = _shares(now)[-1]
    if abs(has - was) < _moved(before, now) / 2 and has < 1:
        return ""
    return f"It is missing in {percent(has)} of rows, and was in {percent(was)}."
