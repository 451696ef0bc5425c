"""Features to write to a file, which do not flatter the rows that they were fitted on.

A feature that is fitted on the target leans towards each training row's own outcome. Anyone who
cross-validates a model on the file would take that for skill. So a row gets such a feature from a
fit that never saw the row, unless that makes next to no difference.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from featurebook.arrays import Booleans, Floats, Integers, Labels
from featurebook.features.base import FormulaTransformer
from featurebook.features.columns import blocks
from featurebook.features.encodings.codes import HeldOut
from featurebook.features.sampling import sample_rows
from featurebook.features.scaling import standardise
from featurebook.features.splits import make_splits, number_groups
from featurebook.features.target import Target, as_target
from featurebook.tables.dataset import Dataset

FOLDS = 5
REFITTED_ROWS = 5_000  # a contrast's few coefficients have settled by then
RARE_CLASS_ROWS = 1_000
NEGLIGIBLE_LEAN = 0.05  # in standard deviations between classes: about a point of accuracy
BLOCK_CELLS = 5_000_000


@dataclass(frozen=True)
class FileFeatures:
    """Which fit gives each row of a table its features.

    Attributes
    ----------
    transformer : FormulaTransformer
        The fit on the training rows.
    inputs : DataFrame
        Every row of the table.
    usable : ndarray of bool
        Which of them are training rows.
    encodings : HeldOut
        The training rows' target encodings and counts.
    fold_fits : list of FormulaTransformer
        For each fold, one whose contrasts have not seen it. Empty if the plain contrasts stand.
    fold_of_row : ndarray
        The fold of each training row.
    """

    transformer: FormulaTransformer
    inputs: pd.DataFrame
    usable: Booleans
    encodings: HeldOut
    fold_fits: list[FormulaTransformer] = field(default_factory=list)
    fold_of_row: Integers = field(default_factory=lambda: np.empty(0, dtype=int))

    @property
    def held_out(self) -> bool:
        """Whether any value differs from what the saved model would give the same row."""
        return bool(self.encodings.steps or self.fold_fits)

    def blocks(self) -> Iterator[pd.DataFrame]:
        """The features of every row, in order."""
        names = self.transformer.get_feature_names_out().tolist()
        done = 0
        for rows in blocks(len(self.inputs), BLOCK_CELLS // max(1, len(names))):
            table = self.inputs.iloc[rows]
            trained_on = self.usable[rows] & self.held_out
            places = done + np.arange(trained_on.sum())
            done += len(places)

            values = np.empty((len(table), len(names)), order="F")
            values[~trained_on] = HeldOut().compute(self.transformer.formulas_, table[~trained_on])
            values[trained_on] = self.of_training_rows(table[trained_on], places)
            yield pd.DataFrame(values, table.index, names, copy=False)

    def of_training_rows(self, table: pd.DataFrame, places: Integers) -> Floats:
        """The features of the rows of `table`, which have these places among the training rows."""
        if not self.fold_fits:
            return self.encodings.take(places).compute(self.transformer.formulas_, table)
        values = np.empty((len(table), len(self.transformer.formulas_)))
        for fold, fit in enumerate(self.fold_fits):
            own = self.fold_of_row[places] == fold
            values[own] = self.encodings.take(places[own]).compute(fit.formulas_, table[own])
        return values


def file_features(
    transformer: FormulaTransformer, dataset: Dataset, y: Labels | Target
) -> FileFeatures:
    """Allow for a transformer's having been fitted on the table's usable rows, or on some of them.

    `y` is the target of all the usable rows, in the form that `fit` was given.
    """
    X = dataset.X
    target = as_target(y)
    encodings = transformer.held_out(X, y, dataset.groups, dataset.times)
    plain = FileFeatures(transformer, dataset.inputs, dataset.usable, encodings)

    rows = sample_rows(target.strata, REFITTED_ROWS, seed=0, rare_rows=RARE_CLASS_ROWS)
    fits, fold_of_row = _fit_folds(transformer, X, target, dataset.groups, rows)
    refitted = FileFeatures(
        transformer, dataset.inputs, dataset.usable, encodings, fits, fold_of_row
    )
    if not fits:
        return plain
    seen = plain.of_training_rows(X.iloc[rows], rows)
    unseen = refitted.of_training_rows(X.iloc[rows], rows)
    return refitted if _lean(seen, unseen, target.strata[rows]) > NEGLIGIBLE_LEAN else plain


def _fit_folds(
    transformer: FormulaTransformer,
    X: pd.DataFrame,
    target: Target,
    groups: pd.Series | None,
    rows: Integers,
) -> tuple[list[FormulaTransformer], Integers]:
    """Divide `rows` into folds, and refit without each. A group's other rows join its fold."""
    group_of_row = None if groups is None else number_groups(X, groups)
    sampled_groups = None if group_of_row is None else group_of_row[rows]
    fits = []
    fold_of_row = np.zeros(len(X), dtype=np.int8)  # any fit will do for a row that none has seen
    splits = make_splits(X.iloc[rows], target.take(rows), folds=FOLDS, groups=sampled_groups)
    for fold, (train, test) in enumerate(splits):
        fit = transformer.refitted(X.iloc[rows[train]], target.take(rows[train]))
        if fit is transformer:  # it has no contrasts
            break
        fits.append(fit)
        if group_of_row is None:
            fold_of_row[rows[test]] = fold
        else:
            fold_of_row[np.isin(group_of_row, group_of_row[rows[test]])] = fold
    return fits, fold_of_row


def _lean(seen: Floats, unseen: Floats, codes: Integers) -> float:
    """The most by which a feature parts a class from the rest further than it really can."""
    claimed = _class_differences(seen, codes)
    real = _class_differences(unseen, codes)
    # Both are measured in the direction of the claim, so that a reversal counts against it.
    return float(np.max(np.sign(claimed) * (claimed - real)))


def _class_differences(features: Floats, codes: Integers) -> Floats:
    """For each class and feature, the class's mean less the others', in standard deviations."""
    z = standardise(features)
    return np.array(
        [z[codes == code].mean(axis=0) - z[codes != code].mean(axis=0) for code in np.unique(codes)]
    )
