"""The plots that would take too many lines in a notebook."""

from featurebook.lesson.plots.curves import class_curves, one_row, shade_beyond
from featurebook.lesson.plots.gaps import gap_patterns

__all__ = [
    "class_curves",
    "gap_patterns",
    "one_row",
    "shade_beyond",
]
