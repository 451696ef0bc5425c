"""The linear model that the search tries to improve, and what it still gets wrong.

Its losses are log-likelihoods for either kind of target: a number is measured in units of the
error that is left. So one set of prices serves both.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from featurebook.arrays import Floats
from featurebook.features.logistic import with_intercept
from featurebook.features.scaling import Scale
from featurebook.features.search.contrasts import Contrast
from featurebook.features.search.factors import Product
from featurebook.features.search.rows import Rows
from featurebook.features.target import Target

# Firmer than is usual, so that a feature must help many rows, not fit a few exactly.
PENALTY = 16.0
# A row's weight is the curvature of its loss, mixed with this much of its squared residual.
# Otherwise a feature that singles out one badly wrong row would seem to gain without limit.
RESIDUAL_SHARE = 0.15
# Past this many times the usual error, a loss grows only in proportion, as Huber's does. So a few
# outliers can neither steer the search nor decide a comparison.
OUTLYING = 3.0

Candidate: TypeAlias = Product | Contrast


@dataclass(frozen=True, eq=False)
class Judge:
    """A logistic or ridge regression on the standardised inputs and some features.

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
    penalty: float

    @classmethod
    def fit(
        cls, rows: Rows, inputs: list[int], features: list[Candidate], start: "Judge | None" = None
    ) -> "Judge":
        """Fit it, starting from the coefficients of an earlier judge of the same inputs."""
        parts = [rows.lines(inputs)]
        places = {}
        width = 1 + len(inputs)
        for feature in features:
            parts.append(feature.values(rows))
            places[feature] = range(width, width + len(parts[-1]))
            width += len(parts[-1])
        values = np.vstack(parts).T
        scale = Scale.of(values)
        design = with_intercept(scale.standardise(values))
        guess = None if start is None else start._coefficients_for(places, width)
        penalty = PENALTY if start is None else start.penalty
        coefficients = rows.target.fit(design, 1 / penalty, start=guess)
        return cls(rows, inputs, places, design, scale, coefficients, penalty)

    def _coefficients_for(self, places: dict[Candidate, range], width: int) -> Floats:
        coefficients = np.zeros((width, self.coefficients.shape[1]))
        shared = 1 + len(self.inputs)
        coefficients[:shared] = self.coefficients[:shared]
        for feature in places.keys() & self.features.keys():
            coefficients[places[feature]] = self.coefficients[self.features[feature]]
        return coefficients

    def with_penalty(self, penalty: float) -> "Judge":
        coefficients = self.rows.target.fit(self.design, 1 / penalty, start=self.coefficients)
        return replace(self, coefficients=coefficients, penalty=penalty)

    @cached_property
    def noise(self) -> float:
        return self.rows.target.noise_at(self.coefficients.T @ self.design.T)

    @cached_property
    def scores(self) -> Floats:
        """A line for each score of the training rows, in units of the noise."""
        return self.coefficients.T @ self.design.T / self.noise

    @cached_property
    def slopes(self) -> tuple[Floats, Floats]:
        """For each score and training row, the residual and its weight."""
        residuals, curvature = self.rows.target.in_units_of(self.noise).slopes_at(self.scores)
        residuals = residuals.clip(-OUTLYING, OUTLYING)
        return residuals, (1 - RESIDUAL_SHARE) * curvature + RESIDUAL_SHARE * residuals**2

    def losses(self, rows: Rows, noise: float) -> Floats:
        """The loss of each of these rows. Only losses in units of one `noise` can be compared."""
        design = self.design
        if rows is not self.rows:
            parts = [rows.lines(self.inputs), *(feature.values(rows) for feature in self.features)]
            values = np.vstack(parts).T.clip(self.scale.low, self.scale.high)
            design = with_intercept(self.scale.standardise(values))
        scores = self.coefficients.T @ design.T / noise
        return resistant_losses(rows.target.in_units_of(noise), scores)


def resistant_losses(target: Target, scores: Floats) -> Floats:
    losses = target.losses_at(scores)
    corner = OUTLYING**2 / 2
    return np.where(losses > corner, 2 * np.sqrt(corner * losses) - corner, losses)
