"""The file formats that can be read. A new format is one entry in FORMATS."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from featurebook.tables.arrow_tables import read_parquet
from featurebook.tables.cells import Cells, ReadOptions
from featurebook.tables.compression import TableFile
from featurebook.tables.delimited import read_delimited
from featurebook.tables.workbooks import read_workbook
from featurebook.tables.writing import PARQUET_SUFFIXES


@dataclass(frozen=True)
class Format:
    """A way of storing a table."""

    suffixes: tuple[str, ...]  # in lower case, with the dot
    read: Callable[[TableFile, ReadOptions], Cells]
    output_suffix: str = ".csv"  # of the feature files for such a table


TEXT = Format((".csv", ".tsv", ".txt"), read_delimited)
FORMATS = [
    TEXT,
    Format((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    Format(PARQUET_SUFFIXES, read_parquet, ".parquet"),
]


def format_of(name: str) -> Format:
    """The format that a file's name points to. Text goes by any suffix, so it is the default."""
    suffix = PurePath(name).suffix.lower()
    return next((known for known in FORMATS if suffix in known.suffixes), TEXT)
