"""The search as a scikit-learn transformer."""

from copy import copy
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from featurebook.arrays import Integers, Labels, Matrix
from featurebook.features.base import FormulaTransformer, check_lengths, one_of, whole_number
from featurebook.features.encodings.codes import HeldOut
from featurebook.features.preparation import PrepareColumns
from featurebook.features.ranking import rank_columns
from featurebook.features.sampling import sample_rows
from featurebook.features.search.contrasts import Contrast, Plan, contrast_plans
from featurebook.features.search.feature import (
    Feature,
    contrast_feature,
    describe_values,
    plain_feature,
)
from featurebook.features.search.rows import Rows
from featurebook.features.search.screening import Screen
from featurebook.features.search.selection import Selection, Trial
from featurebook.features.search.vocabulary import Vocabulary
from featurebook.features.splits import make_splits, number_groups
from featurebook.features.target import Classes, Target
from featurebook.features.threads import one_thread
from featurebook.formulas.compute import compute
from featurebook.formulas.saving import formulas_as_values, formulas_from_values
from featurebook.formulas.tree import Formula

# A larger table is searched on a sample. The work grows with the rows times the classes.
MOST_ROWS = 20_000
MOST_ROWS_TIMES_CLASSES = 150_000
RARE_CLASS_SHARE = 0.25  # of an even share of the sample, which a rare class keeps if it can
INNER_FOLDS = 4  # one of them is held out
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
        self.repeats_: dict[str, str] = {}
        with one_thread():
            selection, rows = self._search(table, target, groups, times)
        self.history_ = pd.DataFrame(selection.steps, columns=["features", "loss"])

        largest_first = sorted(selection.shares, key=lambda found: -selection.shares[found])
        self._plans = [
            found.plan if isinstance(found, Contrast) else None for found in largest_first
        ]
        features = []
        for found in largest_first:
            if isinstance(found, Contrast):
                feature = contrast_feature(found, self.preparation_.formulas_, rows)
            else:
                feature = plain_feature(found)
            features.append(replace(feature, share=selection.shares[found]))
        self._adopt(self._described(features, table, target, y))
        return self

    def _search(self, table, target, groups, times):
        seed = self.random_state
        if seed is None:
            seed = int(np.random.default_rng().integers(2**32))
        sample = _sample(target, seed)
        own_groups, own_times = (
            None if labels is None else pd.Series(labels).iloc[sample] for labels in (groups, times)
        )
        splits = make_splits(
            table.iloc[sample],
            target.take(sample),
            folds=INNER_FOLDS,
            seed=seed,
            groups=own_groups,
            times=own_times,
        )
        if not splits:
            return Selection({}, []), None
        # Going forward in time, the last split is the one with most rows to learn from.
        train, test = splits[-1]
        others = np.setdiff1d(np.arange(len(sample)), np.concatenate([train, test]))
        order = sample[np.concatenate([train, test, others])]
        # No target encoding may carry a held-out row's target to the training rows.
        encodings = self.held_out(table, target.hiding(sample[test]), groups, times)
        prepared = self.preparation_.formulas_
        searched = table.iloc[order]
        values = encodings.take(order).compute(prepared, searched)
        rows = Rows(list(values.T), target.take(order), slice(None))
        training = rows.take(0, len(train))
        ranked = rank_columns(training.table, training.target)
        if not ranked:
            return Selection({}, []), None
        vocabulary = Vocabulary.of(prepared, rows.table, searched, ranked)
        self.repeats_ = {
            prepared[later].source: prepared[first].source
            for later, first in vocabulary.repeats.items()
            if prepared[later].kind == prepared[first].kind == "number"
        }
        random = np.random.default_rng(seed)
        trial = Trial(
            rows,
            training,
            held_out=rows.take(len(train), len(train) + len(test)),
            group_of_row=number_groups(table.iloc[sample], own_groups)[test],
            inputs=ranked[:JUDGE_COLUMNS],
            screen=Screen(vocabulary.quantities, random) if self._plain_features else None,
            plans=contrast_plans(vocabulary.quantities, training),
        )
        return trial.select(self.max_features), rows

    def _described(self, features, table, target, y):
        name = str(getattr(y, "name", None) or "the target")
        from featurebook.features.search.feature import describe

        return [replace(one, description=describe(one, table, target, name)) for one in features]

    def _adopt(self, features: list[Feature]) -> None:
        formulas: list[Formula] = list(self.preparation_.formulas_)
        self.features_ = []
        for feature in features:
            self.features_.append(feature.named_apart_from([one.name for one in formulas]))
            formulas += self.features_[-1].outputs
        self.formulas_ = formulas

    def refitted(self, X: pd.DataFrame, y: Target) -> Self:
        """A copy with the same columns, whose contrasts' curves are fitted on these rows alone."""
        if not any(self._plans):
            return self
        known = np.flatnonzero(y.strata >= 0)
        prepared = self.preparation_.formulas_
        values = self.preparation_.transform(self._read(X, reset=False).iloc[known]).to_numpy()
        rows = Rows(list(values.T), y.take(known), slice(None))
        features = []
        for feature, plan in zip(self.features_, self._plans, strict=True):
            if plan:
                fresh = contrast_feature(Contrast.fit(plan, rows), prepared, rows)
                feature = replace(feature, outputs=fresh.outputs, amount=fresh.amount)
            features.append(feature)
        search = copy(self)
        search._adopt(features)
        return search


def _sample(target: Target, seed: int) -> Integers:
    classes = len(target.labels) if isinstance(target, Classes) else 1
    size = min(MOST_ROWS, MOST_ROWS_TIMES_CLASSES // classes)
    rare_rows = int(RARE_CLASS_SHARE * size / classes) if classes > 1 else 0
    sample = sample_rows(target.strata, size, seed, rare_rows)
    return sample[target.strata[sample] >= 0]
