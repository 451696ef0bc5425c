"""The computed sentences and captions of chapter 3."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from featurebook.drawing.captions import Caption
from featurebook.findings import Finding
from featurebook.lesson.narration.common import (
    EXACT,
    LEVEL,
    Gain,
    class_name,
    points_drawn,
    rows_used,
    strength,
)
from featurebook.lesson.plots.curves import contrasted_classes
from featurebook.lesson.run import Run
from featurebook.wording import counted, listed, number, percent, quoted

# The largest slice mean, in standard deviations of the residual.
SLIGHT_DRIFT = 1 / 3
MODEST_DRIFT = 1 / 2
CHANCE_DRIFT = 3  # standard errors of a slice's mean
# The widest slice's spread over the narrowest's.
PRACTICALLY_EVEN = 1.25
ROUGHLY_EVEN = 2
NOTHING_TO_CHECK = Finding(["The curve fits exactly, so this check has nothing to find."])


def _is_exact(response: pd.Series, residual: pd.Series) -> bool:
    return residual.std() <= EXACT * response.std()


def rows(run: Run, table: pd.DataFrame) -> Finding:
    return Finding([*rows_used(run, table), *points_drawn(run, table)])


def residual_plots(response: pd.Series, after_line: pd.Series, residual: pd.Series) -> Caption:
    name = quoted(response.name)
    if _is_exact(response, residual):
        title = f"The curve leaves nothing of {name} but rounding error"
    else:
        title = (
            f"The curve shrinks the spread of {name} from {number(response.std(), 3)} "
            f"to {number(residual.std(), 3)}"
        )
    return Caption(
        "03_residuals",
        title,
        "A healthy plot would show an even band around zero, with a flat local mean.",
        f"A line leaves a spread of {number(after_line.std(), 3)}.",
    )


def drift_verdict(drift: float, rows_in_slice: int) -> str:
    if drift <= SLIGHT_DRIFT:
        return "the residual stays close to zero"
    if drift <= MODEST_DRIFT:
        return "the residual wobbles around zero, without straying far"
    if drift <= CHANCE_DRIFT / np.sqrt(rows_in_slice):
        return "chance could do that in slices this small"
    return "the residual drifts, so the curve misses part of the shape"


def centring(slices: pd.DataFrame, response: pd.Series, residual: pd.Series) -> Finding:
    if _is_exact(response, residual):
        return NOTHING_TO_CHECK
    drift = slices["mean"].abs().max() / residual.std()
    sentence = (
        f"The furthest slice mean is {drift:.2f} of the residual's standard deviations from zero: "
        f"{drift_verdict(drift, slices['rows'].min())}."
    )
    return Finding([sentence], {"residuals": {"slices": slices, "drift": drift}})


def spread_verdict(narrowest: float, widest: float, lowest_p: float) -> str:
    if widest <= PRACTICALLY_EVEN * narrowest:
        return "the spread is practically constant"
    if lowest_p < LEVEL:
        return "the spread is not constant"
    if widest < ROUGHLY_EVEN * narrowest:
        return "there is no firm sign that the spread changes"
    return "the spread looks uneven, though neither test confirms it"


def spread(
    slices: pd.DataFrame, p_values: Mapping[str, float], response: pd.Series, residual: pd.Series
) -> Finding:
    if _is_exact(response, residual):
        return NOTHING_TO_CHECK
    narrowest = slices["spread"].min()
    widest = slices["spread"].max()
    known = {test: p for test, p in p_values.items() if np.isfinite(p)}
    tests = listed(f"{_p_value(p)} for {test}" for test, p in known.items())
    sentences = [
        f"The spread runs from {number(narrowest, 2)} to {number(widest, 2)}, with {tests}.",
        f"Taken together, {spread_verdict(narrowest, widest, min(known.values()))}.",
    ]
    return Finding(sentences, {"residuals": {"spread_p_values": p_values}})


def _p_value(p: float) -> str:
    return "p < 1e-100" if p < 1e-100 else f"p = {p:.2g}"


def structure(
    r2: float, y: pd.Series, degree: int, response: pd.Series, residual: pd.Series
) -> Finding:
    if _is_exact(response, residual):
        return NOTHING_TO_CHECK
    gain = Gain.of_class_curves(0.0, r2, y, degree)  # one curve explains none of its own residual
    explained = f"The classes' curves explain {percent(r2)} of the residual"
    if gain.worthwhile:
        sentence = f"{explained}, so it carries information about the class."
    elif gain.p < LEVEL:
        sentence = f"{explained}, which is too little to matter."
    else:
        sentence = f"{explained}, which is no more than chance could give."
    return Finding([sentence], {"residuals": {"class_share": r2}})


def tempting_mistake(pooled: pd.Series, own: pd.Series) -> Caption:
    return Caption(
        "03_class_residuals",
        f"Knowing the class takes the residual's spread from {number(pooled.std(), 3)} "
        f"to {number(own.std(), 3)}",
        "Look at where each class sits against the zero line, and not only at the band's width.",
    )


def one_row(distances: pd.Series) -> Caption:
    """`distances` is from the first row to each class's curve."""
    nearest = distances.nsmallest(2)
    measured = listed(
        f"{number(gap, 3)} from {class_name(label)}" for label, gap in nearest.items()
    )
    bracketed = listed(map(class_name, contrasted_classes(distances)))
    return Caption(
        "03_one_row",
        f"The first row is nearest to the curve of {class_name(nearest.index[0])}",
        f"The star is the row. Brackets give its vertical distance to the curves of {bracketed}.",
        f"It lies {measured}.",
    )


def contrast(d: pd.Series, y: pd.Series, last: object) -> Caption:
    inside = (d[y == last] > 0).mean()
    outside = (d[y != last] > 0).mean()
    return Caption(
        "03_contrast",
        f"Above zero lie {percent(inside)} of {class_name(last)}, and {percent(outside)} of the "
        "other rows",
        f"Above zero, a row is nearest to the curve of {class_name(last)}. The further from zero, "
        "the firmer its vote.",
    )


def boundaries(errors: Mapping[str, float]) -> Caption:
    """`errors` has the held-out error with the raw column, and then that with its contrast."""
    raw, contrasted = map(percent, errors.values())
    title = f"With two features, the contrast takes the error from {raw} to {contrasted}"
    if raw == contrasted:
        title = f"With two features, the contrast leaves the error at {raw}"
    hint = "Shading is the guess, and points are held-out rows. One split is only a rough guide."
    return Caption("03_boundary", title, hint)


def ready_made() -> Caption:
    return Caption(
        "03_ready_made",
        "Three ready-made features bend the same model's boundary in three ways",
        "Shading is the guess of logistic regression, and points are held-out notes.",
    )


def extrapolated(beyond: pd.Series) -> Finding:
    count = int(beyond.sum())
    if count == 0:
        sentence = "Every row lies within the range of every class."
    else:
        sentence = (
            f"For {counted(count, 'row')}, or {percent(beyond.mean())}, at least one class's curve "
            "is used beyond that class's own data."
        )
    return Finding([sentence], {"residuals": {"extrapolated_rows": count}})


def overlap(run: Run, r: float) -> Finding:
    predictor = quoted(run.roles[0])
    sentence = f"The contrast's correlation with {predictor} is {strength(r)} ({r:z.2f})."
    return Finding([sentence], {"residuals": {"contrast_correlation": r}})


def finding(run: Run, r: pd.Series, accuracy: float, y: pd.Series) -> Finding:
    predictor, residual_of, contrast_of = (quoted(name) for name in run.roles)
    guessing = y.value_counts(normalize=True).max()
    sentences = [
        f"Replacing {residual_of} by its residual removes its correlation with {predictor}, "
        f"which was {strength(r['before'])} ({r['before']:z.2f}).",
        f"The nearest curve of {contrast_of} names the right class for {percent(accuracy)} of the "
        f"rows that it was fitted on, against {percent(guessing)} for guessing the largest class.",
    ]
    numbers = {"correlation": r, "nearest_curve_accuracy": accuracy}
    return Finding(sentences, {"residuals": numbers})
