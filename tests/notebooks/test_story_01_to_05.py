"""Each claim in the story of chapters 1 to 5, beside an independent calculation of it."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from support import NOTEBOOKS, results_of, tagged

STORY = " ".join(text for path in NOTEBOOKS[:5] for text in tagged(path, "default-run"))


@pytest.fixture(scope="module")
def notes(banknotes):
    X, y = banknotes
    x = X.skewness
    arches = [np.poly1d(np.polyfit(x[y == k], X.entropy[y == k], 2)) for k in (0, 1)]
    distances = [abs(X.entropy - arch(x)) for arch in arches]
    table = X.assign(
        y=y,
        after_line=X["kurtosis"] - np.polyval(np.polyfit(x, X["kurtosis"], 1), x),
        residual=X["kurtosis"] - np.polyval(np.polyfit(x, X["kurtosis"], 2), x),
        to_0=distances[0],
        to_1=distances[1],
        contrast=distances[0] - distances[1],
    )
    return table, arches


@pytest.fixture(scope="module")
def results(default_run):
    return results_of(default_run)


def claims(*phrases):
    for phrase in phrases:
        assert phrase in STORY


def test_the_promise_of_chapter_1(results):
    claims("1,372 other notes")
    errors = pd.DataFrame(results["evaluation"]).set_index(["features", "model"]).error
    assert results["data"]["rows"] == 1372
    claims("about one in 200 of them wrong", "a simpler one gets one in six wrong")
    assert 1 / errors["raw", "logistic"] == pytest.approx(200, abs=25)
    assert round(1 / errors["raw", "naive_bayes"]) == 6


def test_the_columns_alone(banknotes):
    claims("`variance` nearly does the job alone", "`entropy` looks useless", "long right tail")
    X, y = banknotes
    apart = X.apply(lambda column: stats.ks_2samp(column[y == 0], column[y == 1]).statistic)
    assert apart.variance > 0.7 > apart.skewness > 0.3 > 0.1 > apart.entropy
    assert y[X["kurtosis"] > 9].mean() == 1


def test_the_links_within_a_class(banknotes):
    claims("stays tied to `kurtosis` and to `entropy`", "0.26 over all notes")
    claims("falls to 0.07 in class 1 and reverses to −0.23 in class 0")
    X, y = banknotes
    within = X.groupby(y).corr().skewness.unstack()
    assert within[["kurtosis", "entropy"]].max(axis=None) < -0.5
    assert X.skewness.corr(X.variance) == pytest.approx(0.26, abs=0.005)
    assert within.variance.round(2).tolist() == [-0.23, 0.07]


def test_the_shapes(banknotes):
    claims(
        "`variance` is the nearest to straight", "trail off to the low side", "almost three times"
    )
    X, y = banknotes
    skews = X.groupby(y).skew()
    straightness = X.groupby(y).agg(lambda values: stats.probplot(values)[1][2])
    assert straightness.idxmax(axis=1).tolist() == ["variance", "variance"]
    assert skews.entropy.max() < -0.9
    assert 2.7 < X.skewness.std() / X.entropy.std() < 3


def test_the_two_arches(notes):
    claims("class 1's shifted to the left", "cross near a skewness of −2.5", "from 50% to 75%")
    table, (first, second) = notes
    assert first[2] < 0 and second[2] < 0
    assert second.deriv().roots[0] < first.deriv().roots[0]
    assert (first - second).roots.min() == pytest.approx(-2.5, abs=0.05)
    own = table.to_0.where(table.y == 0, table.to_1)
    assert 1 - np.mean(own**2) / table.entropy.var(ddof=0) == pytest.approx(0.75, abs=0.005)


def test_the_line_and_the_parabola(notes, results):
    claims("from 62% to 73%", "expect a kurtosis of about −1", "turns upward at a skewness of 9")
    claims("sit above it at both ends, and below it in the middle")
    table, _ = notes
    explained = 1 - table[["after_line", "residual"]].var() / table["kurtosis"].var()
    assert explained.round(2).tolist() == [0.62, 0.73]
    parabola = np.poly1d(np.polyfit(table.skewness, table["kurtosis"], 2))
    assert parabola(5) == pytest.approx(-1, abs=0.05)
    assert results["regression"]["turns"] == pytest.approx([9], abs=0.01)
    thirds = table.after_line.groupby(pd.cut(table.skewness, [-14, -6, 6, 13])).mean()
    assert np.sign(thirds).tolist() == [1, -1, 1]


def test_raw_powers_fall_back_to_a_line():
    claims("fell back to the R² of a line")
    assert "R² 0.619 raw, 0.730 centred" in NOTEBOOKS[1].read_text(encoding="utf-8")


def test_more_terms_gain_little(results):
    claims("eight more terms shave off a twentieth")
    misses = results["regression"]["held_out_miss"]
    assert 1 - misses["10"] / misses["2"] == pytest.approx(0.05, abs=0.015)
    assert results["regression"]["enough_degree"] == 2


def test_what_is_startling(notes):
    claims("A kurtosis of 5 is nothing special", "skewness of −5", "skewness of 9")
    table, _ = notes
    parabola = np.poly1d(np.polyfit(table.skewness, table["kurtosis"], 2))
    assert abs(5 - parabola(-5)) < 0.5 * table.residual.std()
    assert abs(5 - parabola(9)) > 2.5 * table.residual.std()


def test_the_spread_is_not_constant(notes, results):
    claims("3 in a billion", "Breusch-Pagan sees little")
    table, _ = notes
    slices = [values for _, values in table.residual.groupby(pd.qcut(table.skewness, 6))]
    p_values = results["residuals"]["spread_p_values"]
    assert p_values["Levene"] == pytest.approx(stats.levene(*slices).pvalue)
    assert round(p_values["Levene"] * 1e9) == 3
    assert p_values["Breusch-Pagan"] > 0.01


def test_the_contrast(notes):
    claims("2.0 − 6.7 = −4.7", "83% of the notes", "about five notes in six")
    claims("any straight line cuts through both arches")
    table, _ = notes
    assert table.loc[0, ["to_0", "to_1", "contrast", "y"]].round(1).tolist() == [2, 6.7, -4.7, 0]
    assert np.mean((table.contrast > 0) == table.y) == pytest.approx(0.83, abs=0.005)
    pair = table[["skewness", "entropy"]]
    assert LogisticRegression().fit(pair, table.y).score(pair, table.y) < 0.75


def test_the_contrast_straightens_the_boundary():
    claims("one note in four is on the wrong side", "misjudges fewer than one in six")
    stored = NOTEBOOKS[2].read_text(encoding="utf-8")
    raw, contrasted = re.search(r"takes the error from ([\d.]+)% to ([\d.]+)%", stored).groups()
    assert round(100 / float(raw)) == 4
    assert float(contrasted) < 100 / 6


def test_dropping_the_predictor_is_what_lowers_the_correlation(notes):
    claims("is the work of dropping `skewness`", "put some back", "both follow the class")
    table, _ = notes

    def largest(*columns):
        return np.abs(np.triu(table[list(columns)].corr(), 1)).max()

    before = largest("variance", "skewness", "kurtosis", "entropy")
    after = largest("variance", "residual", "contrast")
    assert largest("variance", "kurtosis", "entropy") < after < before
    assert table[["residual", "contrast"]].corrwith(table.y).abs().min() > 0.2


def test_the_rows_beyond_a_class(notes, results):
    claims("Over 200 notes", "Here it does little harm")
    table, _ = notes
    lowest = table.skewness[table.y == 0].min()
    highest = table.skewness[table.y == 1].max()
    beyond = table[~table.skewness.between(lowest, highest)]
    assert results["residuals"]["extrapolated_rows"] == len(beyond) > 200
    assert np.mean((beyond.contrast > 0) == beyond.y) > 0.95


def test_the_boxes(banknotes):
    claims("`skewness` has by far the widest box")
    X, _ = banknotes
    second, widest = (X.quantile(0.75) - X.quantile(0.25)).sort_values().tail(2).items()
    assert widest[0] == "skewness" and widest[1] > 1.5 * second[1]


def test_the_scaling_experiments(results):
    claims("over half of the talking", "about an eighth", "about four in ten", "one note in five")
    claims("nearest in `entropy`", "exactly the answers that it gave before")
    shares = results["scaling"]["distance_shares"]
    assert shares["skewness"]["none"] > 0.5
    assert shares["variance"]["none"] == pytest.approx(1 / 8, abs=0.01)
    assert [share["variance"] for share in shares.values()] == pytest.approx([0.25] * 4, abs=0.01)
    before, after = results["scaling"]["units"].values()
    assert before["unscaled"] < 0.005
    assert after["unscaled"] == pytest.approx(0.4, abs=0.03)
    assert after["scaled"] == before["scaled"]
    _, noisy = results["scaling"]["noise"].values()
    assert noisy["unscaled"] == pytest.approx(before["unscaled"], abs=0.001)
    assert 0.17 < noisy["scaled"] < 0.2
