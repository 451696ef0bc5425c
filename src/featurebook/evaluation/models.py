"""The classifiers that judge a set of features, and the rival that needs none."""

from collections.abc import Sequence
from functools import cache
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier

from featurebook.arrays import Floats, Integers, Labels, Matrix, Split
from featurebook.features import logistic
from featurebook.features.columns import take_rows
from featurebook.features.splits import make_splits

# From weights that are all but zero, for noise, to all but free. Past 100, a model of classes
# that barely overlap grows so sure of itself that one mistake costs more than all it gains.
C_VALUES = (1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0, 100.0)
FIRST_C = 1.0
LEAST_GAIN = 1e-4  # the share of the loss that a step to the next C must save
INNER_FOLDS = 3
TUNING_ROWS = 3_000  # held-out rows enough to choose one number; further splits are skipped
# Twice the default rate, with a penalty to steady it: as accurate, in half the time.
BOOSTING_OPTIONS = {
    "max_iter": 300,
    "learning_rate": 0.2,
    "l2_regularization": 1.0,
    "n_iter_no_change": 5,
    "tol": 1e-5,
}


class Classifier(ClassifierMixin, BaseEstimator):
    """What these classifiers share. They take complete, numeric columns."""

    def predict(self, X: Matrix) -> Labels:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _read(
        self, X: Matrix, y: Labels, sample_weight: Floats | None
    ) -> tuple[Floats, Integers, Floats]:
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        weights = np.ones(len(codes)) if sample_weight is None else np.asarray(sample_weight)
        return np.asarray(X, dtype=float), codes, weights


class TunedLogistic(Classifier):
    """Logistic regression whose penalty is chosen by cross-validating its own training rows.

    It starts at C = 1, and steps up or down for as long as the held-out log loss falls.
    Standardise the columns first, so that the penalty treats them alike.

    Parameters
    ----------
    splits : sequence of (train, test), optional
        Positions among the rows given to `fit`. By default, three stratified folds.

    Attributes
    ----------
    C_ : float
        The inverse of the chosen penalty, as in `LogisticRegression`.
    classes_, coef_, intercept_
        As in `LogisticRegression`.

    Examples
    --------
    >>> X, y = np.arange(-6.0, 6).reshape(12, 1), ["low"] * 6 + ["high"] * 6
    >>> TunedLogistic().fit(X, y).predict(np.array([[4.0]])).tolist()
    ['high']
    """

    def __init__(self, splits: Sequence[Split] | None = None) -> None:
        self.splits = splits

    def fit(self, X: Matrix, y: Labels, sample_weight: Floats | None = None) -> Self:
        values, codes, weights = self._read(X, y, sample_weight)
        design = logistic.with_intercept(values)
        splits = self.splits
        if splits is None:
            splits = make_splits(values, codes, folds=INNER_FOLDS)
        trials = [_Trial(design, codes, weights, split) for split in _enough(splits)]
        self.C_ = _choose_penalty(trials)
        start = trials[0].solutions[self.C_] if trials else None
        found = logistic.fit_logistic(design, codes, len(self.classes_), self.C_, weights, start)
        self.intercept_ = found[0]
        self.coef_ = found[1:].T
        return self

    def predict_proba(self, X: Matrix) -> Floats:
        design = logistic.with_intercept(np.asarray(X, dtype=float))
        return logistic.probabilities(design, np.vstack([self.intercept_, self.coef_.T]))


class _Trial:
    """One inner split. Each fit starts from the solution for the nearest C tried so far."""

    def __init__(self, design: Floats, codes: Integers, weights: Floats, split: Split) -> None:
        train, test = split
        self.n_classes = codes.max() + 1
        self.training = (take_rows(design, train), codes[train], weights[train])
        self.held_out = (take_rows(design, test), codes[test], weights[test])
        self.solutions: dict[float, Floats] = {}

    def loss(self, C: float) -> float:
        design, codes, weights = self.training
        start = None
        if self.solutions:
            start = self.solutions[min(self.solutions, key=lambda tried: abs(np.log(tried / C)))]
        self.solutions[C] = logistic.fit_logistic(design, codes, self.n_classes, C, weights, start)

        design, codes, weights = self.held_out
        logs = logistic.log_probabilities(design, self.solutions[C])
        return float(-logs[codes, np.arange(len(codes))] @ weights)


def _enough(splits: Sequence[Split]) -> list[Split]:
    """The last few splits. When time runs forward, those are the most like the future."""
    chosen: list[Split] = []
    for split in reversed(splits):
        if sum(len(test) for _, test in chosen) < TUNING_ROWS:
            chosen.append(split)
    return chosen


def _choose_penalty(trials: Sequence[_Trial]) -> float:
    @cache
    def loss(C: float) -> float:
        return sum(trial.loss(C) for trial in trials)

    stronger = [C for C in reversed(C_VALUES) if C < FIRST_C]
    weaker = [C for C in C_VALUES if C > FIRST_C]
    best = FIRST_C
    for direction in (stronger, weaker):
        for C in direction:
            if loss(best) * (1 - LEAST_GAIN) <= loss(C):
                break
            best = C
        if best != FIRST_C:
            break
    return best


class Boosting(Classifier):
    """scikit-learn's gradient boosting, stopped early on rows of the caller's choosing.

    Left to itself it would watch a random tenth of the rows, whatever their groups and times.

    Parameters
    ----------
    watched : ndarray
        The positions of the training rows that decide when to stop.
    seed : int, default=0
    """

    def __init__(self, watched: Integers, seed: int = 0) -> None:
        self.watched = watched
        self.seed = seed

    def fit(self, X: Matrix, y: Labels, sample_weight: Floats | None = None) -> Self:
        values, codes, weights = self._read(X, y, sample_weight)
        watched = np.isin(np.arange(len(codes)), self.watched)
        watched &= np.isin(codes, codes[~watched])  # a class must keep some rows to learn from
        learnt = ~watched
        arguments: dict[str, Floats | Integers] = {}
        if watched.any():
            arguments |= {"X_val": values[watched], "y_val": codes[watched]}
        if sample_weight is not None:  # weights slow the fit, even if they are all equal
            arguments["sample_weight"] = weights[learnt]
        if sample_weight is not None and watched.any():
            arguments["sample_weight_val"] = weights[watched]
        self.trees_ = HistGradientBoostingClassifier(
            **BOOSTING_OPTIONS, early_stopping=bool(watched.any()), random_state=self.seed
        )
        self.trees_.fit(values[learnt], codes[learnt], **arguments)
        return self

    def predict_proba(self, X: Matrix) -> Floats:
        return self.trees_.predict_proba(np.asarray(X, dtype=float))
