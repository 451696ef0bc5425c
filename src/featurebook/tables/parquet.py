"""Read a Parquet file."""

from pyarrow import parquet

from featurebook.limits import check_size
from featurebook.tables.arrow_tables import cells_from_arrow
from featurebook.tables.cells import Cells, ReadOptions
from featurebook.tables.compression import TableFile


def read_parquet(file: TableFile, options: ReadOptions) -> Cells:
    with file.open() as stream:
        source = parquet.ParquetFile(stream)
        check_size(source.metadata.num_rows, len(source.schema_arrow))
        return cells_from_arrow(source.read(), options)
