"""Whole assessments: the same numbers as scikit-learn, and nothing learnt from held-out rows."""

import re
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import model_selection
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from support import curved_table

from featurebook import RegressionFeatures
from featurebook.evaluation import assess, contenders, make_splits, model_with_mistakes, scoring
from featurebook.evaluation.contenders import Contest, Recipe
from featurebook.evaluation.metrics import METRICS
from featurebook.evaluation.models import C_VALUES
from featurebook.evaluation.scoring import rows_to_score
from featurebook.lesson.narration import decisions, evaluation, verdict
from featurebook.sharing import FOLDER_VARIABLE

AUTOMATIC = Recipe(("auto", "auto", "auto"), degree=2)


class InnerFolds:
    """The inner splits of an assessment, in the form that GridSearchCV takes."""

    def split(self, X, y, groups=None):
        return make_splits(X, y, folds=3)

    def get_n_splits(self, X=None, y=None, groups=None):
        return 3


def tuned_logistic():
    model = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    grid = {"C": C_VALUES[5:]}
    return model_selection.GridSearchCV(model, grid, scoring="neg_log_loss", cv=InnerFolds())


@pytest.mark.parametrize(
    ("features", "model", "steps"),
    [
        ("recipe_with_predictor", "logistic", [RegressionFeatures(), tuned_logistic()]),
        ("recipe_with_predictor", "naive_bayes", [RegressionFeatures(), GaussianNB()]),
        (
            "recipe_without_predictor",
            "naive_bayes",
            [RegressionFeatures(drop_predictor=True), GaussianNB()],
        ),
        (
            "polynomial",
            "logistic",
            [StandardScaler(), PolynomialFeatures(2, include_bias=False), tuned_logistic()],
        ),
    ],
)
def test_scores_match_a_scikit_learn_pipeline(assessed, features, model, steps):
    X = curved_table(classes=3)
    ours = assessed(X, search=False, folds=3, repeats=1).of(features, model)
    y = X.pop("class")
    pipeline = make_pipeline(*steps[:-1], StandardScaler(), steps[-1])
    names = ["accuracy", "balanced_accuracy", "neg_log_loss", "roc_auc_ovr"]
    theirs = model_selection.cross_validate(pipeline, X, y, cv=ours.splits, scoring=names)
    assert_allclose(1 - ours.by_split("error"), theirs["test_accuracy"])
    assert_allclose(1 - ours.by_split("balanced_error"), theirs["test_balanced_accuracy"])
    assert_allclose(-ours.by_split("log_loss"), theirs["test_neg_log_loss"], rtol=1e-3)
    assert_allclose(ours.by_split("auc"), theirs["test_roc_auc_ovr"], atol=1e-3)


def test_the_neighbours_get_the_run_s_scaler(assessed):
    X = curved_table() * [1, 1, 100, 1, 1]
    scaled = assessed(X, search=False, repeats=1)
    unscaled = assessed(X, search=False, repeats=1, scaler="none")
    y = X.pop("class")
    for assessment, steps in [(scaled, [StandardScaler()]), (unscaled, [])]:
        ours = assessment.of("raw", "knn")
        pipeline = make_pipeline(*steps, KNeighborsClassifier())
        theirs = model_selection.cross_val_score(pipeline, X, y, cv=ours.splits)
        assert_allclose(1 - ours.by_split("error"), theirs)
    assert unscaled.of("raw").against(scaled.of("raw")).verdict == "no different"


def test_no_held_out_row_reaches_a_fit():
    X = curved_table().assign(kind=pd.Categorical(np.arange(300) % 3))
    X.loc[::7, "m2"] = np.nan
    y = X.pop("class")
    rows = rows_to_score(X, y)
    split = train, test = rows.split(folds=3)[0]

    def first_held_out_row(rows):
        contest = Contest(rows, split, "minmax", seed=0)
        said = contest.without_search(AUTOMATIC) | contest.with_search()
        return np.array([probabilities[0] for probabilities in said.values()])

    spoilt = X.copy()
    spoilt.iloc[test[1:], :4] += 3
    flipped = np.where(np.isin(np.arange(300), train), y, 1 - y)
    changed = replace(rows, X=spoilt, codes=flipped)
    assert_allclose(first_held_out_row(changed), first_held_out_row(rows), rtol=1e-9)


def test_inner_splits_and_the_search_obey_groups_and_time(monkeypatch):
    X = curved_table(600)
    y = X.pop("class")
    groups, times = pd.Series(np.arange(600) % 50), pd.Series(np.arange(600) // 5)
    rows = rows_to_score(X, y, groups=groups, times=times)
    contest = Contest(rows, rows.split(folds=3)[-1], "standard", seed=0)
    training = contest.training
    for train, test in contest.inner_splits:
        assert training.times.iloc[train].max() < training.times.iloc[test].min()
        assert not set(training.groups.iloc[train]) & set(training.groups.iloc[test])
    assert contest.inner_splits

    given = {}
    fit = contenders.FeatureSearch.fit

    def spy(search, X, y, **keywords):
        given.update(keywords)
        return fit(search, X, y, **keywords)

    monkeypatch.setattr(contenders.FeatureSearch, "fit", spy)
    contest.with_search()
    assert given["groups"].equals(groups[contest.train])
    assert given["times"].equals(times[contest.train])


def test_a_rare_class_cannot_flatter_and_its_sample_is_weighed_back(assessed, monkeypatch):
    monkeypatch.setattr(scoring, "MOST_ROWS", 2000)
    table = curved_table(20_000).assign(**{"class": np.arange(20_000) % 200 == 0})
    assessment = assessed(table, repeats=1)
    assert np.bincount(assessment.rows.codes).tolist() == [1900, 100]
    assert assessment.guessing.score("error") == pytest.approx(0.005)
    assert assessment.guessing.score("balanced_error") == 0.5
    assert "better" not in set(assessment.summary.against_guessing)
    assert assessment.recommended == "none"


def test_a_sample_scores_the_models_that_all_rows_would_give(assessed, monkeypatch):
    monkeypatch.setattr(scoring, "MOST_ROWS", 4000)
    y = np.arange(60_000) % 300 == 0
    X = np.random.default_rng(0).normal(size=(60_000, 2)) + 1.2 * y[:, np.newaxis]
    table = pd.DataFrame(X, columns=["a", "b"]).assign(label=y)
    assessment = assessed(table, search=False, repeats=1)
    for name, oracle in {"logistic": LogisticRegression(), "naive_bayes": GaussianNB()}.items():
        scores = ["neg_log_loss", "balanced_accuracy"]
        expected = model_selection.cross_validate(oracle, X, y, scoring=scores)
        found = assessment.of("raw", name)
        loss = -expected["test_neg_log_loss"].mean()
        assert found.score("log_loss") == pytest.approx(loss, rel=0.05)
        balanced_error = 1 - expected["test_balanced_accuracy"].mean()
        assert found.score("balanced_error") == pytest.approx(balanced_error, abs=0.02)
    for name in ("knn", "boosting"):  # unweighted, they would expect 5% of positives
        answers = assessment.of("raw", name).pooled()
        assert np.average(answers.probabilities[:, 1], weights=answers.weights) < 0.012


def test_chapters_share_one_evaluation_unless_its_parameters_differ(
    assessed, monkeypatch, tmp_path
):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    first = assessed(curved_table(), search=False, repeats=1)
    monkeypatch.delattr(Contest, "_boosting")
    again = assess(first.dataset, replace(first.settings, cost=5), search=False)
    pd.testing.assert_frame_equal(again.summary, first.summary)
    with pytest.raises(AttributeError, match="_boosting"):
        assess(first.dataset, replace(first.settings, degree=3), search=False)


def categories_alone():
    random = np.random.default_rng(0)
    colour, size = random.choice(["red", "green", "blue"], 200), random.choice(["S", "L"], 200)
    label = (colour == "red") ^ (random.random(200) < 0.15)
    return pd.DataFrame({"colour": colour, "size": size, "class": label})


BASE = curved_table()
HARD = {
    "one column": (BASE[["m3", "class"]], {}),
    "two columns": (curved_table(columns=2), {}),
    "500 columns": (curved_table(200, 500), {"folds": 2}),
    "11 classes": (curved_table(600, classes=11), {"scaler": "robust", "folds": 2}),
    "50 classes": (curved_table(600, classes=50), {"folds": 2}),
    "classes of one and two rows": (BASE.assign(**{"class": [7, 8, 8, *BASE["class"][3:]]}), {}),
    "a second class of two rows": (BASE.assign(**{"class": np.arange(300) % 150 == 0}), {}),
    "1% positives": (curved_table(4000).assign(**{"class": np.arange(4000) % 100 == 0}), {}),
    "two-valued predictor": (BASE.assign(m0=BASE.m0 > 0) * 1, {"predictor": "m0", "degree": 5}),
    "collinear": (BASE.assign(m1=2 * BASE.m0 + 1), {"predictor": "m0", "residual_of": "m1"}),
    "tiny and huge": (BASE * [1e-9, 1e12, 1, 1e-9, 1], {"scaler": "none", "degree": 1}),
    "few rows": (BASE[:14], {"degree": 10, "folds": 2}),
    "a fold for every row": (BASE[:14], {"folds": 14}),
    "categories alone": (categories_alone(), {}),
    "a class that comes late": (
        BASE.assign(day=np.arange(300) // 3, **{"class": BASE["class"] * (BASE.index > 120)}),
        {"time": "day"},
    ),
    "a group for each class": (BASE.assign(site=BASE["class"] + 70), {"group": "site", "folds": 2}),
}


@pytest.mark.parametrize("case", HARD)
def test_hard_tables_score_without_warnings_or_nan(assessed, run_of, case):
    table, parameters = HARD[case]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assessment = assessed(table, repeats=1, target="class", **parameters)
        run = run_of(assessment)
        words = [
            verdict.advice(run, assessment).text,
            verdict.cautions(assessment).text,
            verdict.write_files(run, assessment).text,
            verdict.score_table(assessment).to_string(),
            evaluation.comparison_table(assessment).to_string(),
            evaluation.scoring(assessment).text,
            decisions.practice_model(assessment, model_with_mistakes(assessment)).text,
            decisions.decision(assessment).text,
            decisions.save_model(run, assessment).text,
        ]
    assert np.isfinite(assessment.summary[[*METRICS, "change", "margin"]]).all(axis=None)
    assert not re.search(r"\b(nan|inf)\b", " ".join(words), re.IGNORECASE)


def test_categories_alone_are_learnt_from(assessed):
    assessment = assessed(categories_alone(), repeats=1)
    assert assessment.recommended == "raw"
    assert assessment.of("raw").score("error") == pytest.approx(0.15, abs=0.04)
