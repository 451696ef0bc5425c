"""What a candidate must gain to be kept: more than luck would bring, and more if it is long."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from featurebook.arrays import Floats
from featurebook.features.search.contrasts import Contrast
from featurebook.features.search.factors import Amount, Factor
from featurebook.features.search.judge import Candidate, Judge
from featurebook.features.target import Classes, Target

CHANCE = 0.004  # how often a useless candidate may gain the basic price by luck
# The length of a feature. Each further choice multiplies the candidates, and so the lucky ones.
PER_FACTOR = 1.5
PER_LIMIT = 1.5
PER_PAIR = 3.0  # for a sum, difference or ratio in place of a column
PER_TERM = 0.2  # of a contrast's curves
FIRST_CONTRAST = 7.0  # the idea has to be explained, though only once
# Luck is soon outgrown, but length is still more to read. So each unit of it also costs this share
# of the feature's own gain.
READING = 0.015

# Prices start in full, and fall to the next of these whenever little more is worth buying. So the
# short, sure features come first, and the held-out rows can say whether the rest are worth having.
LEVELS = (1.0, 0.6, 0.35)
# A table with little loss has little luck in it. Its last mistakes are mostly exceptions that a
# rule can name, though each covers few rows. So below this mean loss, every level is lower.
QUIET_LOSS = 0.2
QUIETEST = 0.4


class Prices(NamedTuple):
    """For each candidate, a `fixed` price, and the share of its gain that it is `credited` with."""

    fixed: Floats
    credited: Floats

    @classmethod
    def of(cls, candidates: list[Candidate], judge: Judge, level: float) -> "Prices":
        """A `level` under 1 is a discount, though never on what the weights cost to estimate."""
        target = judge.rows.target
        has_contrast = any(isinstance(feature, Contrast) for feature in judge.features)
        lengths = np.array([_length(candidate, has_contrast) for candidate in candidates])
        weights = _freedom(target)
        fixed = weights + level * (basic_price(target) + lengths - weights)
        return cls(fixed, 1 / (1 + READING * lengths))

    def at_least(self, price: float) -> "Prices":
        return self._replace(fixed=self.fixed.clip(min=price))

    def surplus(self, gains: Floats) -> Floats:
        return self.credited * gains - self.fixed


def price_levels(raw_loss: float) -> list[float]:
    """For a table on which the inputs alone have this mean loss."""
    return [level * min(max(raw_loss / QUIET_LOSS, QUIETEST), 1) for level in LEVELS]


def basic_price(target: Target) -> float:
    """The fall in summed loss that the simplest feature must bring."""
    # Twice the gain of a useless candidate follows a chi-squared distribution.
    return float(chdtri(_freedom(target), CHANCE)) / 2


def _freedom(target: Target) -> int:
    return len(target.labels) - 1 if isinstance(target, Classes) else 1


def _length(candidate: Candidate, has_contrast: bool) -> float:
    if isinstance(candidate, Contrast):
        return PER_TERM * candidate.plan.terms + (0 if has_contrast else FIRST_CONTRAST)
    # The basic price covers one factor with one limit.
    return sum(map(_factor_length, candidate.factors)) - PER_FACTOR - PER_LIMIT


def _factor_length(factor: Factor) -> float:
    quantity = factor.quantity
    length = PER_FACTOR
    if quantity.kind == "flag":
        return length * len(quantity.columns)
    if len(quantity.columns) > 1:
        length += PER_PAIR
    if isinstance(factor, Amount):
        return length + PER_LIMIT * ((factor.shape in ("over", "under")) + factor.is_capped)
    return length + PER_LIMIT * len(factor.limits) * (quantity.distinct > 2)
