"""Replace each of a column's many levels by its usual outcome, and by how common it is.

A level's usual outcome includes that of every row that has the level. A model that was trained on
it would trust it too far, so the training rows are cross-fitted: each gets its value from others.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtri

from featurebook.arrays import Floats, Integers, Split
from featurebook.features.encodings.levels import levels_in, rows_of_levels
from featurebook.features.encodings.prepared import Prepared
from featurebook.features.target import Classes, Target
from featurebook.formulas.compute import Levels, compute
from featurebook.formulas.tree import Column, Expression, Formula, Lookup, Named, call
from featurebook.names import unique_names

LEAST_REPEATED = 0.2  # the share of rows that must have their level in common with another row
LEAST_SMOOTHING = 1.0  # in rows
LUCK = 0.05  # how often levels that do not differ may still get a usual outcome
MOST_ENTRIES = 1_000_000  # levels times classes; past this, only the commonest classes are encoded


@dataclass(frozen=True)
class HeldOut:
    """For each training row, the value that other rows give to each step learned from rows."""

    steps: Mapping[Named, Floats] = field(default_factory=dict)

    def take(self, rows: Integers | slice) -> "HeldOut":
        return HeldOut({step: values[rows] for step, values in self.steps.items()})

    def compute(self, formulas: Sequence[Formula], table: pd.DataFrame) -> Floats:
        """Work out any formulas for those rows, with these values in place of the steps' own."""
        return compute([formula.expression for formula in formulas], table, self.steps)


class Mean(NamedTuple):
    """The usual value of one outcome for each level."""

    step: Named
    stratum: int  # the class whose share it is; a number has no use for it
    overall: float  # the mean of all rows, which an unknown level gets
    smoothing: float  # each level gets this many more rows, with the overall mean


class Code:
    """What was learned of a column whose many levels repeat. No step gets a `taken` name."""

    def __init__(self, source: str, levels: Levels, target: Target, taken: Sequence[str]) -> None:
        codes, texts = levels.codes, levels.texts.tolist()
        self.source = source
        self.rows = len(codes)
        self.means: list[Mean] = []
        self.steps: list[Named] = []
        self.prepared: list[Prepared] = []

        def step(suffix: str, numbers: Floats, default: float) -> Named:
            (name,) = unique_names([f"{source}_{suffix}"], taken)
            table = dict(zip(texts, numbers[:-1].tolist(), strict=True))
            self.steps.append(Named(name, Lookup(Column(source), table, default)))
            return self.steps[-1]

        def offer(suffix: str, value: Expression, words: str) -> None:
            self.prepared.append(
                Prepared(f"{source}_{suffix}", value, words, source, "code", value)
            )

        outcomes = _outcomes(target, len(texts))
        for stratum, (suffix, words) in outcomes.items():
            outcome = _outcome(target, stratum)
            if smoothing := _smoothing(codes, outcome, LUCK / len(outcomes)):
                overall = float(outcome.mean())
                usual = overall + _differences(codes, outcome, len(texts), smoothing)
                mean = step(f"mean{suffix}", usual, overall)
                self.means.append(Mean(mean, stratum, overall, smoothing))
                offer(f"usual{suffix}", mean, f"{words} that {source}")
        self.count = step("count", _sums(codes, len(texts)), 0.0)
        offer("log_count", call("log", self.count + 1), f"how common that {source} is")

    def held_out(
        self, column: pd.Series, target: Target, splits: list[Split]
    ) -> Iterator[tuple[Named, Floats]]:
        """A row that no split holds out, as in the first period of time, has an unknown level."""
        levels = levels_in(column)
        codes, size = levels.codes, len(levels.texts)
        known = target.strata >= 0
        splits = [(train[known[train]], test) for train, test in splits if known[train].any()]

        counts = np.zeros(len(codes))
        for train, test in splits:
            counts[test] = _sums(codes[train], size)[codes[test]] * self.rows / len(train)
        yield self.count, counts
        for mean in self.means:
            outcome = _outcome(target, mean.stratum)
            # Every fold starts from the same mean. Its own would be low just where its held-out
            # rows are high, and so give them away.
            usual = np.full(len(codes), mean.overall)
            for train, test in splits:
                differences = _differences(codes[train], outcome[train], size, mean.smoothing)
                usual[test] += differences[codes[test]]
            yield mean.step, usual


def repeats(levels: Levels) -> bool:
    rows = rows_of_levels(levels)
    return bool(rows[rows > 1].sum() >= LEAST_REPEATED * rows.sum())


def _outcomes(target: Target, levels: int) -> dict[int, tuple[str, str]]:
    """The strata to encode, each with the end of its name and the start of its words."""
    if not isinstance(target, Classes) or len(target.labels) == 2:
        return {1: ("", "usual outcome for")}
    sizes = np.bincount(target.codes)
    commonest = np.argsort(-sizes, kind="stable")[: max(1, MOST_ENTRIES // levels)]
    return {
        code: (f"_{target.labels[code]}", f"usual share of {target.labels[code]} for")
        for code in sorted(commonest.tolist())
    }


def _outcome(target: Target, stratum: int) -> Floats:
    return (target.codes == stratum).astype(float) if isinstance(target, Classes) else target.values


def _sums(codes: Integers, levels: int, values: Floats | None = None) -> Floats:
    """Each level's sum, or its rows. Then comes a 0, for a gap's code of -1 to look up."""
    sums = np.bincount(codes + 1, values, minlength=levels + 1)
    return np.append(sums[1:], 0.0)


def _differences(codes: Integers, outcome: Floats, levels: int, smoothing: float) -> Floats:
    """How far each level's smoothed mean lies from the mean of all these rows."""
    return _sums(codes, levels, outcome - outcome.mean()) / (_sums(codes, levels) + smoothing)


def _smoothing(codes: Integers, outcome: Floats, luck: float) -> float | None:
    """The variance within levels over that between them, or None if they may differ by `luck`.

    Both come from a one-way analysis of variance. scikit-learn's "auto" takes each level's own
    variance, and so believes a level of one row entirely.
    """
    codes, outcome = codes[codes >= 0], outcome[codes >= 0]
    rows = np.bincount(codes)
    between_freedom = len(rows) - 1
    within_freedom = len(codes) - len(rows)
    centred = outcome - outcome.mean()
    explained = np.sum(np.bincount(codes, centred) ** 2 / rows)
    within = max(0, centred @ centred - explained) / within_freedom
    if explained <= between_freedom * within * fdtri(between_freedom, within_freedom, 1 - luck):
        return None
    between = (explained - between_freedom * within) / (len(codes) - rows @ rows / len(codes))
    return max(LEAST_SMOOTHING, float(within / between))
