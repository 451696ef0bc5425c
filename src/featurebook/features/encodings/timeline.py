"""Find the columns that merely count time, such as a month's number in a table of one year.

A model learns from such a column how the outcome happened to drift. Every later row lies beyond
its training values, so the model would carry that drift on for ever.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from featurebook.arrays import Floats, Integers, Labels
from featurebook.formulas.compute import Levels

MOST_ROWS = 2_000  # enough to trace a column's course
WINDOW_SHARE = 0.02  # of the rows: the running median that traces it is this wide
SHORTEST_WINDOW = 5
FOLLOWS_TIME = 0.9  # the share of a column's variance, in ranks, that its course must explain
FEWEST_LAPS = 1.8  # two whole years of months are 23 steps of a twelfth


@dataclass(frozen=True, eq=False)
class Timeline:
    """Some of the training rows, in order of time. With no times there are none."""

    rows: Integers

    @classmethod
    def of(cls, times: Labels | None) -> Self:
        if times is None:
            return cls(np.empty(0, dtype=int))
        # Shuffled, so that the order of rows with the same time says nothing.
        some = np.random.default_rng(0).choice(len(times), min(len(times), MOST_ROWS), False)
        moments = pd.Series(times).iloc[some].set_axis(some).dropna()
        return cls(moments.sort_values(kind="stable").index.to_numpy())

    def is_counted_by(self, values: Floats) -> bool:
        """Whether time alone decides these values, and they have not yet come round twice."""
        if len(self.rows) == 0:
            return False
        ranks = pd.Series(values[self.rows]).dropna().rank(pct=True)
        if ranks.nunique() < 2:
            return False
        window = max(SHORTEST_WINDOW, int(WINDOW_SHARE * len(ranks)))
        if len(ranks) < 2 * window:  # so few values may be in order by chance
            return False
        course = ranks.rolling(window, center=True, min_periods=1).quantile(0.5, "nearest")
        if (ranks - course).var() > (1 - FOLLOWS_TIME) * ranks.var():
            return False
        # The ranks lie round a dial, so that December to January is one short step.
        steps = course.iloc[::window].diff().abs()
        return bool(np.minimum(steps, 1 - steps).sum() < FEWEST_LAPS)

    def is_counted_by_levels(self, levels: Levels) -> bool:
        """The same for a category, such as the month's name. Two levels cannot run on."""
        if len(self.rows) == 0 or len(levels.texts) <= 2:
            return False
        in_order = pd.unique(levels.codes[self.rows])
        arrival = pd.Index(in_order).get_indexer(pd.RangeIndex(len(levels.texts)))
        return self.is_counted_by(levels.for_rows(pd.Series(arrival), np.nan))
