"""Read delimited text. Arrow reads the file as it is where it can, and otherwise a tidied copy."""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from featurebook.limits import MAX_CLASSES, check_size
from featurebook.names import fold
from featurebook.tables.cells import Cells, ReadOptions, column_names
from featurebook.tables.compression import TableFile
from featurebook.tables.head import Row, is_word, padded
from featurebook.tables.layout import Layout, find_layout, wrong_width
from featurebook.tables.margins import MOST_FOOTER_ROWS, trim
from featurebook.tables.numbers import EITHER_WAY, Mark
from featurebook.tables.text_files import SPARE_LINES, TextFile
from featurebook.tables.values import GAPS, from_arrow
from featurebook.wording import counted

MARK_CHARACTERS: dict[Mark, str] = {"point": ".", "comma": ","}
SAMPLED_ROWS = 20  # enough to see how numbers are written, and quick on a wide table
BLOCK_BYTES = 1 << 22  # Arrow needs a row to fit in one
Parsed = tuple[pa.Table, Callable[[int], int]]  # with the way from a row to its line


class Plan(NamedTuple):
    """What Arrow is told about the columns."""

    names: list[str]
    decimal: Mark
    fractions: Counter[str]  # the columns of plain fractions, by how many cells show that mark


def read_delimited(file: TableFile, options: ReadOptions) -> Cells:
    text = TextFile(file, options)
    layout = find_layout(text.head, options, "line")
    check_size(text.lines - SPARE_LINES, len(layout.header))
    plan = _plan(layout, options)
    notes = list(layout.notes)
    if not text.encoding.startswith("utf") and text.encoding != options.encoding:
        notes.append(f"The text is read as {text.encoding}. If letters look wrong, set `encoding`.")
    cells = Cells(pd.DataFrame(), options, layout.header, notes=notes, separator=text.separator)
    # In a later file, a row of bare separators still needs its prediction.
    keeps_empty = options.known is not None
    parsed = _read_directly(text, plan, layout, keeps_empty)
    table, line_of = parsed or _read_tidied(text, plan, layout, keeps_empty, notes)
    cells.place = lambda row: f"line {line_of(row):,}"
    if pa.float64() in table.schema.types:
        cells.marks[plan.decimal] = plan.fractions.total()

    stored = dict(zip(plan.names, table.columns, strict=True))
    del text, parsed, table  # so that each column's memory is free once it is converted
    cells.frame = pd.DataFrame({n: from_arrow(stored.pop(n)) for n in plan.names}, copy=False)
    pa.default_memory_pool().release_unused()
    return trim(cells)


def _plan(layout: Layout, options: ReadOptions) -> Plan:
    names = column_names(layout.header, options)
    columns = zip(*(padded(row.cells, len(names)) for row in layout.body), strict=True)
    known = options.known.columns if options.known else ()
    grouped = [column.name for column in known if column.thousands]  # 1.234 may be no fraction
    as_typed = set(map(fold, [*options.as_typed, *grouped]))
    targets = set(map(fold, options.targets))
    sample = {}
    for name, cells in zip(names, columns, strict=True):
        may_be_classes = fold(name) in targets and len(set(cells)) <= 2 * MAX_CLASSES
        if fold(name) not in as_typed and not may_be_classes:
            sample[name] = cells[:SAMPLED_ROWS]
    plans = [
        Plan(names, mark, +Counter({name: _count_proofs(sample[name], mark) for name in sample}))
        for mark in ([options.mark] if options.mark else MARK_CHARACTERS)
    ]
    return max(plans, key=lambda plan: plan.fractions.total())


def _count_proofs(cells: Sequence[str], mark: Mark) -> int:
    """How many cells can only be fractions with this mark, if all are plain numbers."""
    character = MARK_CHARACTERS[mark]
    plain = re.compile(rf"-?[0-9]*[{character}]?[0-9]+([eE][-+]?[0-9]+)?")
    filled = [cell for cell in cells if cell not in GAPS]
    if not all(map(plain.fullmatch, filled)):
        return 0
    return sum(character in cell and not re.fullmatch(EITHER_WAY, cell) for cell in filled)


def _read_directly(text: TextFile, plan: Plan, layout: Layout, keeps_empty: bool) -> Parsed | None:
    """None if the file has some untidiness that Arrow would refuse or misread."""
    first = layout.body[0].number
    has_quotes = b'"' in text.content
    may_start_empty = keeps_empty and first > layout.after + 1
    if text.separator == " " or may_start_empty or (has_quotes and b' "' in text.content):
        return None
    parse = arrow_csv.ParseOptions(delimiter=text.separator, newlines_in_values=has_quotes)
    try:
        table = _parse(text.content, plan, first - 1, parse)
    except pa.ArrowInvalid:
        return None
    if _has_empty_rows(table):  # only the text can tell bare separators from a row of NA
        return None
    if table.num_rows + first - 1 == text.lines:
        return table, lambda row: first + row
    words = (cells for cells in table.columns if has_quotes and cells.type != pa.float64())
    if any(pc.any(pc.match_substring_regex(cells, "[\r\n]")).as_py() for cells in words):
        return None  # a stray quote may have swallowed some rows

    def line_of(row: int) -> int:
        return next(islice((r.number for r in text.rows() if r.number >= first), row, None))

    return table, line_of


def _parse(content: bytes, plan: Plan, skip: int, parse: arrow_csv.ParseOptions) -> pa.Table:
    read = arrow_csv.ReadOptions(skip_rows=skip, column_names=plan.names, block_size=BLOCK_BYTES)
    convert = arrow_csv.ConvertOptions(
        null_values=sorted(GAPS),
        strings_can_be_null=True,
        decimal_point=MARK_CHARACTERS[plan.decimal],
    )
    all_text = dict.fromkeys(plan.names, pa.large_string())
    if plan.fractions:
        # Reading fractions as such takes a third of the memory, but one odd cell rules it out.
        convert.column_types = all_text | dict.fromkeys(plan.fractions, pa.float64())
        with suppress(pa.ArrowInvalid):
            return arrow_csv.read_csv(pa.BufferReader(content), read, parse, convert)
    convert.column_types = all_text
    return arrow_csv.read_csv(pa.BufferReader(content), read, parse, convert)


def _has_empty_rows(table: pa.Table) -> bool:
    is_empty = pa.scalar(True)
    for cells in sorted(table.columns, key=lambda cells: cells.null_count):
        is_empty = pc.and_(is_empty, cells.is_null())
        if not pc.any(is_empty).as_py():
            return False
    return True


def _read_tidied(
    text: TextFile, plan: Plan, layout: Layout, keeps_empty: bool, notes: list[str]
) -> Parsed:
    copy = io.StringIO()
    writer = csv.writer(copy)
    numbers = array("q")
    empty: list[Row] = []
    for row in _fitting_rows(text, layout):
        if any(row.cells):
            for number, cells in (*empty, row):
                writer.writerow(padded(cells, len(plan.names)))
                numbers.append(number)
            empty = []
        elif keeps_empty and len(row.cells) >= min(2, len(plan.names)):
            empty.append(row)
    if empty:
        notes.append(f"The table is read without {counted(len(empty), 'empty row')} at its end.")
    parse = arrow_csv.ParseOptions(newlines_in_values=True)
    return _parse(copy.getvalue().encode(), plan, 0, parse), numbers.__getitem__


def _fitting_rows(text: TextFile, layout: Layout) -> Iterator[Row]:
    """The rows of the body. Only a note at the foot may be narrower than the table."""
    width = len(layout.header)
    sample = [row.cells[:width] for row in text.head if row.number >= layout.after]
    needed = max(place for cells in sample for place, cell in enumerate(cells, 1) if cell)
    notes: list[Row] = []
    for row in text.rows():
        if row.number <= layout.after:
            continue
        fits = len(row.cells) >= needed and not any(row.cells[width:])
        if not fits and len(row.filled) == 1 and is_word(row.cells[0]):
            notes.append(row)
        elif any(row.cells) and (notes or not fits):
            raise wrong_width([*notes, row][0], width)
        if len(notes) > MOST_FOOTER_ROWS:
            raise wrong_width(notes[0], width)
        yield row
