"""Turn an Arrow table into cells, for any format whose columns come with names and types."""

import pandas as pd
import pyarrow as pa

from featurebook.tables.cells import Cells, ReadOptions, column_names
from featurebook.tables.values import from_arrow

UNREADABLE = {
    pa.types.is_binary: "binary data",
    pa.types.is_large_binary: "binary data",
    pa.types.is_fixed_size_binary: "binary data",
    pa.types.is_binary_view: "binary data",
    pa.types.is_time: "times of day",
    pa.types.is_duration: "durations",
    pa.types.is_nested: "lists or records",
}


def cells_from_arrow(table: pa.Table, options: ReadOptions) -> Cells:
    """The table's cells. A caller that keeps its own reference to `table` holds it twice."""
    names = column_names(table.column_names, options.names)
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    row_names = [name for name, own in zip(names, table.column_names, strict=True) if own in index]
    stored = dict(zip(names, table.columns, strict=True))
    del table  # so that each column's memory is free once it is converted
    columns = {}
    unreadable = {}
    for name in names:
        cells = stored.pop(name)
        contents = _unreadable_contents(cells.type)
        if contents:
            unreadable[name] = contents
            columns[name] = pd.Series(pd.arrays.ArrowExtensionArray(cells))
        else:
            columns[name] = from_arrow(cells)
    return Cells(pd.DataFrame(columns, copy=False), row_names=row_names, unreadable=unreadable)


def _unreadable_contents(kind: pa.DataType) -> str:
    if pa.types.is_dictionary(kind):
        return _unreadable_contents(kind.value_type)
    if isinstance(kind, pa.BaseExtensionType):
        return "values of a special type"
    return next((contents for test, contents in UNREADABLE.items() if test(kind)), "")
