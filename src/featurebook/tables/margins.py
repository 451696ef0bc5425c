"""Drop what people put around a table: empty columns, notes, totals and repeated headers."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from featurebook.errors import InputError
from featurebook.names import fold
from featurebook.tables.cells import Cells, ReadOptions, excerpt
from featurebook.tables.head import is_value, is_word
from featurebook.tables.values import cell_text, is_numeric, is_text, narrowed, sample_of
from featurebook.wording import counted

SUMMARY = re.compile(
    r"((grand|sub|overall)[ -]?)?"
    r"(totals?|totaal|totale|gesamt|summe|sum|average|avg|mean|median|minimum|maximum|"
    r"count|std|sd|std\.? ?dev)( ?\(.*\))? ?:?"
)
SUBTOTALS = ["Subtotal", "subtotal", "SUBTOTAL", "Subtotal:", "Sub-total", "Sub Total"]
MOST_SUBTOTAL_SHARE = 0.2  # each sums several rows, so a commoner word is a level
MOST_MARGIN_CELLS = 3  # an unnamed column with no more cells than this is a note in the margin
ROWS_PER_MARGIN_CELL = 10  # in a short table, even three cells may be a column
MOST_FOOTER_ROWS = 20


def trim(cells: Cells, header: Sequence[str], options: ReadOptions) -> Cells:
    """The table alone. `header` is empty if there was none."""
    rows = len(cells.frame)
    cells = _drop_repeated_headers(cells, header)
    cells = _drop_subtotals(cells)
    cells = _drop_margin_columns(cells, header, options.names)
    known_levels = set(map(fold, options.known_levels))
    for _ in range(MOST_FOOTER_ROWS):
        note = _footer_note(cells.frame, known_levels)
        if not note:
            break
        cells = replace(cells, frame=cells.frame.iloc[:-1], notes=[*cells.notes, note])
    if len(cells.frame) == rows:
        return cells
    # The rows that went may have been the only gaps in a column of whole numbers.
    columns = {name: narrowed(c) if is_numeric(c) else c for name, c in cells.frame.items()}
    return replace(cells, frame=pd.DataFrame(columns, copy=False))


def _drop_margin_columns(cells: Cells, header: Sequence[str], given_names: Sequence[str]) -> Cells:
    frame = cells.frame
    unnamed = list(frame.columns)
    if header:
        unnamed = [name for name, typed in zip(frame.columns, header, strict=True) if not typed]
    margins = [name for name in unnamed if name not in given_names and _is_margin(frame[name])]
    notes = list(cells.notes)
    if margins:
        has_stray = frame[margins].notna().any(axis="columns")
        strays = int(frame[margins].count().sum())
        frame = frame.drop(columns=margins)
        if strays:
            frame = frame[~has_stray | frame.notna().any(axis="columns")]
            notes.append(f"The table is read without {counted(strays, 'stray cell')} beside it.")
    if given_names and frame.shape[1] > len(given_names):
        raise InputError(f"{len(given_names)} names were given for {frame.shape[1]} columns.")
    # An unnamed first column among named ones is how pandas and R save their row names.
    row_names = [name for name in frame.columns[:1] if header and name in unnamed]
    return replace(cells, frame=frame, notes=notes, row_names=row_names)


def _is_margin(column: pd.Series) -> bool:
    return column.count() <= min(MOST_MARGIN_CELLS, len(column) // ROWS_PER_MARGIN_CELL)


def _drop_repeated_headers(cells: Cells, header: Sequence[str]) -> Cells:
    """Files that were joined end to end keep their headers, which makes every column text."""
    frame = cells.frame
    typed = {column: name for column, name in zip(frame.columns, header, strict=False) if name}
    if len(typed) < 2 or not all(is_text(frame[column]) for column in typed):
        return cells
    repeats = frame
    for column, name in typed.items():
        repeats = repeats[repeats[column] == name]
        if repeats.empty:
            return cells
    note = f"The table is read without {counted(len(repeats), 'repeat')} of its header."
    return replace(cells, frame=frame.drop(index=repeats.index), notes=[*cells.notes, note])


def _drop_subtotals(cells: Cells) -> Cells:
    """Rows whose only word is "Subtotal". Beside a class, it may be the name of an operation."""
    frame = cells.frame
    text = frame[[name for name, column in frame.items() if is_text(column)]]
    subtotals = []
    for _, column in text.items():
        marked = column.isin(SUBTOTALS)
        if marked.any() and marked.mean() <= MOST_SUBTOTAL_SHARE:
            subtotals += [row for row, typed in text[marked].iterrows() if _word_count(typed) == 1]
    if not subtotals:
        return cells
    note = f"The table is read without {counted(len(subtotals), 'row')} of subtotals."
    return replace(cells, frame=frame.drop(index=subtotals), notes=[*cells.notes, note])


def _word_count(row: pd.Series) -> int:
    return sum(map(is_word, row.dropna()))


def _footer_note(frame: pd.DataFrame, known_levels: set[str]) -> str:
    """What to say of the last row if it is a summary or a footnote, and otherwise nothing."""
    if len(frame) < 2 or frame.shape[1] < 2:
        return ""
    last = frame.iloc[-1].dropna()
    words = {name: cell for name, cell in last.items() if isinstance(cell, str) and is_word(cell)}
    for name, word in words.items():
        is_marker = fold(word) not in known_levels and _marks_summary(word, list(words.values()))
        if is_marker and _is_alone(frame[name]):
            return f"The summary row {excerpt(word)}, below the table, is skipped."
    if len(last) == len(words) == 1:
        ((name, word),) = words.items()
        if fold(word) not in known_levels and _is_footnote(frame[name], frame.columns[0]):
            return f"The note {excerpt(word)}, below the table, is skipped."
    return ""


def _marks_summary(word: str, row_words: Sequence[str]) -> bool:
    """Beside other words, such as a class, only a total is sure to be a summary."""
    if not SUMMARY.fullmatch(fold(word)):
        return False
    return "total" in fold(word) or set(row_words) == {word}


def _is_alone(column: pd.Series) -> bool:
    """Whether no other row has the last row's text. A rating of "Average" turns up again."""
    return (column == column.iloc[-1]).sum() == 1


def _is_footnote(column: pd.Series, first_column: str) -> bool:
    """A lone cell at the foot is a note if it is words under numbers, or a phrase under words."""
    cell = cell_text(column.iloc[-1])
    if not _is_alone(column):
        return False
    above = [cell_text(value) for value in sample_of(column.iloc[:-1])]
    if sum(map(is_value, above)) > len(above) / 2:
        return True
    most_words = max((len(value.split()) for value in above), default=0)
    is_phrase = len(cell.split()) > most_words or ":" in cell
    return column.name == first_column and is_phrase
