import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import curved_table

from featurebook import ContrastSearch


def split(table):
    return table.drop(columns="class"), table["class"]


def linear_error(X, y, *steps, seed=0):
    model = make_pipeline(*steps, StandardScaler(), LogisticRegression(C=100, max_iter=1000))
    splits = StratifiedKFold(5, shuffle=True, random_state=seed)
    return 1 - cross_val_score(model, X, y, cv=splits, error_score="raise").mean()


@pytest.mark.slow
def test_the_banknotes_reference_errors(banknotes):
    distinct = ~banknotes[0].duplicated()
    X, y = (part[distinct].to_numpy() for part in banknotes)
    models = [LogisticRegression(C=100, max_iter=1000), GaussianNB(), KNeighborsClassifier()]
    mistakes = np.zeros(len(models))
    for train, test in RepeatedStratifiedKFold(n_repeats=10, random_state=0).split(X, y):
        steps = make_pipeline(ContrastSearch(), StandardScaler())
        seen, unseen = steps.fit_transform(X[train], y[train]), steps.transform(X[test])
        mistakes += [(m.fit(seen, y[train]).predict(unseen) != y[test]).sum() for m in models]
    logistic, naive_bayes, neighbours = 100 * mistakes / (10 * len(y))
    # One mistake is 0.007 of a point, and other splits move each count by up to five.
    assert logistic == pytest.approx(0, abs=0.035)
    # These references are for contrasts that ignore each class's scatter, so they can be beaten.
    assert naive_bayes <= 0.71
    assert neighbours <= 0.07


@pytest.mark.slow
def test_it_classifies_the_banknotes_over_ten_seeds(banknotes):
    distinct = ~banknotes[0].duplicated()
    X, y = (part[distinct] for part in banknotes)
    assert np.mean([linear_error(X, y, ContrastSearch(), seed=s) for s in range(10)]) <= 0.0005


def test_it_adds_nothing_for_shuffled_labels(banknotes):
    X, y = banknotes
    for seed in range(5):
        shuffled = np.random.default_rng(seed).permutation(y)
        pd.testing.assert_frame_equal(ContrastSearch().fit_transform(X, shuffled), X)


@pytest.mark.parametrize(("columns", "classes"), [(4, 2), (4, 4), (100, 2)])
@pytest.mark.slow
def test_it_helps_where_classes_follow_different_curves(columns, classes):
    X, y = split(curved_table(600, columns, classes))
    assert linear_error(X, y, ContrastSearch()) < linear_error(X, y) - 0.2


def test_a_survey_of_whole_numbers():
    random = np.random.default_rng(0)
    X, y = random.integers(-3, 4, size=(3000, 3)), random.integers(2, size=3000)
    follows = random.random(3000) < 0.6  # the others answer at random, so every pattern occurs
    X[follows, 1] = (X[:, 0] * (2 * y - 1))[follows]
    assert linear_error(X, y, ContrastSearch()) < linear_error(X, y) - 0.2


def test_a_copied_row_does_not_vouch_for_its_twin():
    for seed in range(5):
        random = np.random.default_rng(seed)
        X, y = random.normal(size=(40, 4)), np.arange(40) % 2
        assert ContrastSearch().fit(np.tile(X, (10, 1)), np.tile(y, 10)).contrasts_ == []


def test_a_tiny_class_does_not_blind_it():
    X, y = split(curved_table())
    assert ContrastSearch().fit(X, y.where(y.index >= 2, 9)).contrasts_


def test_max_contrasts(banknotes):
    found = [ContrastSearch(most).fit(*banknotes).contrasts_ for most in (0, 1)]
    assert [len(contrasts) for contrasts in found] == [0, 1]
