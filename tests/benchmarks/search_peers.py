"""Fit one peer on one core. `search_methods.py` runs this in the peers' own environment.

    python search_peers.py PEER class|number

It reads train.parquet, test.parquet and target.parquet in the current folder, and writes there
new_train.parquet and new_test.parquet (features), or predicted.parquet, and seconds.txt.
"""

import os
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd

TOP_FEATURES = 30
EBM_BAGS = 2  # its default of 14 takes seven times as long


@contextmanager
def timed():
    """OpenFE does its work in child processes, so their CPU time counts too."""
    start = sum(os.times()[:4])
    yield
    Path("seconds.txt").write_text(str(sum(os.times()[:4]) - start))


def run_openfe(train, test, target, task):
    from openfe import OpenFE, transform

    task = "classification" if task == "class" else "regression"
    with timed():
        found = OpenFE().fit(train, target, task=task, n_jobs=1, verbose=False)
    both = transform(train, test, found[:TOP_FEATURES], n_jobs=1)
    for name, table in zip(("new_train", "new_test"), both, strict=True):
        table.drop(columns=train.columns).to_parquet(f"{name}.parquet")


def run_ebm(train, test, target, task):
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    kind = ExplainableBoostingClassifier if task == "class" else ExplainableBoostingRegressor
    with timed():
        model = kind(outer_bags=EBM_BAGS, n_jobs=1).fit(train, target["target"])
    predicted = model.predict_proba(test) if task == "class" else model.predict(test)
    pd.DataFrame(predicted).rename(columns=str).to_parquet("predicted.parquet")


def run_rulefit(train, test, target, task, most):
    """With no linear terms and no cross-validation, it spends all its places on rules."""
    from imodels import RuleFitClassifier

    model = RuleFitClassifier(max_rules=most, include_linear=False, cv=False, random_state=0)
    with timed():
        model.fit(train.to_numpy(), target["target"].to_numpy())
    rules = [rule.rule for rule in model.rules_without_feature_names_]
    for name, table in (("new_train", train), ("new_test", test)):
        flags = model.transform(table.to_numpy(), rules)
        pd.DataFrame(flags).add_prefix("rule").to_parquet(f"{name}.parquet")


if __name__ == "__main__":
    run = {
        "OpenFE": run_openfe,
        "EBM": run_ebm,
        "RuleFit 8": partial(run_rulefit, most=8),
        "RuleFit 30": partial(run_rulefit, most=30),
    }[sys.argv[1]]
    run(*(pd.read_parquet(f"{name}.parquet") for name in ("train", "test", "target")), sys.argv[2])
