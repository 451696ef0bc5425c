"""The measures of a classifier. To add one, write its function and list it in `METRICS`."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from featurebook.arrays import Booleans, Floats, Integers

LEAST_PROBABILITY = float(np.finfo(float).eps)  # as in scikit-learn: keeps the log loss finite


@dataclass(frozen=True)
class Answers:
    """What a model said about some rows, and the truth.

    Attributes
    ----------
    truth : ndarray of shape (rows,)
        Each row's class, as the number of its column in `probabilities`.
    probabilities : ndarray of shape (rows, classes)
    weights : ndarray of shape (rows,)
    positive : int
        Of two classes, the one to be found. More classes are each taken against the rest.
    """

    truth: Integers
    probabilities: Floats
    weights: Floats
    positive: int

    @property
    def guesses(self) -> Integers:
        return self.probabilities.argmax(axis=1)


def error(answers: Answers) -> float:
    return float(np.average(answers.guesses != answers.truth, weights=answers.weights))


def balanced_error(answers: Answers) -> float:
    mistakes = answers.guesses != answers.truth
    wrong = np.bincount(answers.truth, answers.weights * mistakes)
    total = np.bincount(answers.truth, answers.weights)
    present = total > 0
    return float(np.mean(wrong[present] / total[present]))


def log_loss(answers: Answers) -> float:
    for_truth = answers.probabilities[np.arange(len(answers.truth)), answers.truth]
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
    if answers.probabilities.shape[1] == 2:
        sought = [answers.positive]
    areas = []
    for code in sought:
        scores = answers.probabilities[counted, code]
        areas.append(area(*_flagged(truth == code, scores, answers.weights[counted])))
    return float(np.mean(areas))


def _flagged(is_positive: Booleans, scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The hits and the false alarms, from none, as the threshold falls past each distinct score."""
    step = np.unique(-scores, return_inverse=True)[1] + 1
    hits = np.bincount(step, weights * is_positive).cumsum(dtype=float)
    alarms = np.bincount(step, weights * ~is_positive).cumsum(dtype=float)
    return hits, alarms


@dataclass(frozen=True)
class Metric:
    """A measure, its name in a sentence, and whether it misleads on rows that lack a class.

    Attributes
    ----------
    measure : callable
        From `Answers` to a number. It must allow for their weights.
    label : str
    needs_every_class : bool
        If so, and any split lacks a class, it is measured once on all the splits together.
    """

    measure: Callable[[Answers], float]
    label: str
    needs_every_class: bool


METRICS = {
    "log_loss": Metric(log_loss, "log loss", needs_every_class=False),
    "error": Metric(error, "error", needs_every_class=False),
    "balanced_error": Metric(balanced_error, "balanced error", needs_every_class=True),
    "auc": Metric(auc, "AUC", needs_every_class=True),
    "average_precision": Metric(average_precision, "average precision", needs_every_class=True),
}


def score_all(codes: Integers, probabilities: Floats, positive: int) -> dict[str, float]:
    """Every metric, for rows that count equally."""
    answers = Answers(codes, probabilities, np.ones(len(codes)), positive)
    return {name: metric.measure(answers) for name, metric in METRICS.items()}
