"""The logistic regression that the search tries to improve, and what it still gets wrong."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from featurebook.arrays import Floats, Integers
from featurebook.features.logistic import fit_logistic, log_probabilities, with_intercept
from featurebook.features.search.pool import Candidate
from featurebook.features.search.rows import Rows, Singles

# Firmer than is usual, so that a feature must help many rows, not fit a few exactly.
PENALTY = 12.0
# A row's weight is p(1 - p), mixed with this much of its squared residual. Otherwise a feature
# that singles out one confidently wrong row would seem to gain without limit.
RESIDUAL_SHARE = 0.15
SETTLED_WEIGHT = 0.003  # a row with less weight has too little to say about a class to be read
WORST_LOSS = 6.0  # of one held-out row, so that a lone outlier cannot decide a comparison


class Doubt(NamedTuple):
    """The rows whose membership of one class the judge has not settled.

    Attributes
    ----------
    rows : ndarray
        Their positions.
    scores, residuals, weights : ndarray
        The class's log odds; 1 or 0 minus its probability; and the curvature of the loss.
    """

    rows: Integers
    scores: Singles
    residuals: Singles
    weights: Singles


class Scale(NamedTuple):
    """How the training rows were standardised, and the range that other rows are held to."""

    low: Floats
    high: Floats
    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, lines: Floats) -> "Scale":
        low = lines.min(axis=1)
        high = lines.max(axis=1)
        spread = np.where(high > low, lines.std(axis=1), 1)
        return cls(low, high, lines.mean(axis=1), spread)

    def design(self, lines: Floats) -> Floats:
        """A row for each row: a 1 for the intercept, then the standardised columns."""
        return with_intercept((lines.T.clip(self.low, self.high) - self.mean) / self.spread)


@dataclass(frozen=True, eq=False)
class Judge:
    """A logistic regression on the standardised inputs and some features.

    Attributes
    ----------
    rows : Rows
        Its training rows.
    inputs : list of int
        The prepared columns that it sees.
    features : dict
        Each feature, with the places of its columns in the design.
    design : ndarray
        The training rows as it sees them: the intercept, the inputs, then the features.
    """

    rows: Rows
    inputs: list[int]
    features: dict[Candidate, range]
    design: Floats
    scale: Scale
    coefficients: Floats
    penalty: float = PENALTY

    @classmethod
    def fit(
        cls, rows: Rows, inputs: list[int], features: list[Candidate], start: "Judge | None" = None
    ) -> "Judge":
        """Fit it, starting from the coefficients of an earlier judge of the same inputs."""
        parts = [rows.lines(inputs)]
        places = {}
        width = 1 + len(inputs)
        for feature in features:
            parts.append(feature.values(rows.table))
            places[feature] = range(width, width + len(parts[-1]))
            width += len(parts[-1])
        lines = np.vstack(parts)
        scale = Scale.of(lines)
        design = scale.design(lines)
        guess = None if start is None else start._coefficients_for(places, width)
        coefficients = fit_logistic(design, rows.codes, rows.classes, 1 / PENALTY, start=guess)
        return cls(rows, inputs, places, design, scale, coefficients)

    def _coefficients_for(self, places: dict[Candidate, range], width: int) -> Floats:
        coefficients = np.zeros((width, self.coefficients.shape[1]))
        shared = 1 + len(self.inputs)
        coefficients[:shared] = self.coefficients[:shared]
        for feature in places.keys() & self.features.keys():
            coefficients[places[feature]] = self.coefficients[self.features[feature]]
        return coefficients

    def with_penalty(self, penalty: float) -> "Judge":
        coefficients = fit_logistic(
            self.design, self.rows.codes, self.rows.classes, 1 / penalty, start=self.coefficients
        )
        return replace(self, coefficients=coefficients, penalty=penalty)

    def losses(self, held_out: Rows) -> Floats:
        """The log loss of each of some other rows."""
        values = [feature.values(held_out.table) for feature in self.features]
        design = self.scale.design(np.vstack([held_out.lines(self.inputs), *values]))
        return self._losses(design, held_out.codes)

    def training_losses(self) -> Floats:
        return self._losses(self.design, self.rows.codes)

    def _losses(self, design: Floats, codes: Integers) -> Floats:
        logs = log_probabilities(design, self.coefficients)
        return np.minimum(-logs[codes, np.arange(len(codes))], WORST_LOSS)

    @cached_property
    def doubts(self) -> list[Doubt]:
        """One for each class that has coefficients: with two classes, only the second."""
        scores = self.coefficients.T @ self.design.T
        probabilities = np.exp(log_probabilities(self.design, self.coefficients))
        codes = range(self.rows.classes)[-len(scores) :]
        doubts = []
        for code, score in zip(codes, scores, strict=True):
            p = probabilities[code]
            residuals = (self.rows.codes == code) - p
            weights = (1 - RESIDUAL_SHARE) * p * (1 - p) + RESIDUAL_SHARE * residuals**2
            rows = np.flatnonzero(weights > SETTLED_WEIGHT)
            singles = (line[rows].astype(np.float32) for line in (score, residuals, weights))
            doubts.append(Doubt(rows, *singles))
        return doubts
