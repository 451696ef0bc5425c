"""What a run has to tell its reader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """Numbers, and the sentences that report them.

    Attributes
    ----------
    sentences : sequence of str
        Plain text, never markup. With none, the numbers are saved and nothing is shown.
    numbers : mapping
        Entries for `results.json`. Where two findings give a mapping for one key, they are merged.
    """

    sentences: Sequence[str] = ()
    numbers: Mapping[str, object] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


@dataclass(frozen=True)
class Caution:
    """A reason to check the table before acting on the advice.

    Attributes
    ----------
    kind : {"placeholder", "leak"}
        A stand-in for a missing value, or a column that all but gives away the class.
    column : str
        The column to check.
    message : str
        What was seen, and what was done about it.
    """

    kind: Literal["placeholder", "leak"]
    column: str
    message: str
