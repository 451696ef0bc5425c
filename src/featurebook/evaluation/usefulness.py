"""Whether a model is of any use: by its loss, or at least by the order in which it puts rows."""

import numpy as np
import pandas as pd

from featurebook.arrays import Floats
from featurebook.evaluation.comparison import compare
from featurebook.evaluation.metrics import Answers
from featurebook.evaluation.predictions import Predictions

# Only "better" is ever acted on, so all of the risk is spent on that side: 5% for the loss, and
# 1% for the second chance that ranking gives.
LOSS_CONFIDENCE = 0.9
RANKING_CONFIDENCE = 0.98
BANDS = 10


def against_guessing(predictions: Predictions, guessing: Predictions) -> str:
    return predictions.against(guessing, LOSS_CONFIDENCE).verdict


def ranks_rows(predictions: Predictions) -> bool:
    """Whether it orders the rows of a split better than chance, whatever its level there."""
    if predictions.classes:
        skill = predictions.by_split("auc") - 0.5
    else:
        skill = np.array([_rank_correlation(answers) for answers in predictions.each_split()])
    skill = skill[np.isfinite(skill)]
    if len(skill) == 0:
        return False
    return compare(-skill, predictions.test_ratio, RANKING_CONFIDENCE).verdict == "better"


def _rank_correlation(answers: Answers) -> float:
    ranks = pd.DataFrame({"truth": answers.truth, "predicted": answers.predicted}).rank()
    return float(ranks.corr().to_numpy()[0, 1])


def observed_and_predicted(answers: Answers) -> tuple[Floats, Floats]:
    """For classes, 1 or 0 for the positive one, and its probability."""
    if answers.predicted.ndim == 1:
        return answers.truth, answers.predicted
    return (answers.truth == answers.positive) * 1.0, answers.predicted[:, answers.positive]


def by_tenth(predictions: Predictions) -> pd.DataFrame:
    """The mean `observed` and `predicted` in each tenth of a split's rows, from the lowest up."""
    parts = []
    for answers in predictions.each_split():
        observed, predicted = observed_and_predicted(answers)
        part = pd.DataFrame({"observed": observed, "predicted": predicted})
        part["weight"] = answers.weights
        # Rows with the same prediction share a tenth, since nothing orders them.
        weight_at = part.groupby("predicted").weight.sum()
        middle = (weight_at.cumsum() - weight_at / 2) / weight_at.sum()
        parts.append(part.assign(band=(part.predicted.map(middle) * BANDS).clip(upper=BANDS - 1)))
    rows = pd.concat(parts)
    bands = rows.band.astype(int).to_numpy()
    weights = rows.weight.groupby(bands).sum()
    sums = rows[["observed", "predicted"]].mul(rows.weight, axis=0).groupby(bands).sum()
    return sums.div(weights, axis=0).assign(share=weights / weights.sum())[weights > 0]


def by_period(predictions: Predictions) -> pd.DataFrame:
    """The same for each split, with the `error` of the difference that chance would leave."""
    lines = []
    for answers in predictions.each_split():
        observed, predicted = observed_and_predicted(answers)
        lines.append(
            {
                "observed": np.average(observed, weights=answers.weights),
                "predicted": np.average(predicted, weights=answers.weights),
                "error": np.std(observed - predicted) / np.sqrt(len(observed)),
            }
        )
    return pd.DataFrame(lines)
