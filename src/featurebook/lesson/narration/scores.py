"""Words and tables for scores, which chapters 6, 7 and 9 all use."""

import math

import numpy as np
import pandas as pd

from featurebook.evaluation import Assessment, Predictions
from featurebook.evaluation.contenders import BOOSTING, WORDS
from featurebook.evaluation.metrics import METRICS
from featurebook.wording import ROUNDING, counted, number, percent, quoted

SHARES = ("error", "balanced_error")
LEAST_LOSS = 0.0001  # below this, three digits would need an exponent
NEARLY_ONE = 0.9995  # from here, three decimals would round a score up to perfect


def loss(predictions: Predictions) -> str:
    return score_in_words("log_loss", predictions.score("log_loss"))


def score_in_words(metric: str, value: float) -> str:
    if not math.isfinite(value):
        return "–"
    if metric in SHARES:
        return percent(value)
    if metric == "log_loss":
        return number(value, 3) if value >= LEAST_LOSS else f"{value:.6f}"
    if NEARLY_ONE <= value < 1 - ROUNDING:
        return ">0.999"
    return f"{value:.3f}"


def contender_name(features: str, model: str) -> str:
    """For a table in which the model is logistic regression, unless it says otherwise."""
    return WORDS[BOOSTING] if model == BOOSTING else WORDS[features]


def scores_in_words(rows: pd.DataFrame, metrics: list[str]) -> pd.DataFrame:
    """Some columns of an assessment's summary, rounded and headed for a reader."""
    return pd.DataFrame(
        {
            METRICS[metric].label: [score_in_words(metric, value) for value in rows[metric]]
            for metric in metrics
        },
        index=rows.index,
    )


def how_scored(assessment: Assessment) -> list[str]:
    """Which rows were scored, and how they were split."""
    rows = assessment.rows
    total = len(assessment.dataset.y)
    splits = assessment.guessing.splits
    which = f"all {len(rows):,} rows" if len(rows) == total else f"{len(rows):,} rows"
    sentences = [f"The scores come from {counted(len(splits), 'split')} of {which}."]
    if len(rows) < total:
        sentences.append(f"Those are a stratified sample of all {total:,}.")
    if not np.isin(rows.weights, [0, 1]).all():
        sentences.append("It keeps extra rows of rare classes, which are weighted back.")
    sentences += copies_note(assessment)
    if rows.times is not None:
        sentences.append(
            f"Each period of {quoted(rows.times.name)} is predicted from earlier ones only, so "
            "the first period is never held out."
        )
    if rows.groups is not None:
        sentences.append(f"Rows that share a {quoted(rows.groups.name)} stay on one side.")
    return sentences


def copies_note(assessment: Assessment) -> list[str]:
    copies = int(np.count_nonzero(assessment.rows.weights == 0))
    if not copies:
        return []
    return [f"A row and its exact copies count once, which discounts {counted(copies, 'row')}."]


def scoring_numbers(assessment: Assessment) -> dict[str, object]:
    """The entry `scoring` of results.json."""
    rows = assessment.rows
    scoring = {
        "rows": len(rows),
        "split": rows.kind_of_split,
        "splits": len(assessment.guessing.splits),
        "group": None if rows.groups is None else rows.groups.name,
        "time": None if rows.times is None else rows.times.name,
        "guessing": {name: assessment.guessing.score(name) for name in METRICS},
    }
    return {"scoring": scoring}
