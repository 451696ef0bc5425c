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
PER_HOLE = 3.0  # for "under 3 or over 5"
PER_TERM = 0.5  # of a contrast's curves
PER_CONTRAST = 3.0
# Luck is soon outgrown, but length is still more to read. So each unit of it also costs this share
# of the feature's own gain.
READING = 0.02

# A table with little loss left has little luck in it. Its last mistakes are mostly exceptions that
# a rule can name, though each covers few rows. So below this mean loss, features get cheaper.
QUIET_LOSS = 0.2
LEAST_PRICE = 0.4  # of the full one


class Prices(NamedTuple):
    """For each candidate, a `fixed` price, and the share of its gain that it is `credited` with."""

    fixed: Floats
    credited: Floats

    @classmethod
    def of(cls, candidates: list[Candidate], judge: Judge) -> "Prices":
        lengths = np.array([_length(candidate) for candidate in candidates])
        loss = judge.losses(judge.rows, judge.noise).mean()
        discount = np.clip(loss / QUIET_LOSS, LEAST_PRICE, 1)
        fixed = discount * (basic_price(judge.rows.target) + lengths)
        return cls(fixed, 1 / (1 + READING * lengths))

    def surplus(self, gains: Floats) -> Floats:
        return self.credited * gains - self.fixed


def basic_price(target: Target) -> float:
    """The fall in summed loss that the simplest feature must bring."""
    # Twice the gain of a useless candidate follows a chi-squared distribution.
    freedom = len(target.labels) - 1 if isinstance(target, Classes) else 1
    return float(chdtri(freedom, CHANCE)) / 2


def _length(candidate: Candidate) -> float:
    if isinstance(candidate, Contrast):
        return PER_CONTRAST + PER_TERM * candidate.plan.terms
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
    if factor.outside and quantity.kind != "cycle":
        length += PER_HOLE
    return length + PER_LIMIT * len(factor.limits) * (quantity.distinct > 2)
