"""Find columns that all but give away the class, on a table that is otherwise hard."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from featurebook.arrays import Integers, Split
from featurebook.evaluation.predictions import Predictions
from featurebook.evaluation.scoring import Rows

# Both are shares of what guessing gets wrong.
MOST_LEFT_ALONE = 0.1  # a suspect leaves less than this, by itself
LEAST_LEFT_WITHOUT = 0.1  # if the other columns leave less than this, the table is merely easy
LEAD = 8  # the other columns must leave this many times as much as the suspect
FEWEST_ROWS = 10  # with fewer in the second class, some column may pick them out by luck
ROWS_PER_BIN = 5
MOST_BINS = 250
HOPELESS = 0.3  # a column that leaves this much in one split needs no further look


@dataclass(frozen=True)
class Leak:
    """A column that all but gives away the class.

    Attributes
    ----------
    column : str
    balanced_error : float
        Of a rule that looks at this column alone, on held-out rows.
    left_out : list of str
        This column, and any others that do the same.
    without : Predictions
        Those of a model that has none of them.
    """

    column: str
    balanced_error: float
    left_out: list[str]
    without: Predictions


def find_leaks(
    rows: Rows, guessing: Predictions, score_without: Callable[[list[str]], Predictions]
) -> list[Leak]:
    """The columns that do nearly the whole job alone, if the rest do far worse."""
    second_largest_class = np.sort(np.bincount(rows.codes))[-2]
    if second_largest_class < FEWEST_ROWS:
        return []
    chance = 1 - 1 / len(guessing.classes)
    errors = {
        str(name): _error_alone(column, rows.codes, guessing.splits, give_up=HOPELESS * chance)
        for name, column in rows.X.items()
    }
    suspects = [name for name, error in errors.items() if error <= MOST_LEFT_ALONE * chance]
    # Where most columns separate the classes, the classes are simply far apart.
    if not suspects or len(suspects) > len(errors) / 2:
        return []
    without = score_without(suspects)
    left_without = without.score("log_loss") / guessing.score("log_loss")
    return [
        Leak(name, errors[name], suspects, without)
        for name in suspects
        if left_without >= max(LEAST_LEFT_WITHOUT, LEAD * errors[name] / chance)
    ]


def _error_alone(
    column: pd.Series, codes: Integers, splits: Sequence[Split], give_up: float
) -> float:
    """The balanced error of giving each held-out row the class that is most typical of its bin."""
    n_classes = codes.max() + 1
    wrong = np.zeros(n_classes)
    tested = np.zeros(n_classes)
    for train, test in splits:
        bins = _bins(column, train)
        counts = np.zeros((bins.max() + 1, n_classes))
        np.add.at(counts, (bins[train], codes[train]), 1)
        typical_class = (counts / counts.sum(axis=0).clip(min=1)).argmax(axis=1)
        mistaken = typical_class[bins[test]] != codes[test]
        wrong += np.bincount(codes[test], mistaken, minlength=n_classes)
        tested += np.bincount(codes[test], minlength=n_classes)
        error = float(np.mean(wrong[tested > 0] / tested[tested > 0]))
        if error > give_up:
            break
    return error


def _bins(column: pd.Series, train: Integers) -> Integers:
    """Number each level, or each slice of the training values. Gaps, a leak too, get 0."""
    if not pd.api.types.is_numeric_dtype(column):
        return pd.factorize(column)[0] + 1
    values = column.to_numpy(dtype=float)
    gaps = np.isnan(values)
    known = np.sort(values[train][~gaps[train]])
    step = max(ROWS_PER_BIN, len(known) // MOST_BINS)
    # Each edge opens a slice. The largest value is one too, so that a rare 1 among 0s has its own.
    edges = np.unique(np.concatenate([known[step::step], known[-1:]]))
    return np.where(gaps, 0, np.searchsorted(edges, values, side="right") + 1)
