"""Two models that think unlike logistic regression. They serve the lesson, and not the advice."""

from typing import Self

import numpy as np
from scipy import special
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import NearestNeighbors

from featurebook.arrays import Floats, Labels, Matrix
from featurebook.evaluation.models import Classifier
from featurebook.features.sampling import class_weights, sample_rows

NEIGHBOURS = 5
NEIGHBOUR_ROWS = 2_000  # every prediction searches them all
TREE_COLUMNS = 5  # with more, trying every row is quicker than searching a tree


class NaiveBayes(Classifier):
    """scikit-learn's `GaussianNB`, with `BernoulliNB` for columns that have only two values.

    A bell curve would have no width in a class that always has one of the two, and that column
    would then drown all the others.

    Examples
    --------
    >>> X, y = np.array([[0.0], [0], [1], [1]]), [0, 0, 1, 1]
    >>> NaiveBayes().fit(X, y).predict_proba(X[:1]).round(2).tolist()
    [[0.75, 0.25]]
    """

    def fit(self, X: Matrix, y: Labels, sample_weight: Floats | None = None) -> Self:
        values, codes, weights = self._read(X, y, sample_weight)
        lowest = values.min(axis=0)
        highest = values.max(axis=0)
        self.two_valued_ = ((values == lowest) | (values == highest)).all(axis=0)
        self.middles_ = ((lowest + highest) / 2)[self.two_valued_]
        self.log_shares_ = np.log(np.bincount(codes, weights) / weights.sum())
        self.models_ = {
            kind: kind().fit(columns, codes, weights)
            for kind, columns in self._by_kind(values).items()
        }
        return self

    def predict_proba(self, X: Matrix) -> Floats:
        # Each model counts the classes' shares, and they must be counted only once.
        evidence = [
            self.models_[kind].predict_joint_log_proba(columns) - self.log_shares_
            for kind, columns in self._by_kind(np.asarray(X, dtype=float)).items()
        ]
        return special.softmax(self.log_shares_ + sum(evidence), axis=1)

    def _by_kind(self, values: Floats) -> dict[type[GaussianNB | BernoulliNB], Floats]:
        columns = {
            GaussianNB: values[:, ~self.two_valued_],
            BernoulliNB: (values[:, self.two_valued_] > self.middles_).astype(float),
        }
        return {kind: part for kind, part in columns.items() if part.shape[1]}


class Neighbours(Classifier):
    """A vote among the five nearest training rows, each counting by its weight.

    A sixth vote is shared out by the sizes of the classes. Without it, one unanimous mistake
    would have a probability of zero, and would decide the log loss. Of many training rows, only
    a stratified sample is kept.

    Examples
    --------
    >>> X, y = np.arange(10.0).reshape(10, 1), [0] * 5 + [1] * 5
    >>> Neighbours().fit(X, y).predict_proba(X[:1]).round(3).tolist()
    [[0.917, 0.083]]
    """

    def fit(self, X: Matrix, y: Labels, sample_weight: Floats | None = None) -> Self:
        values, codes, weights = self._read(X, y, sample_weight)
        self.shares_ = np.bincount(codes, weights) / weights.sum()
        kept = sample_rows(codes, NEIGHBOUR_ROWS, seed=0)
        kept_weights = weights[kept] * class_weights(codes, kept)[codes[kept]]
        self.ballots_ = np.eye(len(self.classes_))[codes[kept]] * kept_weights[:, np.newaxis]
        voters = values[kept]
        self.finder_ = NearestNeighbors(
            n_neighbors=min(NEIGHBOURS, len(voters)), algorithm=_algorithm(voters)
        )
        self.finder_.fit(voters)
        return self

    def predict_proba(self, X: Matrix) -> Floats:
        nearest = self.finder_.kneighbors(np.asarray(X, dtype=float), return_distance=False)
        votes = self.ballots_[nearest].sum(axis=1)
        vote_shares = votes / votes.sum(axis=1, keepdims=True)
        return (NEIGHBOURS * vote_shares + self.shares_) / (NEIGHBOURS + 1)


def _algorithm(voters: Floats) -> str:
    """Brute force where it is quicker, unless rows may tie: the earliest would always win."""
    if voters.shape[1] <= TREE_COLUMNS:
        return "auto"
    never_tie = any(len(np.unique(column)) == len(column) for column in voters.T)
    return "brute" if never_tie else "auto"
