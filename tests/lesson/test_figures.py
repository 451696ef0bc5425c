"""nbval does not compare pictures, so what is drawn is checked here."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose

from featurebook.drawing.finishing import render
from featurebook.drawing.labels import shorten
from featurebook.lesson import Caption, plots

LONG = "measurement_taken_at_the_northern_station_{}_of_the_annual_survey_in_millimetres"


@pytest.fixture
def arches(banknotes):
    X, y = banknotes
    curves = {k: Polynomial.fit(X.skewness[y == k], X.entropy[y == k], 2) for k in (0, 1)}
    return X.skewness, X.entropy, y.astype("category"), curves


def drawn_lines(ax):
    """Without the empty ones that seaborn adds for its legend."""
    return [line for line in ax.lines if len(line.get_xdata())]


def test_each_class_curve_stops_with_its_class(arches):
    x, response, y, curves = arches
    left, right = plots.class_curves(x, response, y, Polynomial.fit(x, response, 2), curves).axes
    assert left.get_ylim() == right.get_ylim()
    assert_allclose(right.collections[0].get_offsets(), np.column_stack([x, response]))
    for label, line in zip((0, 1), drawn_lines(right), strict=True):
        grid, fitted = line.get_data()
        own = y == label
        assert_allclose(grid[[0, -1]], [x[own].min(), x[own].max()])
        assert_allclose(fitted, np.polyval(np.polyfit(x[own], response[own], 2), grid))


def test_one_row_is_measured_against_both_curves(arches):
    x, response, y, curves = arches
    (ax,) = plots.one_row(x, response, y, curves, pd.concat([x, response], axis=1).iloc[0]).axes
    assert [text.get_text() for text in ax.texts] == ["2.01", "6.72"]


def test_gap_patterns_give_each_patterns_mix_of_classes():
    gaps = pd.DataFrame({"a": [0, 0, 0, 0, 1, 1, 1], "b": [0, 0, 0, 0, 1, 1, 0], "c": 0}) == 1
    (ax,) = plots.gap_patterns(gaps, pd.Series(list("xxxyyyx"), dtype="category")).axes
    assert [label.get_text() for label in ax.get_yticklabels()] == ["nothing", "a and b", "a"]
    assert [bar.get_width() for bar in ax.containers[0]] == [0.75, 0, 1]


@pytest.mark.parametrize("room", [12, 20, 40])
def test_long_names_that_share_both_ends_stay_apart(room):
    short = shorten([LONG.format(name) for name in ("alpha", "beta", "gamma")], room)
    assert len(set(short)) == 3
    assert max(map(len, short)) <= room
    assert room < 20 or "beta" in short[1]


def overlapping(texts):
    boxes = [text.get_window_extent() for text in texts if text.get_text()]
    return [box for box in boxes if box.count_overlaps(boxes) > 1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "names", [["cost_$_per_$", "_x", "{0}", "环"], [LONG.format(name) for name in "abcd"]]
)
def test_names_are_drawn_as_typed_and_nothing_overprints(banknotes, run_on, names):
    X, y = banknotes
    labels = y.map({0: names[0] + " first", 1: names[1] + " second"})
    run = run_on(X.set_axis(names, axis=1).assign(kind=labels))
    table = run.table()
    figure, axes = plt.subplots(1, 4)
    for name, ax in zip(names, axes, strict=True):
        sns.scatterplot(table, x=name, y=names[0], hue="kind", ax=ax).set(ylabel="")
    assert render(figure, Caption("name", f"About {names[0]}", "Hint")).startswith(b"\x89PNG")
    (legend,) = figure.legends
    assert len({text.get_text() for text in legend.texts}) == 2
    assert len({ax.get_xlabel() for ax in axes}) == 4
    assert overlapping([*figure.texts, *legend.texts, *(ax.xaxis.label for ax in axes)]) == []


def test_no_class_borrows_seaborns_own_palette(run_on):
    table = pd.DataFrame({"a": np.random.default_rng(0).normal(size=600)})
    run = run_on(table.assign(kind=[f"c{row % 30}" for row in range(600)]))
    ax = sns.scatterplot(run.table(), x="a", y="a", hue="kind")
    assert_allclose(ax.collections[0].get_facecolors()[0], [0, 0x72 / 255, 0xB2 / 255, 1])
