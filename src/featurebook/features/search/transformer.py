"""The search as a scikit-learn transformer."""

from copy import copy
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from featurebook.arrays import Labels, Matrix
from featurebook.features.base import FormulaTransformer, check_lengths, one_of, whole_number
from featurebook.features.encodings.codes import HeldOut
from featurebook.features.preparation import PrepareColumns
from featurebook.features.ranking import rank_columns
from featurebook.features.search.contrasts import Contrast, Plan, contrast_plans
from featurebook.features.search.describing import describe
from featurebook.features.search.feature import Feature, contrast_feature, plain_feature
from featurebook.features.search.judge import Candidate
from featurebook.features.search.rows import Rows
from featurebook.features.search.sample import Sample
from featurebook.features.search.screening import Screen
from featurebook.features.search.selection import Selection, Trial
from featurebook.features.search.telling import most_telling
from featurebook.features.search.vocabulary import Vocabulary
from featurebook.features.target import Target
from featurebook.features.threads import one_thread
from featurebook.formulas.saving import formulas_as_values, formulas_from_values

JUDGE_COLUMNS = 150  # the leading ones, which keeps a wide table quick


class FeatureSearch(FormulaTransformer):
    """Prepare a table's columns, and add the plain features that a linear model is missing.

    It takes numbers, categories, text, dates and gaps as they come. The output is the columns of
    `PrepareColumns`, unscaled, then any features that lower the held-out loss of a logistic or
    ridge regression. There may be none. docs/search.md gives the method.

    Parameters
    ----------
    max_features : int, default=30
        The most features to add. A contrast counts once, though it has a column for each class.
    random_state : int or None, default=0
        The seed for the held-out rows, for a large table's sample, and for what each round tries.
    task : {"auto", "class", "number"}, default="auto"
        What `y` holds. "auto" takes numbers as classes unless there are too many distinct ones.

    Attributes
    ----------
    features_ : list of Feature
        What was kept, with the largest share of the gain first.
    formulas_ : list of Formula
        One for each output column: those of `preparation_`, then the features'.
    repeats_ : dict
        Each column that was passed over, with the one that it repeats.
    history_ : DataFrame
        For each round of the trial, the number of `features` and the held-out `loss`. Round 0 has
        the inputs alone. The search chose by these losses, so they are not a fair score of it.
    preparation_ : PrepareColumns
    classes_ : ndarray
        Only for classes.

    Examples
    --------
    >>> random = np.random.default_rng(0)
    >>> X = pd.DataFrame({"calls": random.poisson(2, 2000), "bill": random.normal(60, 10, 2000)})
    >>> y = (X.calls >= 4) & (X.bill < 55)
    >>> FeatureSearch().fit(X, y).features_[0].words
    'calls is 4 or more, and bill is under 55'
    """

    _parameter_constraints: ClassVar[dict[str, list[object]]] = {
        "max_features": [whole_number(0)],
        "random_state": [whole_number(0), None],
        "task": [one_of("auto", "class", "number")],
    }
    _plain_features = True

    def __init__(
        self, max_features: int = 30, random_state: int | None = 0, task: str = "auto"
    ) -> None:
        self.max_features = max_features
        self.random_state = random_state
        self.task = task

    def fit(
        self,
        X: Matrix,
        y: Labels | Target | None,
        groups: Labels | None = None,
        times: Labels | None = None,
    ) -> Self:
        """Search these rows. Those with no target are not searched.

        Parameters
        ----------
        X : DataFrame or ndarray
        y : array-like
        groups : array-like, optional
            Rows that share a group are held out together.
        times : array-like, optional
            The latest rows are the ones held out.
        """
        table = self._read(X, reset=True)
        target = self._read_target(y, len(table), self.task)
        check_lengths(len(table), groups=groups, times=times)
        self.preparation_ = PrepareColumns().fit(table, target, groups, times)
        seed = self.random_state
        if seed is None:
            seed = int(np.random.default_rng().integers(2**32))

        sample = Sample.draw(table, target, groups, times, seed)
        # No target encoding may carry a held-out row's target to the training rows.
        encodings = self.held_out(table, target.hiding(sample.held_out), groups, times)
        searched = table.iloc[sample.rows]
        values = encodings.take(sample.rows).compute(self.preparation_.formulas_, searched)
        rows = Rows(list(values.T), target.take(sample.rows), slice(None))
        with one_thread():
            selection = self._select(searched, rows, sample, seed)
        self.history_ = pd.DataFrame(selection.steps, columns=["features", "loss"])

        self.features_: list[Feature] = []
        self.formulas_ = list(self.preparation_.formulas_)
        self._plans: dict[int, Plan] = {}
        target_name = str(getattr(y, "name", None) or "outcome")
        for found, share in sorted(selection.shares.items(), key=lambda item: -item[1]):
            feature = self._next_feature(found, rows)
            description = describe(feature, table, target, target_name, held_out=encodings)
            self._add(replace(feature, share=share, description=description))
        return self

    def refitted(self, X: pd.DataFrame, y: Target) -> Self:
        """A copy with the same columns, whose contrasts' curves are fitted on these rows alone."""
        if not self._plans:
            return self
        known = np.flatnonzero(y.strata >= 0)
        table = self._read(X, reset=False).iloc[known]
        values = HeldOut().compute(self.preparation_.formulas_, table)
        rows = Rows(list(values.T), y.take(known), slice(None))

        search = copy(self)
        search.features_ = []
        search.formulas_ = list(self.preparation_.formulas_)
        for place, feature in enumerate(self.features_):
            if place in self._plans:
                fresh = search._next_feature(Contrast.fit(self._plans[place], rows), rows)
                feature = replace(feature, outputs=fresh.outputs, amount=fresh.amount)
            search._add(feature)
        return search

    def as_values(self) -> dict[str, Any]:
        """All that `transform` and `features_` need, as plain data that JSON can hold."""
        return {
            "parameters": {
                name: np.asarray(value).item() for name, value in self.get_params().items()
            },
            "kinds": self.kinds_,
            "formulas": formulas_as_values(self.formulas_),
            "features": [feature.as_values() for feature in self.features_],
        }

    @classmethod
    def from_values(cls, values: dict[str, Any]) -> Self:
        """A search that transforms as the one that gave these values, and has its `features_`."""
        search = cls(**values["parameters"])
        search._restore_inputs(values["kinds"])
        search.formulas_ = formulas_from_values(values["formulas"], search.kinds_)
        search.features_ = [
            Feature.from_values(saved, search.formulas_, search.kinds_)
            for saved in values["features"]
        ]
        return search

    def _select(self, table: pd.DataFrame, rows: Rows, sample: Sample, seed: int) -> Selection:
        self.repeats_: dict[str, str] = {}
        training = rows.take(0, len(sample.training))
        ranked = rank_columns(training.table, training.target) if len(training) else []
        if not ranked:
            return Selection({}, [])
        vocabulary = Vocabulary.of(self.preparation_.formulas_, table, rows, training, ranked)
        self.repeats_ = vocabulary.repeats
        random = np.random.default_rng(seed)
        trial = Trial(
            rows,
            training,
            held_out=rows.take(len(training), len(training) + len(sample.held_out)),
            group_of_row=sample.held_out_groups,
            inputs=ranked[:JUDGE_COLUMNS],
            screen=Screen(vocabulary.quantities, random) if self._plain_features else None,
            plans=contrast_plans(vocabulary.curved, training),
        )
        return trial.select(self.max_features)

    def _next_feature(self, found: Candidate, rows: Rows) -> Feature:
        place = len(self.features_)
        taken = [formula.name for formula in self.formulas_]
        if not isinstance(found, Contrast):
            return plain_feature(most_telling(found, rows), place + 1, taken)
        self._plans[place] = found.plan
        return contrast_feature(found, place + 1, taken, self.preparation_.formulas_, rows)

    def _add(self, feature: Feature) -> None:
        self.features_.append(feature)
        self.formulas_ = [*self.formulas_, *feature.outputs]
