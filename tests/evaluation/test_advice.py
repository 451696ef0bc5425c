"""The verdict on tables whose truth is known."""

import json
import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets, metrics
from support import curved_table, need

import featurebook
from featurebook import FeatureSearch
from featurebook.evaluation import Predictions, advice, assess, model_with_mistakes
from featurebook.evaluation.contenders import Contender
from featurebook.lesson.narration import decisions, evaluation, verdict
from featurebook.lesson.records import plain_data
from featurebook.parameters import Settings
from featurebook.tables.dataset import open_dataset

DROPPED, KEPT = "recipe_without_predictor", "recipe_with_predictor"


def linear_table(seed, strength=2.0, rows=400):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
    log_odds = strength * X @ [1.5, -1, 0.5, 0]
    return X.assign(label=(log_odds + random.logistic(size=rows) > 0).astype(int))


def with_losses(**losses):
    """Predictions whose log loss on each of ten splits is as given. Guessing has 0.69."""
    splits = [(np.arange(4), np.array([4]))] * 10
    found = {}
    for name, loss in {"guessing": 0.69, **losses}.items():
        chances = np.exp(-np.broadcast_to(loss, 10))
        said = [np.array([[chance, 1 - chance]]) for chance in chances]
        contender = Contender("raw", name) if name == "guessing" else Contender(name, "logistic")
        found[contender] = Predictions([0, 1], np.zeros(5, int), np.ones(5), splits, said, 1)
    return found


WOBBLE = np.tile([-0.1, 0.1], 5)


@pytest.mark.parametrize(
    ("losses", "expected"),
    [
        ({"raw": 0.5, "first": 0.4}, "first"),
        ({"raw": 0.5, "first": 0.4 + WOBBLE}, "raw"),  # within the margin
        ({"raw": 0.5, "first": 0.495}, "raw"),  # certain, but too small to matter
        ({"raw": 0.5, "first": 0.4, "second": 0.398}, "first"),  # a near tie
        ({"raw": 0.5, "first": 0.4, "second": 0.3}, "second"),
        ({"raw": 0.7, "first": 0.4}, "first"),
        ({"raw": 0.9, "first": 0.8}, "none"),  # better than raw, and still no use
        ({"raw": 0.65 + WOBBLE}, "none"),
    ],
)
def test_the_rule(losses, expected):
    offered = [name for name in losses if name != "raw"]
    assert advice.recommend(with_losses(**losses), offered) == expected


def test_the_banknotes_come_out_for_the_search_clearly(on_banknotes, run_of):
    assert on_banknotes.recommended == "searched"
    comparison = on_banknotes.of("searched").against(on_banknotes.of("raw"))
    assert comparison.change < -comparison.margin
    assert (
        on_banknotes.of("searched").score("log_loss")
        < on_banknotes.of("raw").score("log_loss") / 10
    )
    text = verdict.advice(run_of(on_banknotes), on_banknotes).text
    assert text.startswith("Use the searched features, in features_searched.csv")
    assert "only just" not in text and "Gradient boosting" in text and "guessing" in text


# Percentages from 5 folds x 10 repeats in scikit-learn, on other splits. Each tolerance is about
# twice the spread from seed to seed: a quarter of the value, or one row in 1,372.
@pytest.mark.parametrize(
    ("features", "percentages"),
    [("raw", [0.56, 15.63, 0.28]), (DROPPED, [1.77, 3.57, 1.37]), (KEPT, [0.59, 3.33, 0.17])],
)
def test_the_banknotes_errors(on_banknotes, features, percentages):
    models = ["logistic", "naive_bayes", "knn"]
    found = [100 * on_banknotes.of(features, model).score("error") for model in models]
    for error, expected in zip(found, percentages, strict=True):
        assert error == pytest.approx(expected, abs=min(0.3, max(expected / 4, 0.073)))


def test_the_searched_banknotes_are_all_but_perfect(on_banknotes):
    assert on_banknotes.of("searched").score("error") <= 0.0005
    # The references, for contrasts alone, are 0.71% and 0.07%.
    assert on_banknotes.of("searched", "naive_bayes").score("error") <= 0.0071 * 1.25
    assert on_banknotes.of("searched", "knn").score("error") <= 0.0007 + 1 / 1372


def test_linear_data_keeps_the_raw_columns(assessed, run_of):
    assessment = assessed(linear_table(0), repeats=2)
    text = verdict.advice(run_of(assessment), assessment).text
    assert assessment.recommended == "raw" and text.startswith("Keep the raw columns")
    assert "leans most on ‘a’, ‘b’ and ‘c’" in text


@pytest.mark.parametrize("strength", [0, 2], ids=["noise", "linear"])
def test_few_of_a_hundred_seeds_are_fooled(assessed, strength):
    need(os.environ.get("FEATUREBOOK_FULL_TESTS"), "100 seeds need FEATUREBOOK_FULL_TESTS=1")
    found = [
        assessed(linear_table(seed, strength, rows=200), repeats=1, seed=seed).recommended
        for seed in range(100)
    ]
    assert found.count("raw" if strength else "none") >= 95


def repeat_customers():
    random = np.random.default_rng(0)
    customer = np.repeat(np.arange(60), 10)
    values = random.normal(size=(60, 4))[customer] + 0.1 * random.normal(size=(600, 4))
    labels = random.integers(2, size=60)[customer]
    return pd.DataFrame(values, columns=list("abcd")).assign(customer_id=customer, label=labels)


def test_labels_that_are_random_for_each_customer_cannot_be_learnt(assessed, run_of):
    assessment = assessed(repeat_customers(), repeats=2)
    finding = verdict.advice(run_of(assessment), assessment)
    assert finding.numbers["recommended"] == "none" and finding.text.startswith(
        "Do not rely on any"
    )
    assert finding.numbers["scoring"]["split"] == "grouped"
    assert assessment.summary.error.min() > 0.35
    assert "‘customer_id’ stay on one side" in evaluation.scoring(assessment).text
    ungrouped = assessed(repeat_customers(), search=False, repeats=1, group="none")
    assert ungrouped.of("raw", "knn").score("error") < 0.05


def test_a_table_in_date_order_is_scored_forward(assessed, run_of):
    table = linear_table(0)
    table.insert(0, "date", pd.date_range("2024-01-01", periods=400))
    assessment = assessed(table, search=False)
    assert all(train.max() < test.min() for train, test in assessment.guessing.splits)
    assert verdict.advice(run_of(assessment), assessment).numbers["scoring"]["split"] == "forward"
    assert "‘date’ is predicted from earlier ones" in evaluation.scoring(assessment).text


def test_boosting_is_named_when_it_is_clearly_better(assessed, run_of):
    table = linear_table(0, rows=1000)
    table["label"] = (table.a > 1) | (table.c.abs() < 0.4)
    assessment = assessed(table, search=False, repeats=1, degree=1)
    assert (
        "no formula to read, is clearly better"
        in verdict.advice(run_of(assessment), assessment).text
    )


def test_the_advice_says_where_the_recipe_is(assessed, run_of):
    assessment = assessed(curved_table(), search=False, repeats=1)
    assert assessment.recommended == KEPT
    assert "It is in ‘features.csv’" in verdict.advice(run_of(assessment), assessment).text
    alone = verdict.advice(run_of(assessment, in_command=False), assessment).text
    assert "features.csv" not in alone and "‘m3_contrast’" in alone
    dropping = replace(
        run_of(assessment), settings=replace(assessment.settings, drop_predictor=True)
    )
    assert "--keep-predictor" in verdict.advice(dropping, assessment).text


def test_a_large_gain_that_two_splits_cannot_confirm_is_mentioned(assessed, run_of):
    assessment = assessed(linear_table(0, rows=40), search=False, folds=2, repeats=1)
    text = verdict.advice(run_of(assessment), assessment).text
    assert assessment.recommended == "none" and "2 splits cannot rule out luck" in text


def test_outcomes():
    summary = pd.DataFrame(
        {"features": "searched", "model": ["logistic", "knn"], "verdict": ["better", "worse"]}
    )
    expected = "better for logistic regression; worse for 5 nearest neighbours"
    assert evaluation.outcomes(summary, "searched") == expected
    alike = summary.assign(verdict="worse")
    assert evaluation.outcomes(alike, "searched") == "worse for every model"


def leaky_columns(label, random):
    return {
        "a number": {"leak": (2 * label - 1) * random.exponential(size=len(label))},
        "a category": {"leak": np.where(label, random.choice(["x", "y"], len(label)), "z")},
        "gaps": {"leak": np.where(label, random.normal(size=len(label)), np.nan)},
        "two columns": {
            "leak": label + random.random(len(label)) / 2,
            "other": label + random.random(len(label)) / 2,
        },
    }


@pytest.mark.parametrize("kind", ["a number", "a category", "gaps", "two columns"])
def test_a_column_that_gives_away_the_class_is_named(assessed, run_of, kind):
    table = linear_table(0, strength=0.5)
    table["label"] |= table.index % 8 == 0
    columns = leaky_columns(table.label.to_numpy(), np.random.default_rng(0))[kind]
    assessment = assessed(table.assign(**columns), search=False, repeats=1)
    found = verdict.cautions(assessment).numbers["cautions"]
    assert [(caution.kind, caution.column) for caution in found] == [("leak", c) for c in columns]
    without = assessed(table, search=False, repeats=1).of("raw").score("log_loss")
    assert f"log loss of {without:.3g} " in found[0].message
    assert "caution on ‘leak’" in verdict.advice(run_of(assessment), assessment).text


def test_easy_tables_raise_no_caution(on_banknotes, on_penguins, assessed):
    assert on_banknotes.leaks == on_penguins.leaks == []
    for load in (datasets.load_iris, datasets.load_wine):
        assert assessed(load(as_frame=True).frame, search=False, repeats=1).leaks == []
    setosa = datasets.load_iris(as_frame=True).frame.eval("target = target == 0")
    assert assessed(setosa, search=False, repeats=1).leaks == []


def test_results_have_the_documented_keys(on_penguins, run_of):
    finding = verdict.advice(run_of(on_penguins), on_penguins)
    results = json.loads(json.dumps(plain_data(finding.numbers)))
    table = pd.DataFrame(results["evaluation"])
    old = {"features", "model", "error", "balanced_error", "change", "margin", "verdict"}
    assert set(table) == old | {"against_guessing", "log_loss", "auc", "average_precision"}
    assert set(table.features) == {"raw", DROPPED, KEPT, "searched", "polynomial"}
    assert set(table.model) == {"logistic", "naive_bayes", "knn", "boosting"}
    assert (table.verdict == "reference").sum() == 3
    assert (results["scoring"]["rows"], results["scoring"]["split"]) == (344, "stratified")
    assert results["advice"] == finding.text


def test_the_files_hold_held_out_rows_and_no_feature_that_failed(assessed, run_of):
    table = linear_table(0).astype({"label": "Int64"})
    table.insert(0, "order_id", [f"A{number:03}" for number in range(400)])
    table.loc[[0, 7], "label"] = pd.NA
    assessment = assessed(table, repeats=1)
    run = run_of(assessment, in_command=False)
    assert str(run.out / "predictions.csv") in verdict.write_files(run, assessment).text
    assert list(pd.read_csv(run.out / "features_searched.csv")) == [*"abcd", "label"]

    written = pd.read_csv(run.out / "predictions.csv")
    probabilities = ["probability_0", "probability_1"]
    assert list(written) == ["order_id", "row", "fold", "label", *probabilities]
    source = table.iloc[written.row - 1]
    assert len(written) == 398 and list(source.order_id) == list(written.order_id)
    assert list(source.label) == list(written.label)
    folds = [fold for _, fold in written.groupby("fold")]
    losses = [metrics.log_loss(fold.label, fold[probabilities]) for fold in folds]
    assert_allclose(losses, assessment.of("raw").by_split("log_loss"))


def test_the_whole_table_is_searched_once_however_often_it_is_asked_for(monkeypatch):
    settings = Settings(repeats=1)
    assessment = assess(open_dataset(settings), settings)
    fits = []
    fit = FeatureSearch.fit
    monkeypatch.setattr(FeatureSearch, "fit", lambda *a, **k: fits.append(1) or fit(*a, **k))
    assert assessment.recommended == "searched"
    assert assessment.final_model.transformer is assessment.transformer("searched")
    assert len(fits) == 1


def test_what_the_search_finds_is_written_only_if_it_earned_its_place(assessed, run_of):
    assessment = assessed(curved_table(), repeats=1)
    run = run_of(assessment)
    verdict.write_files(run, assessment)
    assert pd.read_csv(run.out / "features_searched.csv").shape[1] > 5

    no_gain = {Contender("searched", "logistic"): assessment.of("raw")}
    verdict.write_files(run, replace(assessment, predictions=assessment.predictions | no_gain))
    assert list(pd.read_csv(run.out / "features_searched.csv")) == list(curved_table())


def test_a_dearer_miss_catches_more_and_the_model_keeps_the_threshold(assessed, run_of):
    table = linear_table(0, strength=1)
    even = decisions.decision(assessed(table, search=False, repeats=1, positive=0))
    assessment = assessed(table, search=False, repeats=1, positive=0, cost=9)
    dear = decisions.decision(assessment).numbers["decision"]
    assert dear["caught"] + dear["missed"] == (table.label == 0).sum()
    assert dear["caught"] > even.numbers["decision"]["caught"]

    run = run_of(assessment)
    decisions.save_model(run, assessment)
    model = featurebook.load(run.out)
    assert (model.positive, model.threshold) == (0, 0.1)
    fitted = metrics.log_loss(table.label, model.predict_proba(table))
    assert fitted == pytest.approx(assessment.of("raw").score("log_loss"), abs=0.02)


def test_the_lesson_gets_a_model_that_makes_mistakes(on_banknotes, assessed):
    weaker = model_with_mistakes(on_banknotes)
    assert weaker.column == "variance" and 0.14 < weaker.predictions.score("error") < 0.17
    assert model_with_mistakes(assessed(linear_table(0), search=False, repeats=1)).column is None
