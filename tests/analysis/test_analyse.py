"""The function, its result, and the files that it saves."""

import json

import numpy as np
import pandas as pd
import pytest
from made_up import analysed, customers, linear_table, score_of
from numpy.testing import assert_allclose
from sklearn import metrics
from support import curved_table, snapshot

import featurebook
from featurebook import FeatureSearch, InputError, analyse


@pytest.mark.slow
def test_a_file_and_its_dataframe_give_the_same_result(tmp_path):
    table = customers(600)
    untouched = table.copy()
    table.to_csv(tmp_path / "customers.csv", index=False)
    from_file, from_frame = analysed(tmp_path / "customers.csv"), analysed(table)
    assert from_file.results["advice"] == from_frame.results["advice"]
    assert_allclose(from_file.model.predict_proba(table), from_frame.model.predict_proba(table))
    pd.testing.assert_frame_equal(table, untouched)


def test_what_is_saved_is_what_the_result_holds(tmp_path):
    table = customers(600)
    result = analysed(table)
    result.save(tmp_path)
    assert json.loads((tmp_path / "results.json").read_bytes()) == result.results
    loaded = featurebook.load(tmp_path)
    assert_allclose(loaded.predict_proba(table), result.model.predict_proba(table), rtol=1e-12)
    assert {path.name for path in (tmp_path / "figures").iterdir()} == {
        "columns.png",
        "ranking.png",
    }


def test_the_result_shows_the_verdict(on_penguins):
    shown = on_penguins._repr_mimebundle_()
    for form in (repr(on_penguins), shown["text/html"]):
        assert on_penguins.results["advice"] in form
        assert "The table ‘penguins’ has" in form and "‘species’" in form


def test_results_have_the_documented_keys(on_penguins):
    results = on_penguins.results
    table = pd.DataFrame(results["evaluation"])
    assert set(table) == {
        *("features", "model", "log_loss", "error", "balanced_error", "auc", "average_precision"),
        *("change", "margin", "wins", "verdict", "against_guessing", "ranks_rows"),
    }
    recipes = {"recipe_with_predictor", "recipe_without_predictor"}
    assert set(table.features) == {"raw", "searched", "polynomial", *recipes}
    assert set(table.model) == {"logistic", "boosting"}
    assert (table.verdict == "reference").sum() == 1
    assert (results["scoring"]["rows"], results["scoring"]["split"]) == (344, "stratified")
    ranked = [each["column"] for each in results["explanation"]["columns"]]
    assert sorted(ranked) == sorted(results["data"]["columns"])


@pytest.mark.parametrize(
    ("table", "parameters", "cause"),
    [
        ("absent.csv", {}, "does not exist"),
        ([[1, 2]], {}, "a path or a DataFrame, not list"),
        ("penguins", {"data": "banknotes"}, "first argument"),
        ("penguins", {"target": "speceis"}, "Did you mean 'species'"),
        ("penguins", {"fold": 3}, "Did you mean 'folds'"),
        ("penguins", {"positive": "Emperor"}, "The classes to score are"),
        (pd.DataFrame({"a": [1, 2], "class": [0, 1]}), {}, "too few rows"),
    ],
)
def test_bad_input_is_refused_with_its_cause(table, parameters, cause):
    with pytest.raises(InputError, match=cause):
        analyse(table, **parameters)


def test_the_files_hold_held_out_rows_and_no_feature_that_failed(tmp_path):
    table = linear_table().astype({"label": "Int64"})
    table.insert(0, "order_id", [f"A{number:03}" for number in range(400)])
    table.loc[[0, 7], "label"] = pd.NA
    result = analysed(table)
    result.save(tmp_path)
    features = pd.read_csv(tmp_path / "features_searched.csv")
    assert list(features) == [*"abcd", "label"]
    assert_allclose(features, table.drop(columns="order_id").astype(float))

    written = pd.read_csv(tmp_path / "predictions.csv")
    probabilities = ["probability_0", "probability_1"]
    assert list(written) == ["order_id", "row", "fold", "label", *probabilities]
    source = table.iloc[written.row - 1]
    assert len(written) == 398 and list(source.order_id) == list(written.order_id)
    assert list(source.label) == list(written.label)
    folds = [fold for _, fold in written.groupby("fold")]
    losses = [metrics.log_loss(fold.label, fold[probabilities]) for fold in folds]
    assert_allclose(losses, result.results["split_losses"]["features"]["raw"])


@pytest.mark.slow
def test_what_the_search_finds_is_written_if_it_earned_its_place(tmp_path):
    result = analysed(customers())
    result.save(tmp_path)
    names = [
        name for each in result.results["explanation"]["features"] for name in each["formulas"]
    ]
    assert names and set(names) < set(pd.read_csv(tmp_path / "features_searched.csv"))


def test_no_feature_takes_the_targets_name(tmp_path):
    table = linear_table().rename(columns={"label": "a_missing"})
    table.loc[::9, "a"] = np.nan
    analysed(table, target="a_missing").save(tmp_path)
    features = pd.read_csv(tmp_path / "features_searched.csv")
    assert features.columns[-1] == "a_missing" and features.a_missing.equals(table.a_missing)
    assert features.a_missing_2.sum() == 45


@pytest.mark.slow
def test_saving_harms_no_other_file(tmp_path):
    result = analysed(linear_table())
    (tmp_path / "features.csv").write_text("mine")
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="not written by featurebook"):
        result.save(tmp_path)
    assert {path: held for path, held in snapshot(tmp_path).items() if held} == before


@pytest.mark.slow
def test_another_cost_or_degree_searches_nothing_again_but_another_table_does(monkeypatch):
    table = curved_table()
    first = analysed(table)
    monkeypatch.delattr(FeatureSearch, "fit")
    again = analysed(table, cost=5, degree=3)
    assert score_of(again, "searched") == score_of(first, "searched")
    recipe = "recipe_with_predictor"
    assert score_of(again, recipe)["log_loss"] != score_of(first, recipe)["log_loss"]
    table.iloc[0, 0] += 1
    with pytest.raises(AttributeError, match="fit"):
        analysed(table)


@pytest.mark.slow
def test_a_large_parquet_table_loses_no_row_to_a_gap(tmp_path, report_of):
    frame = curved_table(500_000).astype({"class": "Int64"})
    frame.loc[0, "m1"] = np.nan
    frame.loc[1, "class"] = pd.NA
    frame.to_parquet(tmp_path / "t.parquet")
    result = analysed(tmp_path / "t.parquet", folds=2)
    result.save(tmp_path / "out")

    filled = frame.m1.fillna(frame.m1.drop(1).median())
    residual = filled - np.polyval(np.polyfit(frame.m0.drop(1), filled.drop(1), 2), frame.m0)
    features = pd.read_parquet(tmp_path / "out/features.parquet")
    assert_allclose(features.m1_residual, residual / residual.drop(1).std(ddof=0), atol=1e-9)
    assert np.flatnonzero(features.m1_missing).tolist() == [0]
    assert np.flatnonzero(features.isna().any(axis=1)).tolist() == [1]  # its class
    assert result.results["data"]["unused_rows"] == {"no class": 1}
    assert "a sample of 50,000 of the 499,999 usable rows" in report_of(result, "quality")
