"""Read delimited text. Arrow reads the file as it is where it can, and otherwise a tidied copy."""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from bs4 import UnicodeDammit
from pyarrow import csv as arrow_csv

from featurebook.errors import InputError
from featurebook.limits import MAX_CLASSES, check_size
from featurebook.names import fold
from featurebook.parameters import AUTO
from featurebook.tables.cells import WITHOUT, Cells, ReadOptions
from featurebook.tables.layout import HEAD_ROWS, Layout, Row, is_value, is_word
from featurebook.tables.margins import MOST_FOOTER_ROWS, trim
from featurebook.tables.numbers import EITHER_WAY, Mark
from featurebook.tables.values import GAPS, from_arrow
from featurebook.wording import counted

SEPARATORS = "\t;|, "  # of two that fit equally, the first: commas may be decimal marks
MARK_CHARACTERS: dict[Mark, str] = {"point": ".", "comma": ","}
SAMPLED_ROWS = 20  # enough to see how numbers are written, and quick on a wide table
BLOCK_BYTES = 1 << 22  # Arrow needs a row to fit in one
SPARE_LINES = 1000  # titles and blank lines do not count against the limit on rows
OPEN_QUOTE = "line {:,} has a quote that does not close on that row."
Parsed = tuple[pa.Table, Callable[[int], int]]  # with the way from a row to its line

csv.field_size_limit(BLOCK_BYTES)  # its own limit is too low for a column of documents


def read_delimited(stream: IO[bytes], options: ReadOptions) -> Cells:
    text = TextFile(stream, options)
    table, line_of = text.read_directly() or text.read_tidied()
    cells = Cells(pd.DataFrame(), options, text.layout.header, notes=text.notes)
    cells.place = lambda row: f"line {line_of(row):,}"
    cells.separator = text.separator
    if pa.float64() in table.schema.types:
        cells.marks[text.mark] = text.fractions.total()
    stored = dict(zip(table.column_names, table.columns, strict=True))
    del text, table  # so that each column's memory is free once it is converted
    cells.frame = pd.DataFrame({n: from_arrow(stored.pop(n)) for n in list(stored)}, copy=False)
    pa.default_memory_pool().release_unused()
    return trim(cells)


class TextFile:
    """A text file, and what its first rows show: the separator, the layout and the decimal mark."""

    def __init__(self, stream: IO[bytes], options: ReadOptions) -> None:
        self._options = options
        content, self._lines = _within_limit(stream)
        asked = [] if options.encoding == AUTO else [options.encoding]
        usual = (options.known and options.known.encoding) or "windows-1252"
        decoded = UnicodeDammit(content, asked, user_encodings=["utf-8", usual])
        text, used = decoded.unicode_markup or "", str(decoded.original_encoding)
        is_ascii = content.isascii() and len(text) == len(content)
        self._content = content if is_ascii else text.encode()  # Arrow reads UTF-8
        heads = {separator: self._head(separator) for separator in SEPARATORS}
        self.separator = max(heads, key=lambda separator: _regularity(separator, heads[separator]))
        self.layout = Layout(heads[self.separator], options, "line")
        check_size(self._lines - SPARE_LINES, len(self.layout.names))
        self.notes = self.layout.notes
        if not used.startswith("utf") and used != options.encoding:
            self.notes.append(f"The text is read as {used}. If letters look wrong, set `encoding`.")
        proofs = {mark: self._proofs(mark) for mark in MARK_CHARACTERS}
        self.mark = options.mark or max(proofs, key=lambda mark: proofs[mark].total())
        self.fractions = proofs[self.mark]

    def _head(self, separator: str) -> list[Row]:
        filled = (row for row in self._rows(separator, strict=False) if row.filled)
        return list(islice(filled, HEAD_ROWS))

    def _rows(self, separator: str, strict: bool = True) -> Iterator[Row]:
        """The rows that are more than a blank line. A quote that swallows others is refused."""
        first = line = self._options.first_row
        text = islice(io.TextIOWrapper(io.BytesIO(self._content), "utf-8"), first - 1, None)
        lines = (line.expandtabs().strip() for line in text) if separator == " " else text
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        try:
            for raw in reader:
                if strict and first + reader.line_num > line + 1 and _holds_rows(raw, separator):
                    raise InputError(OPEN_QUOTE.format(line))
                if raw and not (line == 1 and raw[0].startswith("sep=")):  # a hint for Excel
                    yield Row(line, [cell.strip() for cell in raw])
                line = first + reader.line_num
        except csv.Error as error:
            if strict:  # under a wrong separator, any quote may seem to run on
                raise InputError(OPEN_QUOTE.format(line)) from error

    def _proofs(self, mark: Mark) -> Counter[str]:
        """The columns of plain fractions, each with how many of its cells allow only this mark."""
        options, names = self._options, self.layout.names
        known = options.known.columns if options.known else ()
        grouped = [column.name for column in known if column.thousands]  # 1.234 may be no fraction
        as_typed = options.as_typed | set(map(fold, grouped))
        columns = zip(*(row.padded(len(names)) for row in self.layout.body), strict=True)
        # With no comma inside any cell, and nothing like 1.234.567, 1.234 is a fraction.
        head = " ".join(cell for row in self.layout.body for cell in row.cells)
        has_no_commas = self.separator == "," and b'"' not in self._content
        is_sure = has_no_commas and not options.known and not re.search(r"\.[0-9]{3}\.", head)
        proofs: Counter[str] = Counter()
        for name, cells in zip(names, columns, strict=True):
            may_be_classes = fold(name) in options.targets and len(set(cells)) <= 2 * MAX_CLASSES
            if fold(name) not in as_typed and not may_be_classes:
                proofs[name] = _count_proofs(cells[:SAMPLED_ROWS], MARK_CHARACTERS[mark], is_sure)
        return +proofs

    def read_directly(self) -> Parsed | None:
        """None if the file has some untidiness that Arrow would refuse or misread."""
        first = self.layout.body[0].number
        has_quotes = b'"' in self._content
        may_start_empty = self._options.known and first > self.layout.after + 1
        if self.separator == " " or may_start_empty or (has_quotes and b' "' in self._content):
            return None
        try:
            table = self._parse(self._content, first - 1, self.separator, has_quotes)
        except pa.ArrowInvalid:
            return None
        if pc.any(reduce(pc.and_, map(pc.is_null, table.columns))).as_py():
            return None  # only the text can tell bare separators from a row of NA
        if table.num_rows + first - 1 == self._lines:
            return table, lambda row: first + row
        words = (cells for cells in table.columns if has_quotes and cells.type != pa.float64())
        if any(pc.any(pc.match_substring_regex(cells, "[\r\n]")).as_py() for cells in words):
            return None  # a stray quote may have swallowed some rows
        return table, self._line_of

    def _line_of(self, position: int) -> int:
        lines = (row.number for row in self._rows(self.separator))
        return next(islice((n for n in lines if n >= self.layout.body[0].number), position, None))

    def read_tidied(self) -> Parsed:
        width = len(self.layout.names)
        copy = io.StringIO()
        writer = csv.writer(copy)
        numbers = array("q")
        empty: list[Row] = []
        for row in self._fitting_rows(width):
            if any(row.cells):
                for kept in (*empty, row):
                    writer.writerow(kept.padded(width))
                    numbers.append(kept.number)
                empty = []
            # In a later file, a row of bare separators still needs its prediction.
            elif self._options.known and len(row.cells) >= min(2, width):
                empty.append(row)
        if empty:
            self.notes.append(f"{WITHOUT} {counted(len(empty), 'empty row')} at its end.")
        return self._parse(copy.getvalue().encode(), 0, ",", True), numbers.__getitem__

    def _fitting_rows(self, width: int) -> Iterator[Row]:
        """The rows of the body. Only a note at the foot may be narrower than the table."""
        sample = [self.layout.header, *(row.cells[:width] for row in self.layout.body)]
        needed = max(place for cells in sample for place, cell in enumerate(cells, 1) if cell)
        notes: list[Row] = []
        for row in self._rows(self.separator):
            if row.number <= self.layout.after:
                continue
            fits = len(row.cells) >= needed and not any(row.cells[width:])
            if not fits and len(row.filled) == 1 and is_word(row.cells[0]):
                notes.append(row)
            elif any(row.cells) and (notes or not fits):
                raise [*notes, row][0].wrong_width(width)
            if len(notes) > MOST_FOOTER_ROWS:
                raise notes[0].wrong_width(width)
            yield row

    def _parse(self, content: bytes, skip: int, separator: str, has_quotes: bool) -> pa.Table:
        names = self.layout.names
        read = arrow_csv.ReadOptions(skip_rows=skip, column_names=names, block_size=BLOCK_BYTES)
        parse = arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes)
        convert = arrow_csv.ConvertOptions(null_values=sorted(GAPS), strings_can_be_null=True)
        convert.decimal_point = MARK_CHARACTERS[self.mark]
        all_text = dict.fromkeys(names, pa.large_string())
        if self.fractions:
            # Reading fractions as such takes a third of the memory, but one odd cell rules it out.
            convert.column_types = all_text | dict.fromkeys(self.fractions, pa.float64())
            with suppress(pa.ArrowInvalid):
                return arrow_csv.read_csv(pa.BufferReader(content), read, parse, convert)
        convert.column_types = all_text
        return arrow_csv.read_csv(pa.BufferReader(content), read, parse, convert)


def _within_limit(stream: IO[bytes]) -> tuple[bytes, int]:
    """The bytes, and how many lines they hold. Too many are refused before they fill the memory."""
    content = io.BytesIO()
    lines = 0
    while block := stream.read(BLOCK_BYTES):
        content.write(block)
        lines += block.count(b"\n")
        check_size(lines - SPARE_LINES, 1)
    if not content.tell():
        raise InputError("the file is empty.")
    return content.getvalue(), lines + (not content.getvalue().endswith(b"\n"))


def _regularity(separator: str, head: list[Row]) -> float:
    """The share of rows that a separator splits into the commonest number of cells."""
    widths = Counter(len(row.cells) for row in head if len(row.cells) > 1)
    share = max(widths.values(), default=0) / max(len(head), 1)
    if separator == " ":
        after_separators = sum(bool(re.search("[,;]( |$)", " ".join(row.cells))) for row in head)
        if after_separators > len(head) / 2 or share <= 1 / 2:
            return 0
    return share


def _holds_rows(cells: list[str], separator: str) -> bool:
    """Whether the lines of a row are each a row of the table, rather than, say, an address."""
    lines = [line.split(separator) for line in separator.join(cells).split("\n") if line]
    if any(len(fields) != len(cells) for fields in lines):
        return False
    return len({any(is_value(field.strip()) for field in fields) for fields in lines}) == 1


def _count_proofs(cells: Sequence[str], mark: str, is_sure: bool) -> int:
    """How many cells can only be fractions with this mark, if all are plain numbers."""
    filled = [cell for cell in cells if cell not in GAPS]
    if not all(re.fullmatch(rf"-?[0-9]*[{mark}]?[0-9]+([eE][-+]?[0-9]+)?", c) for c in filled):
        return 0
    return sum(mark in cell and (is_sure or not re.fullmatch(EITHER_WAY, cell)) for cell in filled)
