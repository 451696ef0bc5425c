"""Sentences and judgements that several chapters share."""

from dataclasses import dataclass
from typing import Self

import pandas as pd
from scipy import stats

from featurebook.lesson.run import Run
from featurebook.wording import counted, listed, quoted

LEVEL = 0.01  # a p-value must be below this before we believe in an effect
EXACT = 1e-9  # a miss this small, beside the response's spread, is rounding error
# Gains in R².
VISIBLE_GAIN = 0.0005
WORTHWHILE_GAIN = 0.02  # with enough rows a trivial gain passes any test, so it must be large too
CLEAR_GAIN = 0.05
# The least correlation, in either direction, that earns each word.
STRENGTHS = {"all but exact": 0.999, "strong": 0.7, "moderate": 0.4, "weak": 0.2}


@dataclass(frozen=True)
class Gain:
    """R² before and after adding terms to a curve, and the F-test's p-value for the step."""

    before: float
    after: float
    p: float

    @classmethod
    def of_class_curves(cls, pooled: float, by_class: float, y: pd.Series, degree: int) -> Self:
        """The step from one curve for all the rows of `y` to one for each class."""
        terms = degree + 1
        added = terms * (y.nunique() - 1)
        spare = len(y) - terms * y.nunique()
        if spare <= 0:
            return cls(pooled, by_class, 1.0)
        ratio = ((by_class - pooled) / added) / (max(1 - by_class, EXACT) / spare)
        return cls(pooled, by_class, float(stats.f.sf(ratio, added, spare)))

    @property
    def worthwhile(self) -> bool:
        return self.p < LEVEL and self.after - self.before >= WORTHWHILE_GAIN

    @property
    def verdict(self) -> str:
        size = self.after - self.before
        if self.worthwhile:
            return "a clear gain" if size >= CLEAR_GAIN else "a small gain"
        if size < VISIBLE_GAIN:
            return "no visible gain"
        if self.p < LEVEL:
            return "a gain too small to matter"
        return "no more than chance could add"


def strength(r: float) -> str:
    for word, least in STRENGTHS.items():
        if abs(r) >= least:
            return word
    return "negligible"


def class_name(label: object) -> str:
    return quoted(label) if isinstance(label, str) else f"class {label}"


def excerpt(run: Run, table: pd.DataFrame) -> list[str]:
    """How the rows and columns of `run.table(run.shown)` fall short of the whole."""
    sentences = rows_used(run, table)
    number_columns = sum(dtype.kind == "f" for dtype in run.dataset.X.dtypes)
    if len(run.shown) < number_columns:
        sentences.append(
            f"There is room here for {len(run.shown)} of the {number_columns:,} number columns."
        )
    return sentences


def points_drawn(run: Run, table: pd.DataFrame) -> list[str]:
    points = len(run.thin(table))
    if points == len(table):
        return []
    return [f"Figures draw a stratified sample of {points:,} rows."]


def rows_used(run: Run, table: pd.DataFrame) -> list[str]:
    """What `run.table(columns)` did to get these rows."""
    X = run.dataset.X
    columns = list(table.columns.drop(run.target))
    sentences = []
    if len(table) < len(X):
        complete = int(X[columns].notna().all(axis=1).sum())
        which = "the" if len(table) == complete else "a sample of"
        condition = " that have no gap in these columns" if complete < len(X) else ""
        sentences.append(f"This part uses {which} {len(table):,} rows{condition}, of {len(X):,}.")
    tamed = (X.loc[table.index, columns] != table[columns]).sum()
    if tamed.any():
        where = listed(quoted(name) for name in tamed.index[tamed > 0])
        sentences.append(
            f"This part moves {counted(tamed.sum(), 'wild value')} of {where} back to the edge "
            "of the others."
        )
    return sentences
