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
# Small enough to share a block among the cores, and large enough to be worth a thread's while.
CELLS_A_PIECE = 200_000
FEWEST_ROWS_A_PIECE = 500


def suffix_like(path: Path) -> str:
    """The suffix of what is written for a table: Parquet for Parquet, and otherwise CSV."""
    return ".parquet" if path.suffix.lower() in PARQUET_SUFFIXES else ".csv"


def write_table(blocks: Iterable[pd.DataFrame], path: Path) -> None:
    """Write blocks of rows with the same columns, at full precision, without their index.

    The file is Parquet if its suffix says so, and otherwise CSV. In CSV, text that a spreadsheet
    would run as a formula gets a leading apostrophe. There must be at least one block.
    """
    tables = map(_to_arrow, blocks)
    first = next(tables)
    if suffix_like(path) == ".csv":
        _write_csv(chain([first], tables), first.column_names, path)
        return
    # Floats do not shrink, so compressing them only takes time.
    options = {"use_dictionary": False, "compression": "none"}
    with path.open("wb") as file, parquet.ParquetWriter(file, first.schema, **options) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))


def _to_arrow(block: pd.DataFrame) -> pa.Table:
    columns = [pa.array(column, from_pandas=True) for _, column in block.items()]
    # Each block might number its levels differently.
    plain = [c.cast(c.type.value_type) if pa.types.is_dictionary(c.type) else c for c in columns]
    return pa.table(plain, names=[str(name) for name in block.columns])


def _write_csv(tables: Iterator[pa.Table], names: list[str], path: Path) -> None:
    header = io.StringIO()
    names = unique_names(_neutralise(pa.array(names)).to_pylist())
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
    table = pa.table(list(map(_for_csv, table.columns)), names=table.column_names)
    try:  # Arrow quotes all text or none, and refuses none where some needs it
        return _written(table, "none")
    except pa.ArrowInvalid:
        return _written(table, "needed")


def _written(table: pa.Table, quoting: str) -> pa.Buffer:
    options = arrow_csv.WriteOptions(include_header=False, quoting_style=quoting)
    arrow_csv.write_csv(table, lines := pa.BufferOutputStream(), options)
    return lines.getvalue()


def _for_csv(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if cells.type == pa.float64():
        return pc.add(cells, 0.0)  # or zero times a negative number is written as -0
    return _neutralise(cells) if cells.type in (pa.string(), pa.large_string()) else cells


def _neutralise(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Put an apostrophe before text that a spreadsheet would run. A number such as -1 is safe."""
    starts_like_formula = pc.match_substring_regex(text, FORMULA_START)
    if not pc.any(starts_like_formula).as_py():
        return text
    is_formula = pc.and_not(starts_like_formula, pc.match_substring_regex(text, f"^(?:{PLAIN})$"))
    return pc.if_else(is_formula, pc.utf8_replace_slice(text, 0, 0, "'"), text)
