"""Go through a text file row by row, and find its encoding and its separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
from charset_normalizer import from_bytes

from featurebook.errors import InputError
from featurebook.limits import check_size
from featurebook.tables.compression import TableFile
from featurebook.tables.head import HEAD_ROWS, Row, is_value

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# The library's measure of garbled text. Its default, 0.2, is made for prose and turns down a lone
# é or − among numbers. Cyrillic, Greek and Japanese, misread as Windows-1252, score above 1.
MOST_CHAOS = 1.0
SEPARATORS = "\t;|, "  # of two that fit equally, the first: commas may be decimal marks
BLOCK_BYTES = 1 << 18
LONGEST_LINE = 1 << 22
LONGEST_CELL = 1 << 24  # the csv module's own limit is too low for a column of documents
SPARE_LINES = 1000  # titles and blank lines do not count against the limit on rows

csv.field_size_limit(LONGEST_CELL)


class TextFile:
    """A delimited text file. Creating one passes over the file once, and keeps only its head.

    Parameters
    ----------
    file : TableFile

    Attributes
    ----------
    encoding, separator : str
    head : list of Row
        The first rows that hold anything.
    lines : int
        How many lines the file has, going by its line feeds.
    has_quotes, has_spaced_quotes : bool
        Whether any double quote appears, and whether any follows a space.
    """

    def __init__(self, file: TableFile) -> None:
        self.file = file
        self.lines = 0
        self.has_quotes = False
        self.has_spaced_quotes = False
        self.encoding = _encoding_of(self._survey())
        heads = {separator: self._head(separator) for separator in SEPARATORS}
        self.separator = max(heads, key=lambda separator: _regularity(separator, heads[separator]))
        self.head = heads[self.separator]
        if not self.head:
            raise InputError("the file is empty.")

    def _survey(self) -> bytes:
        """Count lines and look for quotes. Returns the first block that is not plain ASCII."""
        telling = b""
        last_byte = b"\n"
        with self.file.open() as stream:
            while block := stream.read(BLOCK_BYTES) + stream.readline(LONGEST_LINE):
                # NumPy counts several times faster than bytes.count.
                self.lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
                self.check_size(1)
                if b'"' in block:
                    self.has_quotes = True
                    self.has_spaced_quotes |= b' "' in block or b' \0"' in block
                if not telling and not block.isascii():
                    # In UTF-16, a line's last byte comes after its newline.
                    telling = block.removesuffix(b"\n") if len(block) % 2 else block
                last_byte = block[-1:]
        if last_byte != b"\n":
            self.lines += 1
        return telling

    def check_size(self, columns: int) -> None:
        """Refuse a file that is past a limit, before any of it is parsed."""
        check_size(self.lines - SPARE_LINES, columns)

    def _head(self, separator: str) -> list[Row]:
        return list(islice(self._rows(separator, strict=False), HEAD_ROWS))

    def rows(self) -> Iterator[Row]:
        """The rows that hold anything. A quote that swallows other rows is refused."""
        return self._rows(self.separator, strict=True)

    def _rows(self, separator: str, strict: bool) -> Iterator[Row]:
        encoding = self.encoding.replace("utf_8", "utf_8_sig")
        with self.file.open() as stream, io.TextIOWrapper(stream, encoding) as text:
            lines = (line.expandtabs().strip() for line in text) if separator == " " else text
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
            line = 1
            try:
                for raw in reader:
                    if strict and reader.line_num > line and _holds_rows(raw, separator):
                        raise _open_quote(line)
                    cells = [cell.strip() for cell in raw]
                    is_hint_for_excel = line == 1 and any(raw) and raw[0].startswith("sep=")
                    if any(cells) and not is_hint_for_excel:
                        yield Row(line, cells)
                    line = reader.line_num + 1
            except csv.Error as error:
                raise _open_quote(line) from error


def _encoding_of(sample: bytes) -> str:
    """The first of the encodings that the bytes make sense in."""
    matches = from_bytes(sample, cp_isolation=ENCODINGS, threshold=MOST_CHAOS)
    if not matches:
        raise InputError("this is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    return min((match.encoding for match in matches), key=ENCODINGS.index)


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
