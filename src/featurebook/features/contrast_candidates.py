"""List the contrasts that are worth a trial, and judge them by a logistic regression."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from featurebook.arrays import Booleans, Floats, Integers, Split
from featurebook.features.contrasts import fit_by_class, left_out_distances, margins
from featurebook.features.logistic import fit_logistic, probabilities, with_intercept
from featurebook.features.pairs import best_first, pair_scores, rank_by_class_means, standardise
from featurebook.features.polynomials import count_terms
from featurebook.features.splits import make_splits

RESPONSES = 8  # only the columns whose classes differ most in their curves are tried
MAX_PREDICTORS = 3  # a full quadratic in more would need too many rows
ROWS_PER_TERM = 4  # a curve with fewer follows its rows' noise
SMALL_CLASSES = 0.25  # the share of the classes that may fall short of that
JUDGE_FOLDS = 3
JUDGE_COLUMNS = 40  # the judge sees only the inputs that part the classes best, to stay quick
JUDGE_C = 1.0  # restrained, so that a wider margin still shows once no row is wrong
NEGLIGIBLE_LOSS = 1e-4  # in Brier score per row
FINALISTS = 2  # the search ends when this many candidates in a row fail


@dataclass(frozen=True, eq=False)
class Candidate:
    """A contrast on trial.

    Attributes
    ----------
    response, predictors : int, list of int
        The positions of its columns.
    degree : int
    values : ndarray
        Each row's contrast, as if that row had been left out of the fit.
    hits : ndarray
        Whether the nearest curve is that of the row's own class.
    """

    response: int
    predictors: list[int]
    degree: int
    values: Floats
    hits: Booleans


def choose_contrasts(
    z: Floats, codes: Integers, most: int, seed: int
) -> list[tuple[Candidate, float]]:
    """Add contrasts while they lower the held-out loss. Each comes with the share it removed."""
    candidates = list(list_candidates(z, codes))
    splits = make_splits(z, codes, folds=JUDGE_FOLDS, seed=seed)
    if not candidates or not splits:
        return []

    inputs = z[:, rank_by_class_means(z, codes)[:JUDGE_COLUMNS]]
    loss = _held_out_losses(inputs, codes, splits)
    chosen: list[tuple[Candidate, float]] = []
    while len(chosen) < most and loss.mean() > NEGLIGIBLE_LOSS:
        for candidate in _finalists(candidates, loss):
            widened = np.hstack([inputs, standardise(candidate.values)])
            new_loss = _held_out_losses(widened, codes, splits)
            if earns_its_place(loss - new_loss):
                break
        else:
            return chosen
        chosen.append((candidate, float(1 - new_loss.sum() / loss.sum())))
        inputs = widened
        loss = new_loss
        candidates = [other for other in candidates if not _same_columns(other, candidate)]
    return chosen


def earns_its_place(gains: Floats) -> bool:
    """Whether the rows' mean gain is more than its standard error, and enough to matter."""
    standard_error = gains.std() / np.sqrt(len(gains))
    return bool(gains.mean() > max(standard_error, NEGLIGIBLE_LOSS))


def list_candidates(z: Floats, codes: Integers) -> Iterator[Candidate]:
    """The contrasts whose nearest curve names the class better than chance."""
    class_sizes = np.bincount(codes)
    most_terms = np.quantile(class_sizes, SMALL_CLASSES) / ROWS_PER_TERM
    # The bar rises with the number of columns, as the best of many pairs looks good by luck.
    bar = 2 * np.sqrt(1 + np.log(z.shape[1]))
    for response, predictors, degree in _shapes(z, codes):
        if count_terms(len(predictors), degree) > most_terms:
            continue
        x = [z[:, predictor] for predictor in predictors]
        curves = fit_by_class(x, z[:, response], codes, len(class_sizes), degree)
        distances = left_out_distances(curves, x, z[:, response], codes)
        nearest = distances.argmin(axis=0)
        if _beyond_chance(nearest, codes) > bar:
            yield Candidate(response, predictors, degree, margins(distances).T, nearest == codes)


def _shapes(z: Floats, codes: Integers) -> Iterator[tuple[int, list[int], int]]:
    """For each promising response: its best predictor or its best few, at degree 1 or 2."""
    scores = pair_scores(z, codes)
    for response in best_first(scores.gap.max(axis=0))[:RESPONSES]:
        others = [i for i in best_first(scores.by_class[:, response]) if i != response]
        for size in sorted({1, min(MAX_PREDICTORS, len(others))}):
            for degree in (1, 2):
                yield response, others[:size], degree


def _beyond_chance(guesses: Integers, codes: Integers) -> float:
    """How many standard errors the guesses' accuracy lies above that of shuffled guesses."""
    actual = np.bincount(codes) / len(codes)
    guessed = np.bincount(guesses, minlength=len(actual)) / len(codes)
    chance = actual @ guessed
    # The variance of the agreement between unrelated labellings, as in the test of Cohen's kappa.
    variance = (chance + chance**2 - (actual * guessed) @ (actual + guessed)) / len(codes)
    if variance <= 0:
        return 0.0
    return float((np.mean(guesses == codes) - chance) / np.sqrt(variance))


def _finalists(candidates: list[Candidate], loss: Floats) -> list[Candidate]:
    # Half the weight is spread evenly, and half goes to the rows that the judge still gets wrong.
    weights = loss.mean() + loss
    return nlargest(FINALISTS, candidates, key=lambda candidate: float(candidate.hits @ weights))


def _same_columns(one: Candidate, other: Candidate) -> bool:
    return one.response == other.response and one.predictors == other.predictors


def _held_out_losses(inputs: Floats, codes: Integers, splits: list[Split]) -> Floats:
    """Each row's Brier score under a logistic regression that did not see it."""
    classes = codes.max() + 1
    design = with_intercept(inputs)
    predicted = np.empty((len(codes), classes))
    for train, test in splits:
        coefficients = fit_logistic(design[train], codes[train], classes, JUDGE_C)
        predicted[test] = probabilities(design[test], coefficients)
    return np.sum((np.eye(classes)[codes] - predicted) ** 2, axis=1)
