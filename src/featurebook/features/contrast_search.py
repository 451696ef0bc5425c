"""Search for the few contrasts that a linear model is missing."""

from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Integral
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.utils._param_validation import Interval

from featurebook.arrays import Floats, Integers, Labels, Matrix
from featurebook.features.base import CurveTransformer
from featurebook.features.columns import Columns, blockwise
from featurebook.features.contrast_candidates import choose_contrasts
from featurebook.features.contrasts import contrast, contrast_names
from featurebook.features.curves import Curve
from featurebook.features.pairs import standardise
from featurebook.features.sampling import row_keys, sample_rows
from featurebook.names import unique_names

SEARCH_ROWS = 3_000  # enough to choose among a few dozen candidates
MIXED_SHARE = 0.05  # above this share of rows with several classes, repeats are not copies


@dataclass(frozen=True, eq=False)
class Contrast:
    """A contrast that earned its place.

    Attributes
    ----------
    name : str
    response : str
    predictors : list of str
    degree : int
    curves : dict
        Each class's curve of the response on the predictors.
    gain : float
        The share of the held-out loss that it removed.
    """

    name: str
    response: str
    predictors: list[str]
    degree: int
    curves: dict[Hashable, Curve]
    gain: float

    @property
    def formulas(self) -> dict[Hashable, str]:
        """Each class's curve, as Python arithmetic."""
        return {label: curve.formula(self.predictors) for label, curve in self.curves.items()}


class ContrastSearch(CurveTransformer):
    """Keep the input columns, and add the contrasts that help a linear model, which may be none.

    The choice is made on a stratified sample of the rows. The chosen curves use every row.

    Parameters
    ----------
    max_contrasts : int, default=3
        The most to add. With more than two classes, each has a column for every class.
    random_state : int, default=0
        The seed for the sample and the inner folds.

    Attributes
    ----------
    contrasts_ : list of Contrast
        What was kept, in the order found.
    classes_ : ndarray
        The classes, in sorted order.

    Examples
    --------
    >>> from featurebook import read_table
    >>> X = read_table("banknotes")
    >>> y = X.pop("class")
    >>> ContrastSearch(max_contrasts=1).fit(X, y).contrasts_[0].name
    'variance_contrast_on_skewness+kurtosis+entropy'
    """

    _parameter_constraints: ClassVar[dict[str, list[object]]] = {
        "max_contrasts": [Interval(Integral, 0, None, closed="left")],
        "random_state": [Interval(Integral, 0, None, closed="left"), None],
    }

    def __init__(self, max_contrasts: int = 3, random_state: int = 0) -> None:
        self.max_contrasts = max_contrasts
        self.random_state = random_state

    def fit(self, X: Matrix, y: Labels) -> Self:
        """Choose the contrasts and fit their curves, on the rows that have a class."""
        table = self._read(X, reset=True)
        columns = self._numbers(table)
        codes = self._read_classes(y, len(table))
        z, sampled_codes = _search_sample(columns, codes, self.random_state)

        self.contrasts_: list[Contrast] = []
        self._sources: list[list[int]] = []  # the positions of each response and its predictors
        for found, gain in choose_contrasts(
            z, sampled_codes, self.max_contrasts, self.random_state
        ):
            sources = [found.response, *sorted(found.predictors)]
            observed, *x = (columns[position] for position in sources)
            curves = self._class_curves(x, observed, codes, found.degree)
            response, *predictors = (self.inputs_[position] for position in sources)
            name = _stem(sources, self.inputs_)
            self.contrasts_.append(Contrast(name, response, predictors, found.degree, curves, gain))
            self._sources.append(sources)
        return self

    def _names(self, inputs: list[str]) -> list[str]:
        new = []
        for sources in self._sources:
            new += contrast_names(_stem(sources, inputs), self.classes_.tolist())
        return inputs + unique_names(new, taken=inputs)

    def _features(self, table: pd.DataFrame) -> Floats:
        def features_of(block: Columns) -> Columns:
            features = list(block)
            for found, sources in zip(self.contrasts_, self._sources, strict=True):
                response, *x = (block[position] for position in sources)
                features.extend(contrast(list(found.curves.values()), x, response))
            return features

        return blockwise(features_of, self._numbers(table), outputs=len(self._names(self.inputs_)))


def _stem(sources: list[int], inputs: list[str]) -> str:
    response, *predictors = (inputs[position] for position in sources)
    return f"{response}_contrast_on_{'+'.join(predictors)}"


def _search_sample(columns: Columns, codes: Integers, seed: int) -> tuple[Floats, Integers]:
    """Standardised rows to choose on, and their classes."""
    rows = sample_rows(codes, SEARCH_ROWS, seed)
    rows = rows[codes[rows] >= 0]
    z = standardise(np.column_stack([column[rows] for column in columns]))
    kept = _without_copies(z, codes[rows])
    # Ordering rows by their size, and numbering the classes as they then come, makes the folds
    # the same whatever the order of the rows and columns, and whatever the classes are called.
    kept = kept[np.argsort(np.sum(z[kept] ** 2, axis=1), kind="stable")]
    return z[kept], pd.factorize(codes[rows][kept])[0]


def _without_copies(z: Floats, codes: Integers) -> Integers:
    """The rows to keep. A copied row would vouch for its twin, so it counts once.

    But where the same values often occur in several classes, how often they do is the signal.
    """
    distinct_values = len(np.unique(row_keys(z)))
    _, first_of_each = np.unique(row_keys(np.column_stack([z, codes])), return_index=True)
    if len(first_of_each) >= (1 + MIXED_SHARE) * distinct_values:
        return np.arange(len(z))
    return first_of_each
