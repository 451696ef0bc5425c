"""What a model is to predict: a class or a number. Code that fits or judges asks only these."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.utils import column_or_1d

from featurebook.arrays import Floats, Integers, Labels
from featurebook.errors import InputError
from featurebook.features.logistic import SETTLED, fit_logistic, penalties_of
from featurebook.features.sampling import encode
from featurebook.limits import MAX_CLASSES

STRATA = 5  # a number's splits and samples each get their share of every fifth of its values
LEAST_NOISE = 0.01  # of a number's own spread


@dataclass(frozen=True, eq=False)
class Classes:
    """A class for each row. The model is logistic regression, and the loss is the log loss."""

    codes: Integers  # each row's place in `labels`, or -1 for a row with no class
    labels: Sequence[Hashable]  # those of the whole table, sorted; these rows may lack some

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Integers | slice) -> Self:
        return replace(self, codes=self.codes[rows])

    def hiding(self, rows: Integers) -> Self:
        """The same, with no class for these rows."""
        codes = self.codes.copy()
        codes[rows] = -1
        return replace(self, codes=codes)

    @property
    def strata(self) -> Integers:
        """What splits and samples keep in proportion. A row with no target gets -1."""
        return self.codes

    @property
    def observed(self) -> Floats:
        """A line for each score of the model: 1 or 0 for each class, or for the second of two."""
        lines = (self.codes == np.arange(len(self.labels))[:, np.newaxis]).astype(float)
        return lines[1:] if len(lines) == 2 else lines

    def fit(
        self,
        design: Floats,
        C: float,
        weights: Floats | None = None,
        start: Floats | None = None,
        settled: float = SETTLED,
    ) -> Floats:
        """The coefficients: a line for each column of `design`, and a column for each score."""
        return fit_logistic(design, self.codes, len(self.labels), C, weights, start, settled)

    def losses_at(self, scores: Floats) -> Floats:
        """Each row's loss, given a line of log odds for each score."""
        if len(scores) == 1:
            return np.logaddexp(0, np.where(self.codes == 1, -scores[0], scores[0]))
        scores = scores - scores.max(axis=0)
        return np.log(np.exp(scores).sum(axis=0)) - scores[self.codes, np.arange(len(self))]

    def slopes_at(self, scores: Floats) -> tuple[Floats, Floats]:
        """For each score and row, the residual and the curvature of the loss."""
        fitted = expit(scores) if len(scores) == 1 else softmax(scores, axis=0)
        return self.observed - fitted, fitted * (1 - fitted)

    def noise_at(self, scores: Floats) -> float:
        """The unit in which scores give log-likelihoods. Log odds are in it already."""
        return 1.0

    def in_units_of(self, noise: float) -> Self:
        return self


@dataclass(frozen=True, eq=False)
class Numbers:
    """A number for each row. The model is ridge regression, and the loss is the squared error."""

    values: Floats  # NaN for a row with none

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Integers | slice) -> Self:
        return replace(self, values=self.values[rows])

    def hiding(self, rows: Integers) -> Self:
        values = self.values.copy()
        values[rows] = np.nan
        return replace(self, values=values)

    @cached_property
    def strata(self) -> Integers:
        edges = np.unique(np.nanquantile(self.values, np.arange(1, STRATA) / STRATA))
        strata = np.searchsorted(edges, self.values).astype(np.int8)
        strata[np.isnan(self.values)] = -1
        return strata

    @property
    def observed(self) -> Floats:
        return self.values[np.newaxis]

    def fit(
        self,
        design: Floats,
        C: float,
        weights: Floats | None = None,
        start: Floats | None = None,
        settled: float = SETTLED,
    ) -> Floats:
        """As `Ridge` with an `alpha` of 1 / C. It is exact, and needs no `start` or `settled`."""
        weighted = design.T if weights is None else design.T * weights
        origin = self.values.mean()  # keeps the digits of a target that is far from zero
        products = weighted @ design + np.diag(penalties_of(design, C))
        coefficients = np.linalg.solve(products, weighted @ (self.values - origin))
        coefficients[0] += origin
        return coefficients[:, np.newaxis]

    def losses_at(self, scores: Floats) -> Floats:
        """Half of each row's squared error: in units of the noise, that compares with log loss."""
        return (self.values - scores[0]) ** 2 / 2

    def slopes_at(self, scores: Floats) -> tuple[Floats, Floats]:
        return self.observed - scores, np.ones_like(scores)

    def noise_at(self, scores: Floats) -> float:
        """The root mean squared error, though never so small that rounding would count."""
        error = float(np.sqrt(np.mean((self.values - scores[0]) ** 2)))
        return max(error, LEAST_NOISE * float(self.values.std())) or 1.0

    def in_units_of(self, noise: float) -> Self:
        return replace(self, values=self.values / noise)


Target: TypeAlias = Classes | Numbers


def as_target(y: Labels | Target, task: str = "auto") -> Target:
    """Classes or numbers, as `task` says. "auto" takes too many distinct numbers as numbers."""
    if isinstance(y, Classes | Numbers):
        return y
    # Of a flat list of texts, NumPy would turn a gap into the text "nan".
    is_flat = isinstance(y, pd.Series) or (isinstance(y, list | tuple) and np.ndim(y) == 1)
    column = pd.Series(y if is_flat else column_or_1d(y), copy=False).infer_objects()
    numeric = column.dtype.kind in "fiu"
    if task == "auto" and numeric and column.nunique() > min(MAX_CLASSES, len(column) / 2):
        task = "number"
    if task != "number":
        return Classes(*encode(column))
    if not numeric:
        raise InputError("y must hold numbers, since the task is 'number'.")
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return Numbers(np.where(np.isinf(values), np.nan, values))
