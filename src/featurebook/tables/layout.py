"""Find the header among the first rows of a text file or a sheet."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from featurebook.errors import InputError
from featurebook.names import fold
from featurebook.parameters import AUTO, NONE
from featurebook.tables.cells import NO_ROWS, WITHOUT, ReadOptions, column_names, excerpt
from featurebook.tables.dates import DATE
from featurebook.tables.numbers import parse_number
from featurebook.tables.schema import Schema
from featurebook.tables.values import NUMBER_GAPS
from featurebook.wording import counted

HEAD_ROWS = 200  # enough to see past any title, and to tell what each column holds
VOTING_ROWS = 25  # a column's last cells in the head say whether it holds numbers
LEAST_USED_SHARE = 0.1  # a column that is emptier than this may be a note in the margin
SMALLEST_NAME = 100  # years and wavelengths name columns, and small counts do not
FEWEST_COUNTED = 3  # a row of just 0 and 1 is likelier to be data


class Row(NamedTuple):
    number: int  # in the file or sheet
    cells: list[str]  # trimmed

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def padded(self, width: int) -> list[str]:
        return self.cells[:width] + [""] * (width - len(self.cells))

    def wrong_width(self, width: int) -> InputError:
        return InputError(
            f"line {self.number:,} has {counted(len(self.cells), 'field')} but the table has "
            f"{width}. Look for a missing cell or name, or a separator inside a value. Or set "
            "`header_row`."
        )


def is_value(cell: str) -> bool:
    """Whether a cell holds a number or a date."""
    return bool(cell and (parse_number(cell) or DATE.match(cell)))


def is_word(cell: str) -> bool:
    return cell not in NUMBER_GAPS and not is_value(cell)


def holds_values(cells: Sequence[str]) -> bool:
    voters = [cell for cell in cells if cell not in NUMBER_GAPS][-VOTING_ROWS:]
    return bool(voters) and sum(map(is_value, voters)) >= len(voters) / 2


class Layout:
    """Where a table starts, judged by what the columns of its `head` hold from the second row on.

    `header` has the file's name or a blank for each column, and `names` has distinct ones. `body`
    is the first rows of data, and `after` the number of the last row above them, or 0.
    """

    def __init__(self, head: Sequence[Row], options: ReadOptions, unit: str) -> None:
        if options.header_row.isdigit() and (not head or head[0].number != options.first_row):
            raise InputError(f"{unit} {options.first_row} is empty, so it is no `header_row`.")
        if not head:
            raise InputError("the file is empty.")
        self._options = options
        self._unit = unit
        self._profile(head)
        top = self._find_header(head)
        if top is None:
            titles = list(takewhile(self._is_lone_title, head[:-1]))
            first, units = head[len(titles)], []
            self.header = [""] * self._width
        else:
            titles, first = list(head[:top]), self._with_row_names(head[top])
            self.header = first.padded(self._width)
            units = list(takewhile(self._is_units_row, head[top + 1 :]))
        if not self._fits(first):
            raise first.wrong_width(self._width)
        start = len(titles) + (top is not None) + len(units)
        if start == len(head):
            raise InputError(NO_ROWS)
        self.names = column_names(self.header, options)
        self.body = head[start:]
        self.after = head[start - 1].number if start else 0
        self.notes = [
            f"{WITHOUT} {counted(len(rows), unit)} taken for {what}: "
            f"{excerpt(', '.join(rows[0].filled))}."
            for what, rows in {"a title": titles, "units or a second header": units}.items()
            if rows
        ]

    def _profile(self, head: Sequence[Row]) -> None:
        """Find the places of the columns in use, of those with values, and of repeating text."""
        # Of equally common widths the later one wins, since titles come first.
        self._width = Counter(len(row.cells) for row in reversed(head)).most_common(1)[0][0]
        rows = [row.cells for row in head[1:] if len(row.cells) == self._width]
        self._columns = columns = list(zip(*rows, strict=True))
        fewest = LEAST_USED_SHARE * len(rows)
        self._used = [i for i, cells in enumerate(columns) if sum(map(bool, cells)) > fewest]
        self._numeric = [i for i in self._used if holds_values(columns[i])]
        text = sorted(set(self._used) - set(self._numeric))
        self._categories = [i for i in text if len(set(columns[i])) <= len(rows) / 2]

    def _find_header(self, head: Sequence[Row]) -> int | None:
        known = self._options.known
        if self._options.header_row != AUTO:
            return None if self._options.header_row == NONE else 0
        if known and (top := _known_header(head, known)) is not None:
            return top
        if known and known.places:  # a row is then data unless it can only be a header
            top = next((i for i, row in enumerate(head) if not self._is_sparse(row)), 0)
            is_header = all(map(is_word, head[top].filled)) and not self._has_level(head[top])
            return top if is_header else None
        if len(head) == 1:
            return 0
        for top, row in enumerate(map(self._with_row_names, head)):
            if not self._fits(row) or self._is_sparse(row):
                continue
            if not self._holds_names(row):
                return top if self._names_with_numbers(row) else None
            # A fuller row of names below makes this one a title, as over groups of columns.
            below = head[min(top + 1, len(head) - 1)]
            is_fuller = len(set(below.filled)) > len(set(row.filled))
            return top + (is_fuller and self._is_units_row(below))
        return None

    def _fits(self, row: Row) -> bool:
        """Whether a row reaches every used column, and has nothing beyond the last."""
        return len(row.cells) > max(self._used, default=0) and not any(row.cells[self._width :])

    def _is_sparse(self, row: Row) -> bool:
        """Whether a row is as empty as a title. A word above the last column is more a name."""
        if self._used and self._fits(row) and is_word(row.cells[self._used[-1]]):
            return False
        return 2 * len(set(row.filled)) <= len(self._used) and len(row.filled) < len(self._used)

    def _is_lone_title(self, row: Row) -> bool:
        return self._is_sparse(row) and len(row.filled) == 1 and is_word(row.filled[0])

    def _with_row_names(self, row: Row) -> Row:
        """R's write.table starts each row with its name, and leaves that out of the header."""
        if self._fits(row) or len(row.cells) != self._width - 1 or len(row.cells) < 2:
            return row
        first = self._columns[0]
        are_names = all(cell.isdigit() or not is_value(cell) for cell in first)
        is_header = are_names and len(set(first)) == len(first) and all(map(is_word, row.cells))
        return Row(row.number, ["", *row.cells]) if is_header else row

    def _above(self, row: Row, places: list[int]) -> list[str]:
        cells = row.padded(self._width)
        return [cells[place] for place in places]

    def _repeated(self, row: Row) -> list[bool]:
        """For each column of categories, whether other rows hold this row's value too."""
        cells = row.padded(self._width)
        return [bool(cells[i]) and self._columns[i].count(cells[i]) > 1 for i in self._categories]

    def _has_level(self, row: Row) -> bool:
        return not self._options.levels.isdisjoint(map(fold, row.cells))

    def _holds_names(self, row: Row) -> bool:
        """Whether a row has words where the table has numbers, or new words among its text."""
        cells = self._above(row, self._numeric)
        repeated = self._repeated(row)
        if any(cell not in NUMBER_GAPS for cell in cells):
            words = sum(map(is_word, cells))
            is_slip = words == 1 and bool(repeated) and all(repeated)
            return words > sum(map(is_value, cells)) and not is_slip
        has_words = not self._numeric or any(map(is_word, row.cells))
        return has_words and sum(repeated) <= len(repeated) / 2

    def _names_with_numbers(self, row: Row) -> bool:
        """Whether a row with numbers is a header, as of years. If it may be either, refuse it."""
        counting = [str(number) for number in range(len(row.filled))]  # as pandas names columns
        if row.filled == counting and len(counting) >= FEWEST_COUNTED:
            return tuple(row.cells) not in zip(*self._columns, strict=True)
        cells = self._above(row, self._numeric)
        words = list(filter(is_word, cells))
        if not any(self._repeated(row)):
            words += filter(is_word, self._above(row, self._categories))
            asked = self._options.as_typed | self._options.targets
            if any(fold(cell) in asked and is_word(cell) for cell in row.cells):
                return True
            series = [int(cell) for cell in cells if cell.isdecimal()]
            runs_on = len(series) >= FEWEST_COUNTED and sorted({*series}) in (series, series[::-1])
            if words and runs_on and min(series) >= SMALLEST_NAME:
                return True
        if words and not self._options.names:
            raise InputError(
                f"{self._unit} {row.number} mixes numbers with '{words[0]}', so it could be the "
                f"header or a row. Set `header_row` to {row.number} or to none."
            )
        return False

    def _is_units_row(self, row: Row) -> bool:
        """Words above all the numbers. A row of data would have a class that others have too."""
        cells = self._above(row, self._numeric)
        words = sum(map(is_word, cells))
        if not words or any(map(is_value, cells)) or (words == 1 and all(row.cells)):
            return False
        return not any(self._repeated(row)) and not self._has_level(row)


def _known_header(head: Sequence[Row], known: Schema) -> int | None:
    """The row that holds the first table's names, if one does."""
    names = set(map(fold, [*known.all_names, *known.header])) - {""}
    matches = [len(names.intersection(map(fold, row.cells))) for row in head]
    best = matches.index(max(matches))
    return best if matches[best] > min(len(head[best].filled), len(known.all_names)) / 2 else None
