"""Held-out probabilities, from which every score and verdict is derived."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import BaseCrossValidator, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from featurebook.arrays import Floats, Integers, Labels, Matrix, Split
from featurebook.errors import InputError
from featurebook.evaluation.comparison import Comparison, compare
from featurebook.evaluation.metrics import METRICS, Answers
from featurebook.features.sampling import encode


@dataclass(frozen=True, eq=False)
class Predictions:
    """One model's probabilities for the held-out rows of each split.

    Attributes
    ----------
    classes : sequence
        The labels, in the order of the probabilities' columns.
    truth : ndarray of shape (rows,)
        Every row's class, as a position in `classes`.
    weights : ndarray of shape (rows,)
        How much each row counts.
    splits : sequence of (train, test)
        Positions among the rows.
    probabilities : sequence of ndarray of shape (held-out rows, classes)
        One array for each split.
    positive : int
        The position of the class to be found.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = np.array([[0.0], [1], [2], [3], [10], [11], [12], [13]]), list("aaaabbbb")
    >>> cross_predict(GaussianNB(), X, y, 2).score("error")
    0.0
    """

    classes: Sequence[Hashable]
    truth: Integers
    weights: Floats
    splits: Sequence[Split]
    probabilities: Sequence[Floats]
    positive: int

    def by_split(self, metric: str) -> Floats:
        """A metric's value on the held-out rows of each split."""
        return np.array([METRICS[metric].measure(answers) for answers in self._each_split()])

    def score(self, metric: str) -> float:
        """The mean over the splits, or the value on all of them together if one lacks a class."""
        if METRICS[metric].needs_every_class and self._a_split_lacks_a_class:
            return METRICS[metric].measure(self.pooled())
        return float(self.by_split(metric).mean())

    def against(self, reference: "Predictions", confidence: float = 0.95) -> Comparison:
        """Compare log losses with a model that was scored on the same splits."""
        differences = self._log_losses - reference._log_losses
        return compare(differences, self.test_ratio, confidence)

    @property
    def test_ratio(self) -> float:
        """Held-out rows for each training row."""
        held_out = sum(len(test) for _, test in self.splits)
        return held_out / sum(len(train) for train, _ in self.splits)

    def pooled(self) -> Answers:
        """All the splits together. A row that was held out five times counts a fifth each time."""
        rows = np.concatenate([test for _, test in self.splits])
        weights = self.weights[rows] / np.bincount(rows)[rows]
        return Answers(self.truth[rows], np.concatenate(self.probabilities), weights, self.positive)

    def confusion(self) -> pd.DataFrame:
        """Held-out rows by true class and guess, averaged over any repeats and rounded."""
        answers = self.pooled()
        counts = np.zeros((len(self.classes), len(self.classes)))
        np.add.at(counts, (answers.truth, answers.guesses), answers.weights)
        labels = pd.Index(list(self.classes))
        whole = counts.round().astype(int)
        return pd.DataFrame(
            whole, index=labels.rename("true class"), columns=labels.rename("guess")
        )

    def by_row(self) -> pd.DataFrame:
        """Each held-out row's first prediction: its `fold`, from 1, and `probability_<class>`."""
        columns = [f"probability_{label}" for label in self.classes]
        rows = np.concatenate([test for _, test in self.splits])
        table = pd.DataFrame(np.concatenate(self.probabilities), index=rows, columns=columns)
        sizes = [len(test) for _, test in self.splits]
        table.insert(0, "fold", np.repeat(np.arange(len(sizes)) + 1, sizes))
        return table[~table.index.duplicated()].sort_index()

    @cached_property
    def _log_losses(self) -> Floats:
        return self.by_split("log_loss")

    def _each_split(self) -> Iterable[Answers]:
        for (_, test), probabilities in zip(self.splits, self.probabilities, strict=True):
            yield Answers(self.truth[test], probabilities, self.weights[test], self.positive)

    @cached_property
    def _a_split_lacks_a_class(self) -> bool:
        return any(len(np.unique(self.truth[test])) < len(self.classes) for _, test in self.splits)


def cross_predict(
    estimator: BaseEstimator,
    X: Matrix,
    y: Labels,
    splitter: BaseCrossValidator | Iterable[Split] | int = 5,
    *,
    groups: Labels | None = None,
    weights: Floats | None = None,
) -> Predictions:
    """Fit a copy of `estimator` on each split's training rows, and keep what it says of the rest.

    Parameters
    ----------
    estimator : a scikit-learn classifier or pipeline
        One with no `predict_proba` is taken to be certain of every guess.
    X : DataFrame or ndarray
    y : array-like
        The classes. The rarest is the one to be found, and of equals the last, as in a run.
    splitter : anything that scikit-learn takes as `cv`
    groups : array-like, optional
        Passed to the splitter.
    weights : ndarray, optional
        How much each row counts in the scores, and in the fits if the classifier can weigh rows.
    """
    codes, classes = encode(y)
    if codes.min() < 0:
        raise InputError("Some rows have no class. Drop them before cross-validating.")
    splits = list(check_cv(splitter, codes, classifier=True).split(X, codes, groups))
    if not splits:
        raise InputError("The rows cannot be split, because they share one group or one time.")
    weights = np.ones(len(codes)) if weights is None else weights
    labels = np.asarray(y)
    probabilities = []
    for train, test in splits:
        fitted = fit_weighted(clone(estimator), _take(X, train), labels[train], weights[train])
        said = _predict(fitted, _take(X, test))
        known = pd.Index(classes).get_indexer(fitted.classes_)
        probabilities.append(for_every_class(said, known, len(classes), len(train)))
    sizes = np.bincount(codes, weights)
    rarest = int(np.flatnonzero(sizes == sizes.min())[-1])
    return Predictions(classes, codes, weights, splits, probabilities, rarest)


def fit_weighted(estimator: BaseEstimator, X: Matrix, y: Labels, weights: Floats) -> BaseEstimator:
    """Fit, passing the weights to the classifier if they differ and it takes them."""
    classifier = estimator
    prefix = ""
    while isinstance(classifier, Pipeline):
        name, classifier = classifier.steps[-1]
        prefix += f"{name}__"
    if (weights == 1).all() or not has_fit_parameter(classifier, "sample_weight"):
        return estimator.fit(X, y)
    return estimator.fit(X, y, **{f"{prefix}sample_weight": weights})


def for_every_class(said: Floats, known: Integers, n_classes: int, training_rows: int) -> Floats:
    """Widen a model's probabilities for its `known` classes to all of them.

    A class that no training row had is not impossible. It gets the share of one row.
    """
    if len(known) == n_classes:
        return said[:, np.argsort(known)]
    probabilities = np.full((len(said), n_classes), 1 / training_rows)
    probabilities[:, known] = said
    return probabilities / probabilities.sum(axis=1, keepdims=True)


def _predict(fitted: BaseEstimator, X: Matrix) -> Floats:
    if hasattr(fitted, "predict_proba"):
        return fitted.predict_proba(X)
    return (fitted.predict(X)[:, np.newaxis] == fitted.classes_).astype(float)


def _take(X: Matrix, rows: Integers) -> Matrix:
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]
