"""All that only the notebooks call: set-up, figures and computed sentences."""

from featurebook.drawing.captions import Caption
from featurebook.findings import Finding
from featurebook.lesson import plots
from featurebook.lesson.beginning import begin
from featurebook.lesson.files import write_recipe
from featurebook.locations import DATA

__all__ = ["DATA", "Caption", "Finding", "begin", "plots", "write_recipe"]
