"""Which columns go missing together, and in which classes."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from featurebook.lesson.labels import shorten
from featurebook.lesson.style import WIDTH
from featurebook.wording import counted, listed

MOST_PATTERNS = 8
MOST_NAMES = 3
LONGEST_NAME = 18


def gap_patterns(gaps: pd.DataFrame, y: pd.Series) -> Figure:
    """The mix of classes in each of the commonest patterns. `gaps` is true where one is."""
    gaps = gaps.loc[:, gaps.any()]
    names = pd.Index(shorten(list(gaps.columns), LONGEST_NAME))
    pattern_of_row = gaps.groupby(list(gaps.columns), sort=False).ngroup()
    sizes = pattern_of_row.value_counts().head(MOST_PATTERNS)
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
