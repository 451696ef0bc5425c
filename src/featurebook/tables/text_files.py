"""Go through a text file row by row, and find its separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
from bs4 import UnicodeDammit

from featurebook.errors import InputError
from featurebook.limits import check_size
from featurebook.parameters import AUTO
from featurebook.tables.cells import ReadOptions
from featurebook.tables.compression import TableFile
from featurebook.tables.head import HEAD_ROWS, Row, is_value

SEPARATORS = "\t;|, "  # of two that fit equally, the first: commas may be decimal marks
BLOCK_BYTES = 1 << 18
LONGEST_CELL = 1 << 24  # the csv module's own limit is too low for a column of documents
SPARE_LINES = 1000  # titles and blank lines do not count against the limit on rows

csv.field_size_limit(LONGEST_CELL)


class TextFile:
    """A delimited text file, and the `head` of it: its first rows that hold anything."""

    def __init__(self, file: TableFile, options: ReadOptions) -> None:
        text, self.encoding = _decode(_within_limit(file), options)
        self.content = text.encode()  # Arrow reads UTF-8
        self.lines = _line_feeds(self.content) + (not text.endswith("\n"))
        self._first_line = options.first_row
        heads = {separator: self._head(separator) for separator in SEPARATORS}
        self.separator = max(heads, key=lambda separator: _regularity(separator, heads[separator]))
        self.head = heads[self.separator]

    def _head(self, separator: str) -> list[Row]:
        filled = (row for row in self._rows(separator, strict=False) if row.filled)
        return list(islice(filled, HEAD_ROWS))

    def rows(self) -> Iterator[Row]:
        """The rows that are more than a blank line. A quote that swallows others is refused."""
        return self._rows(self.separator, strict=True)

    def _rows(self, separator: str, strict: bool) -> Iterator[Row]:
        whole = io.TextIOWrapper(io.BytesIO(self.content), "utf-8")
        text = islice(whole, self._first_line - 1, None)
        lines = (line.expandtabs().strip() for line in text) if separator == " " else text
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        line = self._first_line
        try:
            for raw in reader:
                next_line = self._first_line + reader.line_num
                if strict and next_line > line + 1 and _holds_rows(raw, separator):
                    raise _open_quote(line)
                is_hint_for_excel = line == 1 and any(raw) and raw[0].startswith("sep=")
                if raw and not is_hint_for_excel:
                    yield Row(line, [cell.strip() for cell in raw])
                line = next_line
        except csv.Error as error:
            raise _open_quote(line) from error


def _within_limit(file: TableFile) -> bytes:
    """The file's bytes. One with too many lines is refused before it can fill the memory."""
    content = io.BytesIO()
    lines = 0
    with file.open() as stream:
        while block := stream.read(BLOCK_BYTES):
            content.write(block)
            lines += _line_feeds(block)
            check_size(lines - SPARE_LINES, 1)
    if not content.tell():
        raise InputError("the file is empty.")
    return content.getvalue()


def _line_feeds(content: bytes) -> int:
    """NumPy counts several times faster than bytes.count."""
    cells = np.frombuffer(content, np.uint8)
    blocks = np.split(cells, range(BLOCK_BYTES, len(cells), BLOCK_BYTES))
    return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def _decode(content: bytes, options: ReadOptions) -> tuple[str, str]:
    """The text, and the encoding that it was read in."""
    asked = [] if options.encoding == AUTO else [options.encoding]
    usual = (options.known and options.known.encoding) or "windows-1252"
    decoded = UnicodeDammit(content, asked, user_encodings=["utf-8", usual])
    return decoded.unicode_markup or "", str(decoded.original_encoding)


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
    has_values = [any(is_value(field.strip()) for field in fields) for fields in lines]
    return all(has_values) or not any(has_values)


def _open_quote(line: int) -> InputError:
    return InputError(f"line {line} has a quote that does not close on that row.")
