"""Fit one peer on one core. `search.py` runs this in the peers' own environment.

    python search_peers.py OpenFE|EBM

It reads train.parquet, test.parquet and labels.parquet in the current folder, and writes its
results there. The time covers the fit alone, without imports.
"""

import sys
import time
from pathlib import Path

import pandas as pd

TOP_FEATURES = 30
EBM_BAGS = 2  # with its default of 14, few tables would finish within the time limit


def run_openfe(train, test, labels):
    from openfe import OpenFE, transform

    start = time.perf_counter()
    found = OpenFE().fit(train, labels, task="classification", n_jobs=1, verbose=False)
    seconds = time.perf_counter() - start
    new_train, new_test = transform(train, test, found[:TOP_FEATURES], n_jobs=1)
    new_train.to_parquet("new_train.parquet")
    new_test.to_parquet("new_test.parquet")
    return seconds


def run_ebm(train, test, labels):
    from interpret.glassbox import ExplainableBoostingClassifier

    start = time.perf_counter()
    model = ExplainableBoostingClassifier(outer_bags=EBM_BAGS, n_jobs=1).fit(train, labels["class"])
    seconds = time.perf_counter() - start
    pd.DataFrame(model.predict_proba(test)).rename(columns=str).to_parquet("probabilities.parquet")
    return seconds


if __name__ == "__main__":
    run = {"OpenFE": run_openfe, "EBM": run_ebm}[sys.argv[1]]
    tables = [pd.read_parquet(f"{name}.parquet") for name in ("train", "test", "labels")]
    Path("seconds.txt").write_text(str(run(*tables)))
