"""Drop what people put around a table: empty columns, notes, totals and repeated headers."""

import re

import numpy as np
import pandas as pd

from featurebook.errors import InputError
from featurebook.names import fold
from featurebook.tables.cells import WITHOUT, Cells, excerpt
from featurebook.tables.layout import holds_values, is_word
from featurebook.tables.numbers import as_numbers
from featurebook.tables.values import cell_text, is_numeric, is_text, narrowed, sample_of
from featurebook.wording import counted

SUMMARY = re.compile(
    r"((grand|sub|overall)[ -]?)?"
    r"(totals?|totaal|totale|gesamt|summe|sum|average|avg|mean|median|minimum|maximum|"
    r"count|std|sd|std\.? ?dev)( ?\(.*\))? ?:?"
)
SUBTOTALS = ["Subtotal", "subtotal", "SUBTOTAL", "Subtotal:", "Sub-total", "Sub Total"]
MOST_MARGIN_CELLS = 3  # an unnamed column with no more cells than this is a note in the margin
ROWS_PER_MARGIN_CELL = 10  # in a short table, even three cells may be a column
MOST_FOOTER_ROWS = 20
ROUNDING = 0.01  # how far a written sum or mean may be from the exact one


def trim(cells: Cells) -> Cells:
    """Leave the table alone in `cells`, and note what went."""
    rows = len(cells.frame)
    _drop_repeated_headers(cells)
    _drop_margin_columns(cells)
    _drop_subtotals(cells)
    _drop_footer(cells)
    if len(cells.frame) < rows:
        kept, place = cells.frame.index, cells.place
        cells.place = lambda row: place(kept[row])
        columns = cells.frame.reset_index(drop=True).items()
        # The dropped rows may have held the only gaps in a column of whole numbers.
        cells.frame = pd.DataFrame({name: narrowed(c) for name, c in columns}, copy=False)
    return cells


def _drop_margin_columns(cells: Cells) -> None:
    frame = cells.frame
    known = cells.options.known
    given = known.places if known else cells.options.names
    pairs = zip(frame.columns, cells.header, strict=True)
    unnamed = [name for name, typed in pairs if not typed and name not in given]
    most = min(MOST_MARGIN_CELLS, len(frame) // ROWS_PER_MARGIN_CELL)
    margins = [name for name in unnamed if frame[name].count() <= most]
    cells.frame = frame.drop(columns=margins)
    if count := int(frame[margins].count().sum()):
        is_row = frame[margins].isna().all(axis=1) | cells.frame.notna().any(axis=1)
        cells.frame = cells.frame[is_row]
        cells.notes.append(f"{WITHOUT} {counted(count, 'stray cell')} beside it.")
    if given and not (known and any(cells.header)) and cells.frame.shape[1] > len(given):
        raise InputError(f"{len(given)} names were given for {cells.frame.shape[1]} columns.")
    # An unnamed first column among named ones is how pandas and R save their row names.
    cells.row_names = [n for n in cells.frame.columns[:1] if any(cells.header) and n in unnamed]


def _drop_repeated_headers(cells: Cells) -> None:
    """Files that were joined end to end keep their headers, which makes every column text."""
    repeats = cells.frame
    typed = {column: name for column, name in zip(repeats, cells.header, strict=True) if name}
    if len(typed) < 2 or not all(is_text(repeats[column]) for column in typed):
        return
    for column, name in typed.items():
        repeats = repeats[repeats[column].str.removeprefix("\ufeff") == name]
        if repeats.empty:
            return
    cells.frame = cells.frame.drop(index=repeats.index)
    cells.notes.append(f"{WITHOUT} {counted(len(repeats), 'repeat')} of its header.")


def _drop_subtotals(cells: Cells) -> None:
    """In a full row, the word may be a level, such as the name of an operation."""
    for name in [name for name in cells.frame.columns if is_text(cells.frame[name])]:
        marked = cells.frame[name].isin(SUBTOTALS)
        if marked.any() and _is_out_of_place(cells.frame[marked], name, cells.frame[~marked]):
            cells.frame = cells.frame[~marked]
            cells.notes.append(f"{WITHOUT} {counted(int(marked.sum()), 'row')} of subtotals.")


def _drop_footer(cells: Cells) -> None:
    """Of the last rows that look like notes or summaries, those from the first sure one on."""
    frame = cells.frame
    note = ""
    for position in range(len(frame) - 1, max(len(frame) - MOST_FOOTER_ROWS, 0), -1):
        row = frame.iloc[position].dropna()
        words = {str(n): c for n, c in row.items() if isinstance(c, str) and is_word(c)}
        words = {n: c for n, c in words.items() if len(row) == 1 or SUMMARY.fullmatch(fold(c))}
        if len(row) and cells.options.levels.issuperset(map(fold, words.values())):
            break
        if any(_is_footer(frame.iloc[[position]], name, frame.iloc[:position]) for name in words):
            cells.frame = frame.iloc[:position]
            start = f"{excerpt(min(words.values()))} ({cells.place(frame.index[position])})"
            note = f"The notes or totals below the table are skipped, from {start} on."
        elif row.empty and note and len(cells.frame) == position + 1:  # the space above them
            cells.frame = frame.iloc[:position]
    if note:
        cells.notes.append(note)


def _is_footer(row: pd.DataFrame, name: str, body: pd.DataFrame) -> bool:
    word = row[name].iloc[0]
    # A rating of "Average" turns up again.
    if body.shape[1] < 2 or (body[name] == word).any():
        return False
    if SUMMARY.fullmatch(fold(word)):
        return _is_out_of_place(row, name, body) or _sums_up(row, body)
    above = sample_of(body[name]).tolist()
    most_words = max((len(cell.split()) for cell in above), default=0)
    is_phrase = len(word.split()) > most_words or ":" in word or not re.search(r"\w", word)
    return holds_values(above) or (name == body.columns[0] and is_phrase)


def _is_out_of_place(rows: pd.DataFrame, name: str, body: pd.DataFrame) -> bool:
    """Whether their word stands under numbers, or they leave every other column of words empty."""
    worded = [n for n in body.columns if not holds_values([*map(cell_text, sample_of(body[n]))])]
    others = [other for other in worded if other != name and body[other].count() > len(body) / 2]
    return name not in worded or (bool(others) and not rows[others].notna().any(axis=None))


def _sums_up(row: pd.DataFrame, body: pd.DataFrame) -> bool:
    """Whether most of the row's numbers are the sums or means of their columns."""
    matches = []
    for name in row.dropna(axis=1):
        column = pd.concat([body[name], row[name]])
        written = as_numbers(column) if is_text(column) else None
        if written or is_numeric(column):
            values = written.values("point") if written else column.to_numpy(dtype=float)
            total = np.nansum(values[:-1])
            exact = [total, total / max(body[name].count(), 1)]
            matches.append(bool(np.isclose(values[-1], exact, rtol=ROUNDING).any()))
    return len(body) > 2 and sum(matches) > len(matches) / 2
