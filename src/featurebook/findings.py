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
    details : sequence of str
        A second paragraph, where one would be too long.
    """

    sentences: Sequence[str] = ()
    numbers: Mapping[str, object] = field(default_factory=dict)
    details: Sequence[str] = ()

    @property
    def paragraphs(self) -> list[str]:
        return [" ".join(part) for part in (self.sentences, self.details) if part]

    @property
    def text(self) -> str:
        return " ".join(self.paragraphs)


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
