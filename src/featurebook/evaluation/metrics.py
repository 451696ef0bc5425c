"""The measures of a model. To add one, write its function and list it with its kind of target."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from featurebook.arrays import Booleans, Floats, Integers

LEAST_PROBABILITY = float(np.finfo(float).eps)  # as in scikit-learn: keeps the log loss finite


@dataclass(frozen=True)
class Answers:
    """What a model said about some rows, and the truth."""

    truth: NDArray[Any]  # each row's number, or its class as a column's place in `predicted`
    predicted: Floats  # for each row, the probabilities of the classes, or a number
    weights: Floats
    positive: int = 0  # of two classes, the one to be found; more are each taken against the rest

    @property
    def guesses(self) -> Integers:
        return self.predicted.argmax(axis=1)


def error(answers: Answers) -> float:
    return float(np.average(answers.guesses != answers.truth, weights=answers.weights))


def balanced_error(answers: Answers) -> float:
    mistakes = answers.guesses != answers.truth
    wrong = np.bincount(answers.truth, answers.weights * mistakes)
    total = np.bincount(answers.truth, answers.weights)
    present = total > 0
    return float(np.mean(wrong[present] / total[present]))


def log_loss(answers: Answers) -> float:
    for_truth = answers.predicted[np.arange(len(answers.truth)), answers.truth]
    surprise = -np.log(for_truth.clip(min=LEAST_PROBABILITY))
    return float(np.average(surprise, weights=answers.weights))


def auc(answers: Answers) -> float:
    def area(hits: Floats, alarms: Floats) -> float:
        return float(np.trapezoid(hits / hits[-1], alarms / alarms[-1]))

    return _against_the_rest(answers, area)


def average_precision(answers: Answers) -> float:
    def area(hits: Floats, alarms: Floats) -> float:
        precision = hits[1:] / (hits[1:] + alarms[1:])
        return float(precision @ np.diff(hits) / hits[-1])

    return _against_the_rest(answers, area)


def _against_the_rest(answers: Answers, area: Callable[[Floats, Floats], float]) -> float:
    """The mean of `area` over the classes to be found. With only one class, there is none."""
    counted = answers.weights > 0
    truth = answers.truth[counted]
    sought = np.unique(truth).tolist()
    if len(sought) < 2:
        return math.nan
    if answers.predicted.shape[1] == 2:
        sought = [answers.positive]
    areas = []
    for code in sought:
        scores = answers.predicted[counted, code]
        areas.append(area(*_flagged(truth == code, scores, answers.weights[counted])))
    return float(np.mean(areas))


def _flagged(is_positive: Booleans, scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The hits and the false alarms, from none, as the threshold falls past each distinct score."""
    step = np.unique(-scores, return_inverse=True)[1] + 1
    hits = np.bincount(step, weights * is_positive).cumsum(dtype=float)
    alarms = np.bincount(step, weights * ~is_positive).cumsum(dtype=float)
    return hits, alarms


def rmse(answers: Answers) -> float:
    return math.sqrt(np.average((answers.truth - answers.predicted) ** 2, weights=answers.weights))


def mae(answers: Answers) -> float:
    return float(np.average(np.abs(answers.truth - answers.predicted), weights=answers.weights))


def r2(answers: Answers) -> float:
    """The share of the variance that is explained. A target that does not vary has none."""
    mean = np.average(answers.truth, weights=answers.weights)
    variance = np.average((answers.truth - mean) ** 2, weights=answers.weights)
    return float(1 - rmse(answers) ** 2 / variance) if variance else math.nan


class Metric(NamedTuple):
    measure: Callable[[Answers], float]  # it must allow for the weights
    label: str  # its name in a sentence
    # If so, and a split lacks a class or has few numbers, it is measured on all splits together.
    needs_variety: bool


# The first of each is the loss, by which models are judged.
CLASS_METRICS = {
    "log_loss": Metric(log_loss, "log loss", needs_variety=False),
    "error": Metric(error, "error", needs_variety=False),
    "balanced_error": Metric(balanced_error, "balanced error", needs_variety=True),
    "auc": Metric(auc, "AUC", needs_variety=True),
    "average_precision": Metric(average_precision, "average precision", needs_variety=True),
}
NUMBER_METRICS = {
    "rmse": Metric(rmse, "RMSE", needs_variety=False),
    "mae": Metric(mae, "mean error", needs_variety=False),
    "r2": Metric(r2, "R²", needs_variety=True),
}
METRICS = CLASS_METRICS | NUMBER_METRICS


def score_all(codes: Integers, probabilities: Floats, positive: int) -> dict[str, float]:
    """Every metric of classes, for rows that count equally."""
    answers = Answers(codes, probabilities, np.ones(len(codes)), positive)
    return {name: metric.measure(answers) for name, metric in CLASS_METRICS.items()}


def score_numbers(observed: Floats, predicted: Floats) -> dict[str, float]:
    """Every metric of numbers, for rows that count equally."""
    answers = Answers(observed, predicted, np.ones(len(observed)))
    return {name: metric.measure(answers) for name, metric in NUMBER_METRICS.items()}
