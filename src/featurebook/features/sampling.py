"""Class codes, stratified samples and cross-validation splits."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from featurebook.features.columns import as_columns, blocks

Split = tuple[np.ndarray, np.ndarray]
RARE_CLASS_ROWS = 50
SAMPLE_ROWS = 3_000  # for figures, illustrations and the search


def encode(y: Any) -> tuple[np.ndarray, list[Any]]:
    """Number the classes that occur, in sorted order. A missing label gets -1."""
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        codes, labels = pd.Categorical(y).codes, y.dtype.categories.tolist()
    elif (values := np.asarray(y)).dtype.kind in "iub" and 0 <= values.min() <= values.max() < 64:
        codes, labels = values.astype(np.int8), np.arange(values.max() + 1, dtype=int).tolist()
        labels = [bool(label) for label in labels] if values.dtype.kind == "b" else labels
    else:
        codes, found = pd.factorize(values)
        labels = found.tolist()
    present = [code for code in range(len(labels)) if (codes == code).any()]
    present.sort(key=lambda code: (isinstance(labels[code], str), labels[code]))
    if present != list(range(len(labels))):
        renumber = np.full(len(labels) + 1, -1, dtype=codes.dtype)
        renumber[present] = range(len(present))
        codes = renumber[codes]
    return codes, [labels[code] for code in present]


def sample_rows(codes: np.ndarray, size: int, seed: int) -> np.ndarray:
    """About `size` rows, each class in proportion, except that a rare class keeps up to 50."""
    if len(codes) <= size:
        return np.arange(len(codes))
    # Most classes find enough rows in this pool, and spare a large table a full search.
    pool = np.random.default_rng(seed).choice(len(codes), min(len(codes), 3 * size), replace=False)
    chosen = []
    for code in range(codes.max() + 1):
        available = np.count_nonzero(member := codes == code)
        count = max(RARE_CLASS_ROWS, round(size * available / len(codes)))
        if len(rows := pool[member[pool]]) < count:
            rows = np.random.default_rng(seed).permutation(np.flatnonzero(member))
        chosen.append(rows[:count])
    return np.sort(np.concatenate(chosen))


def row_keys(X: Any) -> np.ndarray:
    """A 64-bit hash of each row: identical rows get the same one."""
    keys = np.zeros(len(X), dtype=np.uint64)
    for column, rows in product(as_columns(X), blocks(len(X))):
        bits = (column[rows] + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
        keys[rows] = pd.util.hash_array(keys[rows] ^ bits)
    return keys


def count_repeats(X: Any) -> int:
    keys = np.sort(row_keys(X))
    return int(np.count_nonzero(keys[1:] == keys[:-1]))


def make_splits(X: Any, y: Any, folds: int, repeats: int = 1, seed: int = 0) -> list[Split]:
    """Stratified (train, test) row numbers. Identical rows stay on one side of every split."""
    groups, codes = pd.factorize(row_keys(X))[0], pd.factorize(np.asarray(y))[0]
    # A group of identical rows is dealt with its rarest class, to spread that class evenly.
    rarity = np.bincount(codes).argsort(kind="stable").argsort()[codes]
    strata = pd.Series(rarity).groupby(groups).min().to_numpy()
    random, splits = np.random.default_rng(seed), []
    for _ in range(repeats):
        fold_of = (np.lexsort((random.random(len(strata)), strata)).argsort() % folds)[groups]
        splits += [
            (np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(folds)
        ]
    return splits
