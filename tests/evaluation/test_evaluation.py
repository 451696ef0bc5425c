import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import model_selection
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import curved_table

from featurebook import RegressionFeatures
from featurebook.evaluation.cross_validation import compare, cross_validate, recipe_sets
from featurebook.features.sampling import make_splits, sample_rows


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("logistic", LogisticRegression(C=100, tol=1e-8, max_iter=1000)),
        ("naive_bayes", GaussianNB()),
        ("knn", KNeighborsClassifier()),
    ],
)
def test_scores_match_a_scikit_learn_pipeline(name, model):
    X = curved_table(classes=3)
    y = X.pop("class")
    ours = cross_validate(recipe_sets(["auto"] * 3, 2), X, y, 4, 2, models=[name]).by_split()
    ours = ours[ours.features == "recipe_with_predictor"]
    pipeline = make_pipeline(RegressionFeatures(), StandardScaler(), model)
    metrics, splits = ["accuracy", "balanced_accuracy"], make_splits(X, y, 4, 2)
    theirs = model_selection.cross_validate(pipeline, X, y, cv=splits, scoring=metrics)
    assert_allclose(1 - ours.error, theirs["test_accuracy"])
    assert_allclose(1 - ours.balanced_error, theirs["test_balanced_accuracy"])


def test_no_held_out_row_reaches_a_fit():
    seen = []

    class Spy(BaseEstimator):
        def fit(self, X, y):
            seen.append(X.index)
            return self

        def transform(self, X):
            return X

    X = curved_table()
    y = X.pop("class")
    cross_validate({"raw": None, "spy": Spy()}, X, y, 5, 2, models=["naive_bayes"])
    for rows, (_, test) in zip(seen, make_splits(X, y, 5, 2), strict=True):
        assert sorted([*rows, *test]) == list(X.index)


def test_identical_rows_stay_together_even_with_different_labels():
    random = np.random.default_rng(0)
    X, y = (
        random.integers(-2, 3, size=(400, 3)) * random.choice([-1.0, 1.0], (400, 3)),
        random.integers(2, size=400),
    )
    splits = make_splits(X, y, 5, 3)
    for train, test in splits:
        assert not set(map(tuple, X[train])) & set(map(tuple, X[test]))
    assert sorted(np.concatenate([test for _, test in splits[:5]])) == list(range(400))


def test_a_sample_keeps_rare_classes():
    codes = np.repeat([0, 1, 2, 3], [70_000, 29_900, 98, 2])
    rows = sample_rows(codes, 2000, seed=1)
    assert np.bincount(codes[rows]).tolist() == [1400, 598, 50, 2]
    assert len(set(rows)) == len(rows)


def test_a_rare_class_cannot_flatter_and_its_sample_is_weighed_back():
    X = curved_table(20_000).drop(columns="class")
    scores = cross_validate({"raw": None}, X, pd.Series(np.arange(20_000) < 100), 5, 1)
    assert scores.metric == "balanced_error" and scores.sampled == 2040
    assert_allclose(scores.baseline().mean(), [0.005, 0.5], atol=1e-5)
    assert "better" not in set(scores.summary().against_guessing)


@pytest.mark.parametrize("model", ["logistic", "naive_bayes"])
def test_a_sample_scores_the_model_that_all_rows_would_give(model):
    y = pd.Series(np.arange(100_000) < 100)
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 2))).add(1.2 * y, axis=0)
    oracle = LogisticRegression(C=100) if model == "logistic" else GaussianNB()
    expected = 1 - model_selection.cross_val_score(oracle, X, y, scoring="balanced_accuracy").mean()
    found = cross_validate({"raw": None}, X, y, 5, 1, models=[model]).summary().balanced_error[0]
    assert found == pytest.approx(expected, abs=0.02)


def test_the_margin_allows_for_overlapping_folds():
    noise = np.tile([-0.01, 0.01], 10)
    margin = stats.t.ppf(0.975, 19) * noise.std(ddof=1) * np.sqrt(1 / 20 + 1 / 4)
    assert compare(noise - 0.02, 5) == ("better", pytest.approx(margin))
    assert compare(noise + 0.02, 5)[0] == "worse"
    assert stats.ttest_1samp(noise - 0.01, 0).pvalue < 0.001  # the plain test is fooled
    assert compare(noise - 0.01, 5)[0] == "too close to call"
    assert compare(np.zeros(20), 5) == ("no different", 0)
