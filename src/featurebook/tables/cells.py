"""What the reader of every format is asked for, what it hands back, and a column once read."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast
from unicodedata import normalize

import numpy as np
import pandas as pd

from featurebook.arrays import Booleans
from featurebook.errors import InputError
from featurebook.names import fold, unique_names
from featurebook.parameters import AUTO, Settings
from featurebook.tables.numbers import Mark, as_numbers
from featurebook.tables.schema import ColumnSchema, Schema
from featurebook.tables.values import cell_text, is_text, proven
from featurebook.wording import counted, listed, quoted

CLASS_NAMES = ("class", "label", "target")
LONGEST_EXCERPT = 60
MOST_EXAMPLES = 3
WITHOUT = "The table is read without"
NO_ROWS = "there is a header with no rows below it."


@dataclass(frozen=True)
class ReadOptions(Settings):
    """A run's parameters, and for a later file what is `known` of the first table."""

    known: Schema | None = None

    @property
    def as_typed(self) -> set[str]:
        """The folded names of the columns in which 1.10 must stay apart from 1.1."""
        known = self.known.of_kind("identifier", "category", "text") if self.known else []
        return set(map(fold, [*self.id, *self.categories, *(column.name for column in known)]))

    @property
    def targets(self) -> set[str]:
        """The same, unless they have too many values to be classes."""
        return {fold(self.known.target if self.known else self.target), *CLASS_NAMES}

    @property
    def mark(self) -> Mark | None:
        return None if self.decimal == AUTO else cast(Mark, self.decimal)

    @cached_property
    def levels(self) -> set[str]:
        """The first table's levels. In a short later file, they tell data from notes."""
        if self.known is None:
            return set()
        levels = (level for column in self.known.columns for level in column.levels)
        return set(map(fold, [*self.known.classes, *levels]))

    @property
    def first_row(self) -> int:
        return int(self.header_row) if self.header_row.isdigit() else 1


@dataclass
class Cells:
    """A table of plain numbers, dates and trimmed text, before anything is decided about it."""

    frame: pd.DataFrame  # indexed from 0
    options: ReadOptions
    header: Sequence[str] = ()  # the file's own name for each column, or blanks
    place: Callable[[int], str] = lambda row: f"row {row + 1:,}"  # where to find a row of the index
    notes: list[str] = field(default_factory=list)  # what was skipped or chosen
    separator: str = ""  # of a text file
    sheet: str = ""  # that was read, if a workbook had several
    in_workbook: bool = False
    # Of the columns that come as numbers: how many cells showed each decimal mark, and their units.
    marks: Counter[Mark] = field(default_factory=Counter)
    units: dict[str, str] = field(default_factory=dict)
    row_names: list[str] = field(default_factory=list)  # the index, as pandas or R saved it
    categories: list[str] = field(default_factory=list)  # stored as such
    unreadable: dict[str, str] = field(default_factory=dict)  # what columns of no use hold

    @cached_property
    def mark(self) -> Mark | None:
        """The decimal mark that the columns prove. The first that leave no doubt are enough."""
        marks = self.marks.copy()
        for _, column in self.frame.items():
            if not proven(marks) and is_text(column) and (written := as_numbers(column)):
                marks += written.proofs
        return proven(marks)

    def readable(self, name: str) -> pd.Series:
        if name in self.unreadable:
            raise InputError(f"column '{name}' holds {self.unreadable[name]}, and cannot be used.")
        return self.frame[name]

    def refusal(self, name: str, rows: Booleans, fault: str) -> InputError:
        """An error that says where the first of some cells is, and quotes it before `fault`."""
        row = int(np.argmax(rows))
        cell = excerpt(cell_text(self.frame[name][row]), "'{}'".format)
        return InputError(f"column '{name}', {self.place(row)}: {cell} {fault}")

    def unread(self, name: str, rows: Booleans, kind: str) -> list[str]:
        """A sentence on the cells that became gaps, if any did."""
        count = int(rows.sum())
        if not count:
            return []
        first = self.frame[name].iloc[np.flatnonzero(rows)[:MOST_EXAMPLES]]
        shown = [f"{excerpt(cell_text(first[row]))} ({self.place(row)})" for row in first.index]
        if count > len(shown):
            shown.append(f"{count - len(shown):,} more")
        found = f"{quoted(name)} has {counted(count, 'cell')} with no {kind} that can be read"
        return [f"{found}, treated as missing: {listed(shown)}."]


@dataclass(frozen=True)
class Reading:
    """A column's kind, its values in that kind, and what to tell the user of them."""

    column: ColumnSchema
    values: pd.Series
    notes: Sequence[str] = ()  # harmless choices
    warnings: Sequence[str] = ()  # what was lost, or may be wrong
    unread: int = 0  # how many cells hold no date, and are not gaps

    @property
    def clean(self) -> pd.Series:
        """The values as a model takes them: numbers are floats, and placeholders are gaps."""
        if self.column.kind != "number":
            return self.values
        numbers = self.values.astype(float)
        placeholders = self.column.placeholders
        return numbers.mask(numbers.isin(placeholders)) if placeholders else numbers


def column_names(header: Sequence[str], options: ReadOptions) -> list[str]:
    """A distinct name for each column: the given one, the header's, or column_3 for the third."""
    given = options.names
    if given and (len(given) > len(header) or any(header[len(given) :])):
        raise InputError(f"{len(given)} names were given for {len(header)} columns.")
    # A name that wraps in its cell is still typed on one line.
    chosen = [*given, *header[len(given) :]]
    names = [" ".join(normalize("NFC", name).strip().splitlines()) for name in chosen]
    if options.known:
        names = options.known.names_for(names)
    return unique_names(name or f"column_{number}" for number, name in enumerate(names, 1))


def excerpt(text: str, quote: Callable[[str], str] = quoted) -> str:
    """A cell's text, short enough to quote, and with nothing that a terminal would act on."""
    shown = "".join(c if c.isprintable() else " " for c in text[:LONGEST_EXCERPT])
    return quote(shown if len(text) <= LONGEST_EXCERPT else f"{shown}…")
