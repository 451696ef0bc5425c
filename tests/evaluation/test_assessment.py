"""Whole assessments: the same numbers as scikit-learn, and nothing learnt from held-out rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up import linear_table, priced_table
from numpy.testing import assert_allclose
from sklearn import model_selection
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from support import curved_table

from featurebook import FeatureSearch, RegressionFeatures
from featurebook.evaluation import make_splits, scoring
from featurebook.evaluation.assessment import assess
from featurebook.evaluation.contenders import Contender
from featurebook.evaluation.contest import Attempt, Contest
from featurebook.evaluation.linear import C_VALUES
from featurebook.evaluation.scoring import rows_to_score
from featurebook.features.target import Classes, Numbers, as_target
from featurebook.parameters import IN_MEMORY, Settings
from featurebook.tables.dataset import open_dataset


def assessed(frame, **parameters):
    settings = Settings.from_values({"data": IN_MEMORY, "repeats": 1, **parameters})
    return assess(open_dataset(settings, frame), settings)


class InnerFolds:
    """The inner splits of an assessment, in the form that GridSearchCV takes."""

    def split(self, X, y, groups=None):
        return make_splits(X, y, folds=3)

    def get_n_splits(self, X=None, y=None, groups=None):
        return 3


def tuned_logistic():
    model = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    grid = {"C": C_VALUES}
    return model_selection.GridSearchCV(model, grid, scoring="neg_log_loss", cv=InnerFolds())


@pytest.mark.parametrize(
    ("features", "steps"),
    [
        ("raw", []),
        ("recipe_with_predictor", [RegressionFeatures()]),
        ("recipe_without_predictor", [RegressionFeatures(drop_predictor=True)]),
        ("polynomial", [StandardScaler(), PolynomialFeatures(2, include_bias=False)]),
    ],
)
@pytest.mark.slow
def test_scores_match_a_scikit_learn_pipeline(features, steps):
    X = curved_table(classes=3)
    ours = assessed(X, folds=3).of(features)
    y = X.pop("class")
    pipeline = make_pipeline(*steps, StandardScaler(), tuned_logistic())
    names = ["accuracy", "balanced_accuracy", "neg_log_loss", "roc_auc_ovr"]
    theirs = model_selection.cross_validate(pipeline, X, y, cv=ours.splits, scoring=names)
    assert_allclose(1 - ours.by_split("error"), theirs["test_accuracy"])
    assert_allclose(1 - ours.by_split("balanced_error"), theirs["test_balanced_accuracy"])
    assert_allclose(-ours.by_split("log_loss"), theirs["test_neg_log_loss"], rtol=1e-3)
    assert_allclose(ours.by_split("auc"), theirs["test_roc_auc_ovr"], atol=1e-3)


@pytest.mark.slow
def test_importance_matches_scikit_learn():
    X = linear_table(rows=3000)
    assessment = assessed(X)
    y = X.pop("label")
    model = LogisticRegression().fit(X, y)
    theirs = permutation_importance(model, X, y, scoring="neg_log_loss", random_state=0)
    ours = {each.column: each.importance for each in assessment.importance}
    assert_allclose([ours[name] for name in X], theirs.importances_mean, rtol=0.15, atol=0.002)


WOBBLE = np.tile([-0.15, 0.15], 5)
UNEVEN = np.array([0.5] * 9 + [0.02]) - 0.01
FIRST, SECOND = "recipe_with_predictor", "recipe_without_predictor"


@pytest.mark.parametrize(
    ("losses", "expected"),
    [
        ({"raw": 0.5, FIRST: 0.4}, FIRST),
        ({"raw": 0.5, FIRST: 0.4 + WOBBLE}, "raw"),  # within the margin
        ({"raw": 0.5, FIRST: UNEVEN}, FIRST),  # within it too, but better in every split
        ({"raw": 0.5, FIRST: 0.495}, "raw"),  # certain, but too small to matter
        ({"raw": 0.5, FIRST: 0.4, SECOND: 0.398}, FIRST),  # a near tie
        ({"raw": 0.5, FIRST: 0.4, SECOND: 0.3}, SECOND),
        ({"raw": 0.7, FIRST: 0.4}, FIRST),
        ({"raw": 0.9, FIRST: 0.8}, "none"),  # better than raw, and still no use
        ({"raw": 0.65 + WOBBLE}, "none"),
    ],
)
def test_the_rule(losses, expected):
    """Each of ten splits holds out one row, whose log loss is as given. Guessing has 0.69."""
    real = assessed(linear_table())
    row = np.flatnonzero(real.scores.rows.target.codes == 0)[:1]
    scores = real.scores._replace(splits=[(np.arange(4), row)] * 10)

    def attempts(loss):
        chances = np.exp(-np.broadcast_to(loss, 10))
        return [Attempt(np.array([[chance, 1 - chance]])) for chance in chances]

    given = {Contender(name): attempts(loss) for name, loss in losses.items()}
    given[Contender("raw", "guessing")] = attempts(0.69)
    assert replace(real, scores=scores, attempts=given).recommended == expected


@pytest.mark.parametrize("task", ["class", "number"])
def test_no_held_out_row_reaches_a_fit(task):
    random = np.random.default_rng(0)
    X = curved_table(900).assign(kind=pd.Categorical(np.arange(900) % 3))
    y = X.pop("class").to_numpy()
    X["code"] = pd.Categorical([f"c{code}" for code in 2 * random.integers(40, size=900) + y])
    X.loc[::7, "m2"] = np.nan
    target = Classes(y, [0, 1]) if task == "class" else Numbers(np.exp(y + X.m0.abs().to_numpy()))
    rows = rows_to_score(X, target)
    split = train, test = rows.split(folds=3)[0]

    def first_held_out_row(rows):
        contest = Contest(rows, split, seed=0)
        said = contest.main_attempts(["m1"]) | contest.recipe_attempts(["auto"] * 3, degree=2)
        return np.array([attempt.predicted[0] for attempt in said.values()])

    spoilt = X.copy()
    spoilt.iloc[test[1:], :4] += 3
    elsewhere = np.where(np.isin(np.arange(900), train), np.arange(900), random.permutation(900))
    changed = replace(rows, X=spoilt, target=target.take(elsewhere))
    assert_allclose(first_held_out_row(changed), first_held_out_row(rows), rtol=1e-9)


def test_inner_splits_and_the_search_obey_groups_and_time(monkeypatch):
    X = curved_table(600)
    y = X.pop("class")
    groups, times = pd.Series(np.arange(600) % 50), pd.Series(np.arange(600) // 5)
    rows = rows_to_score(X, as_target(y), groups=groups, times=times)
    split = rows.split(folds=3)[-1]
    contest = Contest(rows, split, seed=0)
    training = contest.training
    for train, test in contest.inner_splits:
        assert training.times.iloc[train].max() < training.times.iloc[test].min()
        assert not set(training.groups.iloc[train]) & set(training.groups.iloc[test])
    assert contest.inner_splits

    given = {}
    fit = FeatureSearch.fit

    def spy(search, X, y, groups=None, times=None):
        given.update(groups=groups, times=times)
        return fit(search, X, y, groups, times)

    monkeypatch.setattr(FeatureSearch, "fit", spy)
    contest.main_attempts([])
    assert given["groups"].equals(groups[split[0]])
    assert given["times"].equals(times[split[0]])


@pytest.mark.slow
def test_a_rare_class_cannot_flatter_and_its_sample_is_weighed_back(monkeypatch):
    monkeypatch.setattr(scoring, "MOST_ROWS", 2000)
    table = curved_table(20_000).assign(**{"class": np.arange(20_000) % 200 == 0})
    assessment = assessed(table)
    assert np.bincount(assessment.scores.rows.target.codes).tolist() == [1900, 100]
    assert assessment.guessing.score("error") == pytest.approx(0.005)
    assert assessment.guessing.score("balanced_error") == 0.5
    assert not any(map(assessment.beats_guessing, assessment.predictions.values()))
    assert assessment.recommended == "none"


@pytest.mark.slow
def test_a_sample_scores_the_models_that_all_rows_would_give(monkeypatch):
    monkeypatch.setattr(scoring, "MOST_ROWS", 4000)
    y = np.arange(60_000) % 300 == 0
    X = np.random.default_rng(0).normal(size=(60_000, 2)) + 1.2 * y[:, np.newaxis]
    assessment = assessed(pd.DataFrame(X, columns=["a", "b"]).assign(label=y))
    scores = ["neg_log_loss", "balanced_accuracy"]
    expected = pd.DataFrame(
        model_selection.cross_validate(LogisticRegression(), X, y, scoring=scores)
    )
    found = assessment.of("raw")
    assert found.loss == pytest.approx(-expected.test_neg_log_loss.mean(), rel=0.05)
    balanced_error = 1 - expected.test_balanced_accuracy.mean()
    assert found.score("balanced_error") == pytest.approx(balanced_error, abs=0.02)
    answers = assessment.of("raw", "boosting").pooled()  # unweighted, it would expect 5%
    assert np.average(answers.predicted[:, 1], weights=answers.weights) < 0.012


def test_a_sample_of_numbers_has_the_tables_own_spread(monkeypatch):
    monkeypatch.setattr(scoring, "MOST_ROWS", 2000)
    table = priced_table(rows=30_000)
    assessment = assessed(table, target="price")
    assert len(assessment.scores.rows) == 2000
    assert assessment.guessing.loss == pytest.approx(table.price.std(), rel=0.03)
    assert assessment.of("raw").loss == pytest.approx(10, rel=0.05)
