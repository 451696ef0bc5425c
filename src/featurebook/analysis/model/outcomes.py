"""How a model's scores become its results: probabilities and a class, or a number and its range.

Each outcome's `steps` are expressions of the scores, so that an exported query does the same.
Two classes have one score, the log odds of the second.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from featurebook.arrays import Floats
from featurebook.formulas.compute import compute
from featurebook.formulas.tree import Column, Constant, Expression, Named, call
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
    def names(self) -> list[str]:
        return [*(f"probability_{label}" for label in self.classes), "prediction"]

    def steps(self, scores: Sequence[Expression]) -> list[Named]:
        """The probabilities: a softmax, less the top score so that no power overflows."""
        scores = [Constant(0.0), *scores] if len(scores) == 1 else scores
        top = Named("top_score", call("max", *scores))
        pairs = zip(self.classes, scores, strict=True)
        odds = [Named(f"odds_{label}", call("exp", score - top)) for label, score in pairs]
        total = Named("total_odds", call("+", *odds))
        return [Named(name, part / total) for name, part in zip(self.names, odds, strict=False)]

    def results(self, scores: Floats) -> pd.DataFrame:
        probabilities = _computed(self, scores)
        chances, positive = probabilities.to_numpy(copy=True), self.classes.index(self.positive)
        chances[:, positive] = np.where(chances[:, positive] >= self.threshold, np.inf, -np.inf)
        classes = pd.CategoricalDtype(pd.Index(self.classes))
        predictions = pd.Categorical.from_codes(chances.argmax(axis=1), dtype=classes)
        return probabilities.assign(prediction=predictions)

    def effects(self, target: str) -> list[str]:
        """How a reason ends, for a fall and then for a rise in each class's score."""
        ways = ("away from", "to")
        return [f": points {way} {target} = {label}" for label in self.classes for way in ways]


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

    names = ("prediction", "low", "high")

    def steps(self, scores: Sequence[Expression]) -> list[Named]:
        (value,) = scores
        if self.logarithm:
            value = call("exp", call("min", value, self.ceiling)) * self.factor
        prediction, operator = Named("prediction", value), "*" if self.logarithm else "+"
        low = Named("low", call(operator, prediction, self.low))
        return [prediction, low, Named("high", call(operator, prediction, self.high))]

    def results(self, scores: Floats) -> pd.DataFrame:
        return _computed(self, scores)

    def effects(self, target: str) -> list[str]:
        return [f": lowers {target}", f": raises {target}"]


def _computed(outcome: ClassOutcome | NumberOutcome, scores: Floats) -> pd.DataFrame:
    table = pd.DataFrame(scores, copy=False).rename(columns=str)
    steps = outcome.steps(list(map(Column, table.columns)))
    return pd.DataFrame(compute(steps, table), columns=[step.name for step in steps], copy=False)
