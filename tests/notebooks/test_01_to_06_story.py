"""Each claim in the story of chapters 1 to 6, beside the numbers that it rests on."""

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from lessons import chapter
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats
from scoreboards import step
from sklearn.preprocessing import SplineTransformer
from statsmodels.stats.diagnostic import het_breuschpagan

pytestmark = pytest.mark.slow


def mistakes(scores):
    return {name: score["mistakes"] for name, score in scores.items()}


def test_1_the_columns_alone_and_together():
    c = chapter(1)
    c.says("for 1,372 other notes", "5 mistakes in 1,348 notes", "makes 210", "one note in six")
    assert (len(c.table), len(c.X)) == (1372, 1348)
    assert mistakes(c.together) == {"logistic regression": 5, "naive Bayes": 210}

    c.says("halves the loss of guessing", "no better than knowing nothing", "errs more often")
    loss = {name: score["log loss"] for name, score in c.alone.items()}
    assert loss["guessing"] == approx(stats.entropy(c.y.value_counts()), abs=1e-4)
    assert loss["variance alone"] / loss["guessing"] == approx(0.5, abs=0.05)
    assert loss["entropy alone"] == approx(loss["guessing"], abs=0.002)
    assert c.alone["variance alone"]["mistakes"] < 210


def test_1_the_three_leads():
    c = chapter(1)
    c.says("r = −0.79", "almost three times as wide", "long right tail")
    assert c.X.corr().loc["skewness", "kurtosis"] == approx(-0.79, abs=0.005)
    assert 2.7 < c.X["skewness"].std() / c.X["entropy"].std() < 3
    assert set(c.y[c.X["kurtosis"] > 9]) == {1}


def test_2_the_line_the_robust_line_and_the_parabola():
    c = chapter(2)
    c.says("from 62% to 73%", "a kurtosis of about −1", "all but coincide", "climb away above")
    assert_allclose(c.line.convert().coef, [2.5084960222, -0.5778693274])
    assert_allclose(c.curve.convert().coef, [1.2748802486, -0.6317204940, 0.0350806788])
    assert c.r2_score(c.response, c.line(c.x)) == approx(0.619204)
    assert c.r2_score(c.response, c.curve(c.x)) == approx(0.729565)
    assert c.curve(5) == approx(-1, abs=0.05)
    robust = sm.RLM(c.response, sm.add_constant(c.x)).fit().params.tolist()
    ends = c.ends.to_numpy().ravel()
    assert_allclose(c.huber.predict(c.ends), robust[0] + robust[1] * ends, atol=0.3)
    assert_allclose(c.huber.predict(c.ends), c.line(ends), atol=0.6)
    assert (c.response - c.line(c.x))[c.x < -11].min() > 0


def test_2_overfitting_and_the_turn():
    c = chapter(2)
    c.says("falls all the way", "leaves the chart", "less than a tenth", "at a skewness of 9")
    few, many = c.misses.values()
    assert few["training rows"].is_monotonic_decreasing
    assert few["held-out rows"].idxmin() <= 3
    assert few["held-out rows"][10] > 1.5 * c.response.std()
    assert 0.9 < many["held-out rows"][10] / many["held-out rows"][2] < 1
    assert c.turn == approx(9.0038, abs=1e-4)


def test_2_the_arches():
    c = chapter(2)
    c.says("from 50% to 75%", "cross near a skewness of −2.5")
    assert c.r2_score(c.table["entropy"], c.pooled(c.x)) == approx(0.496001, abs=1e-6)
    assert c.r2_score(c.table["entropy"], c.own) == approx(0.746998, abs=1e-6)
    assert (c.curves[0].convert() - c.curves[1].convert()).roots()[0] == approx(-2.5, abs=0.1)


def test_2_going_deeper():
    c = chapter(2)
    c.says("All three coefficients pass", "fell back to the R² of a line")
    fit = sm.OLS(c.response, np.vander(c.x, 3)).fit()
    assert_allclose(c.tests, np.column_stack([fit.params, fit.bse, fit.pvalues]), rtol=1e-6)
    assert c.tests["p-value"].max() < 0.01
    assert c.r2_score(c.response, c.raw_powers) == approx(0.619, abs=0.001)
    assert c.r2_score(c.response, c.centred) == approx(0.730, abs=0.001)


def test_3_the_residual():
    c = chapter(3)
    c.says("above it at both ends, and below it in the middle", "the streaks have colours")
    left, *_, right = by_slice = c.after_line.groupby(pd.qcut(c.x, 6)).mean()
    assert left > 0 and right > 0 and by_slice.iloc[3] < -1
    assert c.residual.corr(c.x) == approx(0, abs=1e-9)
    assert abs(c.residual.corr(c.table["class"].cat.codes)) > 0.25

    c.says("the two tests disagree")
    statistic, p, *_ = het_breuschpagan(c.residual, np.vander(c.x, 3))
    assert c.statistic == approx(statistic)
    assert stats.levene(*(values for _, values in c.by_slice)).pvalue < 0.01 < p


def test_3_the_contrast():
    c = chapter(3)
    c.says("2.0 − 6.7 = −4.7", "names 83% of the notes", "over 200 notes")
    assert c.distances.iloc[0].round(1).tolist() == [2.0, 6.7]
    assert (c.d.iloc[0].round(1), c.table["class"].iloc[0]) == (-4.7, 0)
    assert ((c.d > 0) == (c.table["class"] == 1)).mean() == approx(0.8287, abs=1e-4)
    assert c.d.corr(c.x) == approx(-0.638507)
    ranges = c.x.groupby(c.table["class"]).agg(["min", "max"])
    assert 200 < (~c.x.between(ranges["min"].max(), ranges["max"].min())).sum() < 250


def test_3_the_rivals_and_the_leak():
    c = chapter(3)
    assert c.curve_rows.index.intersection(c.X.index).empty
    c.says("over a third of the mistakes", "gain little", "come close", "fourteen columns")
    pair = mistakes(c.on_the_pair)
    assert pair["contrast"] < pair["raw pair"] * 2 / 3
    assert 0.9 < pair["bins"] / pair["raw pair"] < 1
    assert 1 < pair["splines"] / pair["contrast"] < 1.15
    c.says("the clusters are not far behind")
    assert 1 < pair["distances to clusters"] / pair["splines"] < 1.15
    assert SplineTransformer().fit(c.raw_pair).n_features_out_ == 14
    c.says("worse than the raw pair")
    assert pair["own class's residual (a leak)"] > pair["raw pair"]

    c.says("helps a little", "more than half of the mistakes", "PCA does better still")
    raw, deleted, residual, both, pca = mistakes(c.for_bayes).values()
    assert raw > deleted > raw / 2 > residual > both > pca


def test_4_who_gets_heard():
    c = chapter(4)
    c.says("over half of the talking", "about an eighth", "each of the four a quarter")
    assert c.shares["none"]["skewness"] > 0.5
    assert c.shares["none"]["variance"] == approx(1 / 8, abs=0.01)
    assert_allclose(c.shares["variance"], 0.25)
    rows = c.X.to_numpy()
    squares = ((rows[:, None] - rows) ** 2).sum(axis=(0, 1))
    assert_allclose(c.shares["none"], squares / squares.sum())


def test_4_the_benefit_and_the_price():
    c = chapter(4)
    c.says(
        "one mistake to about four notes in ten", "exactly the answers", "nearly one note in five"
    )
    unscaled, scaled = c.models.values()
    c.says("turns one mistake into four")
    assert c.mistakes(scaled, c.X) == 4
    assert c.narrowest == "entropy"
    assert c.mistakes(unscaled, c.X) == c.mistakes(unscaled, c.noisy) == 1
    assert c.mistakes(unscaled, c.new_units) / len(c.X) == approx(0.4, abs=0.03)
    assert_allclose(c.judge(scaled, c.new_units), c.judge(scaled, c.X))
    assert 0.18 < c.mistakes(scaled, c.noisy) / len(c.X) < 0.2


def test_5_the_recipe_gives_the_reference_features_and_holds_for_new_notes():
    c = chapter(5)
    assert list(c.features) == ["variance", "kurtosis_residual", "entropy_contrast"]
    assert_allclose(c.features.iloc[0], [1.274436551, -0.554433047, -1.776443522])
    assert_allclose(c.features.iloc[-1], [-0.894491460, 0.436693947, -0.328757834])
    c.says("a level band", "about five notes in six")
    assert abs(c.both["kurtosis_residual"].corr(c.both["skewness"])) < 0.1
    assert ((c.both["entropy_contrast"] > 0) == (c.new_labels == 1)).mean() == approx(
        5 / 6, abs=0.03
    )


def test_5_the_recipe_and_its_rivals():
    c = chapter(5)
    c.says("over three quarters", "suffers when `skewness` goes", "PCA helps naive Bayes more")
    table = pd.DataFrame(c.scores).T
    assert table["naive Bayes", "mistakes"].tolist()[:4] == [210, 47, 45, 26]
    c.says("without a mistake", "great harm")
    raw, dropped, kept, _, squares = table["logistic", "mistakes"]
    assert (raw, kept, squares) == (5, 9, 0) and dropped > 2 * kept
    assert table["naive Bayes", "mistakes"]["squares and products"] > 1.5 * 210


def test_5_the_wide_contrast():
    c = chapter(5)
    chapter(1).says("down to two mistakes, and the second will make none")
    c.says("from 210 mistakes to 2", "makes none", "makes 10", "the one that works best")
    assert c.wide["mistakes"].tolist() == [2, 0, 10]
    bayes = {name: c.make_pipeline(c.WideContrast(name), c.GaussianNB()) for name in c.X}
    assert min(bayes, key=lambda name: c.judge(bayes[name], c.X).mean()) == "kurtosis"


def test_6_the_margin_that_is_built_by_hand_is_the_packages():
    c = chapter(6)
    c.says("far more than the two means do", "by a lot on one, and wins on others")
    assert np.ptp(c.before) > 5 * c.differences.mean()
    *_, second, largest = np.sort(c.differences)
    assert largest > 2 * second and (c.differences < 0).sum() >= 3
    assert (c.result.change, c.result.margin) == approx((c.differences.mean(), c.margin))


def test_6_the_scoreboard():
    c = chapter(6)

    raw, dropped, kept, squares = c.scoreboard.index[:4]
    c.says("cuts the loss to a third", "several times its margin")
    bayes, gain = c.scoreboard["naive Bayes"], step(c, dropped, "naive Bayes")
    assert bayes[dropped] / bayes[raw] == approx(1 / 3, abs=0.03)
    assert gain.change < -4 * gain.margin

    c.says("dropping it is real too", "the difference too close to call", "gains nothing from any")
    assert step(c, dropped, "logistic").verdict == "worse"
    assert step(c, kept, "logistic").verdict == "too close to call"
    assert all(step(c, name, "boosting").change > 0 for name in (dropped, kept, squares))

    c.says("the lowest loss on the board", "the change is within its margin")
    assert c.scoreboard.loc[squares, "logistic"] == c.scoreboard[list(c.models)].min(axis=None)
    assert step(c, squares, "logistic").verdict == "too close to call"


def test_6_a_star_marks_each_change_that_is_more_than_luck():
    c = chapter(6)
    c.says("a star marks a change that exceeds its margin")
    for name, kind in itertools.product(c.scoreboard.index, c.models):
        is_starred = c.scoreboard.loc[name, f"{kind} change"].startswith("*")
        assert is_starred == (step(c, name, kind).verdict in ("better", "worse"))


@pytest.mark.parametrize("parameters", [{}, {"data": "penguins"}], ids=["banknotes", "penguins"])
def test_6_what_the_safeguards_catch_and_what_they_miss(parameters):
    c = chapter(6, **parameters)
    c.says("finds skill in pure noise", "The score is splendid", "no better than guessing")
    leaky, honest = c.trials.mean()
    assert leaky < 0.35 and honest == approx(0.5, abs=0.05)
    guessing, raw, planted, shuffled = (losses.mean() for losses in c.tests.values())
    assert planted < raw / 10 and shuffled >= guessing
