"""A model to practise decisions on. A perfect one would leave nothing to decide."""

from dataclasses import dataclass

from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.predictions import Predictions
from featurebook.evaluation.thresholds import tally, threshold_for

# A model is too good to learn from if its mistakes are both few and rare among the positives.
FEWEST_MISTAKES = 30
LEAST_MISTAKES_PER_POSITIVE = 0.1
MOST_TRIES = 4  # of single columns


@dataclass(frozen=True)
class Practice:
    """Held-out predictions, and the one column behind them if they are not the run's own.

    Attributes
    ----------
    predictions : Predictions
    column : str or None
        None for the run's own model.
    """

    predictions: Predictions
    column: str | None = None


def model_with_mistakes(assessment: Assessment) -> Practice:
    """The run's own model, or if that is too good, logistic regression on a single column."""
    own = assessment.of(assessment.chosen)
    if _errs_enough(own):
        return Practice(own)
    for column in _strongest_columns(assessment)[:MOST_TRIES]:
        weaker = assessment.with_columns([column])
        if _errs_enough(weaker):
            return Practice(weaker, column)
    return Practice(own)


def _errs_enough(predictions: Predictions) -> bool:
    counts = tally(predictions, threshold_for(cost=1))
    enough = min(FEWEST_MISTAKES, LEAST_MISTAKES_PER_POSITIVE * counts.positives)
    return counts.missed + counts.false_alarms >= enough


def _strongest_columns(assessment: Assessment) -> list[str]:
    """The number columns, by how closely they follow the class to be caught, then the others."""
    X = assessment.rows.X
    is_positive = assessment.rows.codes == assessment.guessing.positive
    numbers = X.select_dtypes("number")
    difference = numbers[is_positive].mean() - numbers[~is_positive].mean()
    separation = difference.abs() / numbers.std()
    ranked = separation.sort_values(ascending=False, kind="stable").index
    return [*ranked, *X.columns.drop(ranked)]
