"""Metrics, models and comparisons, against scikit-learn and SciPy."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import config_context, metrics, model_selection
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from featurebook import InputError
from featurebook.evaluation import compare, cross_predict, make_splits
from featurebook.evaluation.boosting import Boosting
from featurebook.evaluation.comparison import worthwhile
from featurebook.evaluation.linear import C_VALUES, fit_linear
from featurebook.evaluation.metrics import CLASS_METRICS, score_all
from featurebook.evaluation.thresholds import tally, threshold_for
from featurebook.features import logistic
from featurebook.features.target import Classes, Numbers


def blobs(rows=300, columns=3, classes=2, seed=0, gap=1.0):
    """Overlapping classes, of which the last is the rarest."""
    random = np.random.default_rng(seed)
    sizes = np.arange(classes, 0, -1) + 0.5
    y = random.choice(classes, rows, p=sizes / sizes.sum())
    centres = gap * random.normal(size=(classes, columns)) / np.sqrt(columns)
    return random.normal(size=(rows, columns)) + centres[y], y


def scikit_learn_scores(y, probabilities, weights):
    indicators = np.eye(probabilities.shape[1])[y]
    ranked = slice(1, None) if probabilities.shape[1] == 2 else slice(None)
    curves = (indicators[:, ranked], probabilities[:, ranked])
    guesses = probabilities.argmax(axis=1)
    return {
        "log_loss": metrics.log_loss(y, probabilities, sample_weight=weights),
        "error": 1 - metrics.accuracy_score(y, guesses, sample_weight=weights),
        "balanced_error": 1 - metrics.balanced_accuracy_score(y, guesses, sample_weight=weights),
        "auc": metrics.roc_auc_score(*curves, sample_weight=weights),
        "average_precision": metrics.average_precision_score(*curves, sample_weight=weights),
    }


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "model", [GaussianNB(), DecisionTreeClassifier(max_depth=4, random_state=0)]
)
def test_every_metric_matches_scikit_learn(classes, weighted, model):
    X, y = blobs(classes=classes)
    weights = np.random.default_rng(1).uniform(0.2, 2, len(y)) if weighted else np.ones(len(y))
    splitter = model_selection.StratifiedShuffleSplit(3, test_size=0.4, random_state=0)
    ours = cross_predict(make_pipeline(model), X, y, splitter, weights=weights)
    theirs = pd.DataFrame(
        scikit_learn_scores(
            y[test],
            model.fit(X[train], y[train], weights[train]).predict_proba(X[test]),
            weights[test],
        )
        for train, test in splitter.split(X, y)
    )
    assert set(theirs) == set(CLASS_METRICS)
    for name in CLASS_METRICS:
        assert_allclose(ours.by_split(name), theirs[name], rtol=1e-9)
        assert ours.score(name) == pytest.approx(theirs[name].mean())


def test_average_precision_is_that_of_the_class_to_be_found():
    X, y = blobs()
    said = GaussianNB().fit(X, y).predict_proba(X)
    expected = metrics.average_precision_score(y == 0, said[:, 0])
    assert score_all(y, said, positive=0)["average_precision"] == pytest.approx(expected)


def test_any_splitter_and_a_model_with_no_probabilities():
    X, codes = blobs(classes=3)
    y = np.array(["pear", "apple", "fig"])[codes]
    splitter, groups = model_selection.GroupKFold(3), np.arange(300) // 10
    ours = cross_predict(SVC(), pd.DataFrame(X), y, splitter, groups=groups)
    theirs = model_selection.cross_val_predict(SVC(), X, y, cv=splitter, groups=groups)
    assert_allclose(ours.confusion(), metrics.confusion_matrix(y, theirs))
    by_row = ours.by_row()
    assert (by_row.probability_fig == (theirs == "fig")).all()
    assert by_row.groupby(groups).fold.nunique().eq(1).all() and set(by_row.fold) == {1, 2, 3}


def test_a_class_that_some_splits_lack_is_neither_impossible_nor_forgotten():
    X, y = blobs(gap=20)
    y[0] = 2
    predictions = cross_predict(GaussianNB(), X, y, make_splits(X, y, folds=5))
    assert predictions.by_row().probability_2.max() > 0
    assert predictions.by_row().probability_2[0] == pytest.approx(1 / 241)
    assert predictions.score("balanced_error") == pytest.approx(1 / 3)


def test_rows_with_no_class_are_refused():
    with pytest.raises(InputError, match="no class"):
        cross_predict(GaussianNB(), np.zeros((4, 1)), pd.Series(["a", "b", None, "a"]))


@pytest.mark.parametrize(("columns", "classes"), [(3, 2), (5, 4), (200, 2), (30, 8)])
@pytest.mark.parametrize("C", [0.01, 1])
def test_the_solver_matches_scikit_learn(columns, classes, C):
    X, y = blobs(600, columns, classes)
    weights = np.random.default_rng(0).uniform(0.2, 2, len(y))
    design = logistic.with_intercept(X)
    ours = logistic.probabilities(design, logistic.fit_logistic(design, y, classes, C, weights))
    theirs = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-10).fit(X, y, weights)
    assert_allclose(ours, theirs.predict_proba(X), atol=1e-5 if columns < 10 else 3e-3)


def test_the_solver_recovers_from_a_start_that_overshoots():
    X, y = blobs()
    design = logistic.with_intercept(X)
    cold = logistic.fit_logistic(design, y, 2, 100)
    assert_allclose(logistic.fit_logistic(design, y, 2, 100, start=cold - 20), cold, atol=1e-4)


@pytest.mark.parametrize(("columns", "gap"), [(40, 0.5), (20, 1.2), (2, 6)])
def test_the_penalty_is_the_one_that_a_grid_search_finds(columns, gap):
    X, y = blobs(240, columns, gap=gap)
    splits = make_splits(X, y, folds=3)
    X = scale(X)
    ours = fit_linear(X, Classes(y, [0, 1]), np.ones(240), splits)
    model = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    grid = model_selection.GridSearchCV(model, {"C": C_VALUES}, scoring="neg_log_loss", cv=splits)
    assert ours.C == grid.fit(X, y).best_params_["C"] != 1
    assert_allclose(ours.predict(X), grid.predict_proba(X), atol=1e-3)


def test_ridge_regression_is_the_one_that_a_grid_search_finds():
    X, _ = blobs(120, 30)
    y = 1000 + 0.5 * X[:, 0] + np.random.default_rng(1).normal(size=120)
    splits = make_splits(X, y, folds=3)
    ours = fit_linear(X, Numbers(y), np.ones(120), splits)
    alphas = {"alpha": [1 / C for C in C_VALUES]}
    grid = model_selection.GridSearchCV(
        Ridge(), alphas, scoring="neg_mean_squared_error", cv=splits
    )
    grid.fit(scale(X), y)
    assert 1 / ours.C == grid.best_params_["alpha"] != 1
    assert_allclose(ours.predict(X), grid.predict(scale(X)), atol=1e-6)


def test_weights_reach_a_classifier_inside_a_grid_search_and_a_routed_pipeline():
    X, y = blobs()
    weights = np.where(y == 1, 9.0, 1.0)
    expected = cross_predict(LogisticRegression(), X, y, 3, weights=weights).losses
    grid = model_selection.GridSearchCV(LogisticRegression(), {"C": [1]}, cv=2)
    assert_allclose(cross_predict(grid, X, y, 3, weights=weights).losses, expected)
    with config_context(enable_metadata_routing=True):
        routed = make_pipeline(LogisticRegression().set_fit_request(sample_weight=True))
        assert_allclose(cross_predict(routed, X, y, 3, weights=weights).losses, expected)
    with pytest.raises(InputError, match="KNeighborsClassifier takes no sample_weight"):
        cross_predict(KNeighborsClassifier(), X, y, 3, weights=weights)


def test_each_class_keeps_its_total_in_a_confusion_that_is_averaged():
    for seed in range(10):
        X, y = blobs(classes=4, seed=seed)
        predictions = cross_predict(GaussianNB(), X, y, make_splits(X, y, folds=3, repeats=4))
        assert predictions.confusion().sum(axis=1).tolist() == np.bincount(y).tolist()


def test_a_large_gain_in_every_split_counts_though_one_split_widens_the_margin():
    gains = [-0.004, -0.003, -0.005, -0.002, -0.03]
    assert compare(gains, 1 / 4).verdict == "too close to call"
    assert (compare(gains, 1 / 4, large=0.002).verdict, compare(gains, 1 / 4).wins) == ("better", 5)
    assert compare(gains, 1 / 4, large=0.02).verdict == "too close to call"
    assert compare(gains[1:], 1 / 4, large=0.002).verdict == "too close to call"  # too few splits
    assert compare([0.001, *gains], 1 / 4, large=0.002).verdict == "too close to call"


def test_boosting_stops_on_the_rows_that_it_is_told_to_watch():
    random = np.random.default_rng(0)
    subjects = np.repeat(np.arange(60), 10)
    X = random.normal(size=(60, 3))[subjects] + 0.01 * random.normal(size=(600, 3))
    y = random.integers(2, size=60)[subjects]
    rows = (X, Classes(y, [0, 1]), np.ones(600))
    new_subjects = Boosting(*rows, watched=np.flatnonzero(subjects < 20), seed=0)
    known_subjects = Boosting(*rows, watched=np.arange(0, 600, 3), seed=0)
    assert new_subjects.trees.n_iter_ < 10 < known_subjects.trees.n_iter_


def test_the_margin_allows_for_overlapping_folds():
    noise = np.tile([-0.01, 0.01], 10)
    margin = stats.t.ppf(0.975, 19) * noise.std(ddof=1) * np.sqrt(1 / 20 + 1 / 4)
    better = compare(noise - 0.02, 1 / 4)
    assert (better.verdict, better.margin) == ("better", pytest.approx(margin))
    assert compare(noise + 0.02, 1 / 4).verdict == "worse"
    assert stats.ttest_1samp(noise - 0.01, 0).pvalue < 0.001  # the plain test is fooled
    assert compare(noise - 0.01, 1 / 4).verdict == "too close to call"
    assert compare(noise - 0.02, 1 / 4, confidence=0.9999).verdict == "too close to call"
    assert compare([-0.5], 1 / 4).verdict == "too close to call"
    alike = compare(np.zeros(20), 1 / 4)
    assert (alike.verdict, alike.margin) == ("no different", 0)


def test_five_folds_hold_out_one_row_for_every_four():
    assert cross_predict(GaussianNB(), *blobs(), 5).test_ratio == 1 / 4


@pytest.mark.parametrize(
    ("change", "loss", "expected"),
    [(-0.02, 0.5, True), (-0.005, 0.5, False), (-0.005, 0.02, True), (-0.001, 0.002, False)],
)
def test_a_gain_must_be_large_both_in_share_and_in_size(change, loss, expected):
    assert (-change >= worthwhile(loss)) == expected


def test_a_tally_counts_each_row_once_however_many_repeats():
    X, y = blobs()
    splits = make_splits(X, y, folds=5)
    said = model_selection.cross_val_predict(GaussianNB(), X, y, cv=splits, method="predict_proba")
    found = tally(cross_predict(GaussianNB(), X, y, splits * 3), 0.2)
    expected = metrics.confusion_matrix(y, said[:, 1] >= 0.2).ravel().tolist()
    assert [found.cleared, found.false_alarms, found.missed, found.caught] == expected


@pytest.mark.parametrize("cost", [0.2, 1, 10])
def test_no_other_threshold_costs_much_less(cost):
    X, y = blobs(20_000, gap=0.7)
    predictions = cross_predict(LogisticRegression(), X, y, 3)

    def total_cost(threshold):
        counts = tally(predictions, threshold)
        return cost * counts.missed + counts.false_alarms

    costs = [total_cost(line) for line in np.linspace(0.02, 0.98, 25)]
    assert total_cost(threshold_for(cost)) <= 1.02 * min(costs)


def test_of_equally_rare_classes_the_last_is_to_be_found():
    X = np.arange(12.0).reshape(12, 1)
    assert cross_predict(GaussianNB(), X, [0, 1] * 6, 2).positive == 1
    assert cross_predict(GaussianNB(), X, [0, 1, 1] * 4, 2).positive == 0
