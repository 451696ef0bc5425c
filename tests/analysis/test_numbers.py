"""A number as the target."""

import numpy as np
import pandas as pd
import pytest
from made_up import analysed, cautions_of, measures, priced_table, score_of
from numpy.testing import assert_allclose
from sklearn import metrics

from featurebook import InputError


def skewed_table(seed=0, rows=1500):
    random, table = measures(rows, seed)
    return table.assign(
        price=np.exp(8 + 0.6 * table.a - 0.4 * table.b + random.normal(0, 0.5, rows))
    )


def test_scores_are_in_the_targets_units_and_follow_from_the_predictions(tmp_path, report_of):
    table = priced_table()
    result = analysed(table, target="price")
    result.save(tmp_path)
    held_out = pd.read_csv(tmp_path / "predictions.csv")
    assert list(held_out) == ["row", "fold", "price", "prediction"]
    measured = {
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }
    line = score_of(result, model="linear")
    for name, measure in measured.items():
        folds = [measure(fold.price, fold.prediction) for _, fold in held_out.groupby("fold")]
        assert line[name] == pytest.approx(np.mean(folds))
    assert line["rmse"] == pytest.approx(10, rel=0.1)
    assert result.results["recommended"] == "raw" and "decision" not in result.results
    assert not result.results["scoring"]["logarithm"]
    assert (tmp_path / "figures/misses.png").exists()
    assert_allclose(pd.read_csv(tmp_path / "features.csv").price, table.price)
    report = report_of(result)
    assert "number" in " ".join(result.results["data"]["notes"])
    assert not [word for word in ("probabilit", "threshold", "log loss") if word in report]


def test_a_number_is_never_guessed_to_be_the_target():
    with pytest.raises(InputError, match="`target`"):
        analysed(priced_table())


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.slow
def test_the_verdict_does_not_depend_on_the_unit(unit):
    table = priced_table(rows=800)
    table["price"] += 30 * (table.d > 0.5)
    usual = analysed(table, target="price")
    scaled = analysed(table.assign(price=table.price * unit), target="price")
    assert usual.results["recommended"] == scaled.results["recommended"] == "searched"
    for features, model in [("searched", "linear"), ("raw", "boosting")]:
        expected = score_of(usual, features, model)["rmse"] * unit
        assert score_of(scaled, features, model)["rmse"] == pytest.approx(expected, rel=0.02)


def test_a_skewed_target_gets_a_logarithm_whose_bias_is_corrected():
    result = analysed(skewed_table(), target="price")
    assert result.results["scoring"]["logarithm"]
    later = skewed_table(seed=1, rows=20_000)
    # Uncorrected, the predictions would fall 12% short.
    assert result.model.predict(later).mean() == pytest.approx(later.price.mean(), rel=0.04)


@pytest.mark.parametrize("make", [priced_table, skewed_table])
def test_the_interval_covers_nine_in_ten_later_rows(make):
    model = analysed(make(rows=1500), target="price").model
    later = make(seed=1, rows=10_000)
    said = model.results(later)
    assert later.price.between(said.low, said.high).mean() == pytest.approx(0.9, abs=0.025)


@pytest.mark.slow
@pytest.mark.parametrize("strength", [0, 1], ids=["noise", "linear"])
def test_nothing_is_recommended_on_noise_or_linear_data(strength):
    tables = (priced_table(seed, strength, rows=200) for seed in range(40))
    found = [analysed(table, target="price").results["recommended"] for table in tables]
    assert found.count("raw" if strength else "none") >= 38
    assert "searched" not in found


@pytest.mark.slow
def test_a_column_that_gives_away_the_number_is_named():
    table = priced_table(strength=0.5, rows=1000)
    result = analysed(table.assign(tax=(0.2 * table.price).round(1)), target="price")
    assert [caution["column"] for caution in cautions_of(result, "leak")] == ["tax"]
    assert analysed(priced_table(strength=3), target="price").results["cautions"] == []


def test_numbers_that_are_random_for_each_subject_cannot_be_learnt():
    _, subjects = measures(80)
    subjects["price"] = np.random.default_rng(1).normal(size=80)
    table = subjects.loc[subjects.index.repeat(8)].reset_index(names="patient_id")
    table += np.random.default_rng(2).normal(0, 0.05, table.shape) * (table.columns != "patient_id")
    results = analysed(table, target="price").results
    assert (results["scoring"]["split"], results["recommended"]) == ("grouped", "none")


@pytest.mark.slow
def test_a_rising_price_is_scored_forward_and_its_drift_is_named():
    table = priced_table(rows=900)
    table["price"] += np.arange(900) / 15
    table.insert(0, "date", pd.date_range("2020-01-01", periods=900, freq="h"))
    result = analysed(table, target="price")
    assert result.results["scoring"]["split"] == "forward"
    assert "drifts with time" in cautions_of(result, "calibration")[0]["message"]
