"""Curves over the points that they were fitted to."""

from collections.abc import Hashable, Mapping

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from numpy.polynomial import Polynomial

from featurebook.drawing.style import GREY, INK, WIDTH, colour
from featurebook.wording import number

OUTLINE = [withStroke(linewidth=3.6, foreground=INK)]  # lifts a curve off points of its colour
BRACKET_OFFSET = 0.012  # keeps two distances side by side, as a share of the axis


def class_curves(
    x: pd.Series,
    response: pd.Series,
    y: pd.Series,
    pooled: Polynomial,
    curves: Mapping[Hashable, Polynomial],
) -> Figure:
    """One curve for all rows beside one for each class. Each stops where its rows stop."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(WIDTH, 3.1), sharex=True, sharey=True)
    _scatter(left, x, response, y, alpha=0.55)
    left.plot(*pooled.linspace(), color=INK, linewidth=2)
    left.set_title("One curve for all rows")
    _scatter(right, x, response, y, alpha=0.55)
    _draw_curves(right, y, curves)
    right.set_title("One curve for each class")
    return figure


def one_row(
    x: pd.Series,
    response: pd.Series,
    y: pd.Series,
    curves: Mapping[Hashable, Polynomial],
    row: pd.Series,
) -> Figure:
    """A row, and its distances to the last class's curve and to the nearest other."""
    figure, ax = plt.subplots()
    _scatter(ax, x, response, y, alpha=0.2)
    _draw_curves(ax, y, curves)
    across, height = row[str(x.name)], row[str(response.name)]
    fitted = {label: float(curve(across)) for label, curve in curves.items()}
    nearest, last = contrasted_classes((pd.Series(fitted) - height).abs())
    offset = BRACKET_OFFSET * (x.max() - x.min())
    _draw_distance(ax, across - offset, height, fitted[nearest], _colour_of(nearest, y), -1)
    _draw_distance(ax, across + offset, height, fitted[last], _colour_of(last, y), 1)
    ax.plot(across, height, "*", color=INK, markersize=13, markeredgecolor="white", zorder=5)
    return figure


def contrasted_classes(distances: pd.Series) -> tuple[Hashable, Hashable]:
    """Whose curves a row's contrast compares: the nearest but for the last, and the last."""
    return distances.iloc[:-1].idxmin(), distances.index[-1]


def shade_beyond(ax: Axes, x: pd.Series, response: pd.Series) -> None:
    """Shade where there are no rows, and stop a runaway curve from flattening the points."""
    left, right = ax.dataLim.intervalx
    ax.axvspan(left, x.min(), color=GREY, alpha=0.1, linewidth=0)
    ax.axvspan(x.max(), right, color=GREY, alpha=0.1, linewidth=0)
    margin = (response.max() - response.min()) / 2
    ax.set(xlim=(left, right), ylim=(response.min() - margin, response.max() + margin))
    ax.legend()


def _scatter(ax: Axes, x: pd.Series, response: pd.Series, y: pd.Series, alpha: float) -> None:
    sns.scatterplot(x=x, y=response, hue=y, style=y, s=12, linewidth=0, alpha=alpha, ax=ax)


def _colour_of(label: Hashable, y: pd.Series) -> str:
    return colour(y.cat.categories.tolist().index(label))


def _draw_curves(ax: Axes, y: pd.Series, curves: Mapping[Hashable, Polynomial]) -> None:
    for label, curve in curves.items():
        ax.plot(*curve.linspace(), color=_colour_of(label, y), linewidth=2, path_effects=OUTLINE)


def _draw_distance(
    ax: Axes, across: float, start: float, end: float, shade: str, side: int
) -> None:
    """A vertical bracket, with its length written on the left (side -1) or the right (side 1)."""
    ax.plot([across, across], [start, end], color=shade, linewidth=2.2, marker="_", markersize=8)
    ax.annotate(
        number(abs(end - start), 3),
        (across, (start + end) / 2),
        xytext=(7 * side, 0),
        textcoords="offset points",
        ha="left" if side > 0 else "right",
        va="center",
        weight="bold",
        bbox={"facecolor": "white", "edgecolor": shade, "boxstyle": "round,pad=0.2"},
    )
