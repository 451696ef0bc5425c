"""Score each method on one split of a table: the log loss of each test row, and the fit's time."""

import os
import signal
import subprocess
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer, StandardScaler

from featurebook import FeatureSearch
from featurebook.features.preparation import PrepareColumns

HERE = Path(__file__).parent
PEERS_PYTHON = HERE.parents[1] / ".venv-search-peers" / "bin" / "python"
PEERS = ("OpenFE", "EBM")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
START_SECONDS = 2  # a peer's imports and reading, which do not count against its limit
LEAST_PROBABILITY = 1e-15


@dataclass
class Score:
    """`losses` is None for a peer that did not finish, and `why` then says so."""

    losses: np.ndarray | None
    seconds: float | None = None
    why: str = ""

    @property
    def loss(self):
        return np.nan if self.losses is None else self.losses.mean()


def logistic():
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=500))


def row_losses(probabilities, codes):
    return -np.log(probabilities[np.arange(len(codes)), codes].clip(min=LEAST_PROBABILITY))


def logistic_losses(transformer, train, test, train_codes, test_codes):
    """`transformer` is already fitted."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = logistic().fit(transformer.transform(train), train_codes)
    return row_losses(model.predict_proba(transformer.transform(test)), test_codes)


def local_scores(train, test, train_codes, test_codes):
    """The scores of all that run in this environment, and the fitted search."""
    search = FeatureSearch()
    numbers = PrepareColumns().fit(train).numbers_
    splines = make_column_transformer((SplineTransformer(), numbers), remainder="passthrough")
    products = PolynomialFeatures(2, include_bias=False)
    transformers = {
        "raw": PrepareColumns(),
        "FeatureSearch": search,
        "polynomial": make_pipeline(PrepareColumns(), StandardScaler(), products),
        "splines": make_pipeline(PrepareColumns(), splines),
    }
    scores = {}
    for name, transformer in transformers.items():
        seconds = timed(transformer.fit, train, train_codes)
        losses = logistic_losses(transformer, train, test, train_codes, test_codes)
        scores[name] = Score(losses, seconds)

    boosting = HistGradientBoostingClassifier(early_stopping=True, max_iter=300, random_state=0)
    seconds = timed(boosting.fit, train, train_codes)
    scores["boosting"] = Score(row_losses(boosting.predict_proba(test), test_codes), seconds)
    return scores, search


def timed(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def peer_score(peer, train, test, train_codes, test_codes, limit):
    with TemporaryDirectory() as name:
        folder = Path(name)
        # LightGBM refuses some characters in a name, and OpenFE needs the two indexes apart.
        names = [f"c{number}" for number in range(train.shape[1])]
        both = pd.concat([train, test], ignore_index=True).set_axis(names, axis="columns")
        both[: len(train)].to_parquet(folder / "train.parquet")
        both[len(train) :].to_parquet(folder / "test.parquet")
        pd.DataFrame({"class": train_codes}).to_parquet(folder / "labels.parquet")

        if not finishes_in_time(peer, folder, limit):
            return Score(None, limit, f"over {limit} s")
        if not (folder / "seconds.txt").exists():
            last_words = (folder / "log.txt").read_text().splitlines()[-1:]
            print(f"<!-- {peer} failed: {' '.join(last_words)} -->")
            return Score(None, None, "failed")
        seconds = float((folder / "seconds.txt").read_text())
        if peer == "EBM":
            probabilities = pd.read_parquet(folder / "probabilities.parquet").to_numpy()
            return Score(row_losses(probabilities, test_codes), seconds)
        new_train = pd.read_parquet(folder / "new_train.parquet")
        new_test = pd.read_parquet(folder / "new_test.parquet")
    preparation = PrepareColumns().fit(new_train)
    losses = logistic_losses(preparation, new_train, new_test, train_codes, test_codes)
    return Score(losses, seconds)


def finishes_in_time(peer, folder, limit):
    with (folder / "log.txt").open("w") as log:
        process = subprocess.Popen(
            [PEERS_PYTHON, HERE / "search_peers.py", peer],
            cwd=folder,
            env=os.environ | ONE_THREAD,
            stdout=log,
            stderr=log,
            start_new_session=True,  # so that its workers can be stopped with it
        )
    try:
        process.wait(limit + START_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        return False
    return True
