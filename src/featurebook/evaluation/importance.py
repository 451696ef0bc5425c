"""Which raw columns a model leans on, found by shuffling each among the held-out rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from featurebook.arrays import Floats
from featurebook.evaluation.contest import Attempt
from featurebook.evaluation.linear import TUNING_ROWS
from featurebook.evaluation.metrics import METRICS, Answers
from featurebook.evaluation.predictions import Predictions
from featurebook.formulas.compute import compute
from featurebook.formulas.tree import columns_of

ONE_WAY = 0.8  # the share of all movement that must agree, for a column to have a direction
FEWEST_LEVEL_ROWS = 10


@dataclass(frozen=True)
class Importance:
    """How much one raw column matters to a model, and which way it pushes."""

    column: str
    importance: float = 0.0  # the rise in the held-out loss when the column is shuffled
    share: float = 0.0  # of all such rises
    # What a higher number does, with the other columns unchanged. Other kinds push "by value".
    direction: Literal["up", "down", "mixed", "by value", "none"] = "none"
    # The common levels of a category that push furthest each way.
    highest: str | None = None
    lowest: str | None = None


def rank_importance(
    X: pd.DataFrame, predictions: Predictions, attempts: Sequence[Attempt], seed: int
) -> list[Importance]:
    """Every column of `X`, the most important first. There is an attempt for each split."""
    random = np.random.default_rng(seed)
    trials = defaultdict(list)
    rows_seen = 0
    splits = list(zip(predictions.splits, predictions.each_split(), attempts, strict=True))
    for (_, test), answers, attempt in reversed(splits):  # the latest, if time runs forward
        for name, trial in _shuffles(X.take(test), answers, attempt, predictions, random):
            trials[name].append(trial)
        rows_seen += len(test)
        if rows_seen >= TUNING_ROWS:
            break

    found = [
        _summarise(name, pd.concat(trials[name]), rows_seen) if trials[name] else Importance(name)
        for name in X.columns
    ]
    total = sum(max(each.importance, 0) for each in found) or 1
    found = [replace(each, share=max(each.importance, 0) / total) for each in found]
    return sorted(found, key=lambda each: -each.importance)


def _shuffles(
    table: pd.DataFrame,
    answers: Answers,
    attempt: Attempt,
    predictions: Predictions,
    random: np.random.Generator,
) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each column that is used: its values before and after, and what the change does."""
    model = attempt.linear
    if model is None:
        return
    expressions = [formula.expression for formula in attempt.formulas]
    places_of = defaultdict(list)
    for place, expression in enumerate(expressions):
        for name in columns_of(expression):
            places_of[name].append(place)

    def outcome(scores: Floats) -> tuple[float, Floats]:
        predicted = model.from_scores(scores)
        loss = METRICS[predictions.metrics[0]].measure(replace(answers, predicted=predicted))
        return loss, predicted[:, answers.positive] if model.of_classes else predicted

    values = compute(expressions, table)
    scores = model.scores(values)
    loss, predicted = outcome(scores)
    order = random.permutation(len(table))
    for name, places in places_of.items():
        affected = [expressions[place] for place in places]
        shuffled = table[columns_of(*affected)].assign(**{name: table[name].array.take(order)})
        change = (compute(affected, shuffled) - values[:, places]) / model.scale.spread[places]
        new_loss, new_predicted = outcome(scores + change @ model.coefficients[1:][places])
        trial = {"before": table[name], "after": shuffled[name], "push": new_predicted - predicted}
        yield name, pd.DataFrame(trial).assign(harm=new_loss - loss)


def _summarise(name: str, trials: pd.DataFrame, rows: int) -> Importance:
    found = Importance(name, float(trials.harm.sum() / rows))
    if not trials.push.any():
        return found
    if trials.after.dtype.kind == "f":
        agreement = np.sign(trials.after - trials.before) * trials.push
        up, down = agreement.clip(lower=0).sum(), -agreement.clip(upper=0).sum()
        if max(up, down) <= ONE_WAY * (up + down):
            return replace(found, direction="mixed")
        return replace(found, direction="up" if up > down else "down")
    found = replace(found, direction="by value")
    if trials.after.dtype == "category":
        levels = trials.groupby("after").push
        pushes = levels.mean()[levels.size() >= FEWEST_LEVEL_ROWS]
        if len(pushes) > 1:
            return replace(found, highest=str(pushes.idxmax()), lowest=str(pushes.idxmin()))
    return found
