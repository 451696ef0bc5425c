"""Remove a cell that was typed far from the table, before a workbook is loaded.

The library that reads workbooks allots memory for every cell of the rectangle that holds a sheet's
values. One slip at XFD1048576 would ask for more than any computer has, and end the process.
"""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

from featurebook.errors import InputError
from featurebook.limits import check_size

SHEET_FILE = re.compile(r"xl/worksheets/[^/]+\.xml")
FILLED_CELL = re.compile(rb'<c [^>]*?\br="([A-Z]+)([0-9]+)"[^>]*(?<!/)>.*?</c>', re.DOTALL)
FAR_COLUMNS = 50  # this many empty columns, or rows, set a cell apart from the table
FAR_ROWS = 500
MOST_STRAYS = 20  # more cells than this are a table of their own
MOST_EMPTY_CELLS = 50_000_000  # about 2 GB once loaded


def without_far_cells(content: bytes) -> tuple[bytes, int]:
    """An xlsx file without its stray cells, and how many they were. Other files are unchanged."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content, 0
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        cleaned = {}
        strays = 0
        for name in filter(SHEET_FILE.fullmatch, archive.namelist()):
            sheet, count = _clean_sheet(archive.read(name))
            if count:
                cleaned[name] = sheet
                strays += count
        if not cleaned:
            return content, 0
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as rebuilt:
            for name in archive.namelist():
                rebuilt.writestr(name, cleaned.get(name) or archive.read(name))
    return copy.getvalue(), strays


def _clean_sheet(sheet: bytes) -> tuple[bytes, int]:
    letters: Counter[bytes] = Counter()
    rows: Counter[int] = Counter()
    for cell in FILLED_CELL.finditer(sheet):
        letters[cell[1]] += 1
        rows[int(cell[2])] += 1
    if not rows:
        return sheet, 0
    last_column = _edge({_column_number(name): n for name, n in letters.items()}, FAR_COLUMNS)
    last_row = _edge(rows, FAR_ROWS)
    check_size(last_row, last_column)
    if (last_row - min(rows)) * last_column - rows.total() > MOST_EMPTY_CELLS:
        raise InputError(
            f"a sheet has cells scattered as far as row {last_row:,} and column {last_column:,}. "
            "Copy the table alone to a new workbook."
        )
    if last_row == max(rows) and last_column == max(map(_column_number, letters)):
        return sheet, 0

    def is_far(cell: re.Match[bytes]) -> bool:
        return _column_number(cell[1]) > last_column or int(cell[2]) > last_row

    strays = sum(map(is_far, FILLED_CELL.finditer(sheet)))
    return FILLED_CELL.sub(lambda cell: b"" if is_far(cell) else cell[0], sheet), strays


def _edge(cells_at: Mapping[int, int], far: int) -> int:
    """The last row or column, leaving out a few cells that lie beyond a wide gap."""
    edge = max(cells_at)
    beyond = 0
    positions = sorted(cells_at, reverse=True)
    for position, before in pairwise(positions):
        beyond += cells_at[position]
        if beyond > MOST_STRAYS:
            break
        if position - before > far:
            edge = before
    return edge


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
