"""Read Parquet files and DataFrames, whose columns come with names and types."""

from collections.abc import Iterable
from contextlib import suppress
from typing import IO

import pandas as pd
import pyarrow as pa
from pandas.arrays import ArrowExtensionArray
from pyarrow import parquet

from featurebook.errors import InputError
from featurebook.limits import check_size
from featurebook.tables.cells import Cells, ReadOptions, column_names
from featurebook.tables.schema import locate_columns
from featurebook.tables.values import from_arrow, stored_text

UNITS = "units"  # the key of a DataFrame's `attrs` under which `read_table` leaves them
BINARY = (pa.binary(), pa.large_binary(), pa.binary_view())
Columns = Iterable[tuple[str, pa.ChunkedArray]]


def read_parquet(stream: IO[bytes], options: ReadOptions) -> Cells:
    # Spark's times wrap round after 2262 if they are read as nanoseconds.
    source = parquet.ParquetFile(stream, coerce_int96_timestamp_unit="us")
    header = source.schema_arrow.names
    check_size(source.metadata.num_rows, len(header))
    names = column_names(header, options)
    stored = dict(zip(names, source.read().columns, strict=True))
    # Each column's memory is free once it is converted.
    cells = _cells(((name, stored.pop(name)) for name in names), options, header)
    index = (source.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    cells.row_names = [name for name, own in zip(names, header, strict=True) if own in index]
    return cells


def cells_from_frame(frame: pd.DataFrame, options: ReadOptions) -> Cells:
    """A DataFrame's cells. Its index counts as a column if it has a name or holds dates."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame, not {type(frame).__name__}.")
    check_size(*frame.shape)
    index = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if index or (isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None):
        frame = frame.reset_index(index or None)
    header = [str(name) for name in frame.columns]
    if len(set(header)) < len(header):
        raise InputError(f"Two columns are called '{max(header, key=header.count)}'. Rename one.")
    names = column_names(header, options)
    wanted = locate_columns(options.known.all_names if options.known else names, names).values()
    places = {name: place for place, name in enumerate(names)}
    cells = _cells(((n, _to_arrow(frame.iloc[:, places[n]])) for n in wanted), options, header)
    cells.row_names = names[: len(index)]
    units = frame.attrs.get(UNITS)
    if isinstance(units, dict):
        cells.units = {n: units[own] for n, own in zip(names, header, strict=True) if own in units}
    return cells


def _to_arrow(column: pd.Series) -> pa.ChunkedArray:
    if not isinstance(column.dtype, pd.PeriodDtype | pd.IntervalDtype):
        with suppress(pa.ArrowException, TypeError, OverflowError):  # the cells are of mixed types
            cells = pa.chunked_array(pa.array(column, from_pandas=True))
            if not (pa.types.is_dictionary(cells.type) and _unreadable_contents(cells.type)):
                return cells
    text = column.astype(object).map(stored_text, na_action="ignore")
    return pa.chunked_array(pa.array(text, pa.large_string(), from_pandas=True))


def _cells(stored: Columns, options: ReadOptions, header: list[str]) -> Cells:
    cells = Cells(pd.DataFrame(), options, header)
    columns = {}
    for name, values in stored:
        if contents := _unreadable_contents(values.type):
            cells.unreadable[name] = contents
        columns[name] = pd.Series(ArrowExtensionArray(values)) if contents else from_arrow(values)
        if pa.types.is_dictionary(values.type):
            cells.categories.append(name)
    cells.frame = pd.DataFrame(columns, copy=False)
    return cells


def _unreadable_contents(kind: pa.DataType) -> str:
    if pa.types.is_dictionary(kind):
        return _unreadable_contents(kind.value_type)
    if isinstance(kind, pa.BaseExtensionType) or pa.types.is_interval(kind):
        return "values of a special type"
    if kind in BINARY or pa.types.is_fixed_size_binary(kind):
        return "binary data"
    return "lists or records" if pa.types.is_nested(kind) else ""
