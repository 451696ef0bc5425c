"""The sentences and captions of chapter 9, and the model that it saves."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from featurebook.drawing.captions import Caption
from featurebook.evaluation import Assessment
from featurebook.evaluation.advice import NONE
from featurebook.evaluation.contenders import WORDS
from featurebook.evaluation.practice import Practice
from featurebook.evaluation.thresholds import tally, threshold_for
from featurebook.features.model import Model
from featurebook.features.model_file import FILE_NAME
from featurebook.findings import Finding
from featurebook.lesson import files
from featurebook.lesson.narration.common import class_name
from featurebook.lesson.narration.scores import copies_note
from featurebook.lesson.run import Run
from featurebook.wording import counted, number, percent, quoted

OTHER_COSTS = (1.0, 3.0, 10.0, 30.0)
# The mean gap between promise and outcome is close if it is under both of these.
CLOSE_GAP = 0.05
CLOSE_SHARE = 0.25  # of the positives' share: where they are rare, every gap is small


def practice_model(assessment: Assessment, practice: Practice) -> Finding:
    """Which class is to be caught, and by which model."""
    predictions = practice.predictions
    positive = class_name(predictions.classes[predictions.positive])
    sentences = [f"The positives are the rows of {positive}."]
    if len(predictions.classes) > 2:
        sentences.append("All the other classes count as one.")
    own = f"logistic regression on the {WORDS[assessment.chosen]}"
    if practice.column is None:
        sentences.append(f"The model is {own}.")
    else:
        sentences.append(
            f"This run's model, {own}, makes too few mistakes to learn from. Until the last "
            f"section we use a weaker one, which sees only {quoted(practice.column)}."
        )
    return Finding(sentences)


def _model_name(practice: Practice) -> str:
    return "The model" if practice.column is None else "The weaker model"


def curves(practice: Practice, auc: float, average_precision: float) -> Caption:
    title = (
        f"{_model_name(practice)} has an AUC of {auc:.2f}, and an average precision of "
        f"{average_precision:.2f}"
    )
    hint = "Every point is one threshold, over all splits together. Dashed lines are guessing."
    return Caption("09_curves", title, hint)


def calibration(practice: Practice, bands: pd.DataFrame) -> Caption:
    """`bands` has the mean `predicted` probability, the `observed` share, and their `rows`."""
    gap = float(np.average((bands.predicted - bands.observed).abs(), weights=bands.rows))
    share = float(np.average(bands.observed, weights=bands.rows))
    standing = "stay close to" if gap <= min(CLOSE_GAP, CLOSE_SHARE * share) else "stray from"
    title = f"{_model_name(practice)}'s probabilities {standing} what happens"
    hint = "Each point is a band of held-out rows. A calibrated model follows the dashed line."
    message = f"On average they are {number(100 * gap, 2)} percentage points apart."
    return Caption("09_calibration", title, hint, message)


def costs(bills: pd.DataFrame) -> Caption:
    """`bills` has a line for each threshold, and a column for each cost of a miss."""
    cheapest = bills.idxmin()
    title = "What each threshold would cost"
    if cheapest.iloc[-1] < cheapest.iloc[0]:
        title = "The dearer a miss, the lower the cheapest threshold"
    hint = "Dashed lines mark the thresholds that the formula gives, without seeing any row."
    message = " ".join(
        f"At a cost of {number(float(str(cost)))}, the cheapest here is {threshold:.2f}."
        for cost, threshold in cheapest.items()
    )
    return Caption("09_costs", title, hint, message)


def decision(assessment: Assessment) -> Finding:
    """Where to draw the line for the run's own model, and what that catches and costs."""
    predictions = assessment.of(assessment.chosen)
    label = predictions.classes[predictions.positive]
    cost = assessment.settings.cost
    threshold = threshold_for(cost)
    counts = tally(predictions, threshold)
    sentences = []
    if assessment.recommended == NONE:
        sentences.append("This model does not clearly beat guessing, so do not act on it.")
    sentences += [
        f"If one miss is worth {_false_alarms(cost)} (set with `cost`), the rule is to flag a row "
        f"as {class_name(label)} when its probability is {percent(threshold)} or more.",
        f"Of {counted(counts.positives, 'held-out row')} of that class, logistic regression on the "
        f"{WORDS[assessment.chosen]} then catches {counts.caught:,} and misses {counts.missed:,}.",
        f"It raises {counted(counts.false_alarms, 'false alarm')} among the other "
        f"{counts.negatives:,}.",
    ]
    if len(predictions.pooled().truth) > len(predictions.truth):
        sentences.append("Counts are averaged over the repeats, and rounded.")
    if len(assessment.rows) < len(assessment.dataset.y):
        sentences.append("They are for a sample, weighted to the table's own mix of classes.")
    sentences += copies_note(assessment)
    numbers = {"positive": label, "cost": cost, "threshold": threshold, **asdict(counts)}
    return Finding(sentences, {"decision": numbers})


def _false_alarms(cost: float) -> str:
    return "one false alarm" if cost == 1 else f"{number(cost)} false alarms"


def other_costs(assessment: Assessment) -> pd.DataFrame:
    """The run's own model at this run's cost of a miss, and at a few others."""
    predictions = assessment.of(assessment.chosen)
    lines = {}
    for cost in sorted({assessment.settings.cost, *OTHER_COSTS}):
        counts = tally(predictions, threshold_for(cost))
        lines[number(cost)] = {
            "threshold": percent(threshold_for(cost)),
            "caught": f"{counts.caught:,}",
            "missed": f"{counts.missed:,}",
            "false alarms": f"{counts.false_alarms:,}",
        }
    return pd.DataFrame.from_dict(lines, orient="index").rename_axis("cost of a miss")


def save_model(run: Run, assessment: Assessment) -> Finding:
    """Fit the chosen model on all the scored rows, and write it with its threshold."""
    final = assessment.final_model
    model = Model.build(
        run.dataset,
        final.transformer,
        final.scaler,
        final.classifier,
        features=assessment.chosen,
        positive=run.dataset.positive(run.settings),
        threshold=threshold_for(run.settings.cost),
    )
    path = files.destination(run, FILE_NAME)
    model.save(path)
    sentence = (
        f"The file {files.place(run, path)} holds that model, refitted with no row held out: the "
        f"{WORDS[assessment.chosen]}, their weights and the threshold."
    )
    return Finding([sentence])
