"""Pictures of held-out scores."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter, StrMethodFormatter
from sklearn.base import BaseEstimator

from featurebook.arrays import Floats
from featurebook.drawing.style import GREY, INK, PALE, WIDTH, colour
from featurebook.evaluation import Assessment
from featurebook.evaluation.contenders import (
    BOOSTING,
    GUESSING,
    KNN,
    LOGISTIC,
    NAIVE_BAYES,
    POLYNOMIAL,
    RAW,
    WORDS,
)
from featurebook.lesson.narration.scores import score_in_words

WIDE_RANGE = 20  # losses that differ by this factor need a logarithmic axis
LINE_HEIGHT = 0.36  # inches
GRID_STEPS = 250  # along each side of a decision boundary's plane
LARGE_MATRIX = 10  # with more classes, zeros are left blank and the counts are smaller
UNREADABLE_MATRIX = 30  # with more, counts do not fit at all, and the key must do


def log_losses(assessment: Assessment) -> Figure:
    """Logistic regression on each set of features, then the rivals: a dot for each split."""
    lines = {
        WORDS[features]: predictions
        for (features, model), predictions in assessment.predictions.items()
        if model == LOGISTIC
    }
    lines[WORDS[BOOSTING]] = assessment.of(RAW, BOOSTING)
    lines[WORDS[GUESSING]] = assessment.guessing
    losses = {name: predictions.by_split("log_loss") for name, predictions in lines.items()}

    figure, ax = plt.subplots(figsize=(WIDTH, 0.7 + LINE_HEIGHT * len(losses)))
    _dot_lines(ax, losses, highlighted=WORDS.get(assessment.recommended))
    ax.axvline(losses[WORDS[RAW]].mean(), color=GREY, linewidth=0.8, linestyle=":")
    _loss_axis(ax, np.concatenate(list(losses.values())))
    return figure


def log_losses_by_model(assessment: Assessment) -> Figure:
    """The raw columns and the recipe, in one panel for each of the three models."""
    models = [LOGISTIC, NAIVE_BAYES, KNN]
    figure, axes = plt.subplots(len(models), sharex=True, figsize=(WIDTH, 4.4))
    drawn: list[Floats] = []
    for ax, shown in zip(axes, models, strict=True):
        losses = {
            WORDS[features]: predictions.by_split("log_loss")
            for (features, model), predictions in assessment.predictions.items()
            if model == shown and features != POLYNOMIAL
        }
        _dot_lines(ax, losses, highlighted=None)
        ax.axvline(assessment.guessing.score("log_loss"), color=GREY, linewidth=0.8, linestyle="--")
        ax.set_title(WORDS[shown], weight="bold")
        drawn += losses.values()
    _loss_axis(axes[-1], np.concatenate(drawn))
    return figure


def _dot_lines(ax: Axes, losses: Mapping[str, Floats], highlighted: str | None) -> None:
    """A line of dots for each name, with a bar at their mean and its value in the margin."""
    for line, (name, values) in enumerate(losses.items()):
        stands_out = name == highlighted
        heights = line + np.linspace(-0.15, 0.15, len(values))
        ax.plot(values, heights, "o", color=colour(0) if stands_out else PALE, alpha=0.7, mew=0)
        ax.vlines(values.mean(), line - 0.32, line + 0.32, color=INK, linewidth=2, zorder=3)
        ax.text(
            1.01,
            line,
            score_in_words("log_loss", values.mean()),
            transform=ax.get_yaxis_transform(),
            va="center",
            weight="bold" if stands_out else "normal",
        )
    ax.set_yticks(range(len(losses)), list(losses))
    ax.set_ylim(len(losses) - 0.5, -0.5)


def _loss_axis(ax: Axes, losses: Floats) -> None:
    ax.set_xlabel("log loss on held-out rows (lower is better)")
    if losses.min() > 0 and losses.max() > WIDE_RANGE * losses.min():
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(numticks=7))
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.set_xlabel("log loss on held-out rows (lower is better; logarithmic scale)")


def confusion(counts: pd.DataFrame) -> Figure:
    """A confusion matrix, shaded by each cell's share of its true class, with a key."""
    size = len(counts)
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0).to_numpy()
    figure, ax = plt.subplots(figsize=(WIDTH, min(1.9 + 0.3 * size, WIDTH)))
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    figure.colorbar(image, label="share of the true class", format=PercentFormatter(1))

    labels = [str(label) for label in counts.index]
    is_large = size > LARGE_MATRIX
    ax.set_xticks(range(size), labels, rotation=90 if size > 4 else 0)
    ax.set_yticks(range(size), labels)
    ax.set(xlabel="guess", ylabel="true class")
    if is_large:
        ax.tick_params(labelsize=7)
    if size <= UNREADABLE_MATRIX:
        _write_counts(ax, counts, shares, is_large)
    return figure


def _write_counts(ax: Axes, counts: pd.DataFrame, shares: Floats, is_large: bool) -> None:
    for (row, column), count in np.ndenumerate(counts.to_numpy()):
        if count == 0 and is_large:
            continue
        ink = "white" if shares[row, column] > 0.5 else INK
        words = str(count) if is_large else f"{count:,}"
        size = 6 if is_large else 9.5
        ax.text(column, row, words, ha="center", va="center", color=ink, size=size, in_layout=False)


def boundary(model: BaseEstimator, pair: pd.DataFrame, y: pd.Series, ax: Axes) -> Axes:
    """Shade a model's guess over the plane of its two features, and draw some rows on top."""
    across, up = pair.columns
    sns.scatterplot(x=pair[across], y=pair[up], hue=y, style=y, s=14, linewidth=0, ax=ax)
    left, right = ax.get_xlim()
    bottom, top = ax.get_ylim()
    grid = np.meshgrid(np.linspace(left, right, GRID_STEPS), np.linspace(bottom, top, GRID_STEPS))
    points = pd.DataFrame(np.column_stack([axis.ravel() for axis in grid]), columns=pair.columns)
    codes = y.cat.categories.get_indexer(model.predict(points)).reshape(GRID_STEPS, GRID_STEPS)
    shades = to_rgba_array([colour(code) for code in range(len(y.cat.categories))], alpha=0.15)
    ax.imshow(shades[codes], extent=(left, right, bottom, top), origin="lower", aspect="auto")
    return ax
