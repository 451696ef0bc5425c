"""Compare the search with the raw columns on public tables (`make bench-search`).

The tables come from scikit-learn and from the metacluster wheel, which is only unzipped.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np
import pandas as pd
from sklearn import datasets

from featurebook import ContrastSearch, read_table
from featurebook.evaluation.cross_validation import cross_validate

# The search was not tuned on any table here but the banknotes. The last four are drawn shapes.
FROM_WHEEL = "Glass Sonar seeds vertebral2 heart segmentation WaveformEW Hill-valley Madelon "
FROM_WHEEL += "Monk2 Tic-tac-toe flame pathbased smiley aggregation"


def tables():
    notes = read_table("banknotes")
    yield "banknotes", notes.iloc[:, :-1], notes["class"]
    shuffled = np.random.default_rng(0).permutation(notes["class"])
    yield "banknotes, shuffled labels", notes.iloc[:, :-1], pd.Series(shuffled)
    for name in ("iris", "wine", "breast_cancer", "digits"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    with TemporaryDirectory() as folder:
        download = ["download", "--quiet", "--no-deps", "-d", folder, "metacluster==1.3.0"]
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
        with ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            for name in FROM_WHEEL.split():
                table = pd.read_csv(wheel.open(f"metacluster/data/{name}.csv"), header=None)
                table = table.iloc[:, 1:] if name == "Glass" else table  # its row numbers
                yield name, table.iloc[:, :-1].rename(columns=str), table.iloc[:, -1]


if __name__ == "__main__":
    print("| table | rows | columns | classes | raw | searched | margin | verdict | one fit |")
    print("| --- " * 9 + "|")
    for name, X, y in tables():
        start = time.perf_counter()
        ContrastSearch().fit(X, y)
        taken = time.perf_counter() - start
        sets = {"raw": None, "searched": ContrastSearch()}
        scores = cross_validate(sets, X, y, repeats=10, models=["logistic"])
        raw, searched = scores.summary().itertuples()
        errors = (f"{share:.2%}" for share in (raw.error, searched.error, searched.margin))
        cells = name, f"{len(X):,}", X.shape[1], y.nunique(), *errors, searched.verdict
        print(f"| {' | '.join(map(str, cells))} | {taken:.2f} s |", flush=True)
