"""From probabilities to action: where to draw the line, and what that catches and costs."""

from dataclasses import dataclass

from featurebook.evaluation.predictions import Predictions


@dataclass(frozen=True)
class Tally:
    """What a threshold does to the held-out rows, averaged over any repeats and rounded."""

    caught: int  # of the positive class, and flagged
    missed: int
    false_alarms: int  # of another class, and flagged
    cleared: int


def threshold_for(cost: float) -> float:
    """The probability at which a flag is as costly as no flag. It depends on no row.

    Passing over a row risks `cost` * p, and flagging it risks 1 - p.
    """
    return 1 / (1 + cost)


def tally(predictions: Predictions, threshold: float) -> Tally:
    """Count what follows from flagging each row whose probability reaches `threshold`."""
    answers = predictions.pooled()
    is_positive = answers.truth == answers.positive
    flagged = answers.predicted[:, answers.positive] >= threshold
    positives = round(answers.weights[is_positive].sum())
    negatives = round(answers.weights[~is_positive].sum())
    caught = round(answers.weights[is_positive & flagged].sum())
    false_alarms = round(answers.weights[~is_positive & flagged].sum())
    return Tally(caught, positives - caught, false_alarms, negatives - false_alarms)
