"""Read delimited text. Arrow reads the file as it is where it can, and otherwise a tidied copy."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from featurebook.errors import InputError
from featurebook.names import fold
from featurebook.tables.cells import NO_ROWS, Cells, ReadOptions, column_names
from featurebook.tables.compression import TableFile
from featurebook.tables.head import Row, is_word
from featurebook.tables.layout import Layout, find_layout, padded
from featurebook.tables.margins import MOST_FOOTER_ROWS, trim
from featurebook.tables.numbers import EITHER_WAY, Mark, parse_number, proven_mark
from featurebook.tables.text_files import TextFile
from featurebook.tables.values import GAPS, from_arrow
from featurebook.wording import counted

MARK_CHARACTERS = {"point": ".", "comma": ","}
# Enough to see how numbers are written, and quick on a wide table.
SAMPLED_CELLS = 1000
FEWEST_SAMPLED_ROWS = 20
ARROW_BLOCK_BYTES = 1 << 22  # a row must fit in one


@dataclass(frozen=True)
class Plan:
    """What Arrow is told about the columns: their names, and which hold plain fractions."""

    names: list[str]
    floats: list[str]
    decimal: Mark | None


def read_delimited(file: TableFile, options: ReadOptions) -> Cells:
    text = TextFile(file)
    layout = find_layout(text.head, options, "line")
    text.check_size(layout.width)
    body = text.head[layout.start :]
    if not body:
        raise InputError(NO_ROWS)
    plan = _plan(text, layout, options)
    table = _read_directly(text, plan, skip=body[0].number - 1)
    if table is None:
        table = _read_tidied(text, plan, layout)

    def place(row: int) -> str:
        return f"line {next(islice(text.rows(), layout.start + row, None)).number:,}"

    stored = dict(zip(plan.names, table.columns, strict=True))
    del table  # so that each column's memory is free once it is converted
    frame = pd.DataFrame({name: from_arrow(stored.pop(name)) for name in plan.names}, copy=False)
    pa.default_memory_pool().release_unused()
    return trim(Cells(frame, place, plan.decimal, layout.notes), layout.header, options)


def _plan(text: TextFile, layout: Layout, options: ReadOptions) -> Plan:
    names = column_names(layout.header or [""] * layout.width, options.names)
    sampled_rows = max(SAMPLED_CELLS // layout.width, FEWEST_SAMPLED_ROWS)
    sample = [padded(row.cells, layout.width) for row in text.head[layout.start :][:sampled_rows]]
    sampled_cells = [cell for cells in sample for cell in cells]
    decimal = options.decimal or proven_mark(sampled_cells)
    if decimal is None and text.separator == ",":
        decimal = _mark_between_commas(sampled_cells, options.known_decimal)
    if decimal is None:
        return Plan(names, [], decimal)
    as_typed = set(map(fold, options.as_typed))
    floats = [
        name
        for name, cells in zip(names, zip(*sample, strict=True), strict=True)
        if fold(name) not in as_typed and _are_plain_fractions(cells, MARK_CHARACTERS[decimal])
    ]
    return Plan(names, floats, decimal)


def _mark_between_commas(cells: Sequence[str], known: Mark | None) -> Mark:
    """Such a file nearly always has points, but a quoted 1,234 means what it did earlier."""
    has_doubtful_commas = any("," in cell and parse_number(cell) for cell in cells)
    return known if known and has_doubtful_commas else "point"


def _are_plain_fractions(cells: Sequence[str], mark: str) -> bool:
    plain = re.compile(rf"-?[0-9]*[{mark}]?[0-9]+([eE][-+]?[0-9]+)?")
    filled = [cell for cell in cells if cell not in GAPS]
    marked = [cell for cell in filled if mark in cell]
    if not marked or not all(map(plain.fullmatch, filled)):
        return False
    # 55.779 beside 15 may be a whole number, which takes the full column to tell.
    return len(marked) == len(filled) or not all(re.fullmatch(EITHER_WAY, c) for c in marked)


def _read_directly(text: TextFile, plan: Plan, skip: int) -> pa.Table | None:
    """The table, or None if the file has some untidiness that Arrow would refuse or misread."""
    if text.separator == " " or text.has_spaced_quotes:
        return None
    read = arrow_csv.ReadOptions(skip_rows=skip, encoding=text.encoding)
    parse = arrow_csv.ParseOptions(delimiter=text.separator, newlines_in_values=text.has_quotes)
    try:
        table = _parse(text.file.open, plan, read, parse)
    except pa.ArrowInvalid:
        return None
    if _has_empty_rows(table):  # only the text can tell bare separators from a row of NA
        return None
    has_row_for_each_line = table.num_rows + skip == text.lines
    if text.has_quotes and not has_row_for_each_line and _has_line_breaks(table):
        return None  # a stray quote may have swallowed some rows
    return table


def _parse(
    open_bytes: Callable[[], AbstractContextManager[IO[bytes]]],
    plan: Plan,
    read: arrow_csv.ReadOptions,
    parse: arrow_csv.ParseOptions,
) -> pa.Table:
    read.column_names = plan.names
    read.block_size = ARROW_BLOCK_BYTES
    convert = arrow_csv.ConvertOptions(
        null_values=sorted(GAPS),
        strings_can_be_null=True,
        decimal_point=MARK_CHARACTERS[plan.decimal or "point"],
    )
    all_text = dict.fromkeys(plan.names, pa.large_string())
    if plan.floats:
        # Reading fractions as such takes a third of the memory, but one odd cell rules it out.
        convert.column_types = all_text | dict.fromkeys(plan.floats, pa.float64())
        with suppress(pa.ArrowInvalid), open_bytes() as stream:
            return arrow_csv.read_csv(stream, read, parse, convert)
    convert.column_types = all_text
    with open_bytes() as stream:
        return arrow_csv.read_csv(stream, read, parse, convert)


def _has_empty_rows(table: pa.Table) -> bool:
    is_empty = pa.scalar(True)
    for cells in sorted(table.columns, key=lambda cells: cells.null_count):
        is_empty = pc.and_(is_empty, cells.is_null())
        if not pc.any(is_empty).as_py():
            return False
    return True


def _has_line_breaks(table: pa.Table) -> bool:
    text_columns = (cells for cells in table.columns if pa.types.is_large_string(cells.type))
    return any(pc.any(pc.match_substring_regex(cells, "[\r\n]")).as_py() for cells in text_columns)


def _read_tidied(text: TextFile, plan: Plan, layout: Layout) -> pa.Table:
    copy = io.StringIO()
    csv.writer(copy).writerows(_full_rows(text, layout))
    content = copy.getvalue().encode()
    parse = arrow_csv.ParseOptions(newlines_in_values=True)
    return _parse(lambda: io.BytesIO(content), plan, arrow_csv.ReadOptions(), parse)


def _full_rows(text: TextFile, layout: Layout) -> Iterator[list[str]]:
    """Each row of the body at the table's width. Only a note at the foot may be shorter."""
    needed = max(_last_filled(row) for row in text.head[max(layout.start - 1, 0) :])
    notes: list[Row] = []
    for row in islice(text.rows(), layout.start, None):
        fits = len(row.cells) >= min(needed, layout.width) and not any(row.cells[layout.width :])
        if not fits and len(row.filled) == 1 and is_word(row.cells[0]):
            notes.append(row)
        elif notes or not fits:
            raise _wrong_width([*notes, row][0], layout.width)
        if len(notes) > MOST_FOOTER_ROWS:
            raise _wrong_width(notes[0], layout.width)
        yield padded(row.cells, layout.width)


def _last_filled(row: Row) -> int:
    return max(number for number, cell in enumerate(row.cells, 1) if cell)


def _wrong_width(row: Row, width: int) -> InputError:
    return InputError(
        f"line {row.number:,} has {counted(len(row.cells), 'field')} but the table has {width}. "
        "Look for a missing cell, or a separator or decimal comma inside a value."
    )
