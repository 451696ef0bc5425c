"""Pictures of the features that the search kept."""

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from featurebook.drawing.style import WIDTH
from featurebook.features.search import FeatureSearch

LEADING_FEATURES = 3
ROW_HEIGHT = 1.75  # inches
BINS = 25


def leading_features(search: FeatureSearch, table: pd.DataFrame, target: str) -> Figure:
    """For each leading feature: its values against one input, and how they part the classes.

    Of a contrast with a column for each class, the first is drawn.
    """
    leading = search.features_[:LEADING_FEATURES]
    columns = search.transform(table.drop(columns=target))
    classes = table[target]
    size = (WIDTH, ROW_HEIGHT * len(leading) + 0.3)
    figure, axes = plt.subplots(
        len(leading), 2, figsize=size, sharey="row", squeeze=False, width_ratios=[2, 1]
    )
    for number, (feature, (left, right)) in enumerate(zip(leading, axes, strict=True), 1):
        values = columns[next(iter(feature.formulas))]
        # Against a flag, all the points would fall on two lines.
        measurements = [name for name in feature.inputs if columns[name].nunique() > 2]
        x = columns[(measurements or feature.inputs)[0]]
        look = {"s": 9, "linewidth": 0, "alpha": 0.6, "legend": number == 1}
        sns.scatterplot(x=x, y=values, hue=classes, style=classes, ax=left, **look)
        left.set(ylabel=f"feature {number} ({feature.kind})")
        bars = {"stat": "percent", "common_norm": False, "element": "step", "legend": False}
        sns.histplot(y=values, hue=classes, bins=BINS, ax=right, **bars)
        right.set(xlabel="% of the class")
    return figure
