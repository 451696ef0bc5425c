"""The look that all figures share: page, titles, legend and each class's colour and marker."""

import io
import re
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from PIL import Image

from featurebook.features.sampling import SAMPLE_ROWS, encode, sample_rows

WIDTH = 7.6  # this and all other sizes are in inches
LAYOUT = {"columns": 2, "height": 2.6, "left": 0.8, "bottom": 0.65, "across": 0.3, "down": 0.95}
INK, GREY, PALE = "#1f2328", "#59636e", "#9aa4af"
# Okabe and Ito's colours, then Tol's. 11 colours by 10 markers give every class its own pair.
COLOURS = "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #332288 #999933 #882255 #777777 #44aa99"
MARKERS = "o^sDvPX*<>"
WIDE_SCRIPTS = {"Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "WenQuanYi Zen Hei"}


def plain(text: object, width: int = 40, lines: int = 1) -> str:
    """Users' text, folded to fit, in a form that matplotlib does not take for mathematics."""
    text, room = " ".join(str(text).splitlines()), width * lines - 2 * (lines - 1)
    text = text if len(text) <= room else f"{text[: room // 2]}…{text[1 - room // 2 :]}"
    parts = re.findall(rf".{{1,{width}}}(?:$|(?<=[ _+]))|.{{{width}}}", text)
    return "\n".join(parts).replace("$", r"\$")


def look(index: int) -> dict[str, Any]:
    colours = COLOURS.split()
    return {"color": colours[index % len(colours)], "marker": MARKERS[index % len(MARKERS)]}


def canvas(title: str, hint: str, panels: Iterable = ("",), key: Any = (), **options: Any) -> Any:
    """A titled figure, and its axes. `options` are those of LAYOUT, `sharex` and `sharey`.

    The layout is computed here because matplotlib's layout engines draw everything twice.
    """
    mpl.rc("font", size=9, family=["DejaVu Sans", *sorted(WIDE_SCRIPTS & set(get_font_names()))])
    mpl.rc("axes", titlesize=9.5, titlelocation="left", titley=1.0, edgecolor=PALE)
    mpl.rc("axes.spines", top=False, right=False)
    mpl.rcParams.update({"xtick.color": GREY, "ytick.color": GREY})
    mpl.rc("legend", frameon=False, borderaxespad=0, columnspacing=1.2, handletextpad=0.4)
    columns, height, left, bottom, across, down = (options.pop(*item) for item in LAYOUT.items())
    columns = min(columns, len(panels := list(panels)))
    width = (WIDTH - left - 0.2 - across * (columns - 1)) / columns
    panels = [plain(panel, int(width * 13.5), 3) for panel in panels]
    title, hint, names = plain(title, 72, 3), plain(hint, 108, 4), list(map(plain, key))
    rows, per_line = -(-len(panels) // columns), 112 // (max(map(len, names), default=0) + 5)
    hint_top = 0.14 + 0.22 * len(title.splitlines())
    key_top = hint_top + 0.16 * len(hint.splitlines()) + 0.04
    top = key_top + 0.2 * -(-len(names) // per_line) + 0.16
    top += 0.17 * max(len(panel.splitlines()) for panel in panels)
    total = top + rows * height + (rows - 1) * down + bottom
    figure = Figure((WIDTH, total), dpi=140)
    figure.suptitle(title, x=0.015, y=1 - 0.1 / total, ha="left", size=11.5, weight="bold")
    figure.text(0.015, 1 - hint_top / total, hint, va="top", color=GREY)
    if key:
        handles, corner = [Line2D([], [], **key[name]) for name in key], (0.01, 1 - key_top / total)
        figure.legend(handles, names, ncols=per_line, loc="upper left", bbox_to_anchor=corner)
    edges = left / WIDTH, bottom / total, 1 - 0.2 / WIDTH, 1 - top / total
    figure.subplots_adjust(*edges, across / width, down / height)
    axes = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for ax, panel in zip(axes, panels, strict=False):
        ax.set_title(panel)
        ax.yaxis.offsetText.set_horizontalalignment("right")  # clear of the title
        for axis, inches in ((ax.xaxis, width), (ax.yaxis, height)):
            ticks = max(4, min(8, int(inches * 2.2)))
            axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    for unused in axes[len(panels) :]:
        unused.remove()
    return figure, axes[: len(panels)]


class Classes:
    """The rows to draw from each class: all of them, or a stratified sample of a large table."""

    def __init__(self, y: Any) -> None:
        codes, labels = encode(y)
        self.rows, self.total = sample_rows(codes, SAMPLE_ROWS, seed=0), len(codes)
        self.codes = codes[self.rows]
        # A class keeps its look in a subset of the rows that lacks other classes.
        everyone = y.cat.categories.tolist() if hasattr(y, "cat") else labels
        self.looks = [look(everyone.index(label)) for label in labels]
        self.names = [label if isinstance(label, str) else f"class {label}" for label in labels]

    def canvas(self, title: str, hint: str, panels: Any, lines: Any = (), **options: Any) -> Any:
        """A canvas that notes any sampling. Its legend has the classes and `lines`, unless None."""
        if len(self.rows) < self.total:
            hint += f" Drawn from a sample of {len(self.rows):,} of {self.total:,} rows."
        key = {name: style | {"ls": ""} for name, style in zip(self.names, self.looks, strict=True)}
        return canvas(title, hint, panels, {} if lines is None else key | dict(lines), **options)

    def pick(self, values: Any) -> np.ndarray:
        return np.asarray(values)[self.rows]

    def split(self, values: Any) -> list[np.ndarray]:
        picked = self.pick(values)
        return [picked[self.codes == code] for code in range(len(self.names))]

    def scatter(self, ax: Any, x: Any, values: Any, size: float = 2.8) -> None:
        # Larger classes go underneath, and a rare one is drawn solid, so that it stays visible.
        for a, b, style in zip(self.split(x), self.split(values), self.looks, strict=True):
            alpha, depth = 0.55 if len(a) > 200 else 0.85, 2 - len(a) / len(self.rows)
            ax.plot(a, b, ls="", ms=size, mew=0, alpha=alpha, zorder=depth, **style)


def label(axes: Sequence[Any], x: object = "", y: object = "", *, every: bool = False) -> None:
    """Name the horizontal axis of each panel, and the vertical axis of the leftmost or `every`."""
    for ax in axes:
        width, height = ax.get_position().size * ax.figure.get_size_inches()
        ax.set_xlabel(plain(x, int(width * 14) + 3, 2))
        if every or ax.get_subplotspec().is_first_col():
            ax.set_ylabel(plain(y, int(height * 14) + 3, 2))


def name_rows(ax: Any, names: Sequence[Any], width: int, lines: int = 1) -> None:
    """Label the levels 0, -1, -2 and so on."""
    ax.set_yticks(-np.arange(len(names)), [plain(name, width, lines) for name in names])


def room_for(names: Any, width: int) -> float:
    return 0.35 + 0.075 * min(width, max(len(str(name)) for name in names))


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
