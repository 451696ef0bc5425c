"""Say which rows a feature covers, and what the outcome is there."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from featurebook.arrays import Booleans, Floats, Labels
from featurebook.features.encodings.codes import HeldOut
from featurebook.features.search.feature import Feature
from featurebook.features.target import Classes, Target, as_target
from featurebook.formulas.compute import compute
from featurebook.wording import counted, number, percent

ENDS = 0.25  # of its rows: an amount is described by the outcome at each of its ends


def describe(
    feature: Feature,
    X: pd.DataFrame,
    target: Labels | Target,
    target_name: str,
    positive: Hashable | None = None,
    held_out: HeldOut | None = None,
) -> str:
    """The feature in words, with the rows of `X` that it covers and the outcome there.

    Of two classes it speaks of `positive`, or else of the rarer. Of more, it speaks of the one that
    the feature favours most. For training rows, pass the search's `held_out` values of them: a
    target encoding would otherwise seem to know their outcomes.
    """
    expressions = [output.expression for output in feature.outputs]
    if feature.condition is not None:
        expressions.append(feature.condition)
    values = compute(expressions, X, held_out.steps if held_out else None)
    target = as_target(target)
    known = np.flatnonzero(target.strata >= 0)
    values, target = values[known], target.take(known)

    if feature.kind == "contrast":
        # Two classes have one column, which is positive where the second is nearer.
        nearest = values.argmax(axis=1) if len(expressions) > 1 else values[:, 0] > 0
        right = _share(np.mean(nearest == target.strata))
        return f"{feature.words}: that alone gives the right {target_name} in {right} of the rows"

    covered = np.full(len(values), True) if feature.condition is None else values[:, -1] == 1
    lead = f"{feature.words}: {counted(int(covered.sum()), 'row')}"
    if not covered.any():
        return lead
    if np.ptp(values[covered, 0]) == 0:
        outcome = _outcome(target, target_name, positive, covered, ~covered)
        return f"{lead}; {outcome.lead} {outcome.of(covered)}, against {outcome.of()} overall"
    low, high = _ends(values[:, 0], covered)
    outcome = _outcome(target, target_name, positive, high, low)
    it = "that gap" if feature.kind == "bend" else "it"  # not the column, which may run backwards
    ends = f"{outcome.of(low)} where {it} is lowest, and {outcome.of(high)} where it is highest"
    return f"{lead}; {outcome.lead} {ends}"


def _ends(amounts: Floats, covered: Booleans) -> tuple[Booleans, Booleans]:
    """The covered rows with the lowest amounts, and those with the highest. None is in both."""
    lowest, highest = np.quantile(amounts[covered], [ENDS, 1 - ENDS])
    low = covered & (amounts <= lowest) & (amounts < amounts[covered].max())
    return low, covered & (amounts >= highest) & ~low


class Outcome(NamedTuple):
    """Each row's number, or whether it has one class; and the words that lead to their mean."""

    lead: str
    values: Floats | Booleans

    def of(self, rows: Booleans | slice = slice(None)) -> str:
        mean = float(self.values[rows].mean())
        return _share(mean) if self.values.dtype == bool else number(mean, 3)


def _outcome(
    target: Target, name: str, positive: Hashable | None, rows: Booleans, others: Booleans
) -> Outcome:
    if not isinstance(target, Classes):
        return Outcome(f"{name} averages", target.values)
    count = len(target.labels)
    if count > 2:
        here, there = (
            np.bincount(target.codes[part], minlength=count) / max(1, part.sum())
            for part in (rows, others)
        )
        code = int(np.argmax(here - there))
    elif positive is None:
        code = int(target.codes.mean() <= 0.5)
    else:
        code = list(map(str, target.labels)).index(str(positive))
    return Outcome(f"{name} is {target.labels[code]} in", target.codes == code)


def _share(share: float) -> str:
    """In whole percent, unless that would read as none or all."""
    return f"{share:.0%}" if share in (0, 1) or 0.005 < share < 0.995 else percent(share)
