"""Round numbers. They are chosen before they are used, so a formula's text is what is computed."""

import math


def roundest(low: float, high: float) -> float:
    """The number from `low` to `high` that is easiest to say: 50 before 54, and 54 before 54.5."""
    if low <= 0 <= high:
        return 0.0
    if low >= high:
        return float(low)
    middle = (low + high) / 2
    decimals = -math.ceil(math.log10(max(abs(low), abs(high))))
    while True:
        by_tens = round(float(middle), decimals)
        by_fives = round(round(2 * float(middle), decimals) / 2, decimals + 1)
        for number in (by_tens, by_fives):
            if low <= number <= high:
                return number
        decimals += 1


def range_around(low: float, high: float, slack: float) -> tuple[float, float]:
    """Round ends that enclose these two, and add at most `slack` of their distance on each side."""
    margin = slack * (high - low)
    return roundest(low - margin, low), roundest(high, high + margin)
