"""Search for the few contrasts that a linear model is missing."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest
from math import comb

import numpy as np
import pandas as pd

from featurebook.features.base import Columns, CurveTransformer
from featurebook.features.columns import blockwise
from featurebook.features.curves import Curve, distances, fit_by_class, margins
from featurebook.errors import InputError
from featurebook.names import unique_names
from featurebook.evaluation.models import fit_model, quietly
from featurebook.features.roles import pair_scores, standardise
from featurebook.features.sampling import SAMPLE_ROWS, Split, make_splits, row_keys, sample_rows

RESPONSES = 8  # how many columns are tried as the response
JUDGE_COLUMNS = 40  # how many input columns the judging model sees
JUDGE_C = 1.0  # restrained, so that a wider margin still shows once no row is wrong
ROWS_PER_TERM = 4
NEGLIGIBLE = 1e-4  # in Brier score per row
FINALISTS = 2  # the search ends when this many candidates in a row fail


@dataclass(eq=False)
class Candidate:
    response: int
    predictors: list[int]
    degree: int
    values: np.ndarray  # the contrast of each row, as if that row had been left out of the fit
    hits: np.ndarray  # whether the nearest curve is that of the row's own class


def _candidates(z: np.ndarray, codes: np.ndarray) -> Iterator[Candidate]:
    """Curves on one predictor or on three, where they name the class better than chance."""
    _, fit, gap = pair_scores(z, codes)
    np.fill_diagonal(fit, -np.inf)
    counts = np.bincount(codes)
    # The bar rises with the number of columns, as the best of many pairs looks good by luck.
    bar = np.sqrt(4 + 4 * np.log(z.shape[1]))
    for response in np.argsort(-gap.max(axis=0), kind="stable")[:RESPONSES]:
        best = np.argsort(-fit[:, response], kind="stable")[: min(3, z.shape[1] - 1)].tolist()
        for size, degree in sorted({(1, 1), (1, 2), (len(best), 1), (len(best), 2)}):
            if np.quantile(counts, 0.25) < ROWS_PER_TERM * comb(size + degree, degree):
                continue
            x = [z[:, i] for i in best[:size]]
            curves = fit_by_class(x, z[:, response], codes, degree)
            gaps = distances(curves, x, z[:, response])
            for code, curve in curves.items():
                own = np.flatnonzero(codes == code)
                powers = curve.powers([column[own] for column in x])
                leverage = np.sum((np.linalg.inv(curve.triangle[:-1, :-1]).T @ powers) ** 2, 0)
                gaps[code, own] /= (1 - leverage).clip(1e-3)  # the leave-one-out residual
            if _beyond_chance(nearest := gaps.argmin(axis=0), codes) > bar:
                yield Candidate(response, best[:size], degree, margins(gaps).T, nearest == codes)


def _beyond_chance(guesses: np.ndarray, codes: np.ndarray) -> float:
    """How many standard errors the guesses' accuracy lies above that of shuffled guesses."""
    p = np.bincount(codes) / len(codes)
    q = np.bincount(guesses, minlength=len(p)) / len(codes)
    variance = (p @ q + (p @ q) ** 2 - p * q @ (p + q)) / len(codes)
    return (np.mean(guesses == codes) - p @ q) / np.sqrt(np.maximum(variance, 1e-12))


def _losses(inputs: np.ndarray, codes: np.ndarray, splits: list[Split]) -> np.ndarray:
    """Each row's Brier score under a logistic regression that did not see it."""
    misses = np.eye(codes.max() + 1)[codes]
    for train, test in splits:
        model = fit_model("logistic", inputs[train], codes[train], C=JUDGE_C)
        misses[np.ix_(test, model.classes_)] -= model.predict_proba(inputs[test])
    return np.sum(misses**2, axis=1)


def _select(
    z: np.ndarray, codes: np.ndarray, most: int, seed: int
) -> Iterator[tuple[Candidate, float]]:
    """Add contrasts while each lowers the held-out loss by more than its standard error."""
    candidates = list(_candidates(z, codes))
    splits = make_splits(z, codes, folds=3, seed=seed)
    if not candidates or any(np.ptp(codes[train]) == 0 for train, _ in splits):
        return
    separation = np.square([z[codes == code].mean(axis=0) for code in np.unique(codes)])
    inputs = z[:, np.argsort(-(np.bincount(codes) @ separation), kind="stable")[:JUDGE_COLUMNS]]
    loss = _losses(inputs, codes, splits)
    while candidates and most and loss.mean() > NEGLIGIBLE:
        # Half the weight goes to the rows that the model still gets wrong.
        for best in nlargest(FINALISTS, candidates, key=lambda c: c.hits @ (loss + loss.mean())):
            widened = np.hstack([inputs, standardise(best.values)])
            gain = loss - _losses(widened, codes, splits)
            if gain.mean() > max(gain.std() / np.sqrt(len(gain)), NEGLIGIBLE):
                break
        else:
            return
        yield best, float(gain.sum() / loss.sum())
        inputs, loss, most = widened, loss - gain, most - 1
        candidates = [
            c for c in candidates if (c.response, c.predictors) != (best.response, best.predictors)
        ]


@dataclass(eq=False)
class Contrast:
    """A contrast that earned its place. `gain` is the share of the held-out loss it removed."""

    name: str
    response: str
    predictors: list[str]
    degree: int
    curves: dict[object, Curve]
    gain: float

    @property
    def formulas(self) -> dict[object, str]:
        return {label: curve.formula(self.predictors) for label, curve in self.curves.items()}


class ContrastSearch(CurveTransformer):
    """Keep the input columns, and add up to `max_contrasts` contrasts that help a linear model.

    The choice is made on a stratified sample of the rows; the chosen curves use every row.
    Fitted: `contrasts_`, a list of `Contrast` that may be empty, and `classes_`.
    """

    def __init__(self, max_contrasts: int = 3, random_state: int = 0) -> None:
        self.max_contrasts = max_contrasts
        self.random_state = random_state

    def _fit(self, columns: Columns, codes: np.ndarray) -> None:
        if not isinstance(self.max_contrasts, int | np.integer) or self.max_contrasts < 0:
            raise InputError(f"max_contrasts must be 0 or more, not {self.max_contrasts!r}.")
        rows = np.flatnonzero(codes >= 0)
        rows = rows[sample_rows(codes[rows], SAMPLE_ROWS, self.random_state)]
        z = standardise(np.column_stack([column[rows] for column in columns]))
        # A copied row would vouch for its twin, so it counts once. But where the same values occur
        # in several classes, how often they do is the signal.
        keep = np.unique(row_keys(np.column_stack([z, codes[rows]])), return_index=True)[1]
        keep = keep if len(keep) < 1.05 * len(np.unique(row_keys(z))) else np.arange(len(z))
        keep = keep[np.argsort(np.sum(z[keep] ** 2, axis=1), kind="stable")]  # whatever the order
        labels = pd.factorize(codes[rows][keep])[0]
        with quietly():
            found = list(_select(z[keep], labels, self.max_contrasts, self.random_state))
        self._sources = [[choice.response, *sorted(choice.predictors)] for choice, _ in found]
        self.contrasts_ = []
        for sources, (choice, gain) in zip(self._sources, found, strict=True):
            response, *x = (columns[i] for i in sources)
            name, *predictors = (self._inputs[i] for i in sources)
            curves = self._class_curves(x, response, codes, choice.degree)
            stem = _stem(sources, self._inputs)
            self.contrasts_.append(Contrast(stem, name, predictors, choice.degree, curves, gain))

    def _names(self, inputs: list[str]) -> list[str]:
        new = (name for s in self._sources for name in self._contrast_names(_stem(s, inputs)))
        return inputs + unique_names(new, taken=inputs)

    def _features(self, columns: Columns) -> np.ndarray:
        def features(block: Columns) -> Columns:
            for found, sources in zip(self.contrasts_, self._sources, strict=True):
                response, *x = (block[i] for i in sources)
                block.extend(margins(distances(found.curves, x, response)))
            return block

        return blockwise(features, columns, len(self._names(self._inputs)))


def _stem(sources: list[int], names: list[str]) -> str:
    return f"{names[sources[0]]}_contrast_on_{'+'.join(names[i] for i in sources[1:])}"
