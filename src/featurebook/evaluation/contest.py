"""How each contender is fitted on one split."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.preprocessing import PolynomialFeatures

from featurebook.arrays import Floats, Split
from featurebook.evaluation.boosting import Boosting
from featurebook.evaluation.contenders import (
    BOOSTING,
    GUESSING,
    LINEAR,
    POLYNOMIAL,
    RAW,
    RECIPE_WITH,
    RECIPE_WITHOUT,
    SEARCHED,
    Contender,
)
from featurebook.evaluation.linear import Linear, fit_linear, is_skewed, suits_logarithm
from featurebook.evaluation.predictions import for_every_class
from featurebook.evaluation.scoring import Rows
from featurebook.features.base import FormulaTransformer
from featurebook.features.preparation import PrepareColumns
from featurebook.features.ranking import rank_columns
from featurebook.features.roles import Roles
from featurebook.features.scaling import Scale
from featurebook.features.search import FeatureSearch
from featurebook.features.table_recipe import TableRecipe
from featurebook.features.target import Classes, Numbers, Target
from featurebook.formulas.compute import compute
from featurebook.formulas.tree import Formula, columns_of

INNER_FOLDS = 3
WATCHED_FOLDS = 10  # boosting sets aside one of this many folds, to know when to stop
POLYNOMIAL_COLUMNS = 15  # their squares and products make 120 more


class Features(NamedTuple):
    """Formulas, and their values in the training rows and in the held-out rows."""

    formulas: Sequence[Formula]
    train: Floats
    test: Floats

    def keeping(self, wanted: Sequence[bool]) -> "Features":
        places = np.flatnonzero(wanted).tolist()
        formulas = [self.formulas[place] for place in places]
        return Features(formulas, self.train[:, places], self.test[:, places])

    def without(self, columns: Sequence[str]) -> "Features":
        """Those that use none of these raw columns."""
        uses = (columns_of(formula.expression) for formula in self.formulas)
        return self.keeping([set(columns).isdisjoint(used) for used in uses])


@dataclass(frozen=True, eq=False)
class Attempt:
    """What a contender said of the held-out rows and, for a linear model, how it came to."""

    predicted: Floats
    formulas: Sequence[Formula] = ()
    linear: Linear | None = None


class Contest:
    """One split, in which all contenders learn from the same rows and predict the others."""

    def __init__(self, rows: Rows, split: Split, seed: int) -> None:
        train, test = split
        self.training = rows.take(train)
        self.held_out = rows.X.take(test)
        self.inner_splits = self.training.split(INNER_FOLDS, seed=seed)
        self.seed = seed

    @classmethod
    def of_all(cls, rows: Rows, seed: int) -> Self:
        """For the model that is kept: it learns from every row, and is tried on the first."""
        return cls(rows, (np.flatnonzero(rows.weights), np.array([0])), seed)

    def main_attempts(self, ideas: Sequence[str]) -> dict[Contender, Attempt]:
        """Guessing, the raw columns, the search, their rivals, and the lack of each idea."""
        attempts = {
            Contender(RAW, GUESSING): self.guess(),
            Contender(RAW, LINEAR): self.raw_linear(),
            Contender(POLYNOMIAL, LINEAR): Attempt(self.linear(self._polynomial()).predicted),
            Contender(RAW, BOOSTING): self.boosting(self.raw),
        }
        searched = self._searched()
        for model, attempt in {LINEAR: self.linear, BOOSTING: self.boosting}.items():
            same_as_raw = attempts[Contender(RAW, model)]
            attempts[Contender(SEARCHED, model)] = attempt(searched) if searched else same_as_raw
            for idea in ideas:
                attempts[Contender(RAW, model, idea)] = attempt(self.raw.without([idea]))
        return attempts

    def raw_linear(self) -> Attempt:
        return self.linear(self.raw)

    def recipe_attempts(self, roles: Roles, degree: int) -> dict[Contender, Attempt]:
        """Both forms of the recipe. Roles that are "auto" are chosen again in this split."""
        recipe = TableRecipe(*roles, degree, scaler="none")
        if not self._can_learn:
            return {Contender(form): self.guess() for form in (RECIPE_WITH, RECIPE_WITHOUT)}
        features = self._features(recipe, self.training.target)
        dropped = recipe.predictor_ and recipe.prepared(recipe.predictor_).name
        others = [formula.name != dropped for formula in features.formulas]
        return {
            Contender(RECIPE_WITH): self.linear(features),
            Contender(RECIPE_WITHOUT): self.linear(features.keeping(others)),
        }

    def refit_without(self, columns: Sequence[str], formulas: Sequence[Formula]) -> Attempt:
        """The raw columns, and any of these formulas beside them, that need none of `columns`."""
        names = {formula.name for formula in self.raw.formulas}
        extra = [formula for formula in formulas if formula.name not in names]
        expressions = [formula.expression for formula in extra]
        features = Features(
            [*self.raw.formulas, *extra],
            np.hstack([self.raw.train, compute(expressions, self.training.X)]),
            np.hstack([self.raw.test, compute(expressions, self.held_out)]),
        )
        return self.linear(features.without(columns))

    # Features are learnt from the training rows alone.

    @cached_property
    def raw(self) -> Features:
        return self._features(PrepareColumns(), self.training.target)

    @cached_property
    def logarithm(self) -> bool:
        """Whether the linear models of this split predict the target's logarithm."""
        rows = self.training
        if not isinstance(rows.target, Numbers) or not is_skewed(rows.target):
            return False
        return suits_logarithm(self.raw.train, rows.target, rows.weights, self.inner_splits)

    def _features(self, transformer: FormulaTransformer, target: Target) -> Features:
        rows = self.training
        train = transformer.fit_transform(rows.X, target, groups=rows.groups, times=rows.times)
        test = transformer.transform(self.held_out)
        return Features(transformer.formulas_, np.asarray(train), np.asarray(test))

    def _searched(self) -> Features | None:
        if not self._can_learn:
            return None
        search = FeatureSearch(random_state=self.seed)
        features = self._features(search, as_fitted(self.training.target, self.logarithm))
        return features if search.features_ else None

    def _polynomial(self) -> Features:
        """The raw columns, and the squares and products of those that say most of the target."""
        raw = self.raw
        strongest = rank_columns(list(raw.train.T), self.training.target)[:POLYNOMIAL_COLUMNS]
        if not strongest:
            return raw
        scale = Scale.of(raw.train[:, strongest])

        def expanded(values: Floats) -> Floats:
            terms = PolynomialFeatures((2, 2), include_bias=False)
            return np.hstack([values, terms.fit_transform(scale.standardise(values[:, strongest]))])

        return Features([], expanded(raw.train), expanded(raw.test))

    # Each model predicts the held-out rows.

    def linear(self, features: Features) -> Attempt:
        rows = self.training
        model = fit_linear(
            features.train, rows.target, rows.weights, self.inner_splits, self.logarithm
        )
        predicted = model.predict(features.test)
        if isinstance(rows.target, Classes):
            predicted = self._for_every_class(predicted)
        return Attempt(predicted, features.formulas, model)

    def boosting(self, features: Features) -> Attempt:
        if not self._can_learn or not np.ptp(features.train, axis=0).any():
            return self.guess()
        rows = self.training
        splits = rows.split(WATCHED_FOLDS, seed=self.seed)
        watched = splits[-1][1] if splits else np.array([], dtype=int)
        model = Boosting(features.train, rows.target, rows.weights, watched, self.seed)
        return Attempt(model.predict(features.test))

    def guess(self) -> Attempt:
        """Give every row the classes' shares of the training rows, or their mean."""
        target, weights = self.training.target, self.training.weights
        if isinstance(target, Numbers):
            return Attempt(np.full(len(self.held_out), np.average(target.values, weights=weights)))
        shares = np.bincount(target.codes, weights, len(target.labels)) / weights.sum()
        return Attempt(self._for_every_class(np.tile(shares, (len(self.held_out), 1))))

    def _for_every_class(self, said: Floats) -> Floats:
        known = pd.unique(self.training.target.strata)
        return for_every_class(said[:, known], known, said.shape[1], len(self.training))

    @cached_property
    def _can_learn(self) -> bool:
        """The earliest rows of a history may all have the same outcome."""
        return bool(np.ptp(self.training.target.observed, axis=1).any())


def as_fitted(target: Target, logarithm: bool) -> Target:
    """The target on the scale on which the linear model fits it."""
    return Numbers(np.log(target.values)) if logarithm and isinstance(target, Numbers) else target
