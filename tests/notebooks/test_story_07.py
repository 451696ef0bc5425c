"""What chapter 7 says in fixed words, and its formulas as the report shows them."""

import re
from contextlib import chdir

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from formulas import evaluate
from nbformat import read
from sklearn.metrics import roc_auc_score
from support import ROOT, results_of, tagged, text_of

from featurebook import read_table
from featurebook.lesson.narration import search as narrate

CHAPTER = ROOT / "notebooks/07_search.ipynb"
STORY = " ".join(tagged(CHAPTER, "default-run"))


def by_hand(folder, **parameters):
    """The chapter's variables at the end of its round by hand."""
    plt.switch_backend("agg")
    names = {}
    with chdir(folder):
        for cell in read(CHAPTER, 4).cells:
            tags = cell.metadata.get("tags", [])
            if "always" in tags:
                return names
            if cell.cell_type == "code":
                exec(cell.source, names)
            if "parameters" in tags:
                names.update(parameters)


@pytest.fixture(scope="module")
def chapter(tmp_path_factory):
    return by_hand(tmp_path_factory.mktemp("chapter"))


def along(slices):
    return slices.set_index("middle").residual


def test_the_pattern_in_the_residuals(chapter):
    assert "Without `variance`" in STORY and "from 0 to 4 it expects too many" in STORY
    assert "variance" not in chapter["X"] and chapter["commonest"] == 0
    assert along(chapter["slices"]["entropy"]).abs().max() < 0.1
    skewness = along(chapter["slices"]["skewness"])
    assert len(skewness[0:4.5]) == 4 and skewness[0:4.5].max() < -0.05
    assert skewness.iloc[-1] > 0.1


def test_the_bend_mends_the_middle_and_leaves_the_spike(chapter):
    assert "near a skewness of 3.4" in STORY and "spike near −5" in STORY
    assert (chapter["best"]["column"], round(chapter["best"]["knot"], 1)) == ("skewness", 3.4)
    after = along(chapter["new_slices"])
    assert abs(after[0:4.5].mean()) < 0.04
    assert round(after.idxmax()) == -5 and after.max() > 0.2
    losses = [chapter["held_out_losses"](chapter[name]) for name in ("before", "after")]
    assert narrate.held_out(*losses).text.endswith("The bend earns its place.")
    assert "does harm" in narrate.held_out(*reversed(losses)).text


def test_slices_of_one_class_are_not_called_a_pattern(tmp_path):
    roles = dict.fromkeys(["predictor", "residual_of", "contrast_of"], "auto")
    penguins = by_hand(tmp_path, data="penguins", target="species", **roles)
    assert narrate.residuals(penguins["slices"]).title.startswith("No slice")


def test_the_search_keeps_only_contrasts(default_run):
    assert "nothing but contrasts" in STORY and "`kurtosis` from all three other" in STORY
    features = results_of(default_run)["search"]["features"]
    assert {feature["kind"] for feature in features} == {"contrast"}
    assert features[0]["inputs"] == ["kurtosis", "variance", "skewness", "entropy"]
    written = pd.read_csv(default_run / "features_searched.csv")
    assert roc_auc_score(written["class"], written[features[0]["name"]]) > 0.995


def test_the_rivals(default_run):
    assert "not one held-out note is misjudged" in STORY and "come close" in STORY
    scores = pd.DataFrame(results_of(default_run)["evaluation"])
    errors = scores.set_index(["features", "model"]).error
    assert errors["searched", "logistic"] == 0
    assert errors["polynomial", "logistic"] < 0.001
    assert min(errors["raw", "boosting"], errors["raw", "logistic"]) > 0.003


def test_the_formulas_in_the_report_give_the_features_in_the_file(default_run):
    printed = dict(re.findall(r"name: +(.+)\n +formula: (clip.+)", text_of(default_run)))
    table = read_table("banknotes")
    written = pd.read_csv(default_run / "features_searched.csv").drop(columns=list(table))
    assert printed and list(printed) == list(written)
    for name, formula in printed.items():
        np.testing.assert_allclose(evaluate(formula, table), written[name], atol=1e-3)
