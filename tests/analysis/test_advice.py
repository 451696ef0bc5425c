"""The verdict on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from made_up import analysed, cautions_of, customers, linear_table, measures, score_of
from sklearn import datasets, metrics
from support import curved_table

DROPPED, KEPT = "recipe_without_predictor", "recipe_with_predictor"


@pytest.mark.slow
def test_the_banknotes_come_out_for_the_search_clearly(on_banknotes):
    searched, raw = score_of(on_banknotes, "searched"), score_of(on_banknotes)
    assert on_banknotes.results["recommended"] == "searched"
    assert searched["change"] < -searched["margin"]
    assert searched["log_loss"] < raw["log_loss"] / 10
    assert searched["error"] <= 0.0005
    assert on_banknotes.results["cautions"] == []


# Percentages from 5 folds x 10 repeats in scikit-learn, on other splits. Each tolerance is about
# twice the spread from seed to seed.
@pytest.mark.slow
@pytest.mark.parametrize(("features", "expected"), [("raw", 0.56), (DROPPED, 1.77), (KEPT, 0.59)])
def test_the_banknotes_errors(on_banknotes, features, expected):
    error = 100 * score_of(on_banknotes, features)["error"]
    assert error == pytest.approx(expected, abs=min(0.3, expected / 4))


def test_linear_data_keeps_the_raw_columns_and_gives_their_directions():
    results = analysed(linear_table(), positive=1).results
    assert results["recommended"] == "raw"
    assert "say most about it are ‘a’, ‘b’ and ‘c’" in results["advice"]
    assert "Use the columns as they are" in results["advice"]
    columns = results["explanation"]["columns"]
    assert [(each["column"], each["direction"]) for each in columns[:3]] == [
        ("a", "up"),
        ("b", "down"),
        ("c", "up"),
    ]
    assert columns[3]["column"] == "d" and columns[3]["share"] < 0.02


@pytest.mark.slow
@pytest.mark.parametrize("strength", [0, 2], ids=["noise", "linear"])
def test_few_of_a_hundred_seeds_are_fooled(strength):
    tables = (linear_table(seed, strength, rows=200) for seed in range(100))
    found = [analysed(table, seed=seed).results["recommended"] for seed, table in enumerate(tables)]
    assert found.count("raw" if strength else "none") >= 95


def test_a_model_of_noise_warns_whoever_applies_it(report_of):
    result = analysed(linear_table(strength=0))
    assert "Do not rely on it" in result.results["advice"]
    assert "do not rely on it" in result.model.warnings[0]
    assert result.results["explanation"]["leading"] == []
    assert "no line worth drawing" in report_of(result, "decision")


def repeat_customers():
    random = np.random.default_rng(0)
    customer = np.repeat(np.arange(100), 8)
    values = random.normal(size=(100, 4))[customer] + 0.1 * random.normal(size=(800, 4))
    labels = random.integers(2, size=100)[customer]
    return pd.DataFrame(values, columns=list("abcd")).assign(customer_id=customer, label=labels)


@pytest.mark.slow
def test_a_repeating_code_gets_the_safe_verdict_and_the_score_for_known_values():
    result = analysed(repeat_customers(), repeats=2)
    results = result.results
    assert (results["recommended"], results["scoring"]["split"]) == ("none", "grouped")
    assert min(line["error"] for line in results["evaluation"]) > 0.35
    assert "for a known one, see the caution" in results["advice"]
    (caution,) = cautions_of(result, "known_values")
    assert "name it in `categories`" in caution["message"]

    as_advised = analysed(repeat_customers(), categories=["customer_id"], group="none")
    promised = results["scoring"]["known_groups"]["auc"]
    assert promised > 0.95 and score_of(as_advised)["auc"] == pytest.approx(promised, abs=0.01)


@pytest.mark.slow
def test_a_code_that_adds_nothing_or_that_the_user_named_raises_no_caution():
    idle = linear_table().assign(customer_id=np.arange(400) % 80)
    assert analysed(idle).results["cautions"] == []
    assert analysed(repeat_customers(), group="customer_id").results["cautions"] == []


@pytest.mark.slow
def test_a_table_in_date_order_is_scored_forward(tmp_path, report_of):
    table = linear_table()
    table.insert(0, "date", pd.date_range("2024-01-01", periods=400))
    result = analysed(table)
    assert result.results["scoring"]["split"] == "forward"
    assert result.results["cautions"] == []
    assert "‘date’ is predicted from its past" in report_of(result, "quality")
    result.save(tmp_path)
    held_out = pd.read_csv(tmp_path / "predictions.csv")
    assert held_out.fold.is_monotonic_increasing and held_out.row.min() > 60


@pytest.mark.slow
def test_ranking_is_judged_apart_from_calibration():
    """The same column always marks the risky rows, but the rate leaps from period to period."""
    random, table = measures(3000)
    level = np.repeat([-3.0, 0, -3, 1, -3.5, 1], 500)
    table["label"] = (level + 0.8 * table.a + random.logistic(size=3000) > 0).astype(int)
    table.insert(0, "date", pd.date_range("2024-01-01", periods=3000, freq="h"))
    result = analysed(table, ignore=["c", "d"])
    line = score_of(result)
    assert line["against_guessing"] != "better" and line["ranks_rows"]
    assert result.results["recommended"] != "none"
    assert "rank rows, but do not take its probabilities" in result.results["advice"]
    (caution,) = cautions_of(result, "calibration")
    assert (
        "ranking of rows works" in caution["message"] and "drifts with time" in caution["message"]
    )
    assert caution["message"] in result.model.warnings


@pytest.mark.slow
def test_boosting_is_named_when_it_is_clearly_better():
    _, table = measures(2000)
    waves = np.sin(20 * table.a) + np.sin(20 * table.b)  # too many to name
    table["label"] = waves + table.c / 2 > 0
    result = analysed(table)
    boosting = score_of(result, "raw", "boosting")["log_loss"]
    assert boosting < 0.9 * score_of(result, result.results["saved"])["log_loss"]
    assert "the usual black box, does better" in result.results["advice"]


@pytest.mark.slow
def test_the_recipe_is_shown_only_if_it_wins_or_was_named(report_of):
    assert "recipe" not in report_of(analysed(linear_table()))
    named = analysed(linear_table(), predictor="a", residual_of="b")
    assert "linear model with the recipe" in report_of(named, "quality")
    winning = analysed(curved_table(120, seed=1))
    assert winning.results["recommended"] in (KEPT, DROPPED)
    assert "m3_contrast = " in report_of(winning, "appendix")


@pytest.mark.parametrize(("features", "width"), [("raw", 0), ("searched", 1)])
@pytest.mark.slow
def test_the_analyst_may_choose_what_is_saved(features, width, report_of):
    result = analysed(customers(), features=features)
    assert (result.results["recommended"], result.results["saved"]) == ("searched", features)
    assert min(len(result.results["explanation"]["features"]), 1) == width
    assert result.model.features == features
    assert ("and not those that are advised" in report_of(result, "answer")) == (features == "raw")


@pytest.mark.slow
def test_the_score_without_the_leading_columns_is_that_of_a_run_without_them():
    table = linear_table().assign(e=lambda table: table.d**2)
    explanation = analysed(table).results["explanation"]
    without = score_of(analysed(table, ignore=explanation["leading"]))
    assert explanation["without_leading"]["log_loss"] == pytest.approx(without["log_loss"])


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
@pytest.mark.slow
def test_a_column_that_gives_away_the_class_is_named(kind):
    table = linear_table(strength=0.5)
    table["label"] |= table.index % 8 == 0
    columns = leaky_columns(table.label.to_numpy(), np.random.default_rng(0))[kind]
    result = analysed(table.assign(**columns))
    found = cautions_of(result, "leak")
    assert [caution["column"] for caution in found] == list(columns)
    assert f"log loss {score_of(analysed(table))['log_loss']:.3g}," in found[0]["message"]
    assert "First check ‘leak’" in result.results["advice"]
    assert found[0]["message"] in result.model.warnings


@pytest.mark.slow
def test_easy_tables_raise_no_caution(on_penguins):
    iris = datasets.load_iris(as_frame=True).frame
    tables = [iris, datasets.load_wine(as_frame=True).frame, iris.eval("target = target == 0")]
    for result in [on_penguins, *map(analysed, tables)]:
        assert result.results["cautions"] == []


@pytest.mark.slow
def test_a_dearer_miss_catches_more_and_the_model_keeps_the_threshold():
    table = linear_table(strength=1)
    even = analysed(table, positive=0).results["decision"]
    result = analysed(table, positive=0, cost=9)
    dear = result.results["decision"]
    assert dear["caught"] + dear["missed"] == (table.label == 0).sum()
    assert dear["caught"] > even["caught"]
    assert (result.model.positive, result.model.threshold) == (0, 0.1)
    fitted = metrics.log_loss(table.label, result.model.predict_proba(table))
    assert fitted == pytest.approx(score_of(result)["log_loss"], abs=0.02)
