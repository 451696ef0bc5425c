"""The first rows of a text file or a sheet, and what they say about each column."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from featurebook.names import fold
from featurebook.tables.dates import DATE
from featurebook.tables.numbers import PLAIN, parse_number
from featurebook.tables.schema import Schema
from featurebook.tables.values import NUMBER_GAPS

HEAD_ROWS = 200  # enough to see past any title, and to tell what each column holds
VOTING_ROWS = 25  # a column's last cells in the head say whether it holds numbers
LEAST_USED_SHARE = 0.1  # a column that is emptier than this may be a note in the margin


class Row(NamedTuple):
    """A row that holds something: its number in the file or sheet, and its trimmed cells."""

    number: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def is_value(cell: str) -> bool:
    """Whether a cell holds a number or a date."""
    return bool(cell and (re.fullmatch(PLAIN, cell) or parse_number(cell) or DATE.match(cell)))


def is_word(cell: str) -> bool:
    return cell not in NUMBER_GAPS and not is_value(cell)


def padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def known_levels(schema: Schema | None) -> set[str]:
    """What a first table's categories held. In a short later file, they tell data from notes."""
    if schema is None:
        return set()
    levels = (level for column in schema.columns for level in column.levels)
    return set(map(fold, [*schema.classes, *levels]))


class Profile:
    """What the columns hold from the second row on, to judge the first rows against."""

    def __init__(self, head: Sequence[Row]) -> None:
        # Of equally common widths the later one wins, since titles come first.
        self.width = Counter(len(row.cells) for row in reversed(head)).most_common(1)[0][0]
        body = [row.cells for row in head[1:] if len(row.cells) == self.width]
        self.columns = list(zip(*body, strict=True))
        # The places of the columns in use, of those with numbers or dates, and of repeating text.
        self.used = [i for i, cells in enumerate(self.columns) if _is_used(cells)]
        self.numeric = [i for i in self.used if holds_values(self.columns[i])]
        text = sorted(set(self.used) - set(self.numeric))
        self.categories = [i for i in text if _repeats(self.columns[i])]

    def fits(self, row: Row) -> bool:
        """Whether a row reaches every used column, and has nothing beyond the last."""
        reaches = len(row.cells) > max(self.used, default=0)
        return reaches and not any(row.cells[self.width :])

    def is_sparse(self, row: Row) -> bool:
        """Whether a row is as empty as a title. A word above the last column is more a name."""
        if self.used and self.fits(row) and is_word(row.cells[self.used[-1]]):
            return False
        return 2 * len(set(row.filled)) <= len(self.used) and len(row.filled) < len(self.used)

    def above_numbers(self, row: Row) -> list[str]:
        """A row's cells in the columns of numbers."""
        return [row.cells[i] for i in self.numeric if i < len(row.cells)]

    def known_levels(self, row: Row) -> list[bool]:
        """For each column of categories, whether other rows hold this row's value too."""
        reached = [i for i in self.categories if i < len(row.cells)]
        return [bool(row.cells[i]) and self.columns[i].count(row.cells[i]) > 1 for i in reached]

    def holds_names(self, row: Row) -> bool:
        """Whether a row has words where the table has numbers, or new words among its text."""
        cells = self.above_numbers(row)
        known = self.known_levels(row)
        if any(cell not in NUMBER_GAPS for cell in cells):
            words = sum(map(is_word, cells))
            is_slip = words == 1 and bool(known) and all(known)
            return words > sum(map(is_value, cells)) and not is_slip
        if self.numeric and not any(map(is_word, row.cells)):
            return False
        return sum(known) <= len(known) / 2


def _is_used(cells: Sequence[str]) -> bool:
    return sum(map(bool, cells)) > LEAST_USED_SHARE * len(cells)


def _repeats(cells: Sequence[str]) -> bool:
    return len(set(cells)) <= len(cells) / 2


def holds_values(cells: Sequence[str]) -> bool:
    voters = [cell for cell in cells if cell not in NUMBER_GAPS][-VOTING_ROWS:]
    return bool(voters) and sum(map(is_value, voters)) >= len(voters) / 2
