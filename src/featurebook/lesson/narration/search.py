"""The computed sentences and captions of chapter 7."""

import math
from collections import Counter
from dataclasses import asdict

import pandas as pd

from featurebook.drawing.captions import Caption
from featurebook.evaluation import Assessment
from featurebook.evaluation.contenders import SEARCHED
from featurebook.features.search import FeatureSearch
from featurebook.findings import Finding
from featurebook.lesson.narration.common import class_name, points_drawn, rows_used
from featurebook.lesson.plots.search import LEADING_FEATURES
from featurebook.lesson.run import Run
from featurebook.wording import counted, listed, number, percent, quoted

CLEAR_STRAY = 3.5  # standard errors: among dozens of slices, luck seldom reaches this
LEAST_ERROR = 0.015  # so a clear miss is at least about five points of probability
NOISE = 2  # standard errors of a held-out gain
LISTED_FEATURES = 10  # in the report's opening


def by_hand(run: Run, table: pd.DataFrame, label: object) -> Finding:
    columns = listed(map(quoted, table.columns.drop(run.target)))
    sentence = f"This small model tells {class_name(label)} from the rest, using {columns}."
    return Finding([sentence, *rows_used(run, table)])


def residuals(slices: dict[str, pd.DataFrame]) -> Caption:
    """`slices` has each column's table of mean residuals and their standard errors."""
    strays = pd.Series({name: _furthest_stray(table) for name, table in slices.items()})
    largest = max(table["residual"].abs().max() for table in slices.values())
    if strays.max() > CLEAR_STRAY:
        title = f"The model's misses follow a pattern in {quoted(strays.idxmax())}"
    else:
        title = "No slice of the model's misses lies clearly away from zero"
    return Caption(
        "07_residuals",
        title,
        "Each point is a slice's mean, with a bar of two standard errors. If the model has the "
        "right shape, the points stay near zero.",
        f"The largest mean residual is {number(largest, 2)} in size.",
    )


def _furthest_stray(slices: pd.DataFrame) -> float:
    sizes = slices["residual"].abs()
    # A slice of one class has next to no scatter, which would make any miss seem clear.
    least_error = (0.5 / slices["rows"]).clip(lower=LEAST_ERROR)
    strays = sizes / slices["error"].clip(lower=least_error)
    return float(strays.fillna(0).max())


def candidates(scores: pd.DataFrame, best: pd.Series) -> Caption:
    return Caption(
        "07_candidates",
        f"The most promising bend is in {quoted(best['column'])}, at {number(best['knot'])}",
        "Each point is one candidate, drawn at its knot. Higher explains more of the residuals.",
        f"The best of {len(scores)} candidates explains {percent(best['score'])}.",
    )


def bend(column: str, before: pd.DataFrame, after: pd.DataFrame) -> Caption:
    size_before, size_after = (table["residual"].abs().mean() for table in (before, after))
    if size_after < size_before:
        title = f"The bend shrinks the slices' misses by {1 - size_after / size_before:.0%}"
    else:
        title = "The bend does not shrink the slices' misses"
    return Caption(
        "07_bend",
        title,
        "The same slices of the training rows, before and after adding it.",
        f"Along {quoted(column)}, the mean residual of a slice goes from {number(size_before, 2)} "
        f"to {number(size_after, 2)} in size.",
    )


def held_out(before: pd.Series, after: pd.Series) -> Finding:
    """`before` and `after` hold each held-out row's log loss."""
    gains = before - after
    margin = NOISE * gains.std() / math.sqrt(len(gains))
    if gains.mean() > margin:
        verdict = "The bend earns its place."
    elif gains.mean() < -margin:
        verdict = "The bend does harm: it only looked good on the rows that chose it."
    else:
        verdict = "That is within the noise, so this bend has not earned a place."
    change = (
        f"On {counted(len(gains), 'held-out row')}, the log loss goes from "
        f"{number(before.mean(), 3)} to {number(after.mean(), 3)}."
    )
    return Finding([change, verdict])


def rounds(search: FeatureSearch) -> Caption:
    history = search.history_
    best = history.nsmallest(1, "loss")
    fall = 1 - best["loss"].item() / history["loss"][0]
    if search.features_:
        size = counted(best["features"].item(), "feature")
        title = f"In the search's own trial, {size} cut the loss by {fall:.0%}"
    else:
        title = "The search gained no more than luck, or a gentler penalty, could"
    losses = listed(number(loss, 3) for loss in history["loss"])
    return Caption(
        "07_rounds",
        title,
        "Each point is a round, labelled with its number of features. The search chose by these "
        "losses, so they are not its score.",
        f"Round by round, the losses are {losses}.",
    )


def kept(search: FeatureSearch) -> Finding:
    numbers = {"search": {"features": [asdict(feature) for feature in search.features_]}}
    if not search.features_:
        return Finding(
            ["On the whole table the search keeps no feature, so there is no formula to show."],
            numbers,
        )
    kinds = Counter(feature.kind for feature in search.features_)
    found = listed(counted(count, kind) for kind, count in kinds.most_common())
    leading = search.features_[0]
    sentences = [f"On the whole table the search keeps {found}."]
    if len(search.features_) > 1:
        sentences.append(
            f"The leading one is made from {listed(map(quoted, leading.inputs))}, and brings "
            f"about {leading.share:.0%} of the gain."
        )
    return Finding(sentences, numbers)


def pictures(run: Run, search: FeatureSearch) -> Caption:
    leading = search.features_[:LEADING_FEATURES]
    share = sum(feature.share for feature in leading)
    if len(search.features_) > len(leading):
        title = f"The first {len(leading)} features bring about {share:.0%} of the gain"
    else:
        title = f"The search found {counted(len(leading), 'feature')}"
    hints = ["Left: a feature against one of its inputs. Right: where each class falls on it."]
    if any(len(feature.formulas) > 1 for feature in leading):
        hints.append(f"A contrast is drawn for {class_name(search.classes_.tolist()[0])}.")
    hints += points_drawn(run, run.table())
    names = listed(feature.name for feature in leading)
    return Caption("07_features", title, " ".join(hints), f"It shows {names}.")


def how_to_read(search: FeatureSearch, assessment: Assessment) -> Finding:
    """What goes with `features_to_use` in the report's opening."""
    if not _recommended(search, assessment):
        return Finding()
    count = len(search.features_)
    sentences = [f"The search adds {counted(count, 'feature')} to the table's own columns."]
    if count > LISTED_FEATURES:
        sentences.append(f"These are the leading {LISTED_FEATURES}.")
    if any(feature.kind == "contrast" for feature in search.features_[:LISTED_FEATURES]):
        sentences.append(
            "A contrast says which class's usual value of a column, given any others that are "
            "named, a row fits best."
        )
    sentences.append("Chapter 7 gives every formula in full.")
    return Finding(sentences)


def features_to_use(search: FeatureSearch, assessment: Assessment) -> pd.DataFrame | None:
    """The leading features, if they are the ones to use."""
    if not _recommended(search, assessment):
        return None
    rows = [
        {"feature": feature.name, "share of the gain": percent(feature.share)}
        for feature in search.features_[:LISTED_FEATURES]
    ]
    return pd.DataFrame(rows, index=range(1, len(rows) + 1))


def _recommended(search: FeatureSearch, assessment: Assessment) -> bool:
    return bool(search.features_) and assessment.recommended == SEARCHED
