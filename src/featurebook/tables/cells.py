"""What the reader of every format is asked for, and what it hands back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from featurebook.errors import InputError
from featurebook.names import unique_names
from featurebook.parameters import AUTO
from featurebook.tables.numbers import Mark
from featurebook.tables.values import composed
from featurebook.wording import quoted

LONGEST_EXCERPT = 60
NO_ROWS = "there is a header with no rows below it."


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file.

    Attributes
    ----------
    names : sequence of str
        Names for all the columns, in place of the header's.
    as_typed : sequence of str
        Columns in which 1.10 must stay apart from 1.1.
    sheet : str
        The sheet of a workbook, or "auto".
    decimal : {"point", "comma"} or None
        The decimal mark, if the user gave it.
    known_names, known_levels : sequence of str
        What an earlier table's header and categories held. In a file of very few rows, they tell
        the header from the data, and a rating of "Average" from a summary row.
    known_decimal : {"point", "comma"} or None
        The decimal mark of an earlier table, for a file that does not show its own.
    """

    names: Sequence[str] = ()
    as_typed: Sequence[str] = ()
    sheet: str = AUTO
    decimal: Mark | None = None
    known_names: Sequence[str] = ()
    known_levels: Sequence[str] = ()
    known_decimal: Mark | None = None


def row_number(row: int) -> str:
    return f"row {row + 1:,}"


@dataclass
class Cells:
    """A file's table, before anything is decided about its columns.

    Attributes
    ----------
    frame : pandas.DataFrame
        Columns of plain numbers, dates or trimmed text. The index counts the rows of the file's
        body, and keeps its gaps when rows are dropped.
    place : callable
        From that index to where the user will find the row, such as "line 12".
    decimal : {"point", "comma"} or None
        The decimal mark that the file as a whole points to.
    notes : list of str
        What was skipped or chosen.
    row_names : list of str
        The columns that pandas or R wrote as an index.
    unreadable : dict
        What each column holds, of those that no model could use.
    sheet : str
        The sheet that was read, if the workbook had several.
    """

    frame: pd.DataFrame
    place: Callable[[int], str] = row_number
    decimal: Mark | None = None
    notes: list[str] = field(default_factory=list)
    row_names: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    sheet: str = ""


def column_names(header: Sequence[str], given: Sequence[str]) -> list[str]:
    """A distinct name for each column: the given one, the header's, or column_3 for the third."""
    if given and (len(given) > len(header) or any(header[len(given) :])):
        raise InputError(f"{len(given)} names were given for {len(header)} columns.")
    chosen = [*given, *header[len(given) :]]
    # A name that wraps in its cell is still typed on one line.
    one_line = [" ".join(composed(name).strip().splitlines()) for name in chosen]
    return unique_names(name or f"column_{number}" for number, name in enumerate(one_line, 1))


def excerpt(text: str) -> str:
    """A cell's text, short enough to quote in a note."""
    one_line = " ".join(text.split())
    if len(one_line) > LONGEST_EXCERPT:
        one_line = one_line[: LONGEST_EXCERPT - 1] + "…"
    return quoted(one_line)
