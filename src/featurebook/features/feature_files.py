"""Features to write to a file, which do not flatter the rows that they were fitted on.

A feature that is fitted on the target leans towards each training row's own outcome. Anyone who
cross-validates a model on the file would take that for skill. So a row gets such a feature from a
fit that never saw the row, unless that makes next to no difference.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from featurebook.arrays import Floats, Integers, Labels
from featurebook.features.base import FormulaTransformer
from featurebook.features.columns import blocks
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


def file_features(
    transformer: FormulaTransformer, dataset: Dataset, y: Labels | Target
) -> Iterator[pd.DataFrame]:
    """The features of every row of the table, in blocks.

    The transformer was fitted on the usable rows, and `y` is the target that it was given.
    """
    X, target = dataset.X, as_target(y)
    names = transformer.get_feature_names_out().tolist()
    encodings = transformer.held_out(X, y, dataset.groups, dataset.times)
    sample = sample_rows(target.strata, REFITTED_ROWS, seed=0, rare_rows=RARE_CLASS_ROWS)
    fits, fold_of_row = fit_folds(transformer, X, target, dataset.groups, sample)

    def features(rows: Integers, fits: Sequence[FormulaTransformer]) -> Floats:
        """Those of some usable rows: each from the fit for its fold, if there are such fits."""
        if not fits:
            return encodings.take(rows).compute(transformer.formulas_, X.iloc[rows])
        values = np.empty((len(rows), len(names)))
        for fold, fit in enumerate(fits):
            own = fold_of_row[rows] == fold
            values[own] = encodings.take(rows[own]).compute(fit.formulas_, X.iloc[rows[own]])
        return values

    if fits and not _leans(features(sample, []), features(sample, fits), target.strata[sample]):
        fits = []
    place_of_row = dataset.usable.cumsum() - 1
    for rows in blocks(len(dataset.inputs), BLOCK_CELLS // max(1, len(names))):
        table, usable = dataset.inputs.iloc[rows], dataset.usable[rows]
        values = np.empty((len(table), len(names)), order="F")
        values[usable] = features(place_of_row[rows][usable], fits)
        if not usable.all():
            values[~usable] = transformer.transform(table.loc[~usable, X.columns])
        yield pd.DataFrame(values, table.index, names, copy=False)


def fit_folds(
    transformer: FormulaTransformer,
    X: pd.DataFrame,
    target: Target,
    groups: pd.Series | None,
    rows: Integers,
) -> tuple[list[FormulaTransformer], Integers]:
    """Divide `rows` into folds, and refit the contrasts without each. Give every row's fold."""
    group_of_row = np.arange(len(X)) if groups is None else number_groups(X, groups)
    own_groups = None if groups is None else group_of_row[rows]
    fits = []
    fold_of_group = np.zeros(len(X), dtype=np.int8)  # any fit will do for one that none has seen
    splits = make_splits(X.iloc[rows], target.take(rows), folds=FOLDS, groups=own_groups)
    for fold, (train, test) in enumerate(splits):
        fit = transformer.refitted(X.iloc[rows[train]], target.take(rows[train]))
        if fit is transformer:  # it has no contrasts
            break
        fits.append(fit)
        fold_of_group[group_of_row[rows[test]]] = fold
    return fits, fold_of_group[group_of_row]


def _leans(seen: Floats, unseen: Floats, codes: Integers) -> bool:
    """Whether some feature parts a class from the rest much further than it really can."""

    def class_gaps(z: Floats) -> Floats:
        classes = (codes == code for code in np.unique(codes))
        return np.array([z[own].mean(axis=0) - z[~own].mean(axis=0) for own in classes])

    claimed, real = class_gaps(standardise(seen)), class_gaps(standardise(unseen))
    # Both are measured in the direction of the claim, so that a reversal counts against it.
    return bool(np.max(np.sign(claimed) * (claimed - real)) > NEGLIGIBLE_LEAN)
