"""Give a figure its title, hint and legend, and turn it into a picture."""

import io
import warnings
from collections.abc import Mapping, Sequence

import matplotlib as mpl
import numpy as np
from matplotlib import ft2font
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from featurebook.drawing.captions import Caption
from featurebook.drawing.labels import fit_labels, fold_lines, shorten
from featurebook.drawing.style import GREY, WIDTH

DOTS_PER_INCH = 140
LEFT = 0.015  # where the header starts, as a share of the width
# The header's measurements, in inches.
TOP_MARGIN = 0.1
TITLE_LINE = 0.22
HINT_LINE = 0.17
LEGEND_LINE = 0.22
# How many characters fit across the figure.
TITLE_WIDTH = 70
HINT_WIDTH = 100
LEGEND_WIDTH = 100
LONGEST_ENTRY = 40
SYMBOL_WIDTH = 6  # what a legend's marker and its gaps add to an entry


def render(figure: Figure, caption: Caption, renamed: Mapping[str, str] | None = None) -> bytes:
    """Finish the figure and draw it as a PNG. `renamed` gives legend entries better names."""
    canvas = FigureCanvasAgg(figure)
    figure.set_dpi(DOTS_PER_INCH)
    figure.set_figwidth(WIDTH)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        fit_labels(figure)
        _add_header(figure, caption, _take_legends(figure, renamed or {}))
        canvas.draw()
    return _compress(Image.fromarray(np.asarray(canvas.buffer_rgba())))


def _take_legends(figure: Figure, renamed: Mapping[str, str]) -> dict[str, Artist]:
    """Remove the legends, which tend to cover points, and return their entries."""
    entries: dict[str, Artist] = {}
    for legend in [*figure.legends, *(ax.get_legend() for ax in figure.axes)]:
        if legend is None:
            continue
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True):
            if handle is not None:
                entries.setdefault(renamed.get(text.get_text(), text.get_text()), handle)
        legend.remove()
    return entries


def _add_header(figure: Figure, caption: Caption, entries: Mapping[str, Artist]) -> None:
    """Make the figure taller by the header's height, so that the panels keep their size."""
    title = fold_lines(caption.title, TITLE_WIDTH)
    hint = fold_lines(caption.hint, HINT_WIDTH)
    names = shorten(list(entries), LONGEST_ENTRY)
    names_per_line = _names_per_line(names)

    hint_top = TOP_MARGIN + TITLE_LINE * len(title) + 0.04
    legend_top = hint_top + HINT_LINE * len(hint) + 0.03
    header = legend_top + LEGEND_LINE * np.ceil(len(names) / names_per_line)
    height = figure.get_figheight() + header
    figure.set_figheight(height)
    _lay_out_panels(figure, top=1 - header / height)

    def write(lines: list[str], top: float, size: float, weight: str, colour: str) -> None:
        text = figure.text(LEFT, 1 - top / height, "\n".join(lines), va="top", parse_math=False)
        text.set(size=size, weight=weight, color=colour)

    write(title, TOP_MARGIN, size=11.5, weight="bold", colour="black")
    write(hint, hint_top, size=9.5, weight="normal", colour=GREY)
    if entries:
        legend = figure.legend(
            list(entries.values()),
            names,
            ncols=names_per_line,
            loc="upper left",
            bbox_to_anchor=(LEFT / 2, 1 - legend_top / height),
            borderaxespad=0,
        )
        for handle in legend.legend_handles:
            if isinstance(handle, Line2D):  # a faint, tiny marker would be a poor key
                handle.set(alpha=1, markersize=6)


def _names_per_line(names: Sequence[str]) -> int:
    widths = [len(name) + SYMBOL_WIDTH for name in names]
    if sum(widths) <= LEGEND_WIDTH:
        return max(len(names), 1)
    return LEGEND_WIDTH // max(widths)


def _lay_out_panels(figure: Figure, top: float) -> None:
    engine = figure.get_layout_engine()
    if isinstance(engine, ConstrainedLayoutEngine):
        engine.set(rect=(0, 0, 1, top))
    else:
        figure.tight_layout(rect=(0, 0, 1, top), pad=0.9)


def _compress(picture: Image.Image) -> bytes:
    """A palette of 256 colours makes the file a third of the size."""
    picture = picture.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    palette = np.reshape(picture.getpalette() or [], (-1, 3))
    background = np.asarray(picture)[0, 0]
    palette[background] = 255  # averaging made it off-white
    picture.putpalette(palette.ravel().tolist())
    about = PngInfo()  # only the same versions put every pixel in the same place
    about.add_text(
        "Software", f"matplotlib {mpl.__version__}, FreeType {ft2font.__freetype_version__}"
    )
    png = io.BytesIO()
    picture.save(png, "png", compress_level=3, pnginfo=about)
    return png.getvalue()
