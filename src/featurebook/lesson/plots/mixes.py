"""The mix of classes in each level of a category, and in each pattern of gaps."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from featurebook.drawing.labels import shorten
from featurebook.drawing.style import WIDTH
from featurebook.wording import counted, listed

MOST_BARS = 8
MOST_NAMES = 3
LONGEST_NAME = 18


def class_shares(column: pd.Series, y: pd.Series) -> pd.DataFrame:
    """Each class's share (across) of the rows of each common level (down), the commonest first."""
    counts = pd.crosstab(column, y)
    sizes = counts.sum(axis=1).nlargest(MOST_BARS)
    return counts.loc[sizes.index].div(sizes, axis=0)


def category_mix(column: pd.Series, y: pd.Series) -> Figure:
    shares = class_shares(column, y)
    figure, ax = plt.subplots(figsize=(WIDTH, 1 + 0.25 * len(shares)))
    shares.plot.barh(stacked=True, ax=ax)
    ax.set(xlabel="share of the rows", xlim=(0, 1))
    ax.invert_yaxis()
    return figure


def gap_patterns(gaps: pd.DataFrame, y: pd.Series) -> Figure:
    """The mix of classes in each of the commonest patterns. `gaps` is true where one is."""
    gaps = gaps.loc[:, gaps.any()]
    names = pd.Index(shorten(list(gaps.columns), LONGEST_NAME))
    pattern_of_row = gaps.groupby(list(gaps.columns), sort=False).ngroup()
    sizes = pattern_of_row.value_counts().head(MOST_BARS)
    mix = pd.crosstab(pattern_of_row, y, normalize="index", dropna=False).loc[sizes.index]

    figure, ax = plt.subplots(figsize=(WIDTH, 0.8 + 0.42 * len(mix)))
    mix.plot.barh(stacked=True, ax=ax)
    patterns = gaps.groupby(pattern_of_row).first().loc[sizes.index]
    missing = [listed(names[pattern], MOST_NAMES) or "nothing" for pattern in patterns.to_numpy()]
    ax.set_yticks(range(len(mix)), missing)
    for level, size in enumerate(sizes):
        ax.text(1.01, level, counted(size, "row"), va="center")
    ax.set(xlabel="share of the rows", ylabel="missing", xlim=(0, 1))
    ax.invert_yaxis()
    return figure
