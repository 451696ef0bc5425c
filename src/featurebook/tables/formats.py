"""Turn a file into cells, whatever its format or compression. A new format is one of READERS."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

from featurebook.errors import InputError
from featurebook.limits import check_size
from featurebook.locations import locate
from featurebook.tables.arrow_tables import read_parquet
from featurebook.tables.cells import NO_ROWS, Cells, ReadOptions
from featurebook.tables.delimited import read_delimited
from featurebook.tables.workbooks import read_workbook
from featurebook.tables.writing import PARQUET_SUFFIXES
from featurebook.wording import counted, listed

# Text goes by any suffix, so it is the default.
READERS: dict[str, Callable[[IO[bytes], ReadOptions], Cells]] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    **dict.fromkeys(PARQUET_SUFFIXES, read_parquet),
}
OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# zipfile raises RuntimeError for a password, or for a method of compression that it lacks.
DAMAGE = (OSError, EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error, RuntimeError)


def read_cells(options: ReadOptions) -> Cells:
    """A file's table, with its columns named but not yet interpreted."""
    path = locate(options.data)
    with naming_the_file(path.name):
        try:
            name, stream = _unpack(path)
            with stream:
                cells = READERS.get(PurePath(name).suffix.lower(), read_delimited)(stream, options)
        except InputError:
            raise
        except (*DAMAGE, ValueError) as error:
            raise InputError(f"it cannot be read as a table: {error}") from error
        check_size(*cells.frame.shape)
        if cells.frame.empty:
            raise InputError(NO_ROWS)
    return cells


@contextmanager
def naming_the_file(name: str) -> Iterator[None]:
    """Start the message of any InputError with the file's name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _unpack(path: Path) -> tuple[str, IO[bytes]]:
    """The table's own name, which is sales.csv for sales.csv.gz, and its bytes."""
    suffix = path.suffix.lower()
    if suffix in OPENERS:
        return path.stem, OPENERS[suffix](path)
    if suffix != ".zip":
        return path.name, path.open("rb")
    with zipfile.ZipFile(path) as archive:  # its member stays open without it
        files = [name for name in archive.namelist() if not name.endswith("/")]
        files = [name for name in files if not PurePath(name).name.startswith(".")]  # from macOS
        if len(files) != 1:
            names = listed(f"'{name}'" for name in files) or "it is empty"
            raise InputError(f"it holds {counted(len(files), 'file')} ({names}). Unpack the table.")
        return files[0], archive.open(files[0])
