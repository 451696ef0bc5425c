"""Flags for the words of a text."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer

from featurebook.features.encodings.words import MAX_WORDS
from featurebook.features.preparation import PrepareColumns
from featurebook.formulas.compute import compute
from featurebook.formulas.tree import Column, call


def titles(rows, seed=0, vocabulary=200):
    random = np.random.default_rng(seed)
    words = random.integers(vocabulary, size=(rows, 4))
    return pd.DataFrame(
        {"title": [", ".join(f"W{word}" for word in line) for line in words]}
    ), random


def flagged(X, y, groups=None):
    names = PrepareColumns().fit(X, y, groups).get_feature_names_out()
    return [name.removeprefix("title_has_") for name in names if name.startswith("title_has_")]


@pytest.mark.parametrize("classes", [2, 4, None])
def test_the_word_that_matters_is_found(classes):
    X, random = titles(1000)
    is_study = random.random(1000) < 0.1
    X.loc[is_study, "title"] += " (Study)"
    X.loc[0, "title"] = None
    score = 2 * is_study + random.normal(size=1000)
    y = score if classes is None else pd.qcut(score, classes, labels=False)

    preparation = PrepareColumns().fit(X, y)
    length, study, *_ = preparation.formulas_
    assert (length.words, study.words) == ("length of title", "title contains 'study'")
    assert len(flagged(X, y)) <= 2

    features = preparation.transform(X)[1:]
    counter = CountVectorizer(vocabulary=["study"], binary=True)
    assert_array_equal(features[["title_has_study"]], counter.transform(X.title[1:]).toarray())
    assert_array_equal(features["title_length"], X.title[1:].str.len())


@pytest.mark.parametrize("target", ["even", "rare", "skewed"])
def test_noise_seldom_gets_a_word(target):
    X, random = titles(1500)
    draws = {
        "even": lambda: random.random(1500) < 0.5,
        "rare": lambda: random.random(1500) < 0.02,
        "skewed": lambda: random.lognormal(sigma=2, size=1500),
    }
    assert sum(bool(flagged(X, draws[target]())) for _ in range(10)) <= 1


def test_rows_of_one_text_or_one_group_count_once():
    X, random = titles(300, vocabulary=50)
    subject = np.arange(6000) % 300
    repeated = X.iloc[subject]
    y = (random.random(300) < 0.5)[subject]
    assert flagged(repeated, y) == []

    numbered = repeated.assign(title=[f"{text} {row}" for row, text in enumerate(repeated.title)])
    assert len(flagged(numbered, y)) > 10
    assert flagged(numbered, y, groups=subject) == []


def test_a_text_that_repeats_gets_words_and_its_usual_outcome():
    X, _ = titles(400, vocabulary=20)
    X = pd.concat([X] * 3)
    X["other"] = range(1200)
    names = list(PrepareColumns().fit_transform(X, X.title.str.contains("W7")))
    assert names[:4] == ["title_usual", "title_log_count", "title_length", "title_has_w7"]


def test_of_words_that_always_come_together_one_is_enough():
    X, random = titles(500)
    y = random.random(500) < 0.3
    X.loc[y, "title"] += " New York"
    assert {"new", "york"} & set(flagged(X, y)) == {"new"}


def test_the_flags_are_limited():
    X, _ = titles(10_000)
    signs = X.title.str.count(r"[02468]\b") + np.linspace(0, 0.1, 10_000)
    assert len(flagged(X, signs)) == MAX_WORDS


def test_a_word_is_whole_and_in_any_case():
    texts = ["Étude, no. 2", "ÉTUDE", "études", "pré-étude", "étude_1", "", None]
    X = pd.DataFrame({"title": texts})
    found = compute([call("contains", Column("title"), word) for word in ("étude", "Étude")], X)
    assert found.T.tolist() == [[1, 1, 0, 1, 1, 0, 0]] * 2
    assert not compute([call("contains", Column("title"), "étude")], X[6:]).any()
