"""Rank columns for the recipe's three roles, from quadratics of every column on every other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from featurebook.features.columns import as_columns
from featurebook.errors import InputError
from featurebook.names import fold, match_name
from featurebook.parameters import ROLES
from featurebook.features.sampling import encode, sample_rows

RANKING_ROWS = 5_000


def standardise(values: np.ndarray) -> np.ndarray:
    """Z-scores by column. Gaps and constant columns become 0."""
    known = np.isfinite(values)
    values = np.where(known, values - values[known.argmax(axis=0), range(values.shape[1])], 0)
    values = (values - values.sum(axis=0) / known.sum(axis=0).clip(1)) * known
    deviation = values.std(axis=0)
    return values / np.where(deviation > 0, deviation, 1)


def _unit(centred: np.ndarray) -> np.ndarray:
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
    return centred / np.where(spread > 1e-8, spread, np.inf)  # less is rounding error


def _leftover(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Squares left by each [predictor, response] quadratic, and the rows left to judge by."""
    line = _unit(z := z - z.mean(axis=0))
    bend = line**2 - line.any(axis=0)
    bend = _unit(bend - line * (bend * line).mean(axis=0))
    explained = ((line.T @ z) ** 2 + (bend.T @ z) ** 2) / len(z)
    spare = len(z) - 1 - line.any(axis=0).astype(int) - bend.any(axis=0)
    return ((z**2).sum(axis=0) - explained).clip(0), spare[:, None]


def pair_scores(z: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By [predictor, response]: adjusted R² of one curve and of class curves, and their gap.

    The gap is the share of the one curve's leftover that the class curves remove.
    """
    total = z.var(axis=0, ddof=1).clip(1e-12)
    squares, spare = _leftover(z)
    pooled = np.where(z.any(axis=0), squares / spare.clip(1) / total, 1)
    parts = [_leftover(z[codes == code]) for code in np.unique(codes)]
    squares, spare = (np.sum(part, axis=0) for part in zip(*parts, strict=True))
    by_class = np.where(z.any(axis=0), squares / spare.clip(1) / total, 1)
    gap = 1 - by_class / pooled.clip(1e-8)
    for matrix in (pooled, by_class):
        np.fill_diagonal(matrix, 1)
    return 1 - pooled, 1 - by_class, np.where((pooled > 1e-8) & (by_class != 1), gap, 0)


def match_roles(roles: Sequence[Any], names: Sequence[str]) -> list[str | None]:
    """The column for each role, or None where the data is to choose."""
    found = [None if fold(role) == "auto" else match_name(role, names) for role in roles]
    if found[0] is not None and found[0] in found[1:]:
        raise InputError(f"'{found[0]}' cannot predict itself. Choose another predictor.")
    if found[0] is None and set(names) <= set(found):
        raise InputError("No column is left to be the predictor. Name it, or free a role.")
    return found


def rank_roles(X: Any, y: Any, names: Sequence[str], roles: Sequence[Any]) -> pd.DataFrame:
    """The best pair of responses for each possible predictor, best first. Named roles are kept."""
    wanted = [None if name is None else names.index(name) for name in match_roles(roles, names)]
    codes = encode(y)[0]
    rows = sample_rows(codes, RANKING_ROWS, seed=0)
    z = standardise(np.column_stack([column[rows] for column in as_columns(X)]))
    pooled, by_class, gap = pair_scores(z, codes[rows])
    # An exact copy leaves no residual to learn from, so it ranks last.
    strength = np.where(pooled > 1 - 1e-8, -1, pooled).round(10)
    difference = (by_class.clip(0) * gap + 1e-3 * gap).round(10)
    alphabetical: Any = np.argsort(names)  # breaks ties the same way in any column order
    ranking = []
    for x in alphabetical if wanted[0] is None else [wanted[0]]:
        others = alphabetical[alphabetical != x]
        options = [
            others[np.argsort(-score[x, others], kind="stable")[:2]] if named is None else [named]
            for score, named in zip((strength, difference), wanted[1:], strict=True)
        ]
        pairs = [(r, c) for r in options[0] for c in options[1] if x not in (r, c)]
        if pairs := [(r, c) for r, c in pairs if r != c] or pairs:
            r, c = max(pairs, key=lambda pair: strength[x, pair[0]] + difference[x, pair[1]])
            scores = pooled[x, r], by_class[x, c], gap[x, c], strength[x, r] + difference[x, c]
            ranking.append((names[x], names[r], names[c], *scores))
    table = pd.DataFrame(ranking, columns=[*ROLES, "curve R²", "class R²", "class gap", "score"])
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)
