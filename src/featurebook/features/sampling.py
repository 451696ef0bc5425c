"""Class codes, stratified samples, and rows that repeat one another."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurebook.arrays import Floats, Integers, Labels, Matrix
from featurebook.features.columns import blocks

RARE_CLASS_ROWS = 50  # enough to draw a class, and to fit its curve
POOL_FACTOR = 3  # a random pool this many times a sample's size nearly always fills it
SMALL_LABELS = 64  # whole-number labels below this can serve as their own codes
CHANCE_MATCHES = 0.5  # a row that can expect more matches than this is no surprise twice
HASHED_ROWS = 65_536  # a block of this many rows stays in the processor's cache


def encode(y: Labels) -> tuple[Integers, list[Hashable]]:
    """Number the classes that occur, in sorted order. A missing label gets -1."""
    codes, labels = _unsorted_codes(y)
    present = _present_codes(codes, len(labels))
    # Numbers sort before text, which they cannot be compared with.
    present.sort(key=lambda code: (isinstance(labels[code], str), labels[code]))
    if present != list(range(len(labels))):
        # The extra, last place is the one that -1 looks up.
        renumbered = np.full(len(labels) + 1, -1, dtype=codes.dtype)
        renumbered[present] = range(len(present))
        codes = renumbered[codes]
    return codes, [labels[code] for code in present]


def _present_codes(codes: Integers, count: int) -> list[int]:
    if count > SMALL_LABELS:
        return np.unique(codes[codes >= 0]).tolist()
    # For a few classes, a pass for each is quicker than sorting, and copies nothing.
    return [code for code in range(count) if (codes == code).any()]


def _unsorted_codes(y: Labels) -> tuple[Integers, list[Hashable]]:
    if isinstance(y, pd.Series) and isinstance(y.dtype, pd.CategoricalDtype):
        categorical = pd.Categorical(y)
        return categorical.codes, categorical.categories.tolist()
    # Of a list of texts, NumPy would turn a gap into the text "nan".
    values = np.asarray(pd.Series(y) if isinstance(y, list | tuple) else y)
    if values.dtype.kind == "b":
        return values.astype(np.int8), [False, True]
    are_whole = values.dtype.kind in "iu" and len(values) > 0
    if are_whole and values.min() >= 0 and values.max() < SMALL_LABELS:
        return values.astype(np.int8), list(range(values.max() + 1))
    codes, labels = pd.factorize(values)
    return codes, labels.tolist()


def sample_rows(
    codes: Integers, size: int, seed: int, rare_rows: int = RARE_CLASS_ROWS
) -> Integers:
    """The sorted positions of about `size` rows, with each class in proportion.

    A class whose share would be under `rare_rows` keeps that many, or all that it has.
    `class_weights` undoes this enrichment.
    """
    total = len(codes)
    if total <= size:
        return np.arange(total)
    # Most classes find enough rows in the pool, which spares a large table a full shuffle.
    pool = np.random.default_rng(seed).choice(total, min(total, POOL_FACTOR * size), replace=False)
    chosen = []
    for code in range(codes.max() + 1):
        in_class = codes == code
        wanted = max(rare_rows, round(size * np.count_nonzero(in_class) / total))
        rows = pool[in_class[pool]]
        if len(rows) < wanted:
            rows = np.random.default_rng(seed).permutation(np.flatnonzero(in_class))
        chosen.append(rows[:wanted])
    return np.sort(np.concatenate(chosen))


def class_weights(codes: Integers, rows: Integers) -> Floats:
    """A weight for each class that restores its share of all `codes` in the sample `rows`.

    `class_weights(codes, rows)[codes[rows]]` weighs each sampled row, and has a mean of 1.
    """
    # Counting class by class spares a large table the wider copy that bincount would make.
    in_table = np.array([np.count_nonzero(codes == code) for code in range(codes.max() + 1)])
    in_sample = np.bincount(codes[rows], minlength=len(in_table))
    return (in_table / in_table.sum()) / (in_sample.clip(min=1) / len(rows))


def row_keys(X: Matrix) -> NDArray[np.uint64]:
    """A 64-bit hash of each row: identical rows of one table get the same one."""
    keys = np.zeros(len(X), dtype=np.uint64)
    for _, column in pd.DataFrame(X, copy=False).items():
        values = _as_numbers(column)
        for rows in blocks(len(keys), HASHED_ROWS):
            bits = (values[rows] + np.float64(0)).view(np.uint64)  # adding 0 turns -0.0 into 0.0
            keys[rows] = pd.util.hash_array(keys[rows] ^ bits)
    return keys


def _as_numbers(column: pd.Series) -> Integers | Floats:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy()
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(dtype=np.float64)
    return pd.factorize(column)[0]


def copy_groups(X: Matrix) -> Integers:
    """A number for each row, which it shares only with its copies.

    Identical rows are copies unless their values are so common that chance alone would bring
    them together, as in a table of a few yes/no columns. Those are separate observations.
    """
    groups, distinct = pd.factorize(row_keys(X))
    if len(distinct) == len(groups):
        return groups
    expected_matches = np.full(len(groups), len(groups) - 1.0)
    for _, column in pd.DataFrame(X, copy=False).items():
        values = pd.factorize(column, use_na_sentinel=False)[0]
        others_alike = np.bincount(values)[values] - 1
        expected_matches *= others_alike / (len(groups) - 1)
    own_group = len(distinct) + np.arange(len(groups))
    by_chance = expected_matches > CHANCE_MATCHES
    return pd.factorize(np.where(by_chance, own_group, groups))[0]
