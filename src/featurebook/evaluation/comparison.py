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
WORTHWHILE_LOSS = 0.002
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

    Examples
    --------
    >>> compare([-0.10, -0.12, -0.11], test_ratio=1 / 2).verdict
    'better'
    """

    verdict: Literal["better", "worse", "too close to call", "no different"]
    change: float
    margin: float

    def is_clear_gain(self, reference_loss: float) -> bool:
        """Whether the loss is lower beyond the margin, and by enough to matter."""
        return self.verdict == "better" and matters(self.change, reference_loss)


def compare(
    differences: Floats | Sequence[float], test_ratio: float, confidence: float = 0.95
) -> Comparison:
    """Judge the differences in a loss, one for each split. Below zero is better.

    Training sets overlap, so Nadeau and Bengio's term is added to the usual 1 / n. It is
    `test_ratio`: held-out rows over training rows, which for k folds is 1 / (k - 1).
    """
    count = len(differences)
    change = float(np.mean(differences))
    if np.abs(differences).max() < ROUNDING:
        return Comparison("no different", 0.0, 0.0)
    if count < 2:
        return Comparison("too close to call", change, math.inf)
    standard_error = np.std(differences, ddof=1) * np.sqrt(1 / count + test_ratio)
    margin = float(special.stdtrit(count - 1, (1 + confidence) / 2) * standard_error)
    if change < -margin:
        return Comparison("better", change, margin)
    if change > margin:
        return Comparison("worse", change, margin)
    return Comparison("too close to call", change, margin)


def matters(change: float, reference_loss: float) -> bool:
    """Whether a change in log loss, up or down, is large enough to act on."""
    return abs(change) >= max(WORTHWHILE_SHARE * reference_loss, WORTHWHILE_LOSS)
