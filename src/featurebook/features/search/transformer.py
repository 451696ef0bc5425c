"""The search as a scikit-learn transformer."""

from copy import copy
from dataclasses import dataclass, replace
from numbers import Integral
from typing import ClassVar, Self, TypedDict

import numpy as np
import pandas as pd
from sklearn.utils._param_validation import Interval

from featurebook.arrays import Floats, Integers, Labels, Matrix
from featurebook.errors import InputError
from featurebook.features.base import Transformer
from featurebook.features.columns import Columns, as_columns, blocks
from featurebook.features.preparation import PreparationValues, PrepareColumns
from featurebook.features.sampling import sample_rows
from featurebook.features.search.contrasts import Contrast
from featurebook.features.search.kept import Kept, KeptValues
from featurebook.features.search.rows import Rows
from featurebook.features.search.selection import Selection, select
from featurebook.features.splits import make_splits, number_groups
from featurebook.features.threads import one_thread
from featurebook.names import unique_names

# A larger table is searched on a sample. The work grows with the rows times the classes.
MOST_ROWS = 20_000
MOST_ROWS_TIMES_CLASSES = 150_000
RARE_CLASS_SHARE = 0.25  # of an even share of the sample, which a rare class keeps if it can
INNER_FOLDS = 4  # one of them is held out
BLOCK_CELLS = 2_000_000  # of output, computed at a time


@dataclass(frozen=True)
class Feature:
    """A feature that the search kept.

    Attributes
    ----------
    name : str
        It reads as its formula, as in `max(0, day_minutes - 220)`.
    kind : str
        "bend", "ramp", "bump", "logarithm", "ratio", "product" or "contrast".
    inputs : list of str
        The prepared columns that it is computed from.
    formulas : dict
        The name of each of its output columns, with the text that computes it. Only a contrast of
        more than two classes has more than one.
    share : float
        Its part of the fall in log loss. The shares add up to 1.
    """

    name: str
    kind: str
    inputs: list[str]
    formulas: dict[str, str]
    share: float


class SearchValues(TypedDict):
    """A fitted `FeatureSearch` as plain data."""

    max_features: int
    random_state: int
    preparation: PreparationValues
    classes: list[str] | list[float]
    features: list[KeptValues]


class FeatureSearch(Transformer):
    """Prepare a table's columns, and add the readable features that a linear model is missing.

    It takes categories and gaps as they come. The output is the columns of `PrepareColumns`,
    unscaled, then any bends, ramps, bumps, logarithms, ratios, products and contrasts that lower
    the held-out log loss of a logistic regression. There may be none.

    Parameters
    ----------
    max_features : int, default=30
        The most features to add. A contrast counts once, though it has a column for each class.
    random_state : int, default=0
        The seed for the held-out rows, for a large table's sample, and for moving knots.

    Attributes
    ----------
    features_ : list of Feature
        What was kept, with the largest share of the gain first.
    history_ : DataFrame
        For each round of the trial, the number of `features` and the held-out `loss`. Round 0 has
        the inputs alone. The search chose by these losses, so they are not a fair score of it.
    preparation_ : PrepareColumns
    classes_ : ndarray

    Examples
    --------
    >>> random = np.random.default_rng(0)
    >>> X = pd.DataFrame(random.normal(size=(2000, 3)), columns=["a", "b", "c"])
    >>> y = 4 * (X.a > 1) + X.b + random.logistic(size=2000) > 1.5
    >>> FeatureSearch(max_features=1).fit(X, y).features_[0].inputs
    ['a']
    """

    _parameter_constraints: ClassVar[dict[str, list[object]]] = {
        "max_features": [Interval(Integral, 0, None, closed="left")],
        "random_state": [Interval(Integral, 0, None, closed="left")],
    }

    def __init__(self, max_features: int = 30, random_state: int = 0) -> None:
        self.max_features = max_features
        self.random_state = random_state

    def fit(
        self, X: Matrix, y: Labels, groups: Labels | None = None, times: Labels | None = None
    ) -> Self:
        """Search these rows. Those with no class are not searched.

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
        codes = self._read_classes(y, len(table))
        self.preparation_ = PrepareColumns().fit(table)

        sample = self._sample(codes)
        prepared = self.preparation_.transform(table.iloc[sample])
        rows = Rows(as_columns(prepared), codes[sample], len(self.classes_))
        groups = _of_sample("groups", groups, sample, len(table))
        times = _of_sample("times", times, sample, len(table))
        seed = self.random_state
        splits = make_splits(
            prepared, rows.codes, folds=INNER_FOLDS, seed=seed, groups=groups, times=times
        )
        selection = Selection({}, [])
        if splits:
            # Going forward in time, the last split is the one with most rows to learn from.
            group_of_row = number_groups(prepared, groups)
            with one_thread():
                selection = select(rows, splits[-1], group_of_row, self.max_features, seed)

        self.history_ = pd.DataFrame(selection.steps, columns=["features", "loss"])
        largest_first = sorted(selection.shares.items(), key=lambda item: -item[1])
        self._adopt([Kept.within_range_of(rows.table, *item) for item in largest_first])
        return self

    def refitted(self, X: pd.DataFrame, y: Labels) -> Self:
        """A copy with the same columns, whose contrasts' curves are fitted on these rows alone."""
        if not any(isinstance(kept.definition, Contrast) for kept in self._kept):
            return self
        table = as_columns(self.preparation_.transform(self._read(X, reset=False)))
        codes = self._codes_of(y)
        refitted = []
        for kept in self._kept:
            definition = kept.definition
            if isinstance(definition, Contrast):
                definition = Contrast.fit(definition.plan, table, codes, len(self.classes_))
            refitted.append(replace(kept, definition=definition))
        search = copy(self)
        search._adopt(refitted)
        return search

    def as_values(self) -> SearchValues:
        """All that `transform` needs, as plain data that JSON can hold."""
        return {
            "max_features": int(self.max_features),
            "random_state": int(self.random_state),
            "preparation": self.preparation_.as_values(),
            "classes": self.classes_.tolist(),
            "features": [kept.as_values() for kept in self._kept],
        }

    @classmethod
    def from_values(cls, values: SearchValues) -> Self:
        """The fitted search that gave these values, without its `history_`."""
        search = cls(values["max_features"], values["random_state"])
        search.preparation_ = PrepareColumns.from_values(values["preparation"])
        search._restore_inputs(search.preparation_.inputs_)
        search.classes_ = np.array(values["classes"])
        search._adopt([Kept.from_values(kept) for kept in values["features"]])
        return search

    def _sample(self, codes: Integers) -> Integers:
        classes = len(self.classes_)
        size = min(MOST_ROWS, MOST_ROWS_TIMES_CLASSES // classes)
        rare_rows = int(RARE_CLASS_SHARE * size / classes)
        sample = sample_rows(codes, size, self.random_state, rare_rows)
        return sample[codes[sample] >= 0]

    def _adopt(self, kept: list[Kept]) -> None:
        self._kept = kept
        self.features_ = self._describe(list(self.preparation_.sources_))

    def _describe(self, prepared: list[str]) -> list[Feature]:
        taken = list(prepared)
        features = []
        for kept in self._kept:
            definition = kept.definition
            formulas = kept.formulas(prepared, self.classes_.tolist())
            columns = unique_names(formulas, taken)
            taken += columns
            features.append(
                Feature(
                    name=definition.name(prepared),
                    kind=definition.kind,
                    inputs=[prepared[column] for column in definition.columns],
                    formulas=dict(zip(columns, formulas.values(), strict=True)),
                    share=kept.share,
                )
            )
        return features

    def _names(self, inputs: list[str]) -> list[str]:
        prepared = self.preparation_._names(inputs)
        features = self.features_ if inputs == self.inputs_ else self._describe(prepared)
        return prepared + [column for feature in features for column in feature.formulas]

    def _features(self, table: pd.DataFrame) -> Floats:
        width = len(self._names(self.inputs_))
        output = np.empty((len(table), width), order="F")  # each column lies in one piece
        for block in blocks(len(table), max(1, BLOCK_CELLS // width)):
            prepared: Columns = list(self.preparation_._features(table.iloc[block]).T)
            added = [line for kept in self._kept for line in kept.values(prepared)]
            for position, column in enumerate(prepared + added):
                output[block, position] = column
        return output


def _of_sample(name: str, labels: Labels | None, sample: Integers, rows: int) -> pd.Series | None:
    if labels is None:
        return None
    if len(labels) != rows:
        raise InputError(f"X has {rows} rows but {name} has {len(labels)}.")
    return pd.Series(labels).iloc[sample]
