"""Draw each set of features against the raw columns, with its interval."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing
from matplotlib.ticker import FuncFormatter, MaxNLocator

from featurebook.command.report.figures import Figure, data_address
from featurebook.command.sweep_groups import Group
from featurebook.evaluation.contenders import WORDS
from featurebook.evaluation.ranking import Entry
from featurebook.lesson.captions import Caption
from featurebook.lesson.finishing import render
from featurebook.lesson.labels import fit_names
from featurebook.lesson.style import GREY, INK, WIDTH, colour, use_style

MOST_NAMED = 12  # more rows than this are shown by their number alone, in a second panel
NAME_WIDTH = 90  # characters
# Heights, in inches.
ROW_HEIGHT = 0.42
AXIS_HEIGHT = 0.7
OVERVIEW_HEIGHT = 2.2
# A colour and a marker for each verdict.
LOOKS = {
    "better": (colour(2), "<"),
    "too close to call": (GREY, "o"),
    "no different": (GREY, "s"),
    "worse": (colour(5), ">"),
}


@dataclass(frozen=True)
class Point:
    """A set of features, with its change in log loss as a share of the raw columns' loss."""

    number: int
    name: str
    change: float
    margin: float
    verdict: str


def chart(groups: Sequence[Group]) -> Figure | None:
    """One group's whole ranking, or the best set of each of several groups."""
    points = _points(groups)
    if not points:
        return None
    caption = _caption(points, several_groups=len(groups) > 1)
    with mpl.rc_context():
        use_style(point.name for point in points)
        png = render(draw(points, "group" if len(groups) > 1 else "rank"), caption)
    address = data_address({"image/png": base64.b64encode(png).decode()})
    return Figure(address, name="Figure 1", title=caption.title, alt=caption.alt_text)


def _points(groups: Sequence[Group]) -> list[Point]:
    if len(groups) == 1:
        (group,) = groups
        ranks = {entry: rank for rank, entry in enumerate(group.ranking.entries, 1)}
        return [_point(ranks[entry], group, entry, "") for entry in group.engineered]
    return [
        _point(number, group, group.engineered[0], group.name)
        for number, group in enumerate(groups, 1)
        if group.engineered
    ]


def _point(number: int, group: Group, entry: Entry, group_name: str) -> Point:
    comparison = group.ranking.against_raw(entry)
    raw_loss = group.ranking.baseline.log_loss
    words = filter(None, [group_name, group.where(entry), WORDS[entry.features]])
    return Point(
        number,
        name=", ".join(words),
        change=comparison.change / raw_loss,
        margin=comparison.margin / raw_loss,
        verdict=comparison.verdict,
    )


def _caption(points: Sequence[Point], several_groups: bool) -> Caption:
    better = sum(point.verdict == "better" for point in points)
    subject = "Groups whose best set has" if several_groups else "Sets of features with"
    hint = "Left of the line is better than raw. A difference is real if its bar clears the line."
    if len(points) > MOST_NAMED:
        hint += f" The upper panel names the first {MOST_NAMED}, and the lower shows them all."
    return Caption("sweep", f"{subject} a clearly lower loss: {better} of {len(points)}", hint)


def draw(points: Sequence[Point], numbered_by: str) -> Drawing:
    named = points[:MOST_NAMED]
    heights = [ROW_HEIGHT * len(named) + AXIS_HEIGHT]
    if len(points) > len(named):
        heights.append(OVERVIEW_HEIGHT)
    drawing = Drawing((WIDTH, sum(heights)))
    panels = drawing.subplots(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    _draw_named(panels[0], named)
    if len(points) > len(named):
        _draw_overview(panels[1], points, numbered_by)
    return drawing


def _draw_named(ax: Axes, points: Sequence[Point]) -> None:
    """Each name has a line to itself above its bar, so that long names cannot collide."""
    names = fit_names([f"{point.number}. {point.name}" for point in points], NAME_WIDTH, lines=1)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    for row, (point, name) in enumerate(zip(points, names, strict=True)):
        shade, marker = LOOKS[point.verdict]
        ax.hlines(row, point.change - point.margin, point.change + point.margin, color=shade)
        ax.plot(point.change, row, marker, color=shade, markersize=6, label=point.verdict)
        ax.text(0, row - 0.28, name, transform=ax.get_yaxis_transform(), size=9, bbox=backing)
    ax.axvline(0, color=INK, linewidth=1)
    ax.set(ylim=(len(points) - 0.5, -0.7), yticks=[], xlabel="log loss, against the raw columns")
    ax.spines["left"].set_visible(False)
    ax.xaxis.set_major_formatter(FuncFormatter(_signed_percent))
    ax.legend()


def _draw_overview(ax: Axes, points: Sequence[Point], numbered_by: str) -> None:
    for verdict, (shade, marker) in LOOKS.items():
        alike = [point for point in points if point.verdict == verdict]
        if alike:
            numbers = [point.number for point in alike]
            ax.plot(numbers, [point.change for point in alike], marker, color=shade, label=verdict)
    ax.axhline(0, color=INK, linewidth=1)
    ax.set(xlabel=numbered_by, ylabel="against raw")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(FuncFormatter(_signed_percent))
    ax.legend()


def _signed_percent(share: float, _position: int) -> str:
    return f"{round(100 * share, 6):+z,g}%".replace("+0%", "0")
