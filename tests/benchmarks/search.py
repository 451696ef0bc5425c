"""Measure FeatureSearch against its rivals and its targets (`make bench-search`).

Every method has one core. Name some tables, as in ARGS="keel/banana", to run only those.
"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder
from threadpoolctl import threadpool_limits

sys.path.append(str(Path(__file__).parents[1]))  # for public_tables

from search_methods import PEERS, local_scores, logistic, peer_score, timed
from search_summary import draw, met, summary
from search_tables import MOST_ROWS, TUNING, UNSEEN, UNSEEN_SECOND, split_table

from featurebook import FeatureSearch, read_table
from featurebook.evaluation import make_splits

FIGURE = Path(__file__).parents[2] / "figures" / "search_benchmark.png"
METHODS = ("raw", "FeatureSearch", "polynomial", "splines", "boosting")
SEEDS = 10


def compare(title, names, peers, limit):
    """Print a line for each table as it finishes, then the summary."""
    times = [f"{method} time" for method in ("boosting", *peers)]
    header = ["table", "rows", "columns", "classes", *METHODS, *peers, "features", "fit", *times]
    print(f"\n### {title}\n")
    print_row(header)
    print_row(["---"] * len(header))
    results = {name: score_table(name, peers, limit) for name in names}
    print("", *summary(results), sep="\n", flush=True)
    return results


def score_table(name, peers, limit):
    train, test, train_labels, test_labels = split_table(name)
    encoder = LabelEncoder().fit(train_labels)
    split = (train, test, encoder.transform(train_labels), encoder.transform(test_labels))
    scores, search = local_scores(*split)
    with ThreadPoolExecutor(len(PEERS)) as threads:
        finished = threads.map(lambda peer: peer_score(peer, *split, limit), peers)
        scores |= dict(zip(peers, finished, strict=True))

    ours = scores["FeatureSearch"].seconds
    size = [f"{len(train) + len(test):,}", train.shape[1], len(encoder.classes_)]
    losses = [score.why or f"{score.loss:.3f}" for score in scores.values()]
    times = [time_ratio(scores[method], ours) for method in ("boosting", *peers)]
    print_row([name.split("/")[1], *size, *losses, len(search.features_), f"{ours:.2f} s", *times])
    return scores


def time_ratio(score, ours):
    if score.seconds is None:
        return score.why
    ratio = f"{score.seconds / ours:.1f}×"
    return f"over {ratio}" if score.losses is None else ratio


def print_row(cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def error(X, y, seed):
    """The share of wrong guesses in five folds, with the search inside each."""
    wrong = 0
    for train, test in make_splits(X, y, folds=5, seed=seed):
        model = make_pipeline(FeatureSearch(random_state=seed), logistic())
        wrong += np.sum(model.fit(X.iloc[train], y[train]).predict(X.iloc[test]) != y[test])
    return wrong / len(y)


def banknotes():
    X = read_table("banknotes")
    y = X.pop("class").to_numpy()
    real = np.mean([error(X, y, seed) for seed in range(SEEDS)])
    print(f"- Banknotes: {real:.3%} error over {SEEDS} seeds. Target 0.05%: {met(real <= 0.0005)}.")

    shuffles = [np.random.default_rng(seed).permutation(y) for seed in range(SEEDS)]
    errors = [error(X, labels, seed) for seed, labels in enumerate(shuffles)]
    chance = min(np.mean(y == label) for label in np.unique(y))
    margin = 2 * np.std(errors, ddof=1) / np.sqrt(SEEDS)
    print(
        f"- Shuffled labels: {np.mean(errors):.1%} error, where guessing has {chance:.1%}. "
        f"Target no better than guessing: {met(np.mean(errors) >= chance - margin)}."
    )


def fit_seconds(rows, columns, classes):
    """The time to fit a table whose classes depend on bends and products of six columns."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns))
    a, b, c, d, e, f = X.T[:6]
    effects = np.column_stack([a, b * c, np.abs(d), np.maximum(0, e) * f, np.sin(2 * a)])
    scores = effects @ random.normal(scale=1.5, size=(5, classes))
    y = np.argmax(scores + random.gumbel(size=scores.shape), axis=1)
    return timed(FeatureSearch().fit, X, y)


def scaling():
    sizes = (2_500, 10_000, 40_000, 1_000_000)
    seconds = [fit_seconds(rows, 20, 2) for rows in sizes]
    each = ", ".join(f"{s:.2f} s on {rows:,}" for rows, s in zip(sizes, seconds, strict=True))
    per_row = np.divide(seconds, sizes)
    print(f"- Rows of 20 columns: {each}. Target linear: {met(per_row[1:].max() <= per_row[0])}.")
    for columns, classes in ((500, 2), (20, 26)):
        taken = fit_seconds(5_000, columns, classes)
        print(
            f"- 5,000 rows, {columns} columns, {classes} classes: {taken:.1f} s. "
            f"Target under 10 s: {met(taken < 10)}."
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help="only these tables, with the peers")
    parser.add_argument("--limit", type=int, default=30, help="seconds for a peer on one table")
    arguments = parser.parse_args()
    print(
        f"Held-out log loss on a third of at most {MOST_ROWS:,} rows. Other methods' fit times are "
        f"multiples of the search's. A peer is stopped after {arguments.limit} s."
    )
    if arguments.tables:
        compare("Chosen tables", arguments.tables, PEERS, arguments.limit)
        return
    print("\n### Other targets\n")
    banknotes()
    scaling()
    compare("Tables used for tuning", TUNING, (), arguments.limit)
    unseen = compare("Not used for tuning: the first list", UNSEEN, PEERS, arguments.limit)
    unseen |= compare("Not used for tuning: the second list", UNSEEN_SECOND, PEERS, arguments.limit)
    print("\n### Both lists\n", *summary(unseen), sep="\n")
    draw(unseen, FIGURE)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
