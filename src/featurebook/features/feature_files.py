"""Features to write to a file, which do not flatter the rows that they were fitted on.

A contrast is fitted on the labels, so it leans towards each training row's own class. Anyone who
cross-validates a model on the file would take that for skill. Where the lean is more than
negligible, each row's contrast comes from curves that never saw the row.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri
from sklearn.base import clone

from featurebook.arrays import Booleans, Floats, Integers, Labels
from featurebook.features.columns import blocks
from featurebook.features.encodings import MAX_LEVELS, holds_numbers
from featurebook.features.pairs import standardise
from featurebook.features.roles import best_roles, curve_columns, match_roles, rank_roles
from featurebook.features.sampling import encode, sample_rows
from featurebook.features.splits import make_splits, number_groups
from featurebook.features.table_recipe import TableRecipe

FOLDS = 5
PLENTY = 5_000  # with this many separate rows in each class, no one row can bend a curve
NEGLIGIBLE_LEAK = 0.05  # in standard deviations between classes: about a point of accuracy
LUCK = 0.01  # how often roles that labels chose by chance may pass for a real find
FIT_CELLS = 60_000_000  # about half a gigabyte: a larger table is fitted on a sample
BLOCK_CELLS = 2_000_000


class Refittable(Protocol):
    """A fitted transformer that can refit what it learned from labels, and keep its columns."""

    def transform(self, X: pd.DataFrame) -> pd.DataFrame: ...
    def refitted(self, X: pd.DataFrame, y: Labels) -> Self: ...
    def get_feature_names_out(self) -> NDArray[np.object_]: ...


@dataclass(frozen=True)
class FileFeatures:
    """Which fit gives each row its features.

    Attributes
    ----------
    transformer : transformer
        The fit on all the training rows.
    fold_fits : list of transformers
        One that has not seen each fold. Empty if the plain values stand.
    fold_of_row : ndarray
        The fold of each training row.
    blind_recipe : TableRecipe or None
        The `transformer`, if it is a recipe whose roles were chosen again, without the labels.
    """

    transformer: Refittable
    fold_fits: list[Refittable] = field(default_factory=list)
    fold_of_row: Integers = field(default_factory=lambda: np.empty(0, dtype=int))
    blind_recipe: TableRecipe | None = None

    def blocks(self, inputs: pd.DataFrame, usable: Booleans) -> Iterator[pd.DataFrame]:
        """The features of every row of `inputs`, of which `usable` marks the training rows."""
        folds = np.full(len(inputs), -1, dtype=np.int8)
        if self.fold_fits:
            folds[usable] = self.fold_of_row
        width = len(self.transformer.get_feature_names_out())
        for rows in blocks(len(inputs), BLOCK_CELLS // width):
            yield self.features(inputs.iloc[rows], folds[rows])

    def features(self, table: pd.DataFrame, folds: Integers) -> pd.DataFrame:
        """The features of rows in these folds. A row in fold -1 was never trained on."""
        plain = self.transformer.transform(table)
        if not self.fold_fits:
            return plain
        values = plain.to_numpy(copy=True)
        for fold in np.unique(folds[folds >= 0]):
            held_out = np.flatnonzero(folds == fold)
            values[held_out] = self.fold_fits[fold].transform(table.iloc[held_out])
        return pd.DataFrame(values, plain.index, plain.columns)


def fit_recipe(recipe: TableRecipe, X: pd.DataFrame, y: pd.Series) -> TableRecipe:
    """Fit a copy on every row, or on as many as memory allows."""
    codes, classes = encode(y)
    width = len(classes)
    for _, column in X.items():
        width += 1 if holds_numbers(column) else min(column.nunique(), MAX_LEVELS)
    if len(X) * width <= FIT_CELLS:
        return clone(recipe).fit(X, y)
    rows = sample_rows(codes, FIT_CELLS // width, seed=0)
    return clone(recipe).fit(X.iloc[rows], y.iloc[rows])


def file_features(
    transformer: Refittable, X: pd.DataFrame, y: pd.Series, groups: pd.Series | None = None
) -> FileFeatures:
    """Measure how far a transformer that was fitted on these rows flatters them, and allow for it.

    Every row has a class. Rows that share a group are held out together.
    """
    plain = FileFeatures(transformer)
    codes, _ = encode(y)
    group_of_row = None if groups is None else number_groups(X, groups)
    class_sizes = _separate_rows(codes, group_of_row)
    if min(class_sizes) >= PLENTY:
        return plain

    rows = sample_rows(codes, PLENTY, seed=0, rare_rows=PLENTY)
    held_out = _fit_folds(transformer, X, y, rows, group_of_row)
    if not held_out.fold_fits:
        return plain

    claimed, real = _separations(held_out, X, codes, rows)
    if claimed.max(initial=0) <= NEGLIGIBLE_LEAK:
        return plain
    if isinstance(transformer, TableRecipe) and _may_be_luck(transformer, X, real, class_sizes):
        roles = best_roles(rank_roles(X, None, transformer.roles))
        blind = fit_recipe(clone(transformer).set_params(roles=roles), X, y)
        return replace(file_features(blind, X, y, groups), blind_recipe=blind)
    return held_out if (claimed - real).max() > NEGLIGIBLE_LEAK else plain


def _fit_folds(
    transformer: Refittable,
    X: pd.DataFrame,
    y: pd.Series,
    rows: Integers,
    group_of_row: Integers | None,
) -> FileFeatures:
    """Divide `rows` into folds, and refit without each."""
    groups = None if group_of_row is None else group_of_row[rows]
    fits = []
    fold_of_row = np.zeros(len(X), dtype=np.int8)  # any fit will do for a row that none has seen
    splits = make_splits(X.iloc[rows], y.iloc[rows], folds=FOLDS, groups=groups)
    for fold, (train, test) in enumerate(splits):
        fit = transformer.refitted(X.iloc[rows[train]], y.iloc[rows[train]])
        if fit is transformer:  # it learns nothing from labels
            return FileFeatures(transformer)
        fits.append(fit)
        if group_of_row is None:
            fold_of_row[rows[test]] = fold
        else:
            fold_of_row[np.isin(group_of_row, group_of_row[rows[test]])] = fold
    return FileFeatures(transformer, fits, fold_of_row)


def _separate_rows(codes: Integers, group_of_row: Integers | None) -> list[int]:
    """How many rows each class has, counting those of one group as one."""
    members = (codes == code for code in range(codes.max() + 1))
    if group_of_row is None:
        return [int(in_class.sum()) for in_class in members]
    return [len(pd.unique(group_of_row[in_class])) for in_class in members]


def _separations(
    held_out: FileFeatures, X: pd.DataFrame, codes: Integers, rows: Integers
) -> tuple[Floats, Floats]:
    """How far the refitted features part each class from the rest: as claimed, and really."""
    sample = X.iloc[rows]
    seen = held_out.transformer.transform(sample).to_numpy()
    unseen = held_out.features(sample, held_out.fold_of_row[rows]).to_numpy()
    refitted = ~np.isclose(seen, unseen, atol=0).all(axis=0)
    claimed = _class_differences(seen[:, refitted], codes[rows])
    real = _class_differences(unseen[:, refitted], codes[rows])
    # Both are measured in the direction of the claim, so that a reversal counts against it.
    return np.abs(claimed), np.sign(claimed) * real


def _class_differences(features: Floats, codes: Integers) -> Floats:
    """For each class and feature, the class's mean less the others', in standard deviations."""
    z = standardise(features)
    return np.array(
        [z[codes == code].mean(axis=0) - z[codes != code].mean(axis=0) for code in np.unique(codes)]
    )


def _may_be_luck(
    recipe: TableRecipe, X: pd.DataFrame, separation: Floats, class_sizes: list[int]
) -> bool:
    """Whether labels chose a contrast that is no better than the best of many random ones."""
    predictor, _, contrast_of = match_roles(recipe.roles, recipe.inputs_)
    if predictor is not None and contrast_of is not None:
        return False
    sizes = np.minimum(class_sizes, PLENTY)
    standard_errors = np.sqrt(1 / sizes + 1 / (sizes.sum() - sizes))
    strongest = (separation.max(axis=1) / standard_errors).max()
    chances = max(1, len(curve_columns(X))) ** 2 * separation.shape[1]
    return bool(strongest < -ndtri(LUCK / chances))
