"""What chapter 9 says follows from what it computes, and its task shows its lesson."""

import numpy as np
import pytest
from lessons import chapter
from sklearn.calibration import CalibratedClassifierCV, calibration_curve
from sklearn.metrics import confusion_matrix, log_loss

pytestmark = pytest.mark.slow


@pytest.fixture
def c():
    return chapter(9)


def test_no_day_is_on_both_sides_of_a_split(c):
    for train, test in c.splits:
        assert set(c.days.iloc[train]).isdisjoint(c.days.iloc[test])


def test_the_drawer_of_chapters_10_and_11_stays_shut(c):
    assert c.flights["scheduled"].dt.month.max() == 10


def test_no_threshold_escapes_both_mistakes(c):
    c.says("misses every late flight", "about 78% of the time", "rebooks nearly everyone")
    (_, false_alarms), (misses, _) = confusion_matrix(c.y, c.risk >= 0.5)
    assert c.tried[0.5] == {"misses": misses, "false alarms": false_alarms}
    assert misses == c.y.sum()
    assert round((c.y == (c.risk >= 0.5)).mean(), 2) == round(1 - c.y.mean(), 2) == 0.78
    assert c.tried[0.1]["misses"] < 0.02 * c.y.sum() and (c.risk >= 0.1).mean() > 0.9


def test_the_curves_at_half_the_late_flights(c):
    c.says("about three in ten of the others", "one flag in three")
    flagged = c.risk >= np.median(c.risk[c.y])
    assert flagged[~c.y].mean() == pytest.approx(0.3, abs=0.02)
    assert c.y[flagged].mean() == pytest.approx(1 / 3, abs=0.025)


def test_the_formula_finds_the_valley(c):
    c.says("about a fifth off the cheaper end", "close to its bottom", "thrown the whole gain away")
    without_a_model = min(c.bills.iloc[0], c.bills.iloc[-1])
    bill = c.bill(c.risk, c.threshold)
    assert 1 - bill / without_a_model == pytest.approx(1 / 5, abs=0.015)
    assert bill < 1.02 * c.bills.min()
    assert c.bill(c.risk, 0.5) > without_a_model


def test_balancing_keeps_the_order_and_spoils_the_probabilities(c):
    c.says("stay near the line", "late about a quarter of the time", "all but a handful")
    observed, promised = calibration_curve(c.y, c.risk, n_bins=10, strategy="quantile")
    c.says("overstates the highest risks by a few points")
    *others, highest = promised - observed
    assert np.abs(others).max() < 0.03 < highest < 0.05
    inflated = c.risks["balanced"]
    assert c.y[abs(inflated - 0.5) < 0.03].mean() == pytest.approx(0.25, abs=0.015)
    assert np.sum(inflated <= c.threshold) < 10
    plain, balanced = c.measures.values()
    assert balanced["AUC"] == pytest.approx(plain["AUC"], abs=0.002)
    assert balanced["log loss"] > 1.2 * plain["log loss"]


def test_what_the_hour_is_worth(c):
    c.says("some 3%", "about 12 off the bill", "Swapping the model gains next to nothing")
    before, after = c.scoreboard.loc["carrier"], c.scoreboard.loc["and the hour"]
    assert round(1 - after["logistic"] / before["logistic"], 2) == 0.03
    assert before["cost"] - after["cost"] == pytest.approx(12, abs=1)
    assert abs(after["boosting"] - after["logistic"]) < 0.004


def test_the_budget_catches_well_over_its_share(c):
    c.says("over half as many again")
    assert 0.075 < c.solve(1)["answer"] < 0.1


def test_the_task_both_rescues_mend_the_bill_and_one_the_loss(c):
    c.says("wrap it in scikit-learn's `CalibratedClassifierCV`", "both mend the bill")
    plain = c.measures["plain"]
    calibrated = c.held_out(CalibratedClassifierCV(c.balanced, cv=2), c.X)
    odds = (~c.y).sum() / c.y.sum() / c.miss_cost
    bills = [c.bill(calibrated, c.threshold), c.bill(c.risks["balanced"], odds / (1 + odds))]
    assert bills == pytest.approx([plain["cost of 100 flights"]] * 2, rel=0.02)
    assert log_loss(c.y, calibrated) == pytest.approx(plain["log loss"], abs=0.002)
