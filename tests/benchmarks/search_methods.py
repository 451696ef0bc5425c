"""Score each method on one split of a table: the loss of each test row, and the fit's CPU time."""

import subprocess
import time
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from search_tables import split_table
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.preprocessing import SplineTransformer

from featurebook import FeatureSearch
from featurebook.evaluation.linear import fit_linear, is_skewed, suits_logarithm
from featurebook.features.preparation import PrepareColumns
from featurebook.features.splits import make_splits
from featurebook.features.target import Numbers, as_target

HERE = Path(__file__).parent
PEERS = HERE.parents[1] / ".venv-search-peers"
LEAST_PROBABILITY = 1e-15


class Score(NamedTuple):
    """The log loss or squared error of each test row."""

    losses: np.ndarray
    seconds: float = np.nan
    features: int = 0


class Table:
    """Every set of features feeds the linear model of a run, with its penalty tuned."""

    def __init__(self, name, target, task):
        self.name, self.task = name, task
        self.train, self.test, y, self.truth = split_table(name, target, task)
        self.target = as_target(y, task)
        self.y = self.target.codes if task == "class" else self.target.values
        self.splits = make_splits(self.train, self.target, folds=3)
        self.weights = np.ones(len(y))
        self.raw_train, self.raw_test = self._columns(PrepareColumns(), self.target)

    @cached_property
    def logarithm(self):
        """As in a run, the raw columns decide whether to fit a skewed number's logarithm."""
        if self.task == "class" or not is_skewed(self.target):
            return False
        return suits_logarithm(self.raw_train, self.target, self.weights, self.splits)

    def raw(self):
        return Score(self._linear(self.raw_train, self.raw_test))

    def search(self, most):
        search = FeatureSearch(max_features=most)
        start = time.process_time()
        columns = self._columns(search, Numbers(np.log(self.y)) if self.logarithm else self.target)
        seconds = time.process_time() - start
        return Score(self._linear(*columns), seconds, len(search.features_))

    def splines(self):
        numbers = [len(np.unique(column)) > 2 for column in self.raw_train.T]
        if not any(numbers):
            return self.raw()
        splines = SplineTransformer().fit(self.raw_train[:, numbers])
        parts = (splines.transform(raw[:, numbers]) for raw in (self.raw_train, self.raw_test))
        return Score(self._beside_raw(*parts))

    def boosting(self):
        is_class = self.task == "class"
        kind = HistGradientBoostingClassifier if is_class else HistGradientBoostingRegressor
        model = kind(early_stopping=True, max_iter=300, random_state=0).fit(self.train, self.y)
        return Score(self._losses((model.predict_proba if is_class else model.predict)(self.test)))

    def peer(self, peer):
        """A peer is slow, and does not change, so its results are kept in its environment."""
        folder = PEERS / "results" / self.name / peer
        if not (folder / "done").exists():
            self._run(peer, folder)
        seconds = float((folder / "seconds.txt").read_text())
        if peer == "EBM":
            predicted = pd.read_parquet(folder / "predicted.parquet").to_numpy().squeeze()
            return Score(self._losses(predicted), seconds)
        train, test = (
            pd.read_parquet(folder / f"new_{part}.parquet") for part in ("train", "test")
        )
        if train.empty:
            return self.raw()._replace(seconds=seconds)
        preparation = PrepareColumns().fit(train)
        losses = self._beside_raw(preparation.transform(train), preparation.transform(test))
        return Score(losses, seconds, train.shape[1])

    def _run(self, peer, folder):
        parts = [self.train, self.test]
        if peer.startswith("RuleFit"):  # it takes only complete numbers
            parts = [pd.DataFrame(self.raw_train), pd.DataFrame(self.raw_test)]
        # LightGBM refuses some characters in a name, and OpenFE needs the two indexes apart.
        both = pd.concat(parts, ignore_index=True)
        both.columns = [f"c{number}" for number in range(both.shape[1])]
        folder.mkdir(parents=True, exist_ok=True)
        both[: len(self.train)].to_parquet(folder / "train.parquet")
        both[len(self.train) :].to_parquet(folder / "test.parquet")
        pd.DataFrame({"target": self.y}).to_parquet(folder / "target.parquet")
        command = [PEERS / "bin" / "python", HERE / "search_peers.py", peer, self.task]
        with (folder / "log.txt").open("w") as log:
            subprocess.run(command, cwd=folder, stdout=log, stderr=log, check=True)
        (folder / "done").touch()

    def _columns(self, transformer, target):
        train = transformer.fit_transform(self.train, target)
        return train.to_numpy(), transformer.transform(self.test).to_numpy()

    def _beside_raw(self, train, test):
        return self._linear(np.hstack([self.raw_train, train]), np.hstack([self.raw_test, test]))

    def _linear(self, train, test):
        model = fit_linear(train, self.target, self.weights, self.splits, self.logarithm)
        return self._losses(model.predict(test))

    def _losses(self, predicted):
        if self.task == "number":
            return (predicted - self.truth.to_numpy()) ** 2
        codes = pd.Index(self.target.labels).get_indexer(self.truth)
        return -np.log(predicted[np.arange(len(codes)), codes].clip(min=LEAST_PROBABILITY))
