"""The plots that would take too many lines in a notebook."""

from featurebook.lesson.plots.curves import class_curves, one_row, shade_beyond
from featurebook.lesson.plots.mixes import category_mix, gap_patterns
from featurebook.lesson.plots.scores import boundary, confusion, log_losses, log_losses_by_model
from featurebook.lesson.plots.search import leading_features

__all__ = [
    "boundary",
    "category_mix",
    "class_curves",
    "confusion",
    "gap_patterns",
    "leading_features",
    "log_losses",
    "log_losses_by_model",
    "one_row",
    "shade_beyond",
]
