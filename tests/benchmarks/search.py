"""Measure FeatureSearch beside its rivals (`make bench-search`). Every method has one core.

With no arguments it runs the lists that were never tuned on, and draws the README's figure.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

sys.path.append(str(Path(__file__).parents[1]))  # for public_tables

from search_methods import Table
from search_summary import draw, summary
from search_tables import FRESH_CLASSES, FRESH_NUMBERS, TIMED, TUNING_CLASSES, TUNING_NUMBERS

from featurebook import FeatureSearch, read_table
from featurebook.evaluation import make_splits

FIGURE = Path(__file__).parents[2] / "figures" / "search_benchmark.png"
METHODS = ("raw", "8 features", "30 features", "boosting", "splines", "RuleFit 8", "EBM", "OpenFE")
SEEDS = 10


def compare(tables, task, peers):
    """Print a line for each table as it finishes, then the summary."""
    header = ["table", "rows", "classes", *METHODS, "kept", "fit"]
    print(f"\n### {'Classes: log loss' if task == 'class' else 'Numbers: squared error'}\n")
    print_row(header)
    print_row(["---"] * len(header))
    results = {}
    two_classes = []
    for name, target in tables.items():
        table = Table(name, target, task)
        classes = len(table.target.labels) if task == "class" else ""
        if classes == 2:
            two_classes.append(name)
        results[name] = scores = score(table, peers, classes == 2)
        losses = [f"{scores[one].losses.mean():.3g}" if one in scores else "" for one in METHODS]
        ours = scores["30 features"]
        size = [f"{len(table.train) + len(table.test):,}", classes]
        print_row([name, *size, *losses, ours.features, f"{ours.seconds:.2f} s"])
    print("", *summary(results, two_classes), sep="\n", flush=True)
    return results


def score(table, peers, has_two_classes):
    scores = {
        "raw": table.raw(),
        "8 features": table.search(8),
        "30 features": table.search(30),
        "boosting": table.boosting(),
    }
    if peers:
        scores["splines"] = table.splines()
        names = ["RuleFit 8"] if has_two_classes else []
        if table.name in TIMED:  # OpenFE's regression fails under this scikit-learn
            names += ["EBM", "OpenFE"] if table.task == "class" else ["EBM"]
        scores |= {peer: table.peer(peer) for peer in names}
    return scores


def print_row(cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def error(X, y, seed):
    """The share of wrong guesses in five folds, with the search inside each."""
    wrong = 0
    for train, test in make_splits(X, y, folds=5, seed=seed):
        search = FeatureSearch(random_state=seed)
        model = make_pipeline(search, StandardScaler(), LogisticRegression(C=100, max_iter=1000))
        wrong += np.sum(model.fit(X.iloc[train], y[train]).predict(X.iloc[test]) != y[test])
    return wrong / len(y)


def banknotes():
    X = read_table("banknotes")
    y = X.pop("class").to_numpy()
    real = np.mean([error(X, y, seed) for seed in range(SEEDS)])
    print(f"- Banknotes: {real:.3%} error over {SEEDS} seeds.")
    shuffles = [np.random.default_rng(seed).permutation(y) for seed in range(SEEDS)]
    shuffled = np.mean([error(X, labels, seed) for seed, labels in enumerate(shuffles)])
    chance = min(np.mean(y == label) for label in np.unique(y))
    print(f"- Shuffled labels: {shuffled:.1%} error, where guessing has {chance:.1%}.")


def fit_seconds(rows, columns, classes):
    """The time to fit a table whose classes depend on bends and products of six columns."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns))
    a, b, c, d, e, f = X.T[:6]
    effects = np.column_stack([a, b * c, np.abs(d), np.maximum(0, e) * f, np.sin(2 * a)])
    scores = effects @ random.normal(scale=1.5, size=(5, classes))
    y = np.argmax(scores + random.gumbel(size=scores.shape), axis=1)
    start = time.process_time()
    FeatureSearch().fit(X, y)
    return time.process_time() - start


def scaling():
    shapes = [(2_500, 20, 2), (40_000, 20, 2), (1_000_000, 20, 2), (5_000, 500, 2), (5_000, 20, 26)]
    for rows, columns, classes in shapes:
        seconds = fit_seconds(rows, columns, classes)
        print(f"- {rows:,} rows, {columns} columns, {classes} classes: {seconds:.1f} s.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help="only these tuning tables, as in keel/banana")
    parser.add_argument("--tuning", action="store_true", help="all the tuning tables")
    arguments = parser.parse_args()
    if arguments.tuning or arguments.tables:
        for tables, task in ((TUNING_CLASSES, "class"), (TUNING_NUMBERS, "number")):
            names = [name for name in arguments.tables or tables if name in tables]
            if names:
                compare({name: tables[name] for name in names}, task, peers=False)
        return
    banknotes()
    scaling()
    results = compare(FRESH_CLASSES, "class", peers=True)
    results |= compare(FRESH_NUMBERS, "number", peers=True)
    draw(results, FIGURE)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
