"""Find columns that all but give away the target, on a table that is otherwise hard."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from featurebook.arrays import Floats, Integers, Split
from featurebook.evaluation.predictions import Predictions
from featurebook.evaluation.scoring import Rows
from featurebook.features.target import Classes, Target

# Both are shares of guessing's error: the balanced error, or a number's mean absolute error.
MOST_LEFT_ALONE = 0.1  # a suspect leaves less than this, by itself
LEAST_LEFT_WITHOUT = 0.1  # if the other columns leave less than this, the table is merely easy
LEAD = 8  # the other columns must leave this many times as much as the suspect
FEWEST_ROWS = 10  # with fewer in the second class, some column may pick them out by luck
ROWS_PER_BIN = 5
MOST_BINS = 250
HOPELESS = 0.3  # a column that leaves this much in one split needs no further look


@dataclass(frozen=True)
class Leak:
    """A column that all but gives away the target."""

    column: str
    left: float  # the share of guessing's held-out error that a rule on this column alone leaves
    left_out: list[str]  # this column, and any others that do the same
    without: Predictions  # those of a model that has none of them


def find_leaks(
    rows: Rows, guessing: Predictions, score_without: Callable[[list[str]], Predictions]
) -> list[Leak]:
    """The columns that do nearly the whole job alone, if the rest do far worse."""
    if isinstance(rows.target, Classes):
        second_largest_class = np.sort(np.bincount(rows.target.codes))[-2]
        if second_largest_class < FEWEST_ROWS:
            return []
    left = {
        str(name): _left_alone(column, rows.target, guessing.splits)
        for name, column in rows.X.items()
    }
    suspects = [name for name, share in left.items() if share <= MOST_LEFT_ALONE]
    # Where most columns do the job, the job is simply easy.
    if not suspects or len(suspects) > len(left) / 2:
        return []
    without = score_without(suspects)
    return [
        Leak(name, left[name], suspects, without)
        for name in suspects
        if without.loss / guessing.loss >= max(LEAST_LEFT_WITHOUT, LEAD * left[name])
    ]


def _left_alone(column: pd.Series, target: Target, splits: Sequence[Split]) -> float:
    """What is left of guessing's error, if each held-out row gets what is typical of its bin."""
    tallies = []
    for train, test in splits:
        bins = _bins(column, train)
        if isinstance(target, Classes):
            tallies.append(_class_errors(bins, target, train, test))
        else:
            tallies.append(_number_errors(bins, target.values, train, test))
        errors, guessing_errors = np.sum(tallies, axis=0)
        met = guessing_errors > 0
        left = float(np.mean(errors[met] / guessing_errors[met])) if met.any() else 1.0
        if left > HOPELESS:
            break
    return left


def _class_errors(bins: Integers, target: Classes, train: Integers, test: Integers) -> Floats:
    """For each class, the rule's mistakes, and those that a guess at random would expect."""
    codes = target.codes
    n_classes = len(target.labels)
    counts = np.zeros((bins.max() + 1, n_classes))
    np.add.at(counts, (bins[train], codes[train]), 1)
    typical_class = (counts / counts.sum(axis=0).clip(min=1)).argmax(axis=1)
    mistaken = typical_class[bins[test]] != codes[test]
    wrong = np.bincount(codes[test], mistaken, minlength=n_classes)
    tested = np.bincount(codes[test], minlength=n_classes)
    return np.array([wrong, tested * (1 - 1 / n_classes)])


def _number_errors(bins: Integers, values: Floats, train: Integers, test: Integers) -> Floats:
    """The summed absolute error of each bin's mean, and that of the mean of all."""
    mean = values[train].mean()
    typical = pd.Series(values[train]).groupby(bins[train]).mean()
    predicted = typical.reindex(bins[test], fill_value=mean).to_numpy()
    return np.abs(values[test] - [predicted, np.full(len(test), mean)]).sum(axis=1, keepdims=True)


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
