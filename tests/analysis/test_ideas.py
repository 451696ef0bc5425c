"""The analyst's own features."""

import numpy as np
import pytest
from made_up import analysed, customers, measures, score_of
from numpy.testing import assert_allclose

import featurebook
from featurebook import InputError


def boxes(rows=600):
    random, table = measures(rows)
    return table.assign(label=(4 * table.a * table.b + random.logistic(size=rows) > 0).astype(int))


@pytest.mark.slow
def test_each_ideas_gain_is_the_difference_between_two_runs(report_of):
    result = analysed(boxes(), add=["area = a * b", "idle = abs(c)"])
    area, idle = result.results["added"]
    assert (area["name"], area["verdict"]) == ("area", "better")
    assert area["change"] < area["boosting"]["change"] < 0  # trees can find some of it alone
    assert idle["verdict"] != "better" and abs(idle["change"]) < 0.01

    without = analysed(boxes().assign(idle=lambda table: table.c.abs()), target="label")
    assert area["change"] == pytest.approx(
        score_of(result)["log_loss"] - score_of(without)["log_loss"]
    )
    assert result.results["explanation"]["leading"] == ["area"]
    assert "area | better: " in report_of(result, "quality")
    assert "area = a * b" in report_of(result, "appendix")


@pytest.mark.slow
def test_a_saved_model_works_ideas_out_from_the_raw_columns(tmp_path):
    ideas = ["bill = day_charge + eve_charge", "dear = bill > 58 and plan == 'no'"]
    analysed(customers(600), add=ideas).save(tmp_path)
    later = customers(50, seed=1).drop(columns="churn")
    features = featurebook.load(tmp_path).transform(later)
    bill = later.day_charge + later.eve_charge
    assert_allclose(features.bill, bill)
    assert_allclose(features.dear, (bill > 58) & (later.plan == "no"))


@pytest.mark.slow
def test_the_search_builds_on_an_idea():
    random, table = measures(1500)
    size = np.hypot(table.a - table.b, table.c * table.d)
    table["label"] = ((size > 0.8) & (size < 1.6)) ^ (random.random(1500) < 0.03)
    result = analysed(table, add="size = sqrt((a - b)**2 + (c * d)**2)")
    assert "size" in result.results["explanation"]["features"][0]["columns"]


@pytest.mark.slow
def test_a_formula_that_the_report_prints_can_be_added():
    (first, *_) = analysed(customers()).results["explanation"]["features"]
    (formula,) = first["formulas"].values()
    assert analysed(customers(), add=f"mine = {formula}").results["added"][0]["verdict"] == "better"


@pytest.mark.parametrize(
    ("idea", "cause"),
    [
        ("cheat = churn == 'yes'", "is the target"),
        ("key = order_id + 1", "set aside"),
        ("bill = day_chrage + 1", "day_charge"),
        ("day_charge + 1", "name"),
        ("calls = calls + 1", "taken"),
        ("never = calls < 0", "same in every row"),
        ("void = calls / 0", "a gap in every row"),
        ("x = __import__('os').getcwd()", "."),
    ],
)
def test_a_bad_idea_is_refused_in_one_line(idea, cause):
    table = customers(100).assign(order_id=np.arange(100))
    with pytest.raises(InputError, match=cause) as refusal:
        analysed(table, target="churn", add=[idea])
    assert "\n" not in str(refusal.value)
