"""Read a table from a text, Excel or Parquet file."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from python_calamine import CalamineError

from featurebook.tables.cells import clean_column
from featurebook.tables.delimited import Delimited
from featurebook.errors import InputError
from featurebook.limits import check_size
from featurebook.names import fold, unique_names
from featurebook.parameters import check, locate

CLASS_NAMES = ("class", "label", "target")
EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")


def read_table(
    path: str | Path, names: Sequence[str] = (), labels: Sequence[str] = CLASS_NAMES
) -> pd.DataFrame:
    """Read CSV, TSV, space-aligned text, Excel (its largest sheet) or Parquet, or raise InputError.

    `names` replaces the column names. The columns in `labels` may mix words and numbers.
    """
    file, names, folded = locate(str(path)), check("names", names), {fold(n) for n in labels}
    try:
        reader = _read_parquet if file.suffix.lower() in PARQUET else _read_text
        frame = reader(file, names, folded)
        check_size(*frame.shape)
        if frame.empty:
            raise InputError("there is a header with no rows below it.")
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    except (OSError, ValueError, pa.ArrowException, CalamineError) as error:
        raise InputError(f"{file.name} cannot be read as a table: {error}") from error
    return frame


def _column_names(header: Sequence[str], names: Sequence[str]) -> list[str]:
    if names and (len(names) > len(header) or any(header[len(names) :])):
        raise InputError(f"{len(names)} names were given for {len(header)} columns.")
    chosen = enumerate([*names, *header[len(names) :]], 1)
    return unique_names(name.strip() or f"column_{number}" for number, name in chosen)


def _read_parquet(file: Path, names: Sequence[str], labels: set[str]) -> pd.DataFrame:
    with file.open("rb") as stream:
        source = parquet.ParquetFile(stream)
        check_size(source.metadata.num_rows, len(source.schema_arrow))
        table = source.read()
    columns = {}
    for name, column in zip(_column_names(table.column_names, names), table.columns, strict=True):
        columns[name] = clean_column(
            column, name, fold(name) in labels, ".", lambda i: f"row {i + 1}"
        )
    return pd.DataFrame(columns, copy=False)


def _read_text(file: Path, names: Sequence[str], labels: set[str]) -> pd.DataFrame:
    if file.suffix.lower() in EXCEL:
        options = {"header": None, "dtype": object, "na_filter": False, "engine": "calamine"}
        sheets = pd.read_excel(file, sheet_name=None, **options)
        sheet = max(sheets, key=lambda name: sheets[name].size)
        attrs = {"sheet": f" (sheet {sheet})"} if len(sheets) > 1 else {}
        text = Delimited(sheets[sheet].to_csv(header=False, index=False).encode())
    else:
        text, attrs = Delimited(file), {}
    header = text.header(named=bool(names))
    titles = _column_names(header or [""] * text.width, names)
    as_text = [i for i, title in enumerate(titles) if fold(title) in labels]

    def place(row: int) -> str:
        return f"line {next(islice(text.rows(text.separator), row + bool(header), None))[0]}"

    def read(tidy: bool) -> pd.DataFrame:
        table, columns = text.parse(bool(header), as_text, tidy), {}
        for i, (title, column) in enumerate(zip(titles, table.columns, strict=True)):
            columns[title] = clean_column(column, title, i in as_text, text.decimal, place)
        return pd.DataFrame(columns, copy=False)

    frame = read(tidy=False)
    if all(column.hasnans for _, column in frame.items()) and frame.isna().all(axis=1).any():
        frame = read(tidy=True)  # only the text can tell bare separators from a row of NA
    named = [i < len(names) or bool(header and header[i]) for i in range(text.width)]
    frame = frame.loc[:, [n or frame[t].notna().any() for n, t in zip(named, titles, strict=True)]]
    if names and frame.shape[1] > len(names):
        raise InputError(f"{len(names)} names were given for {frame.shape[1]} columns.")
    frame.attrs = attrs
    return frame
