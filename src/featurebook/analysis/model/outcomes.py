"""How a model's scores become its results: probabilities and a class, or a number and its range.

Scores have a line for each row. Two classes have one score, the log odds of the second.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from featurebook.arrays import Floats, Integers
from featurebook.tables.schema import Label


@dataclass(frozen=True)
class ClassOutcome:
    """`positive` is predicted from a probability of `threshold`, or else the likeliest other."""

    classes: Sequence[Label]
    positive: Label
    threshold: float

    def __post_init__(self) -> None:
        if self.positive not in self.classes or not 0 <= self.threshold <= 1:
            raise ValueError("the positive class or the threshold is not valid")

    @property
    def score_count(self) -> int:
        return 1 if len(self.classes) == 2 else len(self.classes)

    @property
    def positive_code(self) -> int:
        return list(self.classes).index(self.positive)

    @property
    def names(self) -> list[str]:
        return [*(f"probability_{label}" for label in self.classes), "prediction"]

    def probabilities(self, scores: Floats) -> Floats:
        lines = np.ascontiguousarray(scores.T)  # NumPy sums over a few long lines faster
        if len(lines) == 1:
            lines = np.vstack([np.zeros_like(lines), lines])
        odds = np.exp(lines - lines.max(axis=0))
        return (odds / odds.sum(axis=0)).T

    def decide(self, probabilities: Floats) -> Integers:
        """The place in `classes` of each row's prediction."""
        positive = self.positive_code
        others = probabilities.copy()
        others[:, positive] = -1
        caught = probabilities[:, positive] >= self.threshold
        return np.where(caught, positive, others.argmax(axis=1))

    def results(self, scores: Floats) -> pd.DataFrame:
        probabilities = self.probabilities(scores)
        predictions = pd.Categorical.from_codes(self.decide(probabilities), pd.Index(self.classes))
        return pd.DataFrame(probabilities, columns=self.names[:-1]).assign(prediction=predictions)

    def as_values(self) -> dict[str, object]:
        classes = pd.Index(self.classes).tolist()  # as Python's own types
        positive = classes[self.positive_code]
        return {"classes": classes, "positive": positive, "threshold": float(self.threshold)}


@dataclass(frozen=True)
class NumberOutcome:
    """The prediction is the score, and `low` and `high` are added to it for its range.

    With `logarithm`, it is `factor * exp(min(score, ceiling))`, and they multiply it.
    """

    logarithm: bool
    factor: float
    ceiling: float
    low: float
    high: float

    score_count = 1
    names = ("prediction", "low", "high")

    def results(self, scores: Floats) -> pd.DataFrame:
        value = scores[:, 0]
        if self.logarithm:
            value = self.factor * np.exp(np.minimum(value, self.ceiling))
            columns = [value, value * self.low, value * self.high]
        else:
            columns = [value, value + self.low, value + self.high]
        return pd.DataFrame(dict(zip(self.names, columns, strict=True)))

    def as_values(self) -> dict[str, object]:
        return {
            "logarithm": bool(self.logarithm),
            "factor": float(self.factor),
            "ceiling": float(self.ceiling) if self.logarithm else 0.0,  # JSON has no infinity
            "low": float(self.low),
            "high": float(self.high),
        }


Outcome: TypeAlias = ClassOutcome | NumberOutcome
