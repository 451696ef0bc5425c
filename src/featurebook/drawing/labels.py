"""Fit users' long names into a figure, and keep different names different."""

import textwrap
from collections.abc import Mapping, Sequence

from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import ScalarFormatter

from featurebook.names import unique_names

CHARACTERS_PER_INCH = 12  # of the 9.5-point font, with room for wide letters
NARROWEST_LINE = 10
TICK_WIDTH = 22
MOST_LINES = 2
FEW_TICKS = 8  # with more, there is no room for a second line
CONTEXT = 0.25  # the share of the room that is kept on each side of the part in which names differ


def fold_lines(text: str, width: int) -> list[str]:
    """Break at spaces and underscores where possible. Line breaks in the text are kept."""
    lines = []
    for line in text.splitlines():
        # textwrap breaks only at spaces, so each underscore borrows a marked one.
        marked = line.replace("_", "_\t") if len(line) > width else line
        folded = textwrap.wrap(marked, width, expand_tabs=False, replace_whitespace=False)
        lines += [part.replace("\t", "") for part in folded]
    return lines


def shorten(names: Sequence[str], room: int) -> list[str]:
    """Cut each name to `room` characters, giving up first what the long names have in common."""
    long_names = list(dict.fromkeys(name for name in names if len(name) > room))
    cut = [_cut_middle(name, room) for name in long_names]
    if len(set(cut)) < len(cut):
        cut = [_cut_middle(name, room) for name in _without_shared_ends(long_names, room)]
    short = dict(zip(long_names, unique_names(cut), strict=True))
    return [short.get(name, name) for name in names]


def _cut_middle(name: str, room: int) -> str:
    if len(name) <= room:
        return name
    head = room // 2
    tail = room - head - 1
    return f"{name[:head]}…{name[-tail:]}"


def _shared_length(names: Sequence[str]) -> int:
    """How many characters all the names begin with."""
    alike = [len(set(characters)) == 1 for characters in zip(*names, strict=False)]
    return [*alike, False].index(False)


def _without_shared_ends(names: Sequence[str], room: int) -> list[str]:
    context = int(CONTEXT * room)
    shared_start = _shared_length(names)
    shared_end = _shared_length([name[::-1] for name in names])
    start = max(shared_start - context, 0)
    dropped_end = max(shared_end - context, 0)
    before = "…" if start else ""
    after = "…" if dropped_end else ""
    return [before + name[start : len(name) - dropped_end] + after for name in names]


def fit_names(names: Sequence[str], width: int, lines: int = MOST_LINES) -> list[str]:
    """Shorten and fold names so that each takes at most about `lines` lines of `width`."""
    return ["\n".join(fold_lines(name, width)) for name in shorten(names, width * lines - lines)]


def fit_labels(figure: Figure) -> None:
    """Fit every panel's title, axis labels and named ticks into the room that they have."""
    if not figure.axes:
        return
    across, up = figure.axes[0].get_position().size * figure.get_size_inches()
    widths = {ax.xaxis.label: _characters(across) for ax in figure.axes}
    widths |= {ax.yaxis.label: _characters(up) for ax in figure.axes}
    _fit_axis_labels(widths)
    titles = fit_names([ax.get_title("left") for ax in figure.axes], _characters(across))
    for ax, title in zip(figure.axes, titles, strict=True):
        ax.set_title(title)
        _fit_ticks(ax.xaxis, side_by_side=_characters(across))
        _fit_ticks(ax.yaxis)


def _characters(inches: float) -> int:
    return max(int(inches * CHARACTERS_PER_INCH), NARROWEST_LINE)


def _fit_axis_labels(widths: Mapping[Text, int]) -> None:
    """Each is shortened beside all the others, so that x and y cannot end up with one name."""
    names = [label.get_text() for label in widths]
    fitted = {width: fit_names(names, width) for width in set(widths.values())}
    for place, (label, width) in enumerate(widths.items()):
        label.set_text(fitted[width][place])


def _fit_ticks(axis: Axis, side_by_side: int = 0) -> None:
    """`side_by_side` is how many characters fit along a horizontal axis."""
    if isinstance(axis.get_major_formatter(), ScalarFormatter):
        return
    names = [label.get_text() for label in axis.get_ticklabels()]
    if any(name.startswith(r"$\mathdefault") for name in names):  # a logarithmic axis
        return
    few = len(names) <= FEW_TICKS
    if few and side_by_side and names:
        fitted = fit_names(names, max(side_by_side // len(names), NARROWEST_LINE))
        if fitted != names:  # seaborn stands long names on end, which leaves the panel no height
            axis.set_ticks(axis.get_ticklocs(), fitted, rotation=0, ha="center")
        return
    fitted = fit_names(names, TICK_WIDTH, MOST_LINES if few else 1)
    if fitted != names:
        axis.set_ticks(axis.get_ticklocs(), fitted)
