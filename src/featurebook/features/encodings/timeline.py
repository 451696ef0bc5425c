"""Find the columns that merely count time, such as a month's number in a table of one year.

A model learns from such a column how the outcome happened to drift. Every later row lies beyond
its training values, so the model would carry that drift on for ever. The day of the month does
come round, but for a long while it only names the few days on which something happened.
"""

import numpy as np
import pandas as pd

from featurebook.arrays import Floats, Labels
from featurebook.formulas.compute import Levels

MOST_ROWS = 2_000  # enough to trace a column's course
WINDOW_SHARE = 0.02  # of the rows: the running median that traces it is this wide
SHORTEST_WINDOW = 5
FOLLOWS_TIME = 0.9  # the share of a column that time must explain
FEWEST_LAPS = 1.8  # two whole years of months are 23 steps of a twelfth
FEWEST_DAYS = 10  # with fewer, any small count may match the day of the month
TWO_YEARS = pd.Timedelta(days=720)


class Timeline:
    """The `moments` of some training rows, in order, by position. With no times there are none."""

    def __init__(self, times: Labels | None) -> None:
        self.moments = pd.Series(times).reset_index(drop=True).dropna()
        if rows := len(self.moments):
            # Shuffled, so that the order of rows with the same time says nothing.
            some = np.random.default_rng(0).choice(rows, min(rows, MOST_ROWS), replace=False)
            latest = self.moments.array.argmax()  # only the last few rows may be in a new year
            chosen = self.moments.iloc[pd.unique(np.append(some, latest))]
            self.moments = chosen.sort_values(kind="stable")

    def is_counted_by(self, values: Floats) -> bool:
        """Whether time alone decides these values, and they have too seldom come round."""
        if self.moments.empty:
            return False
        in_order = pd.Series(values[self.moments.index], self.moments.index).dropna()
        if len(in_order) < 2 * SHORTEST_WINDOW:  # so few values may be in order by chance
            return False
        return in_order.nunique() > 1 and (_runs_on(in_order) or self._is_day_of_month(in_order))

    def is_counted_by_levels(self, levels: Levels) -> bool:
        """The same for a category, such as the month's name. Two levels cannot run on."""
        if self.moments.empty or len(levels.texts) <= 2:
            return False
        in_order = pd.unique(levels.codes[self.moments.index])
        arrival = pd.Index(in_order).get_indexer(pd.RangeIndex(len(levels.texts)))
        return self.is_counted_by(levels.for_rows(pd.Series(arrival), np.nan))

    def _is_day_of_month(self, in_order: pd.Series) -> bool:
        moments = self.moments.loc[in_order.index]
        if moments.dtype.kind != "M" or moments.max() - moments.min() >= TWO_YEARS:
            return False
        days = moments.dt.day
        if days.nunique() < FEWEST_DAYS:
            return False
        # The times may be on the clock of another zone, and so a day out.
        return bool(((in_order - days).abs() <= 1).mean() >= FOLLOWS_TIME)


def _runs_on(in_order: pd.Series) -> bool:
    """Whether the values keep to a steady course, which does not go twice round their range."""
    if in_order.is_monotonic_increasing:  # a running median would miss a step at the very end
        return True
    ranks = in_order.rank(pct=True)
    window = max(SHORTEST_WINDOW, int(WINDOW_SHARE * len(ranks)))
    course = ranks.rolling(window, center=True, min_periods=1).quantile(0.5, "nearest")
    if (ranks - course).var() > (1 - FOLLOWS_TIME) * ranks.var():
        return False
    # The ranks lie round a dial, so that December to January is one short step.
    steps = course.iloc[::window].diff().abs()
    return bool(np.minimum(steps, 1 - steps).sum() < FEWEST_LAPS)
