"""The sentences and captions of chapter 6."""

import numpy as np
import pandas as pd

from featurebook.drawing.captions import Caption
from featurebook.evaluation import Assessment
from featurebook.evaluation.contenders import (
    BOOSTING,
    LOGISTIC,
    POLYNOMIAL,
    RAW,
    RECIPE_WITH,
    RECIPE_WITHOUT,
    WORDS,
)
from featurebook.findings import Finding
from featurebook.lesson.narration.common import class_name
from featurebook.lesson.narration.scores import (
    how_scored,
    loss,
    scores_in_words,
    scoring_numbers,
)
from featurebook.parameters import AUTO
from featurebook.wording import counted, listed, number, percent, quoted

VISIBLE_LEAK = 0.05  # of error: less than this could be the luck of the random tables
STANDINGS = {
    "better": "clearly below",
    "worse": "clearly above",
    "too close to call": "within the margin of",
    "no different": "the same as",
}


def scoring(assessment: Assessment) -> Finding:
    """How the scores were made, and what guessing gets."""
    guessing = assessment.guessing
    sentences = [
        *how_scored(assessment),
        f"Guessing has a log loss of {loss(guessing)}, {percent(guessing.score('error'))} error "
        f"and {percent(guessing.score('balanced_error'))} balanced error.",
        f"Naive Bayes and the neighbours get the scaler {quoted(assessment.settings.scaler)}.",
    ]
    named = [role for role in assessment.dataset.roles(assessment.settings) if role != AUTO]
    if named:
        sentences.append(
            f"The roles of {listed(map(quoted, dict.fromkeys(named)))} were fixed beforehand. If "
            "they were chosen by looking at these same rows, the recipe's scores are a little kind."
        )
    return Finding(sentences, {"evaluation": assessment.summary, **scoring_numbers(assessment)})


def by_model(assessment: Assessment) -> Caption:
    summary = _recipe_rows(assessment)
    helped = summary.model[summary.verdict == "better"].unique()
    title = "No model gains clearly from the recipe"
    if len(helped) == summary.model.nunique():
        title = "The recipe helps all three models"
    elif len(helped):
        title = f"The recipe helps {listed(WORDS[model] for model in helped)}"
    hurt = summary.model[summary.verdict == "worse"].unique()
    if len(helped) and len(hurt):
        title += f", but can hurt {listed(WORDS[model] for model in hurt)}"
    if set(helped) & set(hurt):
        title = "Whether the recipe helps depends on the model, and on keeping the predictor"
    hint = "Each dot is one split, and the bar is their mean. The dashed line is guessing."
    return Caption("06_folds", title, hint, finding(assessment).text)


def _recipe_rows(assessment: Assessment) -> pd.DataFrame:
    summary = assessment.summary
    return summary[summary.features.isin([RECIPE_WITHOUT, RECIPE_WITH])]


def comparison_table(assessment: Assessment) -> pd.DataFrame:
    """The raw columns and the recipe under each model, with the verdicts."""
    summary = assessment.summary
    rows = summary[summary.features.isin([RAW, RECIPE_WITHOUT, RECIPE_WITH])]
    rows = rows[rows.model != BOOSTING]
    rows = pd.concat(group for _, group in rows.groupby("model", sort=False))
    table = scores_in_words(rows, ["error", "balanced_error", "log_loss"])
    has_reference = (rows.verdict != "reference") & np.isfinite(rows.margin)
    changes = [
        f"{change:+z.2g} ± {number(margin, 2)}"
        for change, margin in zip(rows.change, rows.margin, strict=True)
    ]
    table["change ± margin"] = np.where(has_reference, changes, "–")
    table["verdict"] = rows.verdict
    names = [rows.model.map(WORDS), rows.features.map(WORDS)]
    table.index = pd.MultiIndex.from_arrays(names, names=[None, None])
    return table


def outcomes(summary: pd.DataFrame, features: str) -> str:
    """How one set of features fared against the raw columns, model by model."""
    rows = summary[summary.features == features]
    if rows.verdict.nunique() == 1:
        return f"{rows.verdict.iloc[0]} for every model"
    return "; ".join(
        f"{verdict} for {listed(group.model.map(WORDS))}"
        for verdict, group in rows.groupby("verdict", sort=False)
    )


def finding(assessment: Assessment) -> Finding:
    summary = assessment.summary
    return Finding(
        [
            "Compared with the raw columns, the recipe without its predictor is "
            f"{outcomes(summary, RECIPE_WITHOUT)}.",
            f"With the predictor kept, it is {outcomes(summary, RECIPE_WITH)}.",
        ]
    )


def rivals(assessment: Assessment) -> Finding:
    recipe = assessment.of(RECIPE_WITH)
    sentences = [
        f"Logistic regression has a log loss of {loss(assessment.of(RAW))} on the raw columns, "
        f"and {loss(recipe)} on the recipe with its predictor."
    ]
    openings = {
        "With squares and products it has": assessment.of(POLYNOMIAL),
        "Boosting has": assessment.of(RAW, BOOSTING),
    }
    for opening, rival in openings.items():
        standing = STANDINGS[rival.against(recipe).verdict]
        sentences.append(f"{opening} {loss(rival)}, {standing} the recipe's.")
    return Finding(sentences)


def confusion(counts: pd.DataFrame) -> Caption:
    mistakes = counts.to_numpy() * (1 - np.eye(len(counts), dtype=int))
    hint = f"Held-out rows, for {WORDS[LOGISTIC]} on the recipe. Right answers lie on the diagonal."
    if not mistakes.any():
        return Caption("06_confusion", "No two classes are often confused", hint)
    true, guessed = np.unravel_index(mistakes.argmax(), mistakes.shape)
    mix_up = f"{class_name(counts.index[true])} taken for {class_name(counts.index[guessed])}"
    message = (
        f"That happens to {counted(mistakes.max(), 'row')}. In all, {mistakes.sum():,} of "
        f"{counts.to_numpy().sum():,} are wrong."
    )
    return Caption("06_confusion", f"The commonest mistake is {mix_up}", hint, message)


def leak_figure(errors: pd.DataFrame) -> Caption:
    """`errors` has a line for each random table: the error with the leak, and then without."""
    leaky, honest = errors.mean()
    title = "On these random tables, the leak gains little"
    if honest - leaky >= VISIBLE_LEAK:
        title = "The leak finds skill in pure noise"
    hint = "Each box holds the middle half of the random tables. The dashed line is a coin."
    return Caption("06_leak", title, hint, leak(errors).text)


def leak(errors: pd.DataFrame) -> Finding:
    leaky, honest = errors.mean()
    sentence = (
        f"On these random tables the error is {percent(honest)} when the curves see only the "
        f"training rows, and {percent(leaky)} with the leak."
    )
    return Finding([sentence], {"leak": {"error_with_leak": leaky, "error_without_leak": honest}})
