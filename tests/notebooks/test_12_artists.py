"""Chapter 12's story is true, and its task can be done."""

import numpy as np
import pytest
from lessons import FULL_RUN_ONLY, chapter
from scoreboards import BETTER, TOO_CLOSE, WORSE, step, verdicts
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def c():
    return chapter(12)


def logistic(c, *pairs):
    return make_pipeline(c.encode(*pairs), c.models["logistic"])


def test_the_reference_aucs(c):
    def auc(splits, *pairs):
        model = logistic(c, *pairs)
        return cross_val_score(model, c.works, c.y, cv=splits, scoring="roc_auc").mean()

    assert auc(c.splits) == pytest.approx(0.590, abs=0.01)
    assert auc(c.splits, (c.one_hot, ["artist"])) == pytest.approx(0.791, abs=0.01)
    assert auc(c.by_artist) == pytest.approx(0.587, abs=0.01)
    assert auc(c.by_artist, c.words) == pytest.approx(0.699, abs=0.01)
    share = (TargetEncoder(cv=c.splits), ["artist"])  # with scikit-learn's own smoothing
    assert auc(c.splits, share) == pytest.approx(0.858, abs=0.005)
    assert auc(c.splits, share, c.words) == pytest.approx(0.891, abs=0.005)


def test_what_the_table_is_said_to_hold(c):
    c.says("701 levels", "only a work or two", "dozens lie near the top", "Most titles occur once")
    assert len(c.artists) == 701
    assert (c.artists["works"] <= 2).mean() > 0.5
    assert (c.artists.query("works >= 24")["share"] > 0.7).mean() > 0.9
    assert (c.works["title"].value_counts() == 1).mean() > 0.5


def test_a_count_does_most_of_the_work_of_dozens_of_columns(c):
    c.says("done the work of dozens, or most of it")
    assert 24 < (c.artists["works"] >= c.fewest_works).sum() < 100
    for kind in c.models:
        assert step(c, "count", kind).change < 0.7 * step(c, "common artists", kind).change < 0


def test_the_naive_encoder_fails_and_cross_fitting_mends_it(c):
    c.says("far worse than guessing", "The shelf is now harmless", "nothing clear for boosting")
    assert verdicts(c, "naive shelf", against="guessing") == WORSE
    assert roc_auc_score(c.y, c.shown["naive"]) > 0.85
    assert roc_auc_score(c.y, c.shown["cross-fitted"]) == pytest.approx(0.5, abs=0.03)
    assert verdicts(c, "cross-fitted shelf") == TOO_CLOSE
    assert verdicts(c, "cross-fitted artist") == BETTER
    assert verdicts(c, "share, count") == ["better", "too close to call"]


def test_a_column_for_every_artist_ties(c):
    c.says("It is a tie")
    assert c.rival.mean() == pytest.approx(c.losses["share, count", "logistic"].mean(), abs=0.005)


def test_the_words(c):
    c.says("help, even beside the artist", 'The strongest, "title"', "72 works by one artist")
    assert verdicts(c, "words") == verdicts(c, "share, count, words") == BETTER
    shown = c.weights.abs().nlargest(8).index
    assert shown[0] == "title" and {"painting", "etching", "beuys"} < set(shown)
    assert c.weights["painting"] < 0 < c.weights["etching"]
    assert c.works["title"][c.flags["title"] == 1].eq("[no title]").mean() > 0.8
    assert c.vocabulary.loc["beuys", ["works", "artists"]].tolist() == [72, 1]


def test_only_the_words_serve_new_artists(c):
    c.says("useless or worse", "Only the words still lower the loss", "within its margin")
    artist = c.works["artist"]
    for train, test in c.by_artist:
        assert not artist.iloc[test].isin(artist.iloc[train]).any()
    assert abs(step(c, "new: share", "logistic").change) < 0.005
    assert step(c, "new: share", "boosting").verdict == "worse"
    assert verdicts(c, "new: count") == WORSE
    assert c.y[artist.map(c.artists["works"]) == 1].mean() < 0.5
    assert all(step(c, "new: words", kind).change < -0.03 for kind in c.models)
    assert verdicts(c, "new: words") == TOO_CLOSE


def test_titles_in_brackets_are_on_paper(c):
    c.says("such works are nearly all on paper")
    assert c.y[c.solve(2)["answer"]].mean() > 0.95


def test_the_task_to_hand_in(c):
    year, artist = c.works["year"], c.works["artist"]
    forward = [
        (np.flatnonzero(year < first), np.flatnonzero(year.between(first, first + 1)))
        for first in range(2003, 2012, 2)
    ]
    known = np.concatenate([artist.iloc[test].isin(artist.iloc[train]) for train, test in forward])
    assert known.mean() == pytest.approx(0.61, abs=0.01)

    alone = c.judge(logistic(c), c.works, forward)
    for steps in ([c.words], [c.share, c.count]):
        losses = c.judge(logistic(c, *steps), c.works, forward)
        assert c.compare(losses - alone, test_ratio=0.05).verdict == "too close to call"
    # The collection changes: the past overstates how much of the future is on paper.
    assert alone.mean() > c.losses["year", "logistic"].mean() + 0.1
    assert c.y[year >= 2003].mean() < c.y[year < 2003].mean() - 0.1


@FULL_RUN_ONLY
def test_other_parameters(c):
    other = chapter(12, fewest_works=60, smooth=200, fewest_titles=100, seed=1)
    assert len(other.weights) < len(c.weights) / 4
    for name in ("common artists", "cross-fitted artist", "words"):
        assert other.scoreboard.loc[name, "logistic"] > c.scoreboard.loc[name, "logistic"] + 0.01
    other.solve(1)
