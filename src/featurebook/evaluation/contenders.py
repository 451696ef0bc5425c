"""The sets of features and the models that are scored, and how each is fitted on one split."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from featurebook.arrays import Floats, Integers, Split
from featurebook.evaluation.lesson_models import NEIGHBOURS, NaiveBayes, Neighbours
from featurebook.evaluation.models import INNER_FOLDS, Boosting, TunedLogistic
from featurebook.evaluation.predictions import fit_weighted, for_every_class
from featurebook.evaluation.scoring import Rows
from featurebook.features.columns import take_rows
from featurebook.features.pairs import rank_by_class_means
from featurebook.features.preparation import PrepareColumns
from featurebook.features.roles import Roles
from featurebook.features.scaling import make_scaler
from featurebook.features.search import FeatureSearch
from featurebook.features.table_recipe import TableRecipe

RAW = "raw"
RECIPE_WITHOUT = "recipe_without_predictor"
RECIPE_WITH = "recipe_with_predictor"
SEARCHED = "searched"
POLYNOMIAL = "polynomial"
LOGISTIC = "logistic"
NAIVE_BAYES = "naive_bayes"
KNN = "knn"
BOOSTING = "boosting"
GUESSING = "guessing"

WORDS = {
    RAW: "raw columns",
    RECIPE_WITHOUT: "recipe without the predictor",
    RECIPE_WITH: "recipe with the predictor",
    SEARCHED: "searched features",
    POLYNOMIAL: "squares and products",
    LOGISTIC: "logistic regression",
    NAIVE_BAYES: "naive Bayes",
    KNN: f"{NEIGHBOURS} nearest neighbours",
    BOOSTING: "gradient boosting",
    GUESSING: "guessing",
}
POLYNOMIAL_COLUMNS = 15  # their squares and products make 120 more
WATCHED_FOLDS = 10  # boosting sets aside one of this many folds, to know when to stop


class Contender(NamedTuple):
    """A set of features, and the model that is given it."""

    features: str
    model: str


@dataclass(frozen=True)
class Recipe:
    """The parameters of the recipe. Roles that are "auto" are chosen again in each split."""

    roles: Roles
    degree: int


@contextmanager
def unchecked() -> Iterator[None]:
    """For hundreds of small fits on columns that we prepared: skip scikit-learn's checks."""
    with config_context(assume_finite=True, skip_parameter_validation=True):
        yield


class Contest:
    """One split, in which every contender learns from the same rows and predicts the same others.

    Parameters
    ----------
    rows : Rows
    split : (train, test)
    scaler : str
        For naive Bayes and the neighbours. Logistic regression always gets standardised columns.
    seed : int
    """

    def __init__(self, rows: Rows, split: Split, scaler: str, seed: int) -> None:
        self.rows = rows
        self.train, self.test = split
        self.training = rows.take(self.train)
        self.inner_splits = self.training.split(INNER_FOLDS, seed=seed)
        self.n_classes = int(rows.codes.max()) + 1
        self.scaler = scaler
        self.seed = seed

    def without_search(self, recipe: Recipe) -> dict[Contender, Floats]:
        """The probabilities of guessing, the raw columns, the recipe and the two rivals."""
        with unchecked():
            raw = self._prepared()
            with_predictor, without_predictor = self._recipe_features(recipe)
            said = {Contender(RAW, GUESSING): self._guess()}
            said |= self._three_models(RAW, raw)
            said |= self._three_models(RECIPE_WITHOUT, without_predictor)
            said |= self._three_models(RECIPE_WITH, with_predictor)
            said[Contender(POLYNOMIAL, LOGISTIC)] = self._logistic(self._polynomial(raw))
            said[Contender(RAW, BOOSTING)] = self._predict(self._boosting(), raw)
        return said

    def with_search(self) -> dict[Contender, Floats]:
        """The probabilities that follow from a search of this split's training rows alone."""
        with unchecked():
            if not self._has_two_classes():
                return self._three_models(SEARCHED, self._prepared())
            training = self.training
            search = FeatureSearch(random_state=self.seed)
            search.fit(training.X, training.codes, groups=training.groups, times=training.times)
            return self._three_models(SEARCHED, np.asarray(search.transform(self.rows.X)))

    def raw_logistic(self) -> Floats:
        """The probabilities of logistic regression on the raw columns."""
        with unchecked():
            return self._logistic(self._prepared())

    # Features are learnt from the training rows, and then worked out for all rows.

    def _prepared(self) -> Floats:
        return np.asarray(PrepareColumns().fit(self.training.X).transform(self.rows.X))

    def _recipe_features(self, recipe: Recipe) -> tuple[Floats, Floats]:
        if not self._has_two_classes():
            return self._prepared(), self._prepared()
        fitted = TableRecipe(recipe.roles, recipe.degree, "none", drop_predictor=False)
        fitted.fit(self.training.X, self.training.codes)
        features = pd.DataFrame(fitted.transform(self.rows.X))
        is_predictor = features.columns == fitted.predictor_
        values = features.to_numpy()
        return values, values[:, ~is_predictor]

    def _polynomial(self, raw: Floats) -> Floats:
        """The raw columns, and the squares and products of those whose class means differ most."""
        standard = self._scaled(raw, StandardScaler())
        ranked = rank_by_class_means(standard[self.train], self.training.codes)
        strongest = ranked[:POLYNOMIAL_COLUMNS]
        others = ranked[POLYNOMIAL_COLUMNS:]
        expanded = PolynomialFeatures(2, include_bias=False).fit_transform(standard[:, strongest])
        return np.column_stack([expanded, standard[:, others]])

    def _scaled(self, values: Floats, scaler: BaseEstimator) -> Floats:
        if values.size == 0:
            return values
        return scaler.fit(take_rows(values, self.train)).transform(values)

    # Each model gives the held-out rows' probabilities.

    def _three_models(self, features: str, values: Floats) -> dict[Contender, Floats]:
        # Centring changes neither model's answer, but keeps the digits of a column such as a year.
        centred = values - take_rows(values, self.train).mean(axis=0)
        scaled = self._scaled(centred, make_scaler(self.scaler))
        return {
            Contender(features, LOGISTIC): self._logistic(values),
            Contender(features, NAIVE_BAYES): self._predict(NaiveBayes(), scaled),
            Contender(features, KNN): self._predict(Neighbours(), scaled),
        }

    def _logistic(self, values: Floats) -> Floats:
        standard = self._scaled(values, StandardScaler())
        return self._predict(TunedLogistic(self.inner_splits), standard)

    def _boosting(self) -> Boosting:
        splits = self.training.split(WATCHED_FOLDS, seed=self.seed)
        watched: Integers = splits[-1][1] if splits else np.array([], dtype=int)
        return Boosting(watched, self.seed)

    def _predict(self, model: BaseEstimator, values: Floats) -> Floats:
        training_values = take_rows(values, self.train)
        if not self._has_two_classes() or not np.ptp(training_values, axis=0).any():
            return self._guess()  # there is nothing to learn
        fit_weighted(model, training_values, self.training.codes, self.training.weights)
        return self._for_every_class(model.predict_proba(values[self.test]))

    def _guess(self) -> Floats:
        """Give every row the classes' shares of the training rows."""
        totals = np.bincount(self.training.codes, self.training.weights)
        shares = totals[totals > 0] / totals.sum()
        return self._for_every_class(np.tile(shares, (len(self.test), 1)))

    def _for_every_class(self, said: Floats) -> Floats:
        known = np.flatnonzero(np.bincount(self.training.codes))
        return for_every_class(said, known, self.n_classes, len(self.train))

    def _has_two_classes(self) -> bool:
        return bool(np.ptp(self.training.codes) > 0)
