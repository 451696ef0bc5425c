"""Each claim in the story of chapters 6 and 9, against what the default run found."""

import re

import pandas as pd
import pytest
from sklearn.metrics import roc_curve
from support import ROOT, outputs_of, results_of, tagged

CHAPTERS = ["06_evaluation.ipynb", "09_decisions.ipynb"]
STORY = " ".join(
    text for name in CHAPTERS for text in tagged(ROOT / "notebooks" / name, "default-run")
)
DROPPED, KEPT = "recipe_without_predictor", "recipe_with_predictor"


@pytest.fixture(scope="module")
def scores(default_run):
    return pd.DataFrame(results_of(default_run)["evaluation"]).set_index(["features", "model"])


@pytest.fixture(scope="module")
def shown(default_run):
    """All the text that the two chapters print, say, or put in a figure's title."""
    outputs = [out for name in CHAPTERS for out in outputs_of(default_run / "notebooks" / name)]
    return "\n".join(out.get("text") or out.data["text/plain"] for out in outputs)


def numbers_in(text, pattern):
    return [float(number) for number in re.search(pattern, text).groups()]


def test_the_recipe_stings(shown):
    assert "more than twice as many mistakes" in STORY
    recipe, raw = numbers_in(shown, r"recipe ([\d.]+)%, raw columns ([\d.]+)%")
    assert 2 * raw < recipe < 4 * raw


def test_the_log_loss_and_the_margin_by_hand_are_the_real_ones(shown, scores):
    by_hand, library = numbers_in(shown, r"by hand ([\d.]+), scikit-learn ([\d.]+)")
    assert by_hand == library
    found = numbers_in(shown, r"changes by (\S+) ± ([\d.]+)")
    expected = scores.loc[(KEPT, "naive_bayes"), ["change", "margin"]]
    assert found == pytest.approx(list(expected), rel=0.03)


def test_the_turning_point(scores):
    assert "to under a third" in STORY and "hurts them both" in STORY and "no clear harm" in STORY
    bayes = scores.xs("naive_bayes", level="model").log_loss
    assert bayes[[DROPPED, KEPT]].max() < bayes["raw"] / 3
    assert set(scores.verdict[DROPPED][["logistic", "knn"]]) == {"worse"}
    assert set(scores.verdict[KEPT][["logistic", "knn"]]) == {"too close to call"}


def test_squares_and_products_beat_the_recipe(shown):
    assert "squares and products beat our recipe" in STORY
    assert re.search(r"With squares and products it has [\d.]+, clearly below", shown)


def test_the_blindfolded_model(shown):
    assert "it sees `variance` alone" in STORY and "sees only ‘variance’" in shown
    low, _, high = numbers_in(shown, r"misses +(\d+) +(\d+) +(\d+)")
    low_alarms, _, high_alarms = numbers_in(shown, r"false alarms +(\d+) +(\d+) +(\d+)")
    assert "misses hardly a note" in STORY and low < 10 and low_alarms >= 200
    assert "does the reverse" in STORY and high >= 200 and high_alarms < 30
    assert "stay near the line" in STORY and "stay close to what happens" in shown


def test_the_roc_curve_of_the_blindfolded_model(banknotes):
    assert "one in ten of the other notes catches about three quarters" in STORY
    assert "To catch 95% of it, we must flag about three in ten" in STORY
    X, y = banknotes
    alarms, hits, _ = roc_curve(y, -X.variance)
    assert hits[alarms <= 0.1].max() == pytest.approx(0.75, abs=0.04)
    assert alarms[hits >= 0.95].min() == pytest.approx(0.3, abs=0.04)


def test_few_notes_lie_off_the_diagonal(scores):
    assert "Fewer than a dozen notes lie off it" in STORY
    assert 1348 * scores.error[KEPT, "logistic"] < 12


def test_the_blindfold_off(default_run, shown):
    assert "only a handful of false alarms" in STORY
    missed, false_alarms = numbers_in(shown, r"\n30 +\S+% +\d+ +(\d+) +(\d+)")
    assert missed == 0 and false_alarms <= 5
    assert "the rarer one, class 1" in STORY and "get no note wrong" in STORY
    results = results_of(default_run)
    decision = results["decision"]
    assert (results["recommended"], decision["positive"]) == ("searched", 1)
    assert decision["missed"] + decision["false_alarms"] == 0
    assert decision["caught"] + decision["cleared"] > 1300
