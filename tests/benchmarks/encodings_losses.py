"""Compare the encodings' held-out losses with skrub's (`make bench-encodings`)."""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

sys.path.append(str(Path(__file__).parents[1]))  # for public_tables

from encodings_peer import boosted_model, linear_model, predictions
from encodings_tables import MOST_ROWS, TABLES

from featurebook import FeatureSearch
from featurebook.features.preparation import PrepareColumns
from featurebook.features.target import Numbers

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
METHODS = ("prepared", "searched", "skrub, linear", "prepared, boosted", "skrub, boosted")


def our_predictions(train, test, y):
    # A rating has few enough values to pass for classes.
    target = Numbers(y.to_numpy()) if y.dtype.kind == "f" else y
    found = {}
    for name, step in {"prepared": PrepareColumns(), "searched": FeatureSearch()}.items():
        features, later = step.fit_transform(train, target), step.transform(test)
        linear = make_pipeline(StandardScaler(), linear_model(y))
        found[name] = predictions(linear.fit(features, y), later)
        if name == "prepared":
            found["prepared, boosted"] = predictions(boosted_model(y).fit(features, y), later)
    return found


def skrub_predictions(train, test, y, python):
    with TemporaryDirectory() as name:
        folder = Path(name)
        train.to_parquet(folder / "train.parquet")
        test.to_parquet(folder / "test.parquet")
        y.to_frame("target").to_parquet(folder / "target.parquet")
        subprocess.run([python, HERE.resolve() / "encodings_peer.py"], cwd=folder, check=True)
        return {f"skrub, {path.stem}": np.load(path) for path in folder.glob("*.npy")}


def compare(table, python):
    X, y = table()
    rows = X.sample(min(len(X), MOST_ROWS), random_state=0).index
    train, test, y, truth = train_test_split(X.loc[rows], y[rows], test_size=1 / 3, random_state=0)
    found = our_predictions(train, test, y) | skrub_predictions(train, test, y, python)
    is_number = y.dtype.kind == "f"
    loss = root_mean_squared_error if is_number else log_loss
    losses = [f"{loss(truth, found[method]):.4g}" for method in METHODS]
    print_row([table.__name__, f"{len(rows):,}", "RMSE" if is_number else "log loss", *losses])


def artworks_auc(step):
    X = pd.read_csv(ROOT / "data" / "artworks.csv")
    y = X.pop("medium").str.contains("paper", case=False, na=False)
    model = make_pipeline(step, StandardScaler(), linear_model(y))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return cross_val_score(model, X, y, cv=folds, scoring="roc_auc", error_score="raise").mean()


def print_row(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    default = ROOT / ".venv-encodings-peers" / "bin" / "python"
    parser.add_argument("--python", default=default, help="an interpreter that has skrub")
    python = Path(parser.parse_args().python).absolute()

    print_row(["table", "rows", "loss", *METHODS])
    print_row(["---"] * (3 + len(METHODS)))
    for table in TABLES:
        compare(table, python)
    prepared, searched = artworks_auc(PrepareColumns()), artworks_auc(FeatureSearch())
    print(f"\nArtworks, AUC in random folds: prepared {prepared:.3f}, searched {searched:.3f}.")


if __name__ == "__main__":
    main()
