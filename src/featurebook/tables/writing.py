"""Write a feature file: one row for each row of the input, with the class last."""

import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import parquet

from featurebook.tables.cells import NUMBER
from featurebook.features.columns import blocks
from featurebook.errors import InputError
from featurebook.names import unique_names
from featurebook.tables.dataset import Table


def neutralise(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = isinstance(value, str) and re.match(r"[-=+@\t\r]", value)
    return f"'{value}" if risky and not re.fullmatch(NUMBER, value) else value


def write_features(transformer: Any, table: Table, stem: Path) -> Path:
    """Transform and write in blocks, so that the features are never all in memory."""
    path, is_parquet = stem.with_suffix(table.suffix), table.suffix == ".parquet"
    if path.exists() and path.samefile(table.path):
        raise InputError(f"Writing {path.name} would overwrite the input. Choose another `out`.")
    names = [*unique_names(transformer.get_feature_names_out(), [str(table.y.name)]), table.y.name]
    classes, codes = table.labels.cat.categories.tolist(), table.labels.cat.codes.to_numpy()
    if not is_parquet:
        names, classes = unique_names(map(neutralise, names)), list(map(neutralise, classes))
    with path.open("wb") as file, ExitStack() as stack:
        for rows in blocks(len(codes), 2_000_000 // len(names)):
            features = transformer.transform(table.inputs.iloc[rows]).to_numpy().T
            labels = pa.array(classes).take(pa.array(codes[rows], mask=codes[rows] < 0))
            block = pa.table(
                [*(pa.array(f, from_pandas=bool(np.isnan(f.sum()))) for f in features), labels],
                names,
            )
            if not is_parquet:
                pl.DataFrame(block).write_csv(file, include_header=rows.start == 0)
                continue
            if rows.start == 0:
                options = {"use_dictionary": False, "compression": "none"}  # floats do not shrink
                writer = stack.enter_context(parquet.ParquetWriter(file, block.schema, **options))
            writer.write_table(block)
    return path
