"""Write a table as CSV or Parquet, a block of rows at a time."""

import csv
import io
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv
from pyarrow import parquet

from featurebook.names import unique_names
from featurebook.tables.numbers import PLAIN

PARQUET_SUFFIXES = (".parquet", ".pq")
FORMULA_START = r"^[-=+@\t\r]"
NEEDS_QUOTES = r'[,"\r\n]'
# Small enough to share a block among the cores, and large enough to be worth a thread's while.
CELLS_A_PIECE = 200_000
FEWEST_ROWS_A_PIECE = 500


def write_table(blocks: Iterable[pd.DataFrame], path: Path) -> None:
    """Write blocks of rows with the same columns, at full precision, without their index.

    The file is Parquet if its suffix says so, and otherwise CSV. In CSV, text that a spreadsheet
    would run as a formula gets a leading apostrophe. There must be at least one block.
    """
    tables = map(_to_arrow, blocks)
    first = next(tables)
    write = _write_parquet if path.suffix.lower() in PARQUET_SUFFIXES else _write_csv
    write(chain([first], tables), first.schema, path)


def _to_arrow(block: pd.DataFrame) -> pa.Table:
    columns = []
    for _, column in block.items():
        cells = pa.array(column, from_pandas=True)
        if pa.types.is_dictionary(cells.type):  # each block might number its levels differently
            cells = cells.cast(cells.type.value_type)
        columns.append(cells)
    return pa.table(columns, names=[str(name) for name in block.columns])


def _write_parquet(tables: Iterator[pa.Table], schema: pa.Schema, path: Path) -> None:
    # Floats do not shrink, so compressing them only takes time.
    options = {"use_dictionary": False, "compression": "none"}
    with path.open("wb") as file, parquet.ParquetWriter(file, schema, **options) as writer:
        for table in tables:
            writer.write_table(table.cast(schema))


def _write_csv(tables: Iterator[pa.Table], schema: pa.Schema, path: Path) -> None:
    header = io.StringIO()
    names = unique_names(_neutralise(pa.array(schema.names)).to_pylist())
    csv.writer(header, lineterminator="\n").writerow(names)
    rows = max(CELLS_A_PIECE // len(names), FEWEST_ROWS_A_PIECE)
    # Turning numbers into text is the slow step, and Arrow does it on one core at a time.
    with path.open("wb") as file, ThreadPoolExecutor(os.cpu_count()) as pool:
        file.write(header.getvalue().encode())
        # Each block is written a turn late, so the threads work while the next one is computed.
        earlier: Iterable[pa.Buffer] = []
        for table in tables:
            pieces = (table.slice(start, rows) for start in range(0, table.num_rows, rows))
            started = pool.map(_csv_lines, pieces)
            file.writelines(earlier)
            earlier = started
        file.writelines(earlier)


def _csv_lines(table: pa.Table) -> pa.Buffer:
    columns = [_for_csv(cells) for cells in table.columns]
    quoting = "needed" if any(map(_needs_quotes, columns)) else "none"  # for all text, or for none
    options = arrow_csv.WriteOptions(include_header=False, quoting_style=quoting)
    lines = pa.BufferOutputStream()
    arrow_csv.write_csv(pa.table(columns, names=table.column_names), lines, options)
    return lines.getvalue()


def _for_csv(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if _is_text(cells):
        return _neutralise(cells)
    if pa.types.is_float64(cells.type):
        # Zero times a negative number would be written as -0. Adding zero drops that sign.
        return pc.add(cells, 0.0)
    return cells


def _is_text(cells: pa.ChunkedArray) -> bool:
    return pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)


def _needs_quotes(cells: pa.ChunkedArray) -> bool:
    return _is_text(cells) and bool(pc.any(pc.match_substring_regex(cells, NEEDS_QUOTES)).as_py())


def _neutralise(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Put an apostrophe before text that a spreadsheet would run. A number such as -1 is safe."""
    starts_like_formula = pc.match_substring_regex(text, FORMULA_START)
    if not pc.any(starts_like_formula).as_py():
        return text
    is_formula = pc.and_not(starts_like_formula, pc.match_substring_regex(text, f"^(?:{PLAIN})$"))
    return pc.if_else(is_formula, pc.utf8_replace_slice(text, 0, 0, "'"), text)
