"""Work out the layout of delimited text: its separator, its header and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv

from featurebook.tables.cells import LOOKS_NUMERIC, MISSING, NUMBER
from featurebook.errors import InputError
from featurebook.limits import check_size

Row = tuple[int, list[str]]  # the line's number, and its cells
csv.field_size_limit(1 << 24)


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(f"{NUMBER}|{LOOKS_NUMERIC}", cell))


def _is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and not _is_number(cell)


def _stands_out(value: float, cells: Sequence[str]) -> bool:
    """Whether a number is far outside its column's range, or whole above nothing but fractions."""
    below = np.array([float(cell) for cell in cells if re.fullmatch(NUMBER, cell)] or [value])
    far = abs(value - np.median(below)) > 3 * np.ptp(below) > 0
    return bool(far or (len(below) > 20 and value % 1 == 0 and np.all(below % 1)))


def _decimal_mark(columns: Collection[Sequence[str]]) -> str:
    """1,5 can only be a decimal comma. 1,500 or 1.500 alone could separate thousands."""

    def any_like(pattern: str, cells: Iterable[str]) -> bool:
        return any(re.fullmatch(f"[-−]?({pattern})", cell) for cell in cells)

    sure = r"\d+{0}(\d\d?|\d{{4,}})|0{0}\d+"
    if any_like(sure.format(","), chain(*columns)):
        return ","
    grouped = (any_like(r"\d{3}", c) and any_like(r"\d+\.\d{3}", c) for c in columns)
    return "," if any(grouped) and not any_like(sure.format(r"\."), chain(*columns)) else "."


class Delimited:
    """A text table in a file or in memory."""

    def __init__(self, source: Path | bytes) -> None:
        self.source = source
        self._survey()
        self.separator, self.head = max(map(self._try, "\t;|, "), key=self._regularity)
        if not self.head:
            raise InputError("the file is empty.")
        self.width = Counter(len(cells) for _, cells in self.head[::-1]).most_common(1)[0][0]
        check_size(self.lines - 1000, self.width)  # the allowance is for blank lines
        body = (cells for _, cells in self.head[1:] if len(cells) == self.width)
        self.columns = list(zip(*body, strict=True))
        votes = (sum(map(_is_number, c)) - sum(map(_is_word, c)) for c in self.columns)
        self.numeric = {i: self.columns[i] for i, vote in enumerate(votes) if vote > 0}
        self.decimal = "." if self.separator == "," else _decimal_mark(self.numeric.values())

    def _open(self) -> IO[bytes]:
        return io.BytesIO(self.source) if isinstance(self.source, bytes) else self.source.open("rb")

    def _survey(self) -> None:
        """Count lines without keeping them, and pick the block that shows the encoding."""
        self.lines, self.quoted, self.spaced_quotes, telling = 0, False, False, b""
        with self._open() as file:
            while block := file.read(1 << 18) + file.readline(1 << 22):
                self.lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
                if b'"' in block:
                    self.quoted = True
                    self.spaced_quotes |= b' "' in block or b' \0"' in block
                if not telling and not block.isascii():
                    telling = block.removesuffix(b"\n") if len(block) % 2 else block
                check_size(self.lines - 1000, 1)
        match = from_bytes(telling, threshold=10, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
        if match is None:
            raise InputError("this is not UTF-8, UTF-16 or Windows-1252 text.")
        self.encoding = match.encoding

    def rows(self, separator: str, strict: bool = True) -> Iterator[Row]:
        """The rows that hold anything, with their cells trimmed."""
        with io.TextIOWrapper(self._open(), self.encoding.replace("utf_8", "utf_8_sig")) as text:
            lines = (line.expandtabs().strip() for line in text) if separator == " " else text
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
            line = 0
            try:
                for row in reader:
                    breaks, cells = reader.line_num - line - 1, [cell.strip() for cell in row]
                    if strict and 0 < breaks * (len(row) - 1) <= "".join(row).count(separator):
                        raise csv.Error  # the cell holds whole rows
                    line = reader.line_num
                    if any(cells) and not (line == 1 and row[0].startswith("sep=")):
                        yield line, cells
            except csv.Error as error:
                raise InputError(
                    f"line {line + 1} has a quote that does not close on that row."
                ) from error

    def _try(self, separator: str) -> tuple[str, list[Row]]:
        return separator, list(islice(self.rows(separator, strict=False), 200))

    @staticmethod
    def _regularity(attempt: tuple[str, list[Row]]) -> float:
        widths = Counter(len(cells) for _, cells in attempt[1] if len(cells) > 1)
        share = max(widths.values(), default=0) / max(len(attempt[1]), 1)
        stray = sum(bool(re.search("[,;] |[,;]$", " ".join(cells))) for _, cells in attempt[1])
        return 0 if attempt[0] == " " and stray > len(attempt[1]) / 2 else share

    def header(self, named: bool) -> list[str] | None:
        """The column names, or None if the first row is data. Refuses what could be either."""
        (line, first), *body = self.head
        if not body:
            raise InputError("there is one line only: a header with no rows below it.")
        numeric = self.numeric
        text = {i: cells for i, cells in enumerate(self.columns) if i not in numeric and any(cells)}
        if len(first) <= max([*numeric, *text], default=0) or any(first[self.width :]):
            raise InputError(
                f"line {line} has {len(first)} field(s) but the table has {self.width}. If it is "
                "a title above the header, delete it; if it is the header, name every column."
            )
        if sum(map(bool, first)) == 1 and len(numeric) > 2:
            raise InputError(f"line {line} looks like a title above the table. Delete it.")
        words = [first[i] for i in numeric if _is_word(first[i])]
        numbers = [first[i] for i in numeric if _is_number(first[i])]
        second = [body[0][1][i] for i in numeric if i < len(body[0][1])]
        if not numbers and not any(map(_is_number, second)) and sum(map(_is_word, second)) > 1:
            raise InputError(
                f"lines {line} and {body[0][0]} both hold text above the numbers. Keep one header "
                "row, and delete the title, units row or second header row."
            )
        # Names can be numbers too, if they run in order: 0, 1, 2, or years, or wavelengths.
        plain = {i: float(first[i]) for i in numeric if re.fullmatch(NUMBER, first[i])}
        steps = np.sign(np.diff([*plain.values()]))
        series = 0 < abs(steps.sum()) == len(numbers) - 1 and not any(
            first[i] in text[i] for i in text
        )
        odd = series and sum(_stands_out(v, numeric[i]) for i, v in plain.items()) >= len(plain) / 2
        if (series and words) or odd or not numeric or len(words) >= max(len(numbers), 1):
            return (first + [""] * self.width)[: self.width]
        words += [first[i] for i, c in text.items() if series and len(set(c)) < len(c) / 4]
        if words and not named:
            raise InputError(
                f"line {line} mixes numbers with '{words[0]}', so it could be the header or a row. "
                "If it is a row, give --names. If it is the header, put a letter in each name."
            )
        return None

    def parse(self, has_header: bool, as_text: list[int], tidy: bool = False) -> pa.Table:
        """Arrow reads the file as it is where it can, and otherwise a tidied copy."""
        labels = dict.fromkeys(as_text, pa.dictionary(pa.int32(), pa.string()))
        # Naming the types that are plain to see halves the memory that Arrow needs.
        last = enumerate(self.head[-1][1])
        floats = {i: pa.float64() for i, cell in last if re.fullmatch(r"-?\d+[.,]\d+", cell)}
        skip, direct = self.head[0][0] - (not has_header), self.separator != " " and not tidy
        for types in [floats | labels, labels] * (direct and not self.spaced_quotes):
            with suppress(pa.ArrowInvalid), self._open() as file:
                table = self._read(file, types, self.separator, self.encoding, skip)
                # With fewer rows than lines, a stray quote may have swallowed some.
                if not self.quoted or table.num_rows + skip >= self.lines > 0:
                    return table
                break
        copy, rows = io.StringIO(), islice(self.rows(self.separator), has_header, None)
        csv.writer(copy).writerows(map(self._fit_width, rows))
        return self._read(io.BytesIO(copy.getvalue().encode()), labels, ",", "utf8", 0)

    def _read(self, file: IO[bytes], types: dict, separator: str, encoding: str, skip: int) -> Any:
        names = [str(i) for i in range(self.width)]
        read = arrow_csv.ReadOptions(column_names=names, skip_rows=skip, encoding=encoding)
        parse = arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=self.quoted)
        convert = arrow_csv.ConvertOptions(true_values=[], false_values=[])
        convert.column_types = {str(i): kind for i, kind in types.items()}
        convert.null_values = [*MISSING, *map(str.upper, MISSING), "NaN"]
        convert.decimal_point = self.decimal
        return arrow_csv.read_csv(file, read, parse, convert)

    def _fit_width(self, row: Row) -> list[str]:
        line, cells = row
        if len(cells) != self.width:
            filled = max(i for _, head in self.head for i, cell in enumerate(head) if cell) + 1
            if len(cells) < min(filled, self.width) or any(cells[self.width :]):
                raise InputError(
                    f"line {line} has {len(cells)} field(s) but the table has {self.width}. Look "
                    "for a missing cell, or a separator or decimal comma inside a value."
                )
        return (cells + [""] * self.width)[: self.width]
