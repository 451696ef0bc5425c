"""Held-out predictions, from which every score and verdict is derived."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from featurebook.arrays import Floats, Integers, Split
from featurebook.evaluation.comparison import Comparison, compare, worthwhile
from featurebook.evaluation.metrics import CLASS_METRICS, METRICS, NUMBER_METRICS, Answers
from featurebook.features.target import Classes, Target

FEWEST_NUMBERS = 20  # the variance of fewer is too unsteady to divide by


@dataclass(frozen=True, eq=False)
class Predictions:
    """What one model said of the held-out rows of each split.

    Attributes
    ----------
    target : Classes or Numbers
        The truth, for every row.
    weights : ndarray of shape (rows,)
        How much each row counts.
    splits : sequence of (train, test)
        Positions among the rows.
    predicted : sequence of ndarray
        For each split, a line of probabilities for each held-out row, or a number.
    positive : int
        The position of the class to be found.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from featurebook.evaluation import cross_predict
    >>> X, y = np.array([[0.0], [1], [2], [3], [10], [11], [12], [13]]), list("aaaabbbb")
    >>> cross_predict(GaussianNB(), X, y, 2).score("error")
    0.0
    """

    target: Target
    weights: Floats
    splits: Sequence[Split]
    predicted: Sequence[Floats]
    positive: int = 0

    @property
    def classes(self) -> Sequence[Hashable]:
        """The labels, in the order of the probabilities. A numeric target has none."""
        return self.target.labels if isinstance(self.target, Classes) else ()

    @property
    def metrics(self) -> list[str]:
        """The names of those that suit the target. The first is the loss."""
        return list(CLASS_METRICS if self.classes else NUMBER_METRICS)

    @cached_property
    def losses(self) -> Floats:
        """For each split, the log loss or the root mean squared error."""
        return self.by_split(self.metrics[0])

    @property
    def loss(self) -> float:
        return float(self.losses.mean())

    @property
    def unit(self) -> float:
        """The size beside which a change in the loss is small or large."""
        return 1.0 if self.classes else float(np.std(self._truth))

    def by_split(self, metric: str) -> Floats:
        """A metric's value on the held-out rows of each split."""
        return np.array([METRICS[metric].measure(answers) for answers in self.each_split()])

    def score(self, metric: str) -> float:
        """The mean over the splits, or the value on all of them together if one lacks a class."""
        if METRICS[metric].needs_variety and self._a_split_lacks_variety:
            return METRICS[metric].measure(self.pooled())
        return float(self.by_split(metric).mean())

    def scores(self) -> dict[str, float]:
        return {name: self.score(name) for name in self.metrics}

    def against(self, reference: "Predictions", confidence: float = 0.95) -> Comparison:
        """Compare losses with a model that was scored on the same splits."""
        large = worthwhile(reference.loss, self.unit)
        differences = (self.losses - reference.losses) / self.unit  # so that none is mere rounding
        found = compare(differences, self.test_ratio, confidence, large / self.unit)
        return Comparison(
            found.verdict, found.change * self.unit, found.margin * self.unit, found.wins
        )

    def clearly_beats(self, holder: "Predictions") -> bool:
        """Whether the loss is lower beyond luck, and by enough to matter."""
        return self.against(holder).is_clear_gain(holder.loss, self.unit)

    @property
    def test_ratio(self) -> float:
        """Held-out rows for each training row."""
        held_out = sum(len(test) for _, test in self.splits)
        return held_out / sum(len(train) for train, _ in self.splits)

    def each_split(self) -> Iterable[Answers]:
        for (_, test), predicted in zip(self.splits, self.predicted, strict=True):
            yield Answers(self._truth[test], predicted, self.weights[test], self.positive)

    def pooled(self) -> Answers:
        """All the splits together. A row that was held out five times counts a fifth each time."""
        rows = np.concatenate([test for _, test in self.splits])
        weights = self.weights[rows] / np.bincount(rows)[rows]
        return Answers(self._truth[rows], np.concatenate(self.predicted), weights, self.positive)

    def confusion(self) -> pd.DataFrame:
        """Held-out rows by true class and guess, averaged over any repeats and rounded."""
        answers = self.pooled()
        counts = np.zeros((len(self.classes), len(self.classes)))
        np.add.at(counts, (answers.truth, answers.guesses), answers.weights)
        # Rounding the running totals keeps each class's own total whole and right.
        whole = np.diff(counts.cumsum(axis=1).round().astype(int), prepend=0)
        labels = pd.Index(list(self.classes))
        return pd.DataFrame(
            whole, index=labels.rename("true class"), columns=labels.rename("guess")
        )

    def by_row(self) -> pd.DataFrame:
        """Each held-out row's first `fold`, from 1, and its probabilities or its `prediction`."""
        columns = [f"probability_{label}" for label in self.classes] or ["prediction"]
        rows = np.concatenate([test for _, test in self.splits])
        table = pd.DataFrame(np.concatenate(self.predicted), index=rows, columns=columns)
        sizes = [len(test) for _, test in self.splits]
        table.insert(0, "fold", np.repeat(np.arange(len(sizes)) + 1, sizes))
        return table[~table.index.duplicated()].sort_index()

    @property
    def _truth(self) -> Integers | Floats:
        return self.target.codes if isinstance(self.target, Classes) else self.target.values

    @cached_property
    def _a_split_lacks_variety(self) -> bool:
        needed = len(self.classes) or FEWEST_NUMBERS
        return any(len(np.unique(self._truth[test])) < needed for _, test in self.splits)


def for_every_class(said: Floats, known: Integers, n_classes: int, training_rows: int) -> Floats:
    """Widen a model's probabilities for its `known` classes to all of them.

    A class that no training row had is not impossible. It gets the share of one row.
    """
    if len(known) == n_classes:
        return said[:, np.argsort(known)]
    probabilities = np.full((len(said), n_classes), 1 / training_rows)
    probabilities[:, known] = said
    return probabilities / probabilities.sum(axis=1, keepdims=True)
