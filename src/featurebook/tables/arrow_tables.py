"""Read Parquet files and DataFrames, whose columns come with names and types."""

from collections.abc import Iterable
from contextlib import suppress

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from featurebook.errors import InputError
from featurebook.limits import check_size
from featurebook.tables.cells import Cells, ReadOptions, column_names
from featurebook.tables.compression import TableFile
from featurebook.tables.schema import locate_columns
from featurebook.tables.values import from_arrow, stored_text

UNITS = "units"  # the key of a DataFrame's `attrs` under which `read_table` leaves them
UNREADABLE = {
    pa.types.is_binary: "binary data",
    pa.types.is_large_binary: "binary data",
    pa.types.is_fixed_size_binary: "binary data",
    pa.types.is_binary_view: "binary data",
    pa.types.is_interval: "values of a special type",
    pa.types.is_nested: "lists or records",
}


def read_parquet(file: TableFile, options: ReadOptions) -> Cells:
    with file.open() as stream:
        # Spark's times wrap round after 2262 if they are read as nanoseconds.
        source = parquet.ParquetFile(stream, coerce_int96_timestamp_unit="us")
        check_size(source.metadata.num_rows, len(source.schema_arrow))
        return cells_from_arrow(source.read(), options)


def cells_from_arrow(table: pa.Table, options: ReadOptions) -> Cells:
    """The table's cells. A caller that keeps its own reference to `table` holds it twice."""
    header = table.column_names
    names = column_names(header, options)
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    stored = dict(zip(names, table.columns, strict=True))
    del table  # so that each column's memory is free once it is converted
    cells = _cells(((name, stored.pop(name)) for name in names), options)
    cells.header = header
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
    cells = _cells(((name, _to_arrow(frame.iloc[:, places[name]])) for name in wanted), options)
    cells.header = header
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


def _cells(stored: Iterable[tuple[str, pa.ChunkedArray]], options: ReadOptions) -> Cells:
    columns = {}
    unreadable = {}
    categories = []
    for name, cells in stored:
        if contents := _unreadable_contents(cells.type):
            unreadable[name] = contents
            columns[name] = pd.Series(pd.arrays.ArrowExtensionArray(cells))
        else:
            columns[name] = from_arrow(cells)
        if pa.types.is_dictionary(cells.type):
            categories.append(name)
    frame = pd.DataFrame(columns, copy=False)
    return Cells(frame, options, categories=categories, unreadable=unreadable)


def _unreadable_contents(kind: pa.DataType) -> str:
    if pa.types.is_dictionary(kind):
        return _unreadable_contents(kind.value_type)
    if isinstance(kind, pa.BaseExtensionType):
        return "values of a special type"
    return next((contents for test, contents in UNREADABLE.items() if test(kind)), "")
