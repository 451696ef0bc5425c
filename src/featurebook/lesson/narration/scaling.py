"""The computed sentences and captions of chapter 4."""

from collections.abc import Mapping
from typing import TypeAlias

import pandas as pd

from featurebook.drawing.captions import Caption
from featurebook.findings import Finding
from featurebook.lesson.narration.common import excerpt
from featurebook.lesson.run import Run
from featurebook.wording import number, percent, quoted

Experiment: TypeAlias = Mapping[str, pd.DataFrame]
"""The errors before and after a change, in %: a row for each split, a column for each model."""

HINT = "Lower is better. Each dot is one split of the rows, and the bar is their mean."
NOTICEABLE = 1.0  # percentage points of error


def rows_and_columns(run: Run, table: pd.DataFrame) -> Finding:
    return Finding(excerpt(run, table))


def scalers(scaled: Mapping[str, pd.DataFrame]) -> Caption:
    ratios = {name: frame.std().max() / frame.std().min() for name, frame in scaled.items()}
    return Caption(
        "04_scalers",
        f"Standard scaling evens out spreads that differed by a factor of "
        f"{number(ratios['none'], 2)}",
        "Each panel has its own axis. Variance scaling does not centre, and under min-max the two "
        "most extreme rows set the scale.",
        f"The factor is {number(ratios['minmax'], 2)} under min-max scaling, and "
        f"{number(ratios['robust'], 2)} under robust scaling.",
    )


def _harm(experiment: Experiment, model: str) -> str:
    """What the change did to a model. It counts only if it is large, and shows in every split."""
    before, after = (errors[model] for errors in experiment.values())
    change = after - before
    if not change.any():
        return f"leaves the {model} model as it was"
    if change.mean() >= NOTICEABLE and (change > 0).all():
        return f"hurts the {model} model"
    if change.mean() <= -NOTICEABLE and (change < 0).all():
        return f"helps the {model} model"
    return f"has no clear effect on the {model} model"


def _from_to(experiment: Experiment, model: str) -> str:
    before, after = (percent(errors[model].mean() / 100) for errors in experiment.values())
    if before == after:
        return f"stays at {before}"
    return f"goes from {before} to {after}"


def _result(experiment: Experiment) -> str:
    return (
        f"Unscaled, the error {_from_to(experiment, 'unscaled')}. "
        f"Scaled, it {_from_to(experiment, 'scaled')}."
    )


def _means(experiment: Experiment) -> dict[str, pd.Series]:
    return {version: errors.mean() / 100 for version, errors in experiment.items()}


def units(experiment: Experiment) -> Caption:
    title = f"A change of units {_harm(experiment, 'unscaled')}"
    return Caption("04_units", title, HINT, _result(experiment))


def units_result(experiment: Experiment, column: str, scaler: str) -> Finding:
    sentences = [f"The column is {quoted(column)}, and the scaler is {quoted(scaler)}."]
    sentences.append(_result(experiment))
    return Finding(sentences, {"scaling": {"units": _means(experiment)}})


def noise(experiment: Experiment) -> Caption:
    title = f"Faint noise {_harm(experiment, 'scaled')}"
    return Caption("04_noise", title, HINT, _result(experiment))


def noise_result(experiment: Experiment) -> Finding:
    return Finding([_result(experiment)], {"scaling": {"noise": _means(experiment)}})


def finding(shares: pd.DataFrame, scaler: str) -> Finding:
    loudest = str(shares["none"].idxmax())
    sentence = (
        f"Of {len(shares)} number columns, {quoted(loudest)} makes up "
        f"{percent(shares['none'].max())} of the distance between rows, and "
        f"{percent(shares[scaler][loudest])} after {scaler} scaling."
    )
    return Finding([sentence], {"scaling": {"distance_shares": shares}})
