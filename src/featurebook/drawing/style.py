"""The look that every figure shares."""

from collections.abc import Iterable

import matplotlib as mpl
from cycler import cycler
from matplotlib.font_manager import get_font_names

from featurebook.limits import MAX_CLASSES

WIDTH = 7.6  # inches: the width of the report's text
HEIGHT = 3.4
INK = "#1f2328"
GREY = "#59636e"
PALE = "#9aa4af"
# Safe for colour-blind readers: Okabe and Ito's colours, then Tol's.
COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#332288",
    "#999933",
    "#882255",
    "#777777",
    "#44aa99",
)
# Fallbacks for scripts such as Chinese, used where they are installed.
WIDE_SCRIPT_FONTS = {"Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "WenQuanYi Zen Hei"}


def colour(index: int) -> str:
    """The colour of the class with this code."""
    return COLOURS[index % len(COLOURS)]


def use_style(names: Iterable[object] = ()) -> None:
    """Set matplotlib's defaults, which seaborn follows. `names` are the table's own words."""
    mpl.rc("figure", figsize=(WIDTH, HEIGHT))
    fallbacks = sorted(WIDE_SCRIPT_FONTS & set(get_font_names()))
    mpl.rc("font", size=9.5, family=["DejaVu Sans", *fallbacks])
    mpl.rc("axes", titlesize=10, titlelocation="left", edgecolor=PALE)
    mpl.rc("axes", titley=1.0)  # a fixed height spares each drawing a search for a free one
    mpl.rc("axes.spines", top=False, right=False)
    mpl.rc("xtick", color=GREY, labelsize=9)
    mpl.rc("ytick", color=GREY, labelsize=9)
    mpl.rc("lines", markersize=4)
    mpl.rc("legend", frameon=False, columnspacing=1.2, handletextpad=0.4)
    # seaborn switches to a palette of its own if the classes outnumber the colours in the cycle.
    mpl.rc("axes", prop_cycle=cycler(color=[colour(code) for code in range(MAX_CLASSES)]))
    # A name like cost_$_per_$ would be taken for mathematics. Logarithmic axes need that parser,
    # so it stays on for every other table.
    mpl.rc("text", parse_math=not any("$" in str(name) for name in names))
