"""Class codes, stratified samples, and rows that repeat one another."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurebook.arrays import Floats, Integers, Labels, Matrix

RARE_CLASS_ROWS = 50  # enough to draw a class, and to fit its curve
POOL_FACTOR = 3  # a random pool this many times a sample's size nearly always fills it
SMALL_LABELS = 64  # labels from 0 up to this are their own codes, which spares hashing them
CHANCE_MATCHES = 0.5  # a row that can expect more matches than this is no surprise twice


def encode(y: Labels) -> tuple[Integers, list[Hashable]]:
    """Number the classes that occur, in sorted order. A missing label gets -1."""
    column = pd.Series(y, copy=False)
    if column.dtype == int and 0 <= column.min() <= column.max() < SMALL_LABELS:
        own, labels = column.to_numpy(dtype=np.int8), list(range(column.max() + 1))
        if all((own == label).any() for label in labels):
            return own, list(labels)
    codes, distinct = pd.factorize(column)
    labels = distinct.tolist()
    # Numbers sort before text, which they cannot be compared with.
    order = sorted(range(len(labels)), key=lambda at: (isinstance(labels[at], str), labels[at]))
    renumbered = np.append(np.argsort(order), -1)  # the last place is the one that -1 looks up
    narrow = np.min_scalar_type(-len(renumbered))
    return renumbered.astype(narrow).take(codes), [labels[at] for at in order]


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
        values = column.to_numpy() if column.dtype == float else pd.factorize(column)[0]
        bits = (values + np.float64(0)).view(np.uint64)  # adding 0 turns -0.0 into 0.0
        keys = pd.util.hash_array(keys ^ bits)
    return keys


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
