"""Find the header among the first rows of a text file or a sheet. Each rule is one function."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from featurebook.errors import InputError
from featurebook.names import fold
from featurebook.tables.cells import ReadOptions, excerpt
from featurebook.tables.head import Profile, Row, is_value, is_word
from featurebook.tables.numeric_headers import names_a_series
from featurebook.wording import counted


@dataclass(frozen=True)
class Layout:
    """Where a table starts.

    Attributes
    ----------
    header : list of str
        A name, or nothing, for each column. It is empty if the table has no header.
    width : int
        How many cells a row has.
    start : int
        How many of the head's rows come before the first row of data.
    notes : list of str
        What was skipped.
    """

    header: list[str]
    width: int
    start: int
    notes: list[str] = field(default_factory=list)


def find_layout(head: Sequence[Row], options: ReadOptions, unit: str) -> Layout:
    """Find the header, and what to skip around it. `unit` is "line" or "row"."""
    if len(head) < 2:
        raise InputError(f"there is one {unit} only: a header with no rows below it.")
    profile = Profile(head)
    top = _expected_header(head, options.known_names)
    if top is None:
        top = _find_header(head, profile, options, unit)
    if top is None:
        titles = list(takewhile(lambda row: _is_lone_title(row, profile), head))
        _refuse_misfit(head[min(len(titles), len(head) - 1)], profile, unit)
        return Layout([], profile.width, len(titles), _title_notes(titles, unit))

    header = head[top].cells
    if _lacks_name_for_row_names(head[top], profile):
        header = ["", *header]
    else:
        _refuse_misfit(head[top], profile, unit)
    header = padded(header, profile.width)
    if top > 0 and _is_upper_header(head[top - 1], head[top], profile):
        upper = padded(head[top - 1].cells, profile.width)
        header = [name or above for name, above in zip(header, upper, strict=True)]
    units = list(takewhile(lambda row: _is_units_row(row, profile), head[top + 1 :]))
    notes = _title_notes(head[:top], unit) + [_units_note(row, unit) for row in units]
    return Layout(header, profile.width, top + 1 + len(units), notes)


def _expected_header(head: Sequence[Row], expected: Sequence[str]) -> int | None:
    """The first row that is mostly made of the names that a saved model expects."""
    if not expected:
        return None
    names = set(map(fold, expected))
    for index, row in enumerate(head):
        known = names.intersection(map(fold, row.cells))
        if len(known) > len(names) / 2:
            return index
    return None


def _find_header(
    head: Sequence[Row], profile: Profile, options: ReadOptions, unit: str
) -> int | None:
    """Of the rows of names above the data, the fullest. The others are titles or units."""
    candidates: list[int] = []
    for index, row in enumerate(head):
        is_whole_row = profile.fits(row) or _lacks_name_for_row_names(row, profile)
        if not is_whole_row or profile.is_sparse(row):
            continue
        if candidates and (any(profile.known_levels(row)) or not profile.holds_names(row)):
            break
        if not profile.holds_names(row) and not _has_asked_name(row, profile, options.as_typed):
            below = profile if index == 0 else Profile(head[index:])
            is_series = below.fits(row) and names_a_series(row, below, bool(options.names), unit)
            return index if is_series else None
        candidates.append(index)
        if not profile.numeric:  # among text alone, a second row of new words is data
            break
    return max(candidates, key=lambda index: len(set(head[index].filled)), default=None)


def _has_asked_name(row: Row, profile: Profile, asked: Sequence[str]) -> bool:
    """A row with the word "class", or the target's name, is the header whatever else it holds."""
    names = set(map(fold, asked))
    has_name = any(fold(cell) in names and is_word(cell) for cell in row.cells)
    return has_name and not any(profile.known_levels(row))


def _lacks_name_for_row_names(row: Row, profile: Profile) -> bool:
    """R's write.table starts each row with its name, and leaves that column out of the header."""
    if profile.fits(row) or len(row.cells) != profile.width - 1 or len(row.cells) < 2:
        return False
    first = profile.columns[0]
    are_distinct = len(set(first)) == len(first)
    are_names = all(cell.isdigit() or not is_value(cell) for cell in first)
    return are_distinct and are_names and all(map(is_word, row.cells))


def _is_lone_title(row: Row, profile: Profile) -> bool:
    return profile.is_sparse(row) and len(row.filled) == 1 and is_word(row.filled[0])


def _is_upper_header(above: Row, header: Row, profile: Profile) -> bool:
    """A header on two rows may leave a name in the upper one."""
    return above.number == header.number - 1 and profile.fits(above) and len(above.filled) > 1


def _is_units_row(row: Row, profile: Profile) -> bool:
    cells = profile.above_numbers(row)
    has_words_only = any(map(is_word, cells)) and not any(map(is_value, cells))
    # A row of data would have a class that other rows have too.
    return has_words_only and not any(profile.known_levels(row))


def _refuse_misfit(row: Row, profile: Profile, unit: str) -> None:
    if not profile.fits(row):
        raise InputError(
            f"{unit} {row.number} has {counted(len(row.cells), 'field')} but the table has "
            f"{profile.width}. If it is the header, name every column."
        )


def padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _title_notes(titles: Sequence[Row], unit: str) -> list[str]:
    if not titles:
        return []
    start = excerpt(titles[0].filled[0])
    if len(titles) == 1:
        return [f"The title {start}, above the table, is skipped."]
    others = counted(len(titles) - 1, f"more {unit}")
    return [f"The title {start} and {others} above the table are skipped."]


def _units_note(row: Row, unit: str) -> str:
    start = excerpt(", ".join(row.filled))
    return f"{unit.capitalize()} {row.number} ({start}) is skipped, as units or a second header."
