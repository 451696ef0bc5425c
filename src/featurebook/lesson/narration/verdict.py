"""The report's opening: which features to use, how good the model is, and what to check first."""

import joblib
import numpy as np
import pandas as pd

from featurebook.drawing.captions import Caption
from featurebook.evaluation import Assessment
from featurebook.evaluation.advice import NONE
from featurebook.evaluation.contenders import (
    BOOSTING,
    GUESSING,
    LOGISTIC,
    RAW,
    SEARCHED,
    WORDS,
)
from featurebook.evaluation.leaks import Leak
from featurebook.evaluation.metrics import METRICS
from featurebook.findings import Caution, Finding
from featurebook.lesson import files
from featurebook.lesson.narration.advice import how_it_stands, what_to_do
from featurebook.lesson.narration.scores import (
    contender_name,
    how_scored,
    loss,
    scores_in_words,
    scoring_numbers,
)
from featurebook.lesson.run import Run
from featurebook.names import unique_names
from featurebook.tables.writing import write_table
from featurebook.wording import listed, percent, quoted


def advice(run: Run, assessment: Assessment) -> Finding:
    """Which features to use, and how the model stands against guessing and boosting."""
    sentences = what_to_do(run, assessment)
    details = how_it_stands(assessment)
    numbers = {
        "advice": " ".join([*sentences, *details]),
        "recommended": assessment.recommended,
        "evaluation": assessment.summary,
        "split_losses": _split_losses(assessment),
        **scoring_numbers(assessment),
    }
    return Finding(sentences, numbers, details)


def _split_losses(assessment: Assessment) -> dict[str, object]:
    """What a sweep needs to compare two runs split by split, if their splits are the same."""
    guessing = assessment.guessing
    return {
        "splits": joblib.hash((guessing.truth, guessing.weights, guessing.splits)),
        "test_ratio": guessing.test_ratio,
        "log_loss": {
            features: predictions.by_split("log_loss")
            for (features, model), predictions in assessment.predictions.items()
            if model == LOGISTIC
        },
    }


def headline(assessment: Assessment) -> Caption:
    """The words for `plots.log_losses`."""
    if assessment.recommended == NONE:
        title = "No set of features earns a recommendation"
    elif assessment.recommended == RAW:
        title = "Neither the recipe nor the search earns a place beside the raw columns"
    elif assessment.recommended == SEARCHED:
        title = "The searched features beat the raw columns"
    else:
        title = f"The {WORDS[assessment.recommended]} beats the raw columns"
    hint = (
        "Each dot is one split, and the bar is their mean. All but the last two lines are logistic "
        "regression. The dotted line marks the raw columns."
    )
    losses = [f"{name} {value}" for name, value in score_table(assessment)["log loss"].items()]
    return Caption("07_scores", title, hint, f"The log losses are: {listed(losses)}.")


def score_table(assessment: Assessment) -> pd.DataFrame:
    """Logistic regression on each set of features, boosting and guessing, for a reader."""
    summary = assessment.summary
    rows = summary[summary.model.isin([LOGISTIC, BOOSTING])]
    rows.index = pd.Index(map(contender_name, rows.features, rows.model))
    guessing = {name: assessment.guessing.score(name) for name in METRICS}
    last = pd.DataFrame([{**guessing, "verdict": "–"}], index=[WORDS[GUESSING]])
    rows = pd.concat([rows, last])
    return scores_in_words(rows, list(METRICS)).assign(verdict=rows.verdict)


def cautions(assessment: Assessment) -> Finding:
    """The table's own cautions, then any column that all but gives away the class."""
    leaks = [_leak_caution(leak, assessment) for leak in assessment.leaks]
    found = [*leaks, *assessment.dataset.cautions]
    return Finding([caution.message for caution in found], {"cautions": found})


def _leak_caution(leak: Leak, assessment: Assessment) -> Caution:
    left_out = listed(map(quoted, leak.left_out))
    message = (
        f"The column {quoted(leak.column)} all but gives away the class: by itself it has "
        f"{percent(leak.balanced_error)} balanced error on unseen rows. Without {left_out}, "
        f"logistic regression has a log loss of {loss(leak.without)} and "
        f"{percent(leak.without.score('error'))} error, where guessing has "
        f"{loss(assessment.guessing)} and {percent(assessment.guessing.score('error'))}. If the "
        "column is known only once the class is, name it in `ignore` and run again."
    )
    return Caution("leak", leak.column, message)


def write_files(run: Run, assessment: Assessment) -> Finding:
    """Write the searched features, if they earned their place, and the held-out predictions."""
    sentences = how_scored(assessment)
    features = SEARCHED if assessment.earned(SEARCHED) else RAW
    if features == RAW:
        sentences.append(
            "No searched feature earned its place, so only the prepared raw columns are saved."
        )
    transformer = assessment.transformer(features)
    sentences += files.write_features(run, transformer, "features_searched").sentences

    path = files.destination(run, "predictions.csv")
    write_table([held_out_table(assessment)], path)
    sentences.append(
        f"The held-out probabilities of logistic regression on the {WORDS[assessment.chosen]} "
        f"are in {files.place(run, path)}."
    )
    return Finding(sentences)


def held_out_table(assessment: Assessment) -> pd.DataFrame:
    """For each held-out row: its identifiers, place in the table, fold, class and probabilities."""
    dataset = assessment.dataset
    predicted = assessment.of(assessment.chosen).by_row()
    among_usable = assessment.rows.positions[predicted.index]
    in_table = np.flatnonzero(dataset.usable)[among_usable]
    if (assessment.rows.weights != 1).any():
        predicted["weight"] = assessment.rows.weights[predicted.index]
    predicted = predicted.reset_index(drop=True)

    identifiers = dataset.identifiers.iloc[in_table].reset_index(drop=True)
    row = pd.Series(in_table + 1, name="row")
    labels = dataset.y.iloc[among_usable].reset_index(drop=True)
    fold = predicted.pop("fold")
    table = pd.concat([identifiers, row, fold, labels, predicted], axis=1)
    table.columns = pd.Index(unique_names(map(str, table.columns)))
    return table
