"""Read a sheet of an Excel or OpenDocument workbook, cell by cell."""

from collections.abc import Sequence
from typing import IO

import pandas as pd
import pyarrow as pa
import python_calamine as calamine

from featurebook.errors import InputError
from featurebook.limits import LIMITS
from featurebook.names import fold, match_name
from featurebook.parameters import AUTO
from featurebook.tables.cells import Cells, ReadOptions
from featurebook.tables.layout import HEAD_ROWS, Layout, Row
from featurebook.tables.margins import trim
from featurebook.tables.values import NUMBER_GAPS, cell_text, from_arrow, narrowed, stored_text
from featurebook.wording import quoted

TOO_WIDE = (
    f"a sheet's cells spread past the limit of {LIMITS['columns']:,} columns or 100 million cells. "
    "Delete any that lie far from the table, or copy the table alone to a new workbook."
)


class Sheet:
    """A sheet's `rows` that hold anything, by their numbers, and how many cells are `filled`."""

    def __init__(self, book: calamine.CalamineWorkbook, name: str) -> None:
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            self._merges = sheet.merged_cell_ranges
        except calamine.MergedCellsNotSupported:  # as in OpenDocument
            sheet, self._merges = book.get_sheet_by_name(name, load_merged_cells=False), []
        if sheet.width > LIMITS["columns"]:
            raise InputError(TOO_WIDE)
        self._left = (sheet.start or (0, 0))[1]
        self.name = sheet.name
        self.rows: dict[int, list[object]] = {}
        number = 0
        try:
            for number, cells in enumerate(sheet.iter_rows() if sheet.start else [], 1):
                if any(map(cell_text, cells)):
                    self.rows[number] = list(cells)
        except BaseException as error:
            # The library's panic is not an Exception, and has no name that can be imported.
            if type(error).__name__ not in ("OverflowError", "PanicException"):
                raise
            raise InputError(
                f"row {number + 1:,} of the sheet '{self.name}' has a number that is too large for "
                "its format, a date or a duration. Correct or empty that cell."
            ) from None
        self.filled = sum(len(cells) - cells.count("") for cells in self.rows.values())

    def fill_merges(self, from_row: int) -> None:
        """Copy each merged cell across its range. Those above `from_row` are titles or headers."""
        for (top, left), (bottom, right) in self._merges:
            first = self.rows.get(top + 1, [])
            columns = range(left - self._left, min(right + 1 - self._left, len(first)))
            is_note = len(first) - first.count("") == 1 and len(columns) > 1  # across the table
            if top + 1 < from_row or not columns or columns[0] < 0 or is_note:
                continue
            for number in filter(self.rows.__contains__, range(top + 1, bottom + 2)):
                for column in columns:
                    self.rows[number][column] = first[columns[0]]


def read_workbook(stream: IO[bytes], options: ReadOptions) -> Cells:
    try:
        with calamine.CalamineWorkbook.from_filelike(stream) as book:
            sheets = (Sheet(book, name) for name in _sheets_to_try(book, options.sheet))
            sheet = max(sheets, key=lambda sheet: sheet.filled)
            has_others = len(book.sheet_names) > 1
    except calamine.CalamineError as error:
        raise InputError(TOO_WIDE) if "Cell limit" in str(error) else ValueError(error) from error
    if not sheet.rows:
        raise InputError(f"the sheet '{sheet.name}' is empty.")
    filled = [number for number in sheet.rows if number >= options.first_row]
    head = [Row(n, [cell_text(cell) for cell in sheet.rows[n]]) for n in filled[:HEAD_ROWS]]
    layout = Layout(head, options, "row")
    numbers: Sequence[int] = [number for number in filled if number > layout.after]
    sheet.fill_merges(from_row=numbers[0])
    if options.known:  # in a later table, an empty row still needs its prediction
        numbers = range(layout.after + 1 if layout.after else numbers[0], numbers[-1] + 1)
    blank = [""] * len(layout.names)
    columns = zip(*(sheet.rows.get(number, blank) for number in numbers), strict=True)
    as_typed = options.as_typed | options.targets
    named = zip(layout.names, columns, strict=True)
    frame = pd.DataFrame({name: _column(cells, fold(name) in as_typed) for name, cells in named})
    cells = Cells(frame, options, layout.header, lambda row: f"row {numbers[row]:,}", layout.notes)
    cells.in_workbook, cells.sheet = True, sheet.name if has_others else ""
    if has_others and fold(options.sheet) == AUTO:
        note = f"The table is read from {quoted(sheet.name)}, the fullest of the visible sheets."
        cells.notes.insert(0, f"{note} `sheet` chooses another.")
    return trim(cells)


def _sheets_to_try(book: calamine.CalamineWorkbook, asked: str) -> list[str]:
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    if fold(asked) != AUTO:
        return [match_name(asked, [sheet.name for sheet in sheets], "sheet")]
    visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    if not visible:
        raise InputError("it has no visible sheet. Name a hidden one with `sheet`.")
    return visible


def _column(cells: Sequence[object], as_typed: bool) -> pd.Series:
    """Numbers, if the sheet stores them as such, and otherwise the text of each cell."""
    gaps = {""} if as_typed else NUMBER_GAPS
    numbers = [cell if type(cell) in (int, float) else None for cell in cells]
    others = {cell_text(cell) for cell, n in zip(cells, numbers, strict=True) if n is None}
    if others <= gaps and any(n is not None for n in numbers):
        return narrowed(pd.Series(numbers, dtype=float))
    return from_arrow(pa.chunked_array([list(map(stored_text, cells))], pa.large_string()))
