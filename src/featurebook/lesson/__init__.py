"""All that the lessons need beside the usual libraries: set-up, captions and checked answers."""

from featurebook.drawing.captions import Caption
from featurebook.lesson.beginning import begin
from featurebook.locations import DATA

__all__ = ["DATA", "Caption", "begin"]
