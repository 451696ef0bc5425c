"""Choose the columns for the recipe's three roles. docs/python.md gives the formula."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from featurebook.arrays import Floats, Integers, Labels
from featurebook.errors import InputError
from featurebook.features.columns import NUMBER_KINDS, some_rows
from featurebook.features.encodings.numbers import prepare_number
from featurebook.features.sampling import encode, sample_rows
from featurebook.features.scaling import standardise
from featurebook.features.target import Classes
from featurebook.formulas.compute import compute, read
from featurebook.names import fold, match_name
from featurebook.parameters import AUTO, ROLES

RANKING_ROWS = 5_000  # more would hardly change an R²
MIN_VALUES = 5  # through fewer distinct values, a curve is only a table of averages
MAX_SHARE_ALIKE = 0.75  # where more rows hold one value, or a gap, a handful steer the curve
GAP_WEIGHT = 1e-3  # lets the class gap decide between responses that no curve explains
SCORE_DECIMALS = 10  # scores that differ only by rounding error are tied
LUCK = 0.01  # how often a pair that the classes chose by chance may pass for a real find
QUADRATIC_TERMS = 3
NEGLIGIBLE = 1e-8  # of a standardised column, less than this is rounding error

Roles: TypeAlias = tuple[str, str, str]  # predictor, residual_of and contrast_of


def curve_columns(X: pd.DataFrame) -> list[str]:
    """The names of the number columns that vary enough to have a role."""
    some = X.iloc[some_rows(len(X), RANKING_ROWS)]
    return [str(name) for name, column in some.items() if _varies_enough(column)]


def _varies_enough(column: pd.Series) -> bool:
    if column.dtype.kind not in NUMBER_KINDS:
        return False
    values = read(column)
    _, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(counts) < MIN_VALUES:
        return False
    gaps = len(values) - counts.sum()
    return bool(counts.max() + gaps <= MAX_SHARE_ALIKE * len(values))


def match_roles(asked: Sequence[str], names: Sequence[str]) -> Roles:
    """The column for each role, or "auto" where the data is to choose."""
    predictor, residual_of, contrast_of = (
        AUTO if fold(role) == AUTO else match_name(role, names) for role in asked
    )
    if predictor != AUTO and predictor in (residual_of, contrast_of):
        raise InputError(f"'{predictor}' cannot predict itself. Choose another predictor.")
    return predictor, residual_of, contrast_of


def rank_roles(
    X: pd.DataFrame,
    y: Labels | None,
    asked: Sequence[str] = (AUTO, AUTO, AUTO),
    among: Sequence[str] | None = None,
) -> pd.DataFrame:
    """The best pair of responses for each possible predictor, with their scores, best first.

    A role that is "auto" is chosen `among` some columns: by default, those that vary enough. With
    no `y`, both responses are chosen for how well one curve fits them. There may be no line at all.
    """
    named = match_roles(asked, list(X.columns))
    choices = curve_columns(X) if among is None else among
    # Alphabetical order breaks ties the same way, however the table orders its columns.
    names = sorted({*choices, *(name for name in named if name != AUTO)})
    lines = list(_score_roles(X[names], y, named)) if len(names) > 1 else []
    ranking = pd.DataFrame(lines, columns=[*ROLES, "curve R²", "class R²", "class gap", "score"])
    return ranking.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def best_roles(ranking: pd.DataFrame) -> Roles:
    predictor, residual_of, contrast_of = ranking.iloc[0, : len(ROLES)]
    return predictor, residual_of, contrast_of


def choose_roles(
    X: pd.DataFrame, target: Classes, named: Sequence[str], separate_rows: int
) -> Roles | None:
    """The best roles, or None if too few columns can have one.

    Among many pairs of columns, one's classes follow different curves by luck. Its contrast would
    flatter these rows, so the classes have a say only where they beat that luck.
    """
    among = curve_columns(X)
    ranking = rank_roles(X, target.codes, named, among)
    if ranking.empty:
        return None
    predictor, _, contrast_of = named
    pairs = len(among) ** [predictor, contrast_of].count(AUTO)
    rows = min(RANKING_ROWS, separate_rows)
    if pairs > 1 and pairs * _chance_of(ranking["class gap"][0], rows, len(target.labels)) > LUCK:
        ranking = rank_roles(X, None, named, among)
    return best_roles(ranking)


def _chance_of(gap: float, rows: int, classes: int) -> float:
    """The chance of so wide a class gap if all classes follow one quadratic: Chow's test."""
    added = QUADRATIC_TERMS * (classes - 1)
    freedom = rows - QUADRATIC_TERMS * classes
    if freedom < 1:
        return 1.0
    ratio = ((freedom + added) / max(1 - gap, NEGLIGIBLE) - freedom) / added
    return float(fdtrc(added, freedom, max(ratio, 0)))


def _score_roles(X: pd.DataFrame, y: Labels | None, named: Roles) -> Iterator[list[str | float]]:
    codes = np.zeros(len(X), dtype=np.int8) if y is None else encode(y)[0]
    rows = sample_rows(codes, RANKING_ROWS, seed=0)
    rows = rows[codes[rows] >= 0]
    X = X.iloc[rows]
    tame = [prepare_number(name, read(X[name]))[0].expression for name in X.columns]
    pooled, by_class, gap = pair_scores(standardise(compute(tame, X)), codes[rows])

    # An exact copy leaves no residual to learn from, so it ranks last.
    as_residual = np.where(pooled > 1 - NEGLIGIBLE, -1, pooled).round(SCORE_DECIMALS)
    as_contrast = ((by_class.clip(min=0) + GAP_WEIGHT) * gap).round(SCORE_DECIMALS)
    if y is None:
        as_contrast = as_residual

    names = list(X.columns)
    places = np.arange(len(names))
    predictors, firsts, seconds = (
        places if name == AUTO else places[[names.index(name)]] for name in named
    )
    for x in predictors:
        pairs = product(_best_two(as_residual, x, firsts), _best_two(as_contrast, x, seconds))
        if scores := {(a, b): as_residual[x, a] + as_contrast[x, b] for a, b in pairs}:
            # One column takes both roles only where there is no other.
            first, second = max(scores, key=lambda pair: (pair[0] != pair[1], scores[pair]))
            fits = [pooled[x, first], by_class[x, second], gap[x, second], scores[first, second]]
            yield [names[x], names[first], names[second], *fits]


def _best_two(scores: Floats, predictor: int, choices: Integers) -> Integers:
    """Two responses, in case the other role wants the best."""
    others = choices[choices != predictor]
    return others[np.argsort(-scores[predictor, others], kind="stable")[:2]]


def pair_scores(z: Floats, codes: Integers) -> tuple[Floats, Floats, Floats]:
    """Fit a quadratic of every standardised column on every other at once.

    Gives three tables of predictors by responses: the adjusted R² of one quadratic, that of one for
    each class, and the class gap, which is the share of what the first leaves that these explain.
    """
    left_by_one = _unexplained_share(z, [z])
    left_by_classes = _unexplained_share(z, [z[codes == code] for code in np.unique(codes)])
    gap = 1 - left_by_classes / left_by_one.clip(min=NEGLIGIBLE)
    gap[left_by_one <= NEGLIGIBLE] = 0
    return 1 - left_by_one, 1 - left_by_classes, gap


def _unexplained_share(z: Floats, parts: list[Floats]) -> Floats:
    """The share of each response's variance that is left by a quadratic for each part of `z`."""
    squares, freedom = _leftover(parts[0])
    for part_squares, part_freedom in map(_leftover, parts[1:]):
        squares += part_squares
        freedom += part_freedom
    variance = z.var(axis=0, ddof=1)
    share = squares / freedom.clip(min=1)[:, np.newaxis] / variance.clip(min=NEGLIGIBLE)
    share[:, variance == 0] = 1
    np.fill_diagonal(share, 1)
    return share


def _leftover(z: Floats) -> tuple[Floats, Floats]:
    """The sums of squared residuals, and each predictor's degrees of freedom.

    A predictor's line and bend are made uncorrelated, so what they explain simply adds up.
    """
    rows = len(z)
    centred = z - z.mean(axis=0)
    line = _to_unit_spread(centred)
    square = line**2 - np.mean(line**2, axis=0)
    bend = _to_unit_spread(square - line * np.mean(square * line, axis=0))

    explained = ((line.T @ centred) ** 2 + (bend.T @ centred) ** 2) / rows
    squares = np.sum(centred**2, axis=0) - explained
    terms = 1 + np.sum([line.any(axis=0), bend.any(axis=0)], axis=0)
    return squares.clip(min=0), rows - terms


def _to_unit_spread(centred: Floats) -> Floats:
    spread = np.sqrt(np.mean(centred**2, axis=0))
    return centred / np.where(spread > NEGLIGIBLE, spread, np.inf)
