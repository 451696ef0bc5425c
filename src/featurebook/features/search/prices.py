"""What a candidate must gain to be kept: more than the luckiest of its kind would by chance."""

from scipy.special import chdtri

from featurebook.features.search.contrasts import Contrast
from featurebook.features.search.factors import Amount, Factor
from featurebook.features.search.judge import Candidate, Judge
from featurebook.features.target import Classes, Target

CHANCE = 0.004  # how often a useless candidate may gain the basic price by luck
# Each further choice multiplies the candidates, and so the lucky ones. It is also more to read.
PRICE_PER_FACTOR = 1.0
PRICE_PER_LIMIT = 0.75
PRICE_PER_PAIR = 1.0  # for a sum, difference or ratio in place of a column
PRICE_PER_TERM = 0.5  # of a contrast's curves

# A table with little loss left has little luck in it. Its last mistakes are mostly exceptions that
# a rule can name, though each covers few rows. So below this mean loss, features get cheaper.
QUIET_LOSS = 0.2
LEAST_PRICE = 0.4  # of the full one


def basic_price(target: Target) -> float:
    """The fall in summed loss that the simplest feature must bring."""
    # Twice the gain of a useless candidate follows a chi-squared distribution.
    freedom = len(target.labels) - 1 if isinstance(target, Classes) else 1
    return float(chdtri(freedom, CHANCE)) / 2


def prices_of(candidates: list[Candidate], judge: Judge) -> list[float]:
    loss = judge.losses(judge.rows, judge.noise).mean()
    discount = min(max(loss / QUIET_LOSS, LEAST_PRICE), 1)
    basic = basic_price(judge.rows.target)
    return [discount * (basic + _surcharge(candidate)) for candidate in candidates]


def _surcharge(candidate: Candidate) -> float:
    if isinstance(candidate, Contrast):
        return PRICE_PER_TERM * candidate.plan.terms
    # The basic price covers one factor with one limit.
    return sum(map(_factor_price, candidate.factors)) - PRICE_PER_FACTOR - PRICE_PER_LIMIT


def _factor_price(factor: Factor) -> float:
    quantity = factor.quantity
    if isinstance(factor, Amount):
        limits = (factor.shape in ("over", "under")) + factor.is_capped
    else:
        limits = 0 if quantity.distinct <= 2 else len(factor.limits)
    return (
        PRICE_PER_FACTOR + PRICE_PER_LIMIT * limits + PRICE_PER_PAIR * (len(quantity.columns) > 1)
    )
