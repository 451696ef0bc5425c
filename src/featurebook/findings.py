"""What a run has to tell its reader."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Caution:
    """A reason to check the table before acting on the advice."""

    # A stand-in for a missing value, a column that all but gives away the target, predictions at
    # the wrong level, or a code that would help if its values were known.
    kind: Literal["placeholder", "leak", "calibration", "known_values"]
    column: str  # to check
    message: str  # what was seen, and what was done about it
