"""Compare the encodings' held-out losses with skrub's (`make bench-encodings`)."""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

sys.path.append(str(Path(__file__).parents[1]))  # for public_tables

from encodings_peer import boosted_model, linear_model, predictions
from encodings_tables import MOST_ROWS, TABLES

from featurebook import FeatureSearch, RegressionFeatures, analyse
from featurebook.features.feature_files import file_features
from featurebook.features.preparation import PrepareColumns
from featurebook.features.table_recipe import TableRecipe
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


def artworks():
    """With each work as a group of its own, the folds are drawn at random."""
    table = pd.read_csv(ROOT / "data" / "artworks.csv").reset_index(names="work")
    table["paper"] = table.pop("medium").str.contains("paper", case=False, na=False)
    for folds, group in {"at random": "work", "with copies together": "none"}.items():
        results = analyse(table, "paper", id="work", group=group).results
        print(f"Artworks, folds {folds}: AUC {results['evaluation'][0]['auc']:.3f}")


def random_labels():
    """How often cross-validation is right on tables with nothing to find."""
    accuracies = []
    for seed in range(100):
        random = np.random.default_rng(seed)
        X = pd.DataFrame(random.normal(size=(33, 12))).add_prefix("x")
        y = random.permutation(len(X)) % 2
        table = SimpleNamespace(inputs=X, usable=np.full(33, True), X=X, groups=None, times=None)
        in_file = pd.concat(file_features(TableRecipe().fit(X, y), table, y))
        sets = (X, RegressionFeatures().fit_transform(X, y), in_file)
        accuracies.append([cross_val_score(linear_model(y), one, y, cv=3).mean() for one in sets])
    raw, fitted_on_all, held_out = np.mean(accuracies, axis=0)
    print(f"Random labels: raw {raw:.1%}, fitted on all {fitted_on_all:.1%}, file {held_out:.1%}")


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
    print()
    artworks()
    random_labels()


if __name__ == "__main__":
    main()
