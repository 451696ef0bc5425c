"""The report's figures. None touches pyplot's state, or leaves a style behind."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from featurebook.analysis.report import terms
from featurebook.analysis.report.blocks import Picture
from featurebook.analysis.report.opening import ranking
from featurebook.analysis.report.profiles import Profile
from featurebook.drawing.captions import Caption
from featurebook.drawing.finishing import render
from featurebook.drawing.labels import TICK_WIDTH, shorten
from featurebook.drawing.style import COLOURS, GREY, INK, WIDTH, colour, use_style
from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.usefulness import BANDS, by_tenth
from featurebook.features.columns import some_rows
from featurebook.features.search import Feature
from featurebook.formulas.compute import compute
from featurebook.wording import number, percent, quoted

MOST_BARS = 8
FEWEST_BAR_ROWS = 20  # of a category with too many levels to draw
DRAWN_ROWS = 3_000  # more points would only hide each other
PANEL_HEIGHT = 1.9


@contextmanager
def _our_style() -> Iterator[None]:
    with mpl.rc_context():
        use_style()
        mpl.rc("text", parse_math=False)  # a name may hold dollar signs
        yield


def _picture(figure: Figure, caption: Caption) -> Picture:
    return Picture(caption, render(figure, caption))


def _in_full(value: float, position: float) -> str:
    return f"{value:z,.12g}"


def _percentage(share: float, position: float) -> str:
    return f"{100 * share:z.4g}%"


@_our_style()
def profiles(
    assessment: Assessment, columns: Sequence[Profile], title: str, message: str
) -> Picture:
    across = min(len(columns), 2)
    down = math.ceil(len(columns) / across)
    figure = Figure((WIDTH, PANEL_HEIGHT * down), layout="constrained")
    classes = assessment.guessing.classes
    is_stacked = 2 < len(classes) <= len(COLOURS)
    first = None
    for place, profile in enumerate(columns, start=1):
        ax = figure.add_subplot(down, across, place, sharex=first)
        first = first or ax
        _profile(ax, assessment, profile, is_stacked)

    hint = "The dashed line is the figure for the whole table."
    if is_stacked:
        figure.axes[0].legend(figure.axes[0].containers, list(map(str, classes)))
        hint = f"Each bar is the mix of {terms.target(assessment)} among the rows of one band."
    return _picture(figure, Caption("columns", title, hint, message))


def _profile(ax: Axes, assessment: Assessment, profile: Profile, is_stacked: bool) -> None:
    classes = assessment.guessing.classes
    outcome = profile.outcome_to_show(assessment.guessing.positive)
    means, title = profile.means, profile.column
    if len(means) > MOST_BARS and not profile.ordered:
        means = _extremes(profile, outcome)
        title += f" ({len(means)} of {len(profile.means):,})"
    elif not is_stacked and profile.trend(outcome):
        title += f": mostly {profile.trend(outcome)}"
    places = np.arange(len(means))
    if is_stacked:
        starts = means.cumsum(axis=1) - means
        for code in range(len(classes)):
            ax.barh(places, means[code], left=starts[code], color=colour(code))
        ax.set_xlabel("share of the rows")
    else:
        y = assessment.dataset.y
        ax.barh(places, means[outcome], color=colour(outcome))
        ax.axvline((y == classes[outcome] if classes else y).mean(), color=INK, ls="--", lw=1)
        ax.set_xlabel(f"share of {quoted(classes[outcome])}" if classes else f"average {y.name}")
    ax.set_yticks(places, shorten([band.strip("‘’") for band in means.index], TICK_WIDTH))
    ax.set_title(title)
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    ax.xaxis.set_major_formatter(_percentage if classes else _in_full)


def _extremes(profile: Profile, outcome: int) -> pd.DataFrame:
    """The lowest and the highest levels, among the common ones if there are enough of those."""
    common = profile.means[profile.rows.to_numpy() >= FEWEST_BAR_ROWS]
    means = common if len(common) >= MOST_BARS else profile.means
    means = means.iloc[np.argsort(means[outcome], kind="stable")]
    return pd.concat([means[: MOST_BARS // 2], means[-MOST_BARS // 2 :]])


@_our_style()
def contrast(assessment: Assessment, feature: Feature) -> Picture:
    rows = assessment.scores.rows
    positive = assessment.guessing.positive
    output = feature.outputs[positive if len(feature.outputs) > 1 else 0]
    values = compute([output.expression], rows.X)[:, 0]
    is_positive = rows.target.strata == positive
    figure = Figure((WIDTH, 1.5), layout="constrained")
    ax = figure.subplots()
    edges = np.histogram_bin_edges(values, 40).tolist()
    name = terms.positive(assessment)
    ax.hist(values[~is_positive], edges, color=GREY, alpha=0.6, label="other rows")
    ax.hist(values[is_positive], edges, color=colour(positive), alpha=0.75, label=f"{name} rows")
    ax.legend()
    ax.set(xlabel="the feature's value", ylabel="scored rows")
    medians = [number(float(np.median(values[side])), 3) for side in (is_positive, ~is_positive)]
    title = f"How the contrast of {quoted(feature.inputs[0])} parts {name} from the rest"
    hint = (
        "Each class has a curve that says what this column usually is, given others. The feature "
        "measures how well a row suits a class's curve. The less overlap here, the more it tells."
    )
    message = f"Its median is {medians[0]} for {name}, and {medians[1]} for the other rows."
    return _picture(figure, Caption("contrast", title, hint, message))


@_our_style()
def tenths(assessment: Assessment) -> Picture:
    bands = by_tenth(assessment.saved)
    name = terms.positive(assessment)
    figure = Figure((WIDTH, 1.6), layout="constrained")
    ax = figure.subplots()
    places = bands.index + 1
    bars = ax.bar(places, bands.observed, color=colour(assessment.guessing.positive))
    (dots,) = ax.plot(places, bands.predicted, "o", color=INK)
    ax.legend([bars, dots], ["what happened", "what the model expected"])
    ax.set(xlabel="tenth of the held-out rows, least likely first", ylabel=f"share of {name}")
    ax.set_xticks(range(1, BANDS + 1))
    ax.yaxis.set_major_formatter(_percentage)
    highest, lowest = percent(bands.observed.iloc[-1]), percent(bands.observed.iloc[0])
    title = f"From lowest-ranked rows to highest, {name} goes from {lowest} to {highest}"
    hint = "Where a dot meets the top of its bar, the probabilities can be taken at face value."
    message = f"On held-out rows, {ranking(assessment)}."
    return _picture(figure, Caption("ranking", title, hint, message))


@_our_style()
def misses(assessment: Assessment) -> Picture:
    model = assessment.saved
    by_row = model.by_row()
    by_row = by_row.iloc[some_rows(len(by_row), DRAWN_ROWS)]
    predicted = by_row.prediction.to_numpy()
    observed = assessment.scores.rows.target.observed[0, by_row.index]
    name = assessment.dataset.y.name

    figure = Figure((WIDTH, 2.5), layout="constrained")
    left, right = figure.subplots(1, 2, sharex=True)
    points = {"marker": "o", "ls": "", "ms": 2.5, "alpha": 0.35, "mew": 0, "color": colour(0)}
    left.plot(predicted, observed, **points)
    left.axline((predicted[0], predicted[0]), slope=1, color=INK, ls="--", lw=1)
    left.set(xlabel=f"predicted {name}", ylabel="observed")
    right.plot(predicted, observed - predicted, **points)
    right.axhline(0, color=INK, ls="--", lw=1)
    parts = np.array_split(np.argsort(predicted), min(BANDS, len(predicted)))
    trend = np.array([[predicted[part].mean(), observed[part].mean()] for part in parts])
    right.plot(trend[:, 0], trend[:, 1] - trend[:, 0], color=colour(5), lw=2)
    right.set(xlabel=f"predicted {name}", ylabel="observed minus predicted")
    for ax in (left, right):
        ax.xaxis.set_major_locator(MaxNLocator(4))
        ax.xaxis.set_major_formatter(_in_full)
        ax.yaxis.set_major_formatter(_in_full)
    title = f"The model misses {quoted(name)} by {number(model.score('mae'), 3)} on average"
    hint = (
        f"Each point is one of {len(predicted):,} held-out rows. Perfect predictions would lie on "
        "the dashed lines. The solid line is the average miss, which should stay near zero."
    )
    return _picture(figure, Caption("misses", title, hint))
