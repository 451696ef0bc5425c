"""The judge of a set of features: logistic or ridge regression, with a tuned penalty."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from featurebook.arrays import Floats, Split
from featurebook.features.columns import take_rows
from featurebook.features.logistic import probabilities, with_intercept
from featurebook.features.scaling import Scale
from featurebook.features.target import Classes, Numbers, Target

# From weights that are all but zero, for noise, to all but free. Past 100, a model of classes
# that barely overlap grows so sure of itself that one mistake costs more than all it gains.
C_VALUES = (1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0, 100.0)
FIRST_C = 1.0
LEAST_GAIN = 1e-4  # the share of the loss that a step to the next C must save
ROUGHLY_SETTLED = 3e-4  # a fit that only tries a penalty needs few digits
TUNING_ROWS = 3_000  # held-out rows enough to choose one number; further splits are skipped
SKEWED = 0.5  # the skewness from which a logarithm is worth trying


@dataclass(frozen=True)
class Logarithm:
    """The way back from a model of the target's logarithm to the target's own units."""

    factor: float  # the exponential of a mean logarithm falls short of the mean by this much
    ceiling: float  # the largest training logarithm: past it, one odd row could be far too high

    def undo(self, scores: Floats) -> Floats:
        return self.factor * np.exp(np.minimum(scores, self.ceiling))


@dataclass(frozen=True, eq=False)
class Linear:
    """A fitted linear model of standardised features."""

    scale: Scale
    coefficients: Floats  # a column for each score, with the intercept first
    C: float  # the inverse of the chosen penalty, as in scikit-learn's `LogisticRegression`
    of_classes: bool
    logarithm: Logarithm | None = None

    def scores(self, values: Floats) -> Floats:
        """For each row, its log odds, its score for each class, or its number as it is fitted."""
        return with_intercept(self.scale.standardise(values)) @ self.coefficients

    def predict(self, values: Floats) -> Floats:
        return self.from_scores(self.scores(values))

    def from_scores(self, scores: Floats) -> Floats:
        """The probability of each class, or the number in the target's own units."""
        if self.of_classes:
            return probabilities(scores, np.eye(scores.shape[1]))
        return self.logarithm.undo(scores[:, 0]) if self.logarithm else scores[:, 0]


def fit_linear(
    values: Floats,
    target: Target,
    weights: Floats,
    splits: Sequence[Split],
    logarithm: bool = False,
) -> Linear:
    """Standardise, choose the penalty by cross-validating on `splits` of these rows, and fit."""
    if logarithm and isinstance(target, Numbers):
        logged = Numbers(np.log(target.values))
        model = fit_linear(values, logged, weights, splits)
        uncorrected = Logarithm(1.0, float(logged.values.max()))
        fitted = uncorrected.undo(model.predict(values))
        factor = float(weights @ target.values / (weights @ fitted))
        return replace(model, logarithm=replace(uncorrected, factor=factor))

    scale = Scale.of(values)
    design = with_intercept(scale.standardise(values))
    trials = [_Trial(design, target, weights, split) for split in enough_splits(splits)]
    C = _choose_penalty(trials)
    start = trials[0].solutions[C] if trials else None
    coefficients = target.fit(design, C, weights, start)
    return Linear(scale, coefficients, C, isinstance(target, Classes))


def is_skewed(target: Numbers) -> bool:
    """Whether the numbers are all positive, with a long tail of high ones."""
    centred = target.values - target.values.mean()
    return bool(target.values.min() > 0 and np.mean(centred**3) > SKEWED * centred.std() ** 3)


def suits_logarithm(
    values: Floats, target: Numbers, weights: Floats, splits: Sequence[Split]
) -> bool:
    """Whether a model of the logarithm has the smaller held-out error, in the target's units."""

    def squared_error(logarithm: bool) -> float:
        total = 0.0
        for train, test in enough_splits(splits):
            model = fit_linear(values[train], target.take(train), weights[train], [], logarithm)
            misses = model.predict(values[test]) - target.values[test]
            total += float(weights[test] @ misses**2)
        return total

    return squared_error(logarithm=True) < squared_error(logarithm=False)


class _Trial:
    """One inner split. Each fit starts from the solution for the nearest C tried so far."""

    def __init__(self, design: Floats, target: Target, weights: Floats, split: Split) -> None:
        train, test = split
        self.training = (take_rows(design, train), target.take(train), weights[train])
        self.held_out = (take_rows(design, test), target.take(test), weights[test])
        self.solutions: dict[float, Floats] = {}

    def loss(self, C: float) -> float:
        design, target, weights = self.training
        start = None
        if self.solutions:
            start = self.solutions[min(self.solutions, key=lambda tried: abs(np.log(tried / C)))]
        self.solutions[C] = target.fit(design, C, weights, start, ROUGHLY_SETTLED)

        design, target, weights = self.held_out
        return float(target.losses_at(self.solutions[C].T @ design.T) @ weights)


def enough_splits(splits: Sequence[Split]) -> list[Split]:
    """The last few splits. When time runs forward, those are the most like the future."""
    chosen: list[Split] = []
    for split in reversed(splits):
        if sum(len(test) for _, test in chosen) < TUNING_ROWS:
            chosen.append(split)
    return chosen


def _choose_penalty(trials: Sequence[_Trial]) -> float:
    """Start at C = 1, and step down or up for as long as the held-out loss falls."""

    @cache
    def loss(C: float) -> float:
        return sum(trial.loss(C) for trial in trials)

    stronger = [C for C in reversed(C_VALUES) if C < FIRST_C]
    weaker = [C for C in C_VALUES if C > FIRST_C]
    best = FIRST_C
    for direction in (stronger, weaker):
        for C in direction:
            if loss(best) * (1 - LEAST_GAIN) <= loss(C):
                break
            best = C
        if best != FIRST_C:
            break
    return best
