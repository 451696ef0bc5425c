"""What a candidate must gain to be kept: more than the luckiest of its kind would by chance."""

import numpy as np
from scipy.special import chdtri

from featurebook.arrays import Floats
from featurebook.features.search.contrasts import Contrast
from featurebook.features.search.judge import Judge
from featurebook.features.search.pool import Candidate
from featurebook.features.search.products import Product

CHANCE = 0.004  # how often a useless candidate may gain the basic price by luck
PRICE_PER_COLUMN = 1.5  # each further column multiplies the candidates, and so the lucky ones
PRICE_PER_FLAG = 0.5  # a flag has no shape or knot to choose, so it multiplies them less
CONTRAST_PRICE = 1.0  # for each of its columns, so that none comes along for the ride

# A table with little loss left has little luck in it. Its last mistakes are mostly exceptions that
# a rule can name, though each covers few rows. So below this mean loss, rules get cheaper.
QUIET_LOSS = 0.2
LEAST_RULE_PRICE = 0.4  # of the full one


def basic_price(classes: int) -> float:
    """The fall in summed log loss that the simplest feature must bring."""
    # Twice the gain of a useless candidate follows a chi-squared distribution.
    return float(chdtri(classes - 1, CHANCE)) / 2


def prices_of(candidates: list[Candidate], judge: Judge) -> Floats:
    prices = basic_price(judge.rows.classes) + np.array(list(map(_surcharge, candidates)))
    rules = [isinstance(candidate, Product) and candidate.is_rule for candidate in candidates]
    if any(rules):
        loss = judge.training_losses().mean()
        prices[rules] *= np.clip(loss / QUIET_LOSS, LEAST_RULE_PRICE, 1)
    return prices


def _surcharge(candidate: Candidate) -> float:
    if isinstance(candidate, Contrast):
        return CONTRAST_PRICE * len(candidate.columns)
    total = sum(
        PRICE_PER_FLAG if factor.is_flag else PRICE_PER_COLUMN * len(factor.quantity.columns)
        for factor in candidate.factors
    )
    return total - PRICE_PER_COLUMN  # the basic price covers one column
