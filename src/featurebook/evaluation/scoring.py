"""Which rows are scored, how much each counts, and how they are split."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from featurebook.arrays import Floats, Integers, Split
from featurebook.errors import InputError
from featurebook.features.sampling import class_weights, copy_groups, sample_rows
from featurebook.features.splits import make_splits
from featurebook.features.target import Classes, Numbers, Target

MOST_ROWS = 50_000
FEW_COPIES = 0.05  # as a share of the rows
RARE_SHARE = 0.25  # of a sample: how much the classes may claim whatever their sizes, between them
NEGLIGIBLE_WEIGHT = 0.02  # weights this near to 1 come from the luck of the draw, and slow the fits
REPEATED_ROWS = 2_000  # above this, one deal of the folds is steadier, and repeats fall to match


@dataclass(frozen=True, eq=False)
class Rows:
    """Some of a table's rows, with all that is needed to split them and to fit on them."""

    X: pd.DataFrame
    target: Target
    weights: Floats  # 1, except in a sample with extra rare rows, and 0 for a stray copy of a row
    positions: Integers  # in the table
    groups: pd.Series | None = None
    times: pd.Series | None = None

    def __len__(self) -> int:
        return len(self.target)

    def take(self, rows: Integers) -> Self:
        return replace(
            self,
            X=self.X.take(rows),
            target=self.target.take(rows),
            weights=self.weights[rows],
            positions=self.positions[rows],
            groups=None if self.groups is None else self.groups.take(rows),
            times=None if self.times is None else self.times.take(rows),
        )

    def split(self, folds: int, repeats: int = 1, seed: int = 0) -> list[Split]:
        """Rows that count for nothing are predicted like any other, but never trained on."""
        splits = make_splits(
            self.X,
            self.target.strata,
            folds=folds,
            repeats=repeats,
            seed=seed,
            groups=self.groups,
            times=self.times,
        )
        return [(train[self.weights[train] > 0], test) for train, test in splits]

    @property
    def kind_of_split(self) -> str:
        if self.times is not None:
            return "forward"
        if self.groups is not None:
            return "grouped"
        return "stratified"


def target_of(y: pd.Series) -> Target:
    """A dataset's classes, which are a `category`, or its numbers."""
    if y.dtype == "category":
        return Classes(y.cat.codes.to_numpy(), y.cat.categories.tolist())
    return Numbers(y.to_numpy())


def rows_to_score(
    X: pd.DataFrame,
    target: Target,
    seed: int = 0,
    groups: pd.Series | None = None,
    times: pd.Series | None = None,
) -> Rows:
    """Every row up to `MOST_ROWS`, and beyond it a sample of that size which keeps rare classes."""
    rows = Rows(X, target, np.ones(len(target)), np.arange(len(target)), groups, times)
    if len(rows) > MOST_ROWS:
        strata = target.strata
        sample = _enriched_sample(strata, int(strata.max()) + 1, seed)
        weights = class_weights(strata, sample)[strata[sample]]
        rows = rows.take(sample)
        if not np.allclose(weights, 1, atol=NEGLIGIBLE_WEIGHT):
            rows = replace(rows, weights=weights)
    return _copies_once(rows)


def _copies_once(rows: Rows) -> Rows:
    """A few repeated rows are an accident, and count once. Many are the nature of the data."""
    if rows.kind_of_split != "stratified":  # rows of another subject or time are no copies
        return rows
    outcomes = rows.target.codes if isinstance(rows.target, Classes) else rows.target.values
    is_copy = pd.DataFrame({"row": copy_groups(rows.X), "outcome": outcomes}).duplicated()
    if is_copy.mean() >= FEW_COPIES:
        return rows
    return replace(rows, weights=np.where(is_copy, 0, rows.weights))


def outer_splits(rows: Rows, folds: int, repeats: int, seed: int) -> list[Split]:
    """The splits on which every model is scored. `repeats` is the most that will be made."""
    repeats = math.ceil(repeats * min(1, REPEATED_ROWS / len(rows)))
    splits = rows.split(folds, repeats, seed)
    if not splits:
        raise InputError(
            "No rows can be held out, because they are all copies, or share one group or one "
            "time. Add more rows, or set `group` and `time` to none."
        )
    return splits


def _enriched_sample(codes: Integers, n_classes: int, seed: int) -> Integers:
    rare_rows = int(RARE_SHARE * MOST_ROWS / n_classes)
    # Each class's share is rounded, so a little more is drawn, and then cut to the exact size.
    rows = sample_rows(codes, MOST_ROWS + n_classes, seed, rare_rows)
    is_common = np.bincount(codes[rows])[codes[rows]] > rare_rows
    random = np.random.default_rng(seed)
    surplus = random.choice(rows[is_common], len(rows) - MOST_ROWS, replace=False)
    return np.setdiff1d(rows, surplus)
