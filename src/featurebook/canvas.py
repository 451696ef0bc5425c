"""The look that all figures share: page, titles, legend and each class's colour and marker."""

import io
import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator
from PIL import Image

from featurebook.sampling import encode, sample_rows

PLOT_ROWS = 3_000
WIDTH = 7.6  # inches
INK, GREY = "#1f2328", "#59636e"
# Okabe and Ito's colours, then Tol's. 11 colours by 10 markers give every class its own pair.
COLOURS = "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #332288 #999933 #882255 #777777 #44aa99"
MARKERS = "o^sDvPX*<>"
_WIDE_SCRIPTS = {"Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "WenQuanYi Zen Hei"}
STYLE: Any = {
    "font.family": ["DejaVu Sans", *sorted(_WIDE_SCRIPTS & set(get_font_names()))],
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.edgecolor": "#9aa4af",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.color": INK,
    "xtick.color": GREY,
    "ytick.color": GREY,
}


def plain(text: object, width: int = 40, lines: int = 1) -> str:
    """Users' text, folded to fit, in a form that matplotlib does not take for mathematics."""
    text, room = " ".join(str(text).splitlines()), width * lines - 2 * (lines - 1)
    text = text if len(text) <= room else f"{text[: room // 2]}…{text[1 - room // 2 :]}"
    parts = re.findall(rf".{{1,{width}}}(?:$|(?<=[ _+]))|.{{{width}}}", text)
    return "\n".join(parts).replace("$", r"\$")


def look(index: int) -> dict[str, Any]:
    colours = COLOURS.split()
    return {"color": colours[index % len(colours)], "marker": MARKERS[index % len(MARKERS)]}


class Classes:
    """The rows to draw from each class: all of them, or a stratified sample of a large table."""

    def __init__(self, y: Any, most: int = PLOT_ROWS) -> None:
        codes, self.labels = encode(y)
        self.rows = sample_rows(codes, most, seed=0)
        self.codes = codes[self.rows]
        sampled = len(self.rows) < len(codes)
        self.note = f" Drawn from a sample of {len(self.rows):,} of {len(codes):,} rows." * sampled
        # A class keeps its look in a subset of the rows that lacks other classes.
        everyone = y.cat.categories.tolist() if hasattr(y, "cat") else self.labels
        self.palette = [look(i)["color"] for i in range(len(everyone))]
        self.looks = [look(everyone.index(label)) for label in self.labels]
        names = (label if isinstance(label, str) else f"class {label}" for label in self.labels)
        self.key = {name: style | {"ls": ""} for name, style in zip(names, self.looks, strict=True)}

    def pick(self, values: Any) -> np.ndarray:
        return np.asarray(values)[self.rows]

    def split(self, values: Any) -> list[np.ndarray]:
        picked = self.pick(values)
        return [picked[self.codes == code] for code in range(len(self.labels))]

    def scatter(self, ax: Any, x: Any, values: Any, size: float = 3) -> None:
        # Larger classes go underneath, and a rare one is drawn solid, so that it stays visible.
        for i, (a, b) in enumerate(zip(self.split(x), self.split(values), strict=True)):
            alpha, depth = 0.55 if len(a) > 200 else 0.85, 2 - len(a) / len(self.rows)
            ax.plot(a, b, ls="", ms=size, mew=0, alpha=alpha, zorder=depth, **self.looks[i])


def canvas(
    title: str,
    hint: str,
    panels: Sequence[str] = ("",),
    key: Mapping[str, dict[str, Any]] | None = None,
    columns: int = 2,
    height: float = 2.6,
    margins: tuple[float, float] = (0.8, 0.65),
    gaps: tuple[float, float] = (0.3, 0.9),
    **shared: Any,
) -> tuple[Figure, list[Any]]:
    """A titled figure with one set of axes for each panel. Sizes are in inches.

    The layout is computed here because matplotlib's layout engines draw everything twice.
    """
    mpl.rcParams.update(STYLE)
    columns = min(columns, len(panels))
    rows, labels = -(-len(panels) // columns), [plain(label) for label in key or {}]
    across = max(1, 112 // (max(map(len, labels), default=0) + 5))
    title, hint = plain(title, 72, 3), plain(hint, 108, 4)
    width = (WIDTH - margins[0] - 0.2 - gaps[0] * (columns - 1)) / columns
    panels = [plain(panel, int(width * 13.5), 3) for panel in panels]
    hint_top = 0.14 + 0.22 * len(title.splitlines())
    key_top = hint_top + 0.16 * len(hint.splitlines()) + 0.04
    top = (
        key_top
        + 0.2 * -(-len(labels) // across)
        + 0.17 * max(len(p.splitlines()) for p in panels)
        + 0.16
    )
    total = top + rows * height + (rows - 1) * gaps[1] + margins[1]
    figure = Figure((WIDTH, total), dpi=140)
    figure.suptitle(title, x=0.015, y=1 - 0.1 / total, ha="left", size=11.5, weight="bold")
    figure.text(0.015, 1 - hint_top / total, hint, va="top", color=GREY)
    if key:
        handles = [Line2D([], [], **style) for style in key.values()]
        place = {"loc": "upper left", "bbox_to_anchor": (0.01, 1 - key_top / total)}
        figure.legend(
            handles,
            labels,
            ncols=across,
            borderaxespad=0,
            columnspacing=1.2,
            handletextpad=0.4,
            **place,
        )
    grid = {"left": margins[0] / WIDTH, "right": 1 - 0.2 / WIDTH, "top": 1 - top / total}
    grid |= {"bottom": margins[1] / total, "wspace": gaps[0] / width, "hspace": gaps[1] / height}
    axes = list(figure.subplots(rows, columns, squeeze=False, gridspec_kw=grid, **shared).flat)
    for ax, panel in zip(axes, panels, strict=False):
        ax.set_title(panel)
        ax.yaxis.offsetText.set_horizontalalignment("right")  # clear of the title
        for axis, inches in ((ax.xaxis, width), (ax.yaxis, height)):
            axis.set_major_locator(
                MaxNLocator(max(4, min(8, int(inches * 2.2))), steps=[1, 2, 5, 10])
            )
    for unused in axes[len(panels) :]:
        unused.remove()
    return figure, axes[: len(panels)]


def label(axes: Sequence[Any], x: object = "", y: object = "") -> None:
    """Name the horizontal axis of every panel, and the vertical axis of the leftmost ones."""
    for ax in axes:
        width, height = ax.get_position().size * ax.figure.get_size_inches()
        ax.set_xlabel(plain(x, int(width * 14) + 3, 2))
        if ax.get_subplotspec().is_first_col():
            ax.set_ylabel(plain(y, int(height * 14) + 3, 2))


def as_percent(axis: Any) -> None:
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:z.4g}%"))


def room_for(labels: Any, width: int = 30) -> float:
    """The inches that the longest of these tick labels needs."""
    return 0.35 + 0.075 * min(width, max(len(str(label)) for label in labels))


def to_png(figure: Figure) -> bytes:
    """Draw once. A palette of 256 colours makes the file a third of the size."""
    drawing, png = FigureCanvasAgg(figure), io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        drawing.draw()
    picture = Image.fromarray(np.asarray(drawing.buffer_rgba())).convert("RGB")
    picture = picture.quantize(method=Image.Quantize.FASTOCTREE)
    palette: Any = np.reshape(picture.getpalette() or [], (-1, 3))
    palette[picture.getpixel((0, 0))] = 255  # the background stays pure white
    picture.putpalette(palette.ravel().tolist())
    picture.save(png, "png", compress_level=3)
    return png.getvalue()
