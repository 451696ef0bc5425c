"""Choose the columns for the recipe's three roles. docs/python.md gives the formula."""

import math
from collections.abc import Sequence
from itertools import product
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from featurebook.arrays import Floats, Labels
from featurebook.errors import InputError
from featurebook.features.columns import NUMBER_KINDS, some_rows
from featurebook.features.encodings.numbers import prepare_number
from featurebook.features.pairs import NEGLIGIBLE, best_first, pair_scores
from featurebook.features.sampling import encode, sample_rows
from featurebook.features.scaling import standardise
from featurebook.features.splits import number_groups
from featurebook.features.target import Classes
from featurebook.formulas.compute import compute
from featurebook.names import fold, match_name
from featurebook.parameters import AUTO, ROLES

RANKING_ROWS = 5_000  # more would hardly change an R²
MIN_VALUES = 5  # through fewer distinct values, a curve is only a table of averages
MAX_SHARE_ALIKE = 0.75  # where more rows hold one value, or a gap, a handful steer the curve
GAP_WEIGHT = 1e-3  # lets the class gap decide between responses that no curve explains
SCORE_DECIMALS = 10  # scores that differ only by rounding error are tied
LUCK = 0.01  # how often a pair that the classes chose by chance may pass for a real find
QUADRATIC_TERMS = 3
ALL_AUTO = (AUTO, AUTO, AUTO)

Roles: TypeAlias = tuple[str, str, str]
"""The predictor, the column to replace by its residual, and that to replace by its contrast."""


def curve_columns(X: pd.DataFrame) -> list[str]:
    """The names of the number columns that vary enough to have a role."""
    some = X.iloc[some_rows(len(X), RANKING_ROWS)]
    return [str(name) for name, column in some.items() if _varies_enough(column)]


def _varies_enough(column: pd.Series) -> bool:
    if column.dtype.kind not in NUMBER_KINDS:
        return False
    values = column.to_numpy(dtype=float, na_value=np.nan)
    _, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if len(counts) < MIN_VALUES:
        return False
    gaps = len(values) - counts.sum()
    return bool(counts.max() + gaps <= MAX_SHARE_ALIKE * len(values))


def match_roles(asked: Sequence[str], names: Sequence[str]) -> list[str | None]:
    """The column for each role, or None where the data is to choose."""
    named = [None if fold(role) == AUTO else match_name(role, names) for role in asked]
    predictor, *responses = named
    if predictor is not None and predictor in responses:
        raise InputError(f"'{predictor}' cannot predict itself. Choose another predictor.")
    return named


def named_roles(asked: Sequence[str], names: Sequence[str]) -> Roles | None:
    """The three columns, or None if the data is to choose any of them."""
    predictor, residual_of, contrast_of = match_roles(asked, names)
    if predictor is None or residual_of is None or contrast_of is None:
        return None
    return predictor, residual_of, contrast_of


def rank_roles(
    X: pd.DataFrame,
    y: Labels | None,
    asked: Sequence[str] = ALL_AUTO,
    among: Sequence[str] | None = None,
) -> pd.DataFrame:
    """The best pair of responses for each possible predictor, best first.

    Parameters
    ----------
    X : DataFrame
        It may have categories, gaps and wild values.
    y : array-like or None
        The classes. With None, both responses are chosen for how well one curve fits them.
    asked : three str
        For each role a column, which is kept, or "auto".
    among : list of str, optional
        The columns to choose from. By default, `curve_columns(X)`.

    Returns
    -------
    DataFrame
        The three roles and their scores. It is empty if too few columns can have a role.
    """
    named = match_roles(asked, list(X.columns))
    choices = curve_columns(X) if among is None else among
    # Alphabetical order breaks ties the same way, however the table orders its columns.
    names = sorted({*choices, *(name for name in named if name is not None)})
    lines = _score_roles(X[names], y, named) if len(names) > 1 else []
    ranking = pd.DataFrame(lines, columns=[*ROLES, "curve R²", "class R²", "class gap", "score"])
    return ranking.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def best_roles(ranking: pd.DataFrame) -> Roles:
    predictor, residual_of, contrast_of = ranking[list(ROLES)].iloc[0]
    return predictor, residual_of, contrast_of


def choose_roles(
    X: pd.DataFrame, target: Classes, asked: Sequence[str], groups: Labels | None
) -> Roles | None:
    """The best roles, or None if too few columns can have one.

    Among many pairs of columns, one's classes follow different curves by luck. Its contrast would
    flatter these rows, so the classes have a say only where they beat that luck.
    """
    named = named_roles(asked, list(X.columns))
    if named is not None:
        return named
    ranking = rank_roles(X, target.codes, asked)
    if ranking.empty:
        return None
    rows = min(RANKING_ROWS, len(X) if groups is None else number_groups(X, groups).max() + 1)
    choices = [len(curve_columns(X)) if fold(asked[role]) == AUTO else 1 for role in (0, 2)]
    pairs = math.prod(choices)
    if pairs > 1 and pairs * _chance_of(ranking["class gap"][0], rows, len(target.labels)) > LUCK:
        ranking = rank_roles(X, None, asked)
    return best_roles(ranking)


def _chance_of(gap: float, rows: int, classes: int) -> float:
    """The chance of so wide a class gap if all classes follow one quadratic: Chow's test."""
    added = QUADRATIC_TERMS * (classes - 1)
    freedom = rows - QUADRATIC_TERMS * classes
    if freedom < 1:
        return 1.0
    ratio = ((freedom + added) / max(1 - gap, NEGLIGIBLE) - freedom) / added
    return float(fdtrc(added, freedom, max(ratio, 0)))


def _score_roles(
    X: pd.DataFrame, y: Labels | None, named: list[str | None]
) -> list[list[str | float]]:
    codes = np.zeros(len(X), dtype=np.int8) if y is None else encode(y)[0]
    rows = sample_rows(codes, RANKING_ROWS, seed=0)
    rows = rows[codes[rows] >= 0]
    z = standardise(_filled(X.iloc[rows]))
    pooled, by_class, gap = pair_scores(z, codes[rows])

    # An exact copy leaves no residual to learn from, so it ranks last.
    as_residual = np.where(pooled > 1 - NEGLIGIBLE, -1, pooled).round(SCORE_DECIMALS)
    as_contrast = ((by_class.clip(min=0) + GAP_WEIGHT) * gap).round(SCORE_DECIMALS)
    if y is None:
        as_contrast = as_residual

    names = list(X.columns)
    predictor, residual_of, contrast_of = (
        None if name is None else names.index(name) for name in named
    )
    lines: list[list[str | float]] = []
    predictors = range(len(names)) if predictor is None else [predictor]
    for x in predictors:
        firsts = _responses(as_residual[x], x, residual_of)
        seconds = _responses(as_contrast[x], x, contrast_of)
        scores = {
            (a, b): as_residual[x, a] + as_contrast[x, b] for a, b in product(firsts, seconds)
        }
        if not scores:
            continue
        # One column takes both roles only where there is no other.
        first, second = max(scores, key=lambda pair: (pair[0] != pair[1], scores[pair]))
        fits = [pooled[x, first], by_class[x, second], gap[x, second], scores[first, second]]
        lines.append([names[x], names[first], names[second], *fits])
    return lines


def _filled(table: pd.DataFrame) -> Floats:
    """A table of numbers, with no gaps and no wild values."""
    numbers = (
        prepare_number(str(name), column.to_numpy(dtype=float, na_value=np.nan))[0]
        for name, column in table.items()
    )
    return compute([number.expression for number in numbers], table)


def _responses(scores: Floats, predictor: int, named: int | None) -> list[int]:
    """The named column, or the best two, in case the other role wants the best."""
    choices = best_first(scores) if named is None else [named]
    return [column for column in choices if column != predictor][:2]
