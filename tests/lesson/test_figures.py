"""Users' names and classes in a lesson's figures."""

import matplotlib.pyplot as plt
import pytest
import seaborn as sns

from featurebook.drawing.finishing import render
from featurebook.drawing.labels import fold_lines, shorten
from featurebook.lesson import Caption

LONG = "measurement_taken_at_the_northern_station_{}_of_the_annual_survey_in_millimetres"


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


def test_look_alike_names_on_two_axes_stay_apart():
    figure, ax = plt.subplots(figsize=(3, 3))
    ax.set(xlabel=LONG.format("alpha") * 2, ylabel=LONG.format("omega") + LONG.format("alpha"))
    render(figure, Caption("name", "Title"))
    assert "alpha" in ax.get_xlabel().replace("\n", "")
    assert "omega" in ax.get_ylabel().replace("\n", "")


def test_a_name_that_fits_its_line_is_not_folded_at_its_underscores():
    assert fold_lines("Iowa_DOT_and_Rail_Road", 22) == ["Iowa_DOT_and_Rail_Road"]
    assert fold_lines("Iowa_DOT_and_Rail_Road", 21) == ["Iowa_DOT_and_Rail_", "Road"]
