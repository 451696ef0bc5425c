"""What the command is asked for, the notebook executions that this needs, and what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from featurebook.parameters import Settings


@dataclass(frozen=True)
class Request:
    """One report to make.

    Attributes
    ----------
    name : str
        The setting within a sweep, such as "degree=2, scaler=none". Empty for a single run.
    settings : Settings
        Its parameters.
    out : Path
        The folder that its files end up in.
    """

    name: str
    settings: Settings
    out: Path


@dataclass(frozen=True)
class Outcome:
    """What came of a request.

    Attributes
    ----------
    request : Request
        What was asked for.
    results : mapping
        The contents of `results.json`. Empty after a failure.
    error : str
        Which notebook failed, and why. Empty after a success.
    """

    request: Request
    results: Mapping[str, object] = field(default_factory=dict)
    error: str = ""
