"""Find the header among the first rows of a text file or a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from featurebook.errors import InputError
from featurebook.names import fold
from featurebook.parameters import AUTO, NONE
from featurebook.tables.cells import NO_ROWS, ReadOptions, excerpt
from featurebook.tables.head import Profile, Row, is_value, is_word, known_levels, padded
from featurebook.wording import counted

SMALLEST_NAME = 100  # years and wavelengths name columns, and small counts do not
FEWEST_COUNTED = 3  # a row of just 0 and 1 is likelier to be data


@dataclass(frozen=True)
class Layout:
    """Where a table starts."""

    header: list[str]  # a name or a blank for each column
    body: Sequence[Row]  # the first rows of data
    after: int  # the number of the last row above them, or 0
    notes: list[str]


def find_layout(head: Sequence[Row], options: ReadOptions, unit: str) -> Layout:
    """Find the header, and what to skip around it. `unit` is "line" or "row"."""
    if options.header_row.isdigit() and (not head or head[0].number != options.first_row):
        raise InputError(f"{unit} {options.first_row} is empty, so it cannot be the `header_row`.")
    if not head:
        raise InputError("the file is empty.")
    profile = Profile(head)
    top = _find_header(head, profile, options, unit)
    units: list[Row] = []
    if top is None:
        titles = list(takewhile(lambda row: _is_lone_title(row, profile), head[:-1]))
        header = [""] * profile.width
        if not profile.fits(head[len(titles)]):
            raise wrong_width(head[len(titles)], profile.width, unit)
        start = len(titles)
    else:
        titles = list(head[:top])
        lacks_first = _lacks_name_for_row_names(head[top], profile)
        header = padded(["", *head[top].cells] if lacks_first else head[top].cells, profile.width)
        if not lacks_first and not profile.fits(head[top]):
            raise wrong_width(head[top], profile.width, unit)
        levels = known_levels(options.known)
        units = list(takewhile(lambda row: _is_units_row(row, profile, levels), head[top + 1 :]))
        start = top + 1 + len(units)
    if start == len(head):
        raise InputError(NO_ROWS)
    skipped = {"a title": titles, "units or a second header": units}
    notes = [_skipped(rows, unit, what) for what, rows in skipped.items() if rows]
    return Layout(header, head[start:], head[start - 1].number if start else 0, notes)


def _find_header(
    head: Sequence[Row], profile: Profile, options: ReadOptions, unit: str
) -> int | None:
    if options.header_row != AUTO:
        return None if options.header_row == NONE else 0
    if options.known:
        names = set(map(fold, [*options.known.all_names, *options.known.header])) - {""}
        matches = [len(names.intersection(map(fold, row.cells))) for row in head]
        best = matches.index(max(matches))
        if matches[best] > min(len(head[best].filled), len(options.known.all_names)) / 2:
            return best
        if options.known.places:  # a row is then data unless it can only be a header
            first = next((i for i, row in enumerate(head) if not profile.is_sparse(row)), 0)
            cells = head[first].filled
            is_new = known_levels(options.known).isdisjoint(map(fold, cells))
            return first if is_new and all(map(is_word, cells)) else None
    return _guess_header(head, profile, options, unit) if len(head) > 1 else 0


def _guess_header(
    head: Sequence[Row], profile: Profile, options: ReadOptions, unit: str
) -> int | None:
    """The first whole row, if it holds names. A fuller row of names below it makes it a title."""
    for index, row in enumerate(head):
        is_whole_row = profile.fits(row) or _lacks_name_for_row_names(row, profile)
        if not is_whole_row or profile.is_sparse(row):
            continue
        if not profile.holds_names(row):
            return index if _names_with_numbers(row, profile, options, unit) else None
        below = head[min(index + 1, len(head) - 1)]
        is_fuller = len(set(below.filled)) > len(set(row.filled))
        return index + (is_fuller and _is_units_row(below, profile, set()))
    return None


def _names_with_numbers(row: Row, profile: Profile, options: ReadOptions, unit: str) -> bool:
    """Whether a row with numbers is a header, as of years. It is refused if it could be either."""
    is_new = not any(profile.known_levels(row))
    asked = set(map(fold, [*options.as_typed, *options.targets]))
    if is_new and any(fold(cell) in asked and is_word(cell) for cell in row.cells):
        return True
    counting = [str(number) for number in range(len(row.filled))]  # as pandas names columns
    if row.filled == counting and len(counting) >= FEWEST_COUNTED:
        return tuple(row.cells) not in zip(*profile.columns, strict=True)
    words = [cell for cell in profile.above_numbers(row) if is_word(cell)]
    new_levels = [row.cells[i] for i in profile.categories if is_new and i < len(row.cells)]
    words += filter(is_word, new_levels)
    series = [int(cell) for cell in profile.above_numbers(row) if cell.isdecimal()]
    is_in_order = len(series) >= FEWEST_COUNTED and sorted(set(series)) in (series, series[::-1])
    if is_new and words and is_in_order and min(series) >= SMALLEST_NAME:
        return True
    if words and not options.names:
        raise InputError(
            f"{unit} {row.number} mixes numbers with '{words[0]}', so it could be the header or a "
            f"row. Set `header_row` to {row.number} or to none."
        )
    return False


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


def _is_units_row(row: Row, profile: Profile, levels: set[str]) -> bool:
    """Words above all the numbers. A row of data would have a class that other rows have too."""
    cells = profile.above_numbers(row)
    words = sum(map(is_word, cells))
    if not words or any(map(is_value, cells)) or (words == 1 and all(row.cells)):
        return False
    return not any(profile.known_levels(row)) and levels.isdisjoint(map(fold, row.cells))


def wrong_width(row: Row, width: int, unit: str = "line") -> InputError:
    return InputError(
        f"{unit} {row.number:,} has {counted(len(row.cells), 'field')} but the table has {width}. "
        "Look for a missing cell or name, or a separator inside a value. Or set `header_row`."
    )


def _skipped(rows: Sequence[Row], unit: str, what: str) -> str:
    start = excerpt(", ".join(rows[0].filled))
    return f"The table is read without {counted(len(rows), unit)} taken for {what}: {start}."
