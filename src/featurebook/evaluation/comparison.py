"""Tell a real difference between two models from the luck of the splits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from featurebook.arrays import Floats

# A gain must pass both of these to repay a more complicated model. The second is for a model that
# is nearly perfect already, where a large share of the loss is still next to nothing.
WORTHWHILE_SHARE = 0.02
WORTHWHILE_LOSS = 0.002  # in log loss, or in standard deviations of a numeric target
ROUNDING = 1e-9  # differences below this come from arithmetic, not from the models


@dataclass(frozen=True)
class Comparison:
    """How one model's loss differs from another's, on the same splits.

    Attributes
    ----------
    verdict : {"better", "worse", "too close to call", "no different"}
    change : float
        The mean difference. Below zero is better.
    margin : float
        The half-width of its confidence interval.
    wins : int
        The splits in which the difference is below zero.

    Examples
    --------
    >>> compare([-0.10, -0.12, -0.11], test_ratio=1 / 2).verdict
    'better'
    """

    verdict: Literal["better", "worse", "too close to call", "no different"]
    change: float
    margin: float
    wins: int = 0

    def is_clear_gain(self, reference_loss: float, unit: float = 1.0) -> bool:
        """Whether the loss is lower beyond luck, and by enough to matter."""
        return self.verdict == "better" and -self.change >= worthwhile(reference_loss, unit)


def compare(
    differences: Floats | Sequence[float],
    test_ratio: float,
    confidence: float = 0.95,
    large: float = math.inf,
) -> Comparison:
    """Judge the differences in a loss, one for each split. Below zero is better.

    Training sets overlap, so Nadeau and Bengio's term is added to the usual 1 / n. It is
    `test_ratio`: held-out rows over training rows, which for k folds is 1 / (k - 1).

    One split with a far greater gain than the others widens the margin, though it is no evidence
    against a gain. So a mean change of `large` or more also counts if every split agrees with it,
    and the splits are too many for that to be luck.
    """
    count = len(differences)
    change = float(np.mean(differences))
    wins = int(np.sum(np.less(differences, 0)))
    if np.abs(differences).max() < ROUNDING:
        return Comparison("no different", 0.0, 0.0)
    if count < 2:
        return Comparison("too close to call", change, math.inf, wins)
    standard_error = np.std(differences, ddof=1) * np.sqrt(1 / count + test_ratio)
    margin = float(special.stdtrit(count - 1, (1 + confidence) / 2) * standard_error)
    all_agree = (np.sign(differences) == np.sign(change)).all() and 0.5**count < 1 - confidence
    if abs(change) > margin or (all_agree and abs(change) >= large):
        return Comparison("better" if change < 0 else "worse", change, margin, wins)
    return Comparison("too close to call", change, margin, wins)


def worthwhile(reference_loss: float, unit: float = 1.0) -> float:
    """The least change in a loss that is worth acting on.

    `unit` is 1 for a log loss, and the target's standard deviation for an error in its units.
    """
    return max(WORTHWHILE_SHARE * reference_loss, WORTHWHILE_LOSS * unit)
