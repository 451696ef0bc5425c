import pyarrow.csv, pandas as pd
from featurebook.tables.cells import Cells
from featurebook.tables.values import from_arrow
def read_delimited(file, options):
    with file.open() as f:
        t = pyarrow.csv.read_csv(f)
    return Cells(pd.DataFrame({n: from_arrow(c) for n, c in zip(t.column_names, t.columns)}))
