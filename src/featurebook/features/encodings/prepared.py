"""One column that the preparation gives, with what the search needs to know of it."""

from dataclasses import dataclass
from typing import Literal

from featurebook.formulas.tree import Column, Expression, Formula, call


@dataclass(frozen=True)
class Prepared(Formula):
    """A formula that never gives a gap.

    A flag is 1 or 0. A cycle is an hour, or a day of the year. A code is a number that was learned
    for each of many levels.
    """

    source: str  # the raw column; for the days between two dates, the later one
    kind: Literal["number", "flag", "cycle", "code"]
    plain: Expression  # a short form of `expression`, which equals it on all but wild values
    opposite: str = ""  # the words for a flag's being 0


def flag(name: str, source: str, condition: Expression, words: str, opposite: str) -> Prepared:
    return Prepared(name, condition, words, source, "flag", condition, opposite)


def missing_flag(source: str) -> Prepared:
    condition = call("missing", Column(source))
    words = f"{source} is missing"
    return flag(f"{source}_missing", source, condition, words, f"{source} is known")
