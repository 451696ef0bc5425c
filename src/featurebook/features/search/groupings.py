"""Quantities that join like things: the sum of like columns, and a few levels of one category."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from featurebook.features.encodings.prepared import Prepared
from featurebook.features.search.quantities import Quantity
from featurebook.features.search.rows import Rows
from featurebook.formulas.tree import Call, Expression, call

NAME_PARTS = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+")
MOST_NAMED_PARTS = 5  # a longer sum is named by its first and last columns
MOST_LEVELS = 4  # in one condition
SMOOTHING = 10  # rows with the overall outcome, which keep a rare level from an end of the order


def like_columns(names: dict[int, str]) -> list[list[int]]:
    """Groups of columns whose names differ in one word, as `day_charge` and `eve_charge` do.

    The last word usually names the unit, so it may differ only as a number, as in `item_01`.
    """
    groups: dict[tuple[str | None, ...], list[int]] = {}
    for place, name in names.items():
        parts = NAME_PARTS.findall(name)
        is_numbered = len(parts) > 1 and parts[-1].isdigit()
        for varying in [len(parts) - 1] if is_numbered else range(len(parts) - 1):
            groups.setdefault((*parts[:varying], None, *parts[varying + 1 :]), []).append(place)
    return [group for group in groups.values() if len(group) > 1]


def unit_of(name: str) -> str:
    """The last word of a name."""
    words = [part for part in NAME_PARTS.findall(name) if not part.isdigit()]
    return words[-1].lower() if words else ""


def sum_words(names: list[str]) -> str:
    """As in "total charge (day + eve + night)", for three or more like columns."""
    if len(names) == 2:
        return " + ".join(names)
    if len(names) > MOST_NAMED_PARTS:
        return f"the sum of {len(names)} columns from {names[0]} to {names[-1]}"
    places = list(zip(*map(NAME_PARTS.findall, names), strict=True))
    shared = [parts[0] for parts in places if len(set(parts)) == 1]
    varying = [part for parts in places if len(set(parts)) > 1 for part in parts]
    if len(varying) != len(names) or any(map(str.isdigit, varying)):
        return " + ".join(names)
    return f"{' '.join(shared)} ({' + '.join(varying)})"


def level_sets(prepared: Sequence[Prepared], rows: Rows, training: Rows) -> Iterator[Quantity]:
    """For each category, flags for the few levels at either end of the order of their outcomes."""
    observed = training.target.observed
    surprises = observed - observed.mean(axis=1, keepdims=True)
    for subject, group in groupby(range(len(prepared)), lambda place: _subject(prepared[place])):
        places = list(group)
        if subject is None or len(places) < 4:  # of three levels, two are just not the third
            continue
        flags = training.lines(places)
        effects = flags @ surprises.T / (flags.sum(axis=1, keepdims=True) + SMOOTHING)
        # With many classes, the order is along the way in which the levels differ most.
        direction = np.linalg.svd(effects, full_matrices=False).Vh[0]
        ordered = [places[at] for at in np.argsort(effects @ direction, kind="stable")]
        sizes = range(2, min(MOST_LEVELS, len(places) // 2) + 1)
        ends = [end for size in sizes for end in (ordered[:size], ordered[-size:])]
        for end in ends:
            yield _level_set(subject, sorted(end), prepared, rows)


def _subject(column: Prepared) -> Expression | None:
    """What a flag for one level compares with that level."""
    match column.plain:
        case Call("==", (subject, _)):
            return subject
    return None


def _level_set(
    subject: Expression, places: list[int], prepared: Sequence[Prepared], rows: Rows
) -> Quantity:
    flags = [prepared[place] for place in places]
    levels = [flag.plain.arguments[1] for flag in flags if isinstance(flag.plain, Call)]
    return Quantity(
        "flag",
        tuple(places),
        call("in", subject, *levels),
        _any_of([flag.words for flag in flags]),
        rows.lines(places).sum(axis=0),
        opposite=_any_of([flag.opposite for flag in flags]),
    )


def _any_of(phrases: list[str]) -> str:
    """ "day is Saturday" and "day is Sunday" give "day is Saturday or Sunday"."""
    first, *others = (phrase.split(" ") for phrase in phrases)
    shared = 0
    while all(
        len(words) > shared + 1 and words[shared] == first[shared] for words in (first, *others)
    ):
        shared += 1
    return " or ".join([phrases[0], *(" ".join(words[shared:]) for words in others)])
