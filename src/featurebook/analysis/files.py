"""The tables that a run writes: two feature files, and the held-out predictions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from featurebook.analysis.fitting import fit_features
from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.contenders import RAW, RECIPE_WITH, RECIPE_WITHOUT, SEARCHED
from featurebook.features.feature_files import file_features
from featurebook.names import plain_names, unique_names
from featurebook.tables.writing import write_table


def write_tables(assessment: Assessment, folder: Path) -> None:
    suffix = assessment.dataset.source.suffix
    recipe = RECIPE_WITHOUT if assessment.settings.drop_predictor else RECIPE_WITH
    searched = SEARCHED if assessment.chosen == SEARCHED or assessment.earned(SEARCHED) else RAW
    write_table(_features(assessment, recipe), folder / f"features{suffix}")
    write_table(_features(assessment, searched), folder / f"features_searched{suffix}")
    write_table([_held_out(assessment)], folder / "predictions.csv")


def _features(assessment: Assessment, features: str) -> Iterator[pd.DataFrame]:
    """One row for each row of the input, with the target last."""
    labels = assessment.dataset.labels
    transformer, target = fit_features(assessment, features)
    for block in file_features(transformer, assessment.dataset, target):
        block.columns = pd.Index(plain_names(block.columns, taken=[str(labels.name)]))
        block[str(labels.name)] = labels.iloc[block.index]
        yield block


def _held_out(assessment: Assessment) -> pd.DataFrame:
    """For each held-out row: its identifiers, place in the table, fold, target and prediction."""
    dataset, rows = assessment.dataset, assessment.scores.rows
    predicted = assessment.saved.by_row()
    among_usable = rows.positions[predicted.index]
    in_table = np.flatnonzero(dataset.usable)[among_usable]
    if (rows.weights != 1).any():
        predicted["weight"] = rows.weights[predicted.index]
    predicted = predicted.reset_index(drop=True)

    identifiers = dataset.identifiers.iloc[in_table].reset_index(drop=True)
    row = pd.Series(in_table + 1, name="row")
    labels = dataset.y.iloc[among_usable].reset_index(drop=True)
    fold = predicted.pop("fold")
    table = pd.concat([identifiers, row, fold, labels, predicted], axis=1)
    table.columns = pd.Index(unique_names(map(str, table.columns)))
    return table
