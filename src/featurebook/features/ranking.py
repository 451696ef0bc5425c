"""Rank columns by how much they say of the target, for methods that cannot afford them all."""

import numpy as np

from featurebook.features.columns import Columns
from featurebook.features.scaling import standardise
from featurebook.features.target import Target

OUTLYING = 4  # standard deviations: a further value is brought in before columns are ranked
# Outside these sizes, the product of three columns could overflow, or vanish.
SMALLEST_SPREAD = 1e-30
LARGEST_SPREAD = 1e30


def rank_columns(columns: Columns, target: Target) -> list[int]:
    """The places of the columns that vary, with those that best tell the strata apart first.

    A column may do so by its mean, or by its product with another column or with itself. So two
    columns that matter only together are not missed.
    """
    ranges = np.array([np.ptp(column) for column in columns])
    varying = np.flatnonzero((ranges > SMALLEST_SPREAD) & (ranges < LARGEST_SPREAD)).tolist()
    if not varying:
        return []
    z = standardise(np.array([columns[position] for position in varying]).T)
    z = standardise(z.clip(-OUTLYING, OUTLYING)).T.astype(np.float32)
    mean_product = z @ z.T / len(target)
    product_variance = z**2 @ (z**2).T / len(target) - mean_product**2

    alone = np.zeros(len(z))
    together = np.zeros_like(mean_product)
    for stratum in np.unique(target.strata):
        own = z[:, target.strata == stratum]
        count = own.shape[1]
        alone += count * own.mean(axis=1) ** 2
        together += count * (own @ own.T / count - mean_product) ** 2
    # Both are chi-squared statistics. The best of many pairs is lucky by about 2 log(pairs).
    best_pair = (together / product_variance.clip(min=1)).max(axis=1) - 2 * np.log(len(z))
    return [varying[place] for place in np.argsort(-np.maximum(alone, best_pair), kind="stable")]
