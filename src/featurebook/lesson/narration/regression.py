"""The computed sentences and captions of chapter 2."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from featurebook.arrays import Floats
from featurebook.drawing.captions import Caption
from featurebook.features.curves import fit_curve
from featurebook.findings import Finding
from featurebook.lesson.excerpts import origin
from featurebook.lesson.narration.common import (
    EXACT,
    LEVEL,
    Gain,
    class_name,
    points_drawn,
    rows_used,
)
from featurebook.lesson.run import Run
from featurebook.parameters import AUTO, ROLES
from featurebook.wording import counted, listed, number, percent, quoted

CLOSE_LINES = 0.25  # standard deviations of the response: hardly visible in a figure
MANY_ROWS = 50_000  # from here on, a term too small to see still passes its test
LOOK_AHEAD = 3  # a symmetric shape gains from every other power only, so one step is too few
WORTHWHILE_CUT = 0.03  # in the held-out miss: less does not pay for a more complicated curve
OVERFITTED = 1.2  # times the lowest held-out miss
HELD_OUT = "held-out rows"


def roles(run: Run) -> Finding:
    predictor, residual_of, contrast_of = run.roles
    sentences = [
        f"The predictor is {quoted(predictor)}, the first response is {quoted(residual_of)}, "
        f"and the second is {quoted(contrast_of)}."
    ]
    if AUTO in run.settings.roles:
        sentences.append("Roles that were not named went to the columns that curves fit best.")
    table = run.table(run.roles)
    sentences += rows_used(run, table) + points_drawn(run, table)
    start = origin(table[predictor])
    if start:
        sentences.append(f"The predictor is far from zero, so here it is counted from {start:,}.")
    return Finding(sentences, {"roles": dict(zip(ROLES, run.roles, strict=True))})


def slope(run: Run, value: float, r2: float) -> Finding:
    predictor, response, _ = map(quoted, run.roles)
    direction = "higher" if value >= 0 else "lower"
    sentence = (
        f"By the line, a row that is 1 higher in {predictor} is on average {number(abs(value), 2)} "
        f"{direction} in {response}. That explains {percent(r2)} of the variation."
    )
    return Finding([sentence], {"regression": {"slope": value, "line_r2": r2}})


def lines(response: pd.Series, straight: pd.Series, robust: Floats) -> Caption:
    apart = np.abs(straight - robust).max() / response.std()
    if apart < CLOSE_LINES:
        title = "The two lines agree, so outliers are not steering the fit"
    else:
        title = "The robust line differs, so far-off rows are steering the fit"
    return Caption(
        "02_lines",
        title,
        "A good fit runs through the middle of the points along its whole length.",
        f"They are at most {apart:.2f} standard deviations of {quoted(response.name)} apart.",
    )


def coefficient_tests(tests: pd.DataFrame, rows: int) -> Finding:
    passed = list(tests.index[tests["p-value"] < LEVEL])
    if len(passed) == len(tests):
        sentences = ["All three coefficients pass at the 1% level."]
    elif passed:
        sentences = [f"At the 1% level, the test is passed only by {listed(passed)}."]
    else:
        sentences = ["No coefficient passes at the 1% level."]
    if "a" not in passed:
        sentences.append("So these rows give no firm sign of a parabola's bend.")
    elif rows >= MANY_ROWS:
        sentences.append("With this many rows, even a bend too slight to see would pass.")
    else:
        sentences.append("So the bend is unlikely to be chance.")
    if (tests["p-value"] == 0).any():
        sentences.append("A p-value of 0 is only one too small for the computer to store.")
    return Finding(sentences, {"regression": {"quadratic": tests}})


def formula(run: Run) -> Finding:
    """Rounded coefficients of raw powers can be far off, as when the predictor is a year."""
    predictor, response, _ = run.roles
    table = run.table(run.roles)
    text = fit_curve(table[predictor], table[response], degree=2).formula([predictor])
    sentence = f"The table rounds them. To compute the parabola, use this centred form: {text}"
    return Finding([sentence], {"regression": {"formula": text}})


def curve(run: Run, r2: float, line_r2: float) -> Caption:
    degree = run.settings.degree
    response = quoted(run.roles[1])
    if degree == 1:
        title = f"At degree 1 the curve is the line, and explains {percent(r2)} of {response}"
    else:
        title = (
            f"Degree {degree} explains {percent(r2)} of {response}, and the line {percent(line_r2)}"
        )
    return Caption("02_curve", title, "The curve is drawn only where there are rows.")


def overfitting(misses: Mapping[int, pd.DataFrame]) -> Caption:
    """`misses` has a table for each number of training rows, with one line for each degree."""
    few = min(misses)
    held_out = misses[few][HELD_OUT]
    if held_out.iloc[-1] > OVERFITTED * held_out.min():
        title = f"On {few} rows, a high degree fits those rows and fails on others"
    else:
        title = f"Even on {few} rows, a high degree does little harm here"
    return Caption(
        "02_overfitting",
        title,
        "Lower is better. A line that leaves the top of its panel is far worse than a flat guess.",
        f"The held-out miss is lowest at degree {held_out.idxmin()}, with "
        f"{number(held_out.min(), 3)}, and is {number(held_out.iloc[-1], 3)} at the highest.",
    )


def lowest_sufficient_degree(held_out: pd.Series) -> int:
    """The first degree that none of the next few improves on to any purpose."""
    # Once a curve is exact, what is left is rounding error, and its ups and downs mean nothing.
    misses = held_out.clip(lower=EXACT * held_out.iloc[0]).to_numpy()
    for degree, miss in enumerate(misses[:-1]):
        if misses[degree + 1 : degree + 1 + LOOK_AHEAD].min() > (1 - WORTHWHILE_CUT) * miss:
            return degree
    return len(misses) - 1


def enough_degree(misses: Mapping[int, pd.DataFrame], degree: int) -> Finding:
    many = max(misses)
    held_out = misses[many][HELD_OUT]
    enough = lowest_sufficient_degree(held_out)
    sentences = [
        f"We call a degree enough when none of the next {LOOK_AHEAD} cuts the held-out miss by "
        f"{WORTHWHILE_CUT:.0%}."
    ]
    if enough == 0:
        sentences.append(f"On {many:,} rows, no curve beats a flat line by that rule.")
    else:
        sentences.append(f"On {many:,} rows, degree {enough} is enough.")
    if degree != enough:
        sentences.append(f"This run uses degree {degree}.")
    numbers = {"enough_degree": enough, "held_out_miss": held_out}
    return Finding(sentences, {"regression": numbers})


def extrapolation(run: Run) -> Caption:
    return Caption(
        "02_extrapolation",
        f"Beyond the range of {quoted(run.roles[0])}, the degree decides the answer",
        "The shaded areas hold no rows. There, every curve is a guess.",
    )


def turning_points(x: pd.Series, turns: Sequence[float]) -> Finding:
    beyond = [int(min((x > turn).sum(), (x < turn).sum())) for turn in turns]
    places = [
        f"{number(turn)} (with {counted(rows, 'row')} beyond it)"
        for turn, rows in zip(turns, beyond, strict=True)
    ]
    if places:
        sentence = f"The curve turns where {quoted(x.name)} is {listed(places)}."
    else:
        sentence = "The curve does not turn within the data."
    return Finding([sentence], {"regression": {"turns": turns, "beyond": beyond}})


def class_curves(run: Run, explained: Mapping[str, float]) -> Caption:
    return Caption(
        "02_class_curves",
        f"One curve explains {percent(explained['pooled'])} of {quoted(run.roles[2])}, "
        f"and one for each class {percent(explained['by class'])}",
        "Where the classes' curves part, this pair of columns tells the classes apart.",
    )


def finding(run: Run, table: pd.DataFrame, r2: float, explained: Mapping[str, float]) -> Finding:
    predictor, residual_of, contrast_of = run.roles
    degree = run.settings.degree
    y = table[run.target]
    gain = Gain.of_class_curves(explained["pooled"], explained["by class"], y, degree)
    sentences = [
        f"A curve of degree {degree} in {quoted(predictor)} explains {percent(r2)} of "
        f"{quoted(residual_of)}.",
        f"For {quoted(contrast_of)}, one curve explains {percent(gain.before)}, and a curve for "
        f"each class {percent(gain.after)}: {gain.verdict}.",
    ]
    values = table.groupby(run.target)[predictor].nunique()
    starved = values.index[values <= degree + 1]
    if len(starved):
        sentences.append(
            f"The predictor takes too few values to support that degree in "
            f"{listed(class_name(label) for label in starved)}."
        )
    numbers = {"r2": r2, "pooled_r2": gain.before, "class_r2": gain.after}
    return Finding(sentences, {"regression": numbers})
