"""What a run has to tell its reader."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Caution:
    """A reason to check the table before acting on the advice.

    Attributes
    ----------
    kind : {"placeholder", "leak", "calibration", "known_values"}
        A stand-in for a missing value, a column that all but gives away the target, predictions
        at the wrong level, or a code that would help if its values were known.
    column : str
        The column to check.
    message : str
        What was seen, and what was done about it.
    """

    kind: Literal["placeholder", "leak", "calibration", "known_values"]
    column: str
    message: str
