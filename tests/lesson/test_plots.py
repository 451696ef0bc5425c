"""nbval does not compare pictures, so the plotted numbers are checked here."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.cbook import boxplot_stats
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LogisticRegression

from featurebook import plots
from featurebook.lesson.canvas import Classes, look, to_png
from featurebook.features.curves import fit_by_class, fit_curve


def test_curves_span_the_data_and_no_more(banknotes):
    (X, y), x = banknotes, banknotes[0].skewness
    figure = plots.curves(x, X["kurtosis"], y, {"fit": fit_curve(x, X["kurtosis"], 2)}, "Title")
    first, second, curve = figure.axes[0].lines
    assert_allclose([*first.get_xydata(), *second.get_xydata()], X[["skewness", "kurtosis"]])
    grid, fitted = curve.get_data()
    assert (grid[0], grid[-1]) == (x.min(), x.max())
    assert_allclose(fitted, np.polyval(np.polyfit(x, X["kurtosis"], 2), grid))


def test_each_class_curve_stops_with_its_class(banknotes):
    (X, y), x = banknotes, banknotes[0].skewness
    fits = fit_curve(x, X.entropy, 2), fit_by_class(x, X.entropy, y, 2)
    left, right = plots.class_curves(x, X.entropy, y, *fits).axes
    assert left.get_ylim() == right.get_ylim()
    for label, line in enumerate(right.lines[3::2]):
        (grid, fitted), own = line.get_data(), X[y == label]
        assert (grid[0], grid[-1]) == (own.skewness.min(), own.skewness.max())
        assert_allclose(fitted, np.polyval(np.polyfit(own.skewness, own.entropy, 2), grid))
    assert label == 1


def test_residuals_are_observed_minus_fitted(banknotes):
    (X, y), x = banknotes, banknotes[0].skewness
    residual = fit_curve(x, X["kurtosis"], 2).residual(x, X["kurtosis"])
    points, _, zero, smoother = plots.residuals(x, {"": residual}, y, "Title").axes[0].lines
    expected = X["kurtosis"] - np.polyval(np.polyfit(x, X["kurtosis"], 2), x)
    assert_allclose(points.get_ydata(), expected[y == 0], atol=1e-9)
    assert_allclose(smoother.get_ydata(), expected.groupby(pd.qcut(x, 12)).mean(), atol=1e-9)
    assert list(zero.get_ydata()) == [0, 0]


def test_densities_boxes_and_quantiles(banknotes):
    X, y = banknotes
    values = X.entropy[y == 0].to_numpy()
    density, box, qq = (
        plots.distributions(X, y, k).axes[3].lines for k in ("density", "box", "qq")
    )
    grid, height = density[0].get_data()
    bandwidth = 1.06 * len(values) ** -0.2 * values.std() / values.std(ddof=1)
    assert_allclose(height, stats.gaussian_kde(values, bandwidth)(grid))
    (expected,) = boxplot_stats(values)
    assert_allclose(box[0].get_xdata(), [expected["whislo"], expected["whishi"]])
    assert_allclose(box[1].get_xdata(), expected["med"])
    assert sorted(box[2].get_xdata()) == sorted(expected["fliers"])
    assert_allclose(qq[0].get_ydata(), np.sort(values))
    assert_allclose(stats.norm.cdf(qq[0].get_xdata()), (np.arange(762) + 0.5) / 762)


def test_heatmap_and_scatter_matrix(banknotes):
    X, y = banknotes
    cells = [float(text.get_text()) for text in plots.heatmap(X.corr(), "", "").axes[0].texts]
    assert_allclose(cells, X.corr().to_numpy().ravel(), atol=0.005)
    for ax in plots.scatter_matrix(X, y).axes[-3:]:
        assert_allclose(ax.lines[1].get_xydata(), X.loc[y == 1, [ax.get_xlabel(), "entropy"]])


def test_dots_show_every_score_and_the_mean():
    scores = pd.DataFrame({"way": list("aabb"), "error": [0.1, 0.3, 0.4, 0.5]})
    figure = plots.dots(scores, "error", "way", "Title", guessing=0.5)
    drawn = [list(line.get_xdata()) for line in figure.axes[0].lines]
    assert drawn == [[0.1, 0.3], [0.2], [0.4, 0.5], [0.45], [0.5, 0.5]]
    assert "a: 20.0%; b: 45.0%" in figure.get_label()


def test_the_boundary_is_the_models(banknotes):
    frame, y = banknotes[0].iloc[:, :2], banknotes[1].astype("category")
    model = LogisticRegression().fit(frame.to_numpy(), y)
    (image,) = plots.boundaries({"": (frame, model)}, y, "Title").axes[0].images
    left, right, bottom, top = image.get_extent()
    expected = model.predict([[left, bottom], [right, bottom], [left, top], [right, top]])
    assert image.get_array()[::199, ::199].ravel().tolist() == expected.tolist()


def test_a_class_keeps_its_look_and_no_two_share_one():
    y = pd.Series(["a", "b", "c"], dtype="category")
    assert Classes(y[1:]).looks == Classes(y).looks[1:]
    assert len({tuple(look(i).values()) for i in range(50)}) == 50


@pytest.mark.filterwarnings("error")
def test_names_are_drawn_as_typed(banknotes):
    X, y = banknotes
    X = X.set_axis(["cost_$_per_$", "_x", "{0}", "环"], axis=1)
    figure = plots.distributions(X, y.map({0: "_a", 1: "$b_$"}), "box")
    assert to_png(figure).startswith(b"\x89PNG")
    assert [text.get_text() for text in figure.legends[0].texts] == [r"\$b_\$", "_a"]
