"""One column that the preparation gives, with what the search needs to know of it."""

from dataclasses import dataclass
from typing import Literal

from featurebook.formulas.tree import Column, Expression, Formula, call


@dataclass(frozen=True)
class Prepared(Formula):
    """A formula that never gives a gap.

    Attributes
    ----------
    source : str
        The raw column that it comes from. For the days between two dates, the later one.
    kind : {"number", "flag", "cycle", "code"}
        A flag is 1 or 0. A cycle is an hour, or a day of the year. A code is a number that was
        learned for each of many levels.
    plain : Expression
        A short form of `expression`, which equals it on all but wild values.
    opposite : str
        For a flag, the words for its being 0.
    period : float or None
        For a cycle, how far it runs before it starts again.
    """

    source: str
    kind: Literal["number", "flag", "cycle", "code"]
    plain: Expression
    opposite: str = ""
    period: float | None = None


def flag(name: str, source: str, condition: Expression, words: str, opposite: str) -> Prepared:
    return Prepared(name, condition, words, source, "flag", condition, opposite)


def missing_flag(source: str) -> Prepared:
    condition = call("missing", Column(source))
    words = f"{source} is missing"
    return flag(f"{source}_missing", source, condition, words, f"{source} is known")
