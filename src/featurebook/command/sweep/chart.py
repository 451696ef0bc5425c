"""Draw each set of features against the raw columns, with its interval."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure as Drawing
from matplotlib.scale import ScaleBase, SymmetricalLogScale
from matplotlib.ticker import FuncFormatter, MaxNLocator, SymmetricalLogLocator

from featurebook.command.report.figures import Figure, data_address
from featurebook.command.sweep.groups import Group, split_terms
from featurebook.drawing.captions import Caption
from featurebook.drawing.finishing import render
from featurebook.drawing.labels import shorten
from featurebook.drawing.style import GREY, INK, PALE, WIDTH, colour, use_style
from featurebook.evaluation.contenders import WORDS
from featurebook.evaluation.ranking import Entry
from featurebook.wording import ROUNDING, number

MOST_NAMED = 12  # more rows than this are shown by their number alone, in a second panel
NAME_WIDTH = 96  # characters
TERM_WIDTH = 28
LONGEST_EVEN_SCALE = 3  # beyond a rise of 300%, an even scale would squash the rows that matter
# Heights, in inches.
ROW_HEIGHT = 0.45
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

    position: int
    terms: list[str]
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
        use_style(term for point in points for term in point.terms)
        png = render(draw(points, "group" if len(groups) > 1 else "rank"), caption)
    address = data_address({"image/png": base64.b64encode(png).decode()})
    return Figure(address, name="Figure 1", title=caption.title, alt=caption.alt_text)


def _points(groups: Sequence[Group]) -> list[Point]:
    if len(groups) == 1:
        (group,) = groups
        ranks = {entry: rank for rank, entry in enumerate(group.ranking.entries, 1)}
        return [_point(ranks[entry], group, entry, "") for entry in group.engineered]
    return [
        _point(position, group, group.engineered[0], group.name)
        for position, group in enumerate(groups, 1)
        if group.engineered
    ]


def _point(position: int, group: Group, entry: Entry, group_name: str) -> Point:
    comparison = group.ranking.against_raw(entry)
    raw_loss = group.ranking.baseline.log_loss
    terms = [*split_terms(group_name), *split_terms(group.where(entry)), WORDS[entry.features]]
    return Point(
        position,
        terms=list(filter(None, terms)),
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
    _set_percent_scale(ax.xaxis, ax.set_xscale, points)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    for row, (point, name) in enumerate(zip(points, _names(points), strict=True)):
        shade, marker = LOOKS[point.verdict]
        ax.hlines(row, point.change - point.margin, point.change + point.margin, color=shade)
        ax.plot(point.change, row, marker, color=shade, markersize=6, label=point.verdict)
        ax.text(0, row - 0.28, name, transform=ax.get_yaxis_transform(), size=8.5, bbox=backing)
        ax.axhline(row + 0.28, color=PALE, linewidth=0.4)
    ax.axvline(0, color=INK, linewidth=1)
    ax.set(ylim=(len(points) - 0.72, -0.72), yticks=[], xlabel="log loss, against the raw columns")
    ax.spines["left"].set_visible(False)
    ax.legend()


def _names(points: Sequence[Point]) -> list[str]:
    """Long terms are cut one by one, so that each keeps the part that tells it from the others."""
    terms = list(dict.fromkeys(term for point in points for term in point.terms))
    short = dict(zip(terms, shorten(terms, TERM_WIDTH), strict=True))
    names = [f"{point.position}. {', '.join(short[t] for t in point.terms)}" for point in points]
    return shorten(names, NAME_WIDTH)


def _set_percent_scale(
    axis: Axis, set_scale: Callable[[ScaleBase], None], points: Sequence[Point]
) -> None:
    if max(point.change for point in points) > LONGEST_EVEN_SCALE:
        set_scale(SymmetricalLogScale(axis, linthresh=1))
        axis.set_major_locator(SymmetricalLogLocator(linthresh=1, base=10, subs=[1, 3]))
    axis.set_major_formatter(FuncFormatter(_signed_percent))


def _draw_overview(ax: Axes, points: Sequence[Point], numbered_by: str) -> None:
    _set_percent_scale(ax.yaxis, ax.set_yscale, points)
    for verdict, (shade, marker) in LOOKS.items():
        alike = [point for point in points if point.verdict == verdict]
        if alike:
            positions = [point.position for point in alike]
            ax.plot(
                positions, [point.change for point in alike], marker, color=shade, label=verdict
            )
    ax.axhline(0, color=INK, linewidth=1)
    ax.set(xlabel=numbered_by, ylabel="against raw")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend()


def _signed_percent(share: float, _position: int) -> str:
    sign = "+" if share > ROUNDING else ""
    return f"{sign}{number(round(100 * share, 6))}%"
