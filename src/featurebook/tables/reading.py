"""Read a table from a file of any known format."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from featurebook import checks
from featurebook.errors import InputError
from featurebook.limits import check_size
from featurebook.locations import locate
from featurebook.names import fold
from featurebook.parameters import AUTO, PARAMETERS
from featurebook.tables.cells import NO_ROWS, Cells, ReadOptions
from featurebook.tables.compression import DAMAGE, TableFile
from featurebook.tables.conversion import convert
from featurebook.tables.formats import format_of
from featurebook.tables.labels import CLASS_NAMES
from featurebook.tables.numbers import PLAIN, Mark
from featurebook.tables.values import is_text, narrowed

MARKS: dict[object, Mark] = {"point": "point", "comma": "comma"}


def read_table(
    path: str | Path,
    names: Sequence[str] = (),
    labels: Sequence[str] = CLASS_NAMES,
    sheet: str = AUTO,
    decimal: str = AUTO,
) -> pd.DataFrame:
    """Read delimited text, a workbook or Parquet, as people save them.

    Parameters
    ----------
    path : str or pathlib.Path
        A file, which may be compressed, or "banknotes" or "penguins".
    names : sequence of str
        Names for all the columns, in place of the file's own.
    labels : sequence of str
        Columns to keep as typed. They may mix words and numbers.
    sheet : str
        The sheet of a workbook. By default, the visible one with the most filled cells.
    decimal : {"auto", "point", "comma"}
        The decimal mark, for numbers such as 1,234 that could be read in two ways.

    Returns
    -------
    pandas.DataFrame
        All the file's columns, as numbers, dates or text, without any title or summary row.

    Raises
    ------
    InputError
        If the file cannot be read without guessing. The message names the place and the remedy.

    Examples
    --------
    >>> read_table("penguins").shape
    (344, 8)
    """
    file = locate(str(path))
    as_typed = checks.texts("labels", labels)
    mark = decimal_mark(decimal)
    cells = read_cells(file, ReadOptions(checks.texts("names", names), as_typed, sheet, mark))
    keep = {fold(name) for name in as_typed}
    columns = {}
    with naming_the_file(file):
        for name in cells.frame.columns:
            if name in cells.unreadable:
                columns[name] = cells.frame[name]
            elif fold(name) in keep:
                columns[name] = _numbers_if_lossless(cells.frame[name])
            else:
                columns[name] = convert(cells, name, mark).values
    return pd.DataFrame(columns, copy=False).reset_index(drop=True)


def _numbers_if_lossless(labels: pd.Series) -> pd.Series:
    """As labels, 007 is not 7, and 1.10 is not 1.1."""
    if not is_text(labels):
        return labels
    distinct = labels.dropna().drop_duplicates()
    if not distinct.str.fullmatch(PLAIN).all() or distinct.str.match("0[0-9]").any():
        return labels
    numbers = distinct.astype(float)
    if not numbers.is_unique or np.isinf(numbers).any():
        return labels
    return narrowed(labels.astype(float))


def decimal_mark(decimal: str) -> Mark | None:
    """The `decimal` parameter as a mark, or None for auto."""
    return MARKS.get(PARAMETERS["decimal"].check("decimal", decimal))


def read_cells(path: Path, options: ReadOptions) -> Cells:
    """A file's table, with its columns named but not yet interpreted."""
    try:
        with naming_the_file(path):
            file = TableFile(path)
            cells = format_of(file.name).read(file, options)
            check_size(*cells.frame.shape)
            if cells.frame.empty:
                raise InputError(NO_ROWS)
    except InputError:
        raise
    except (*DAMAGE, ValueError) as error:
        raise InputError(f"{path.name} cannot be read as a table: {error}") from error
    return cells


@contextmanager
def naming_the_file(path: Path) -> Iterator[None]:
    """Start the message of any InputError with the file's name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
