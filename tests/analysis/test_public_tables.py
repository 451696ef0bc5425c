"""Real tables on which simpler advice goes wrong."""

import re

import numpy as np
import pandas as pd
import pytest
from made_up import analysed, cautions_of, score_of
from public_tables import needed_table
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from support import ROOT

from featurebook import analyse
from featurebook.evaluation.assessment import assess
from featurebook.parameters import IN_MEMORY, Settings
from featurebook.tables.dataset import open_dataset

pytestmark = pytest.mark.slow

MIXED = {
    "keel/german": "class",
    "keel/crx": "class",
    "keel/saheart": "class",
    "modeldata/credit_data": "Status",
    "modeldata/attrition": "Attrition",
    "modeldata/mlc_churn": "churn",
    "modeldata/wa_churn": "churn",
    "carData/TitanicSurvival": "survived",
    "carData/Chile": "vote",
    "islp/Carseats": "ShelveLoc",
}


def test_lending_club_s_columns_are_of_use_and_its_grades_are_all_counted(report_of):
    table = needed_table("modeldata/lending_club")
    result = analysed(table, target="Class", positive="good")
    assert result.results["recommended"] != "none"
    assert score_of(result, result.results["saved"])["auc"] == pytest.approx(0.75, abs=0.02)
    shares = (table.Class == "good").groupby(table.sub_grade).mean()
    assert re.search(f"‘sub_grade’.*between {shares.min():.1%}", report_of(result, "drivers"))


def test_a_large_gain_that_may_be_luck_is_in_the_answer():
    loans = needed_table("openintro/loans_full_schema")
    loans["bad"] = ~loans.pop("loan_status").isin(["Current", "Fully Paid"])
    results = analyse(loans, target="bad").results
    raw, searched = (np.mean(results["split_losses"]["features"][n]) for n in ("raw", "searched"))
    assert searched < 0.9 * raw
    assert f"{1 - searched / raw:.1%} better" in results["advice"]
    assert "boosting" not in results["advice"] or results["recommended"] == "searched"


def test_default_is_not_improved_by_a_moved_threshold():
    result = analysed(needed_table("islp/Default"), target="default")
    assert result.results["recommended"] == "raw" and result.results["cautions"] == []
    assert score_of(result)["log_loss"] == pytest.approx(0.08, abs=0.003)


def test_caravan_s_weak_signal_is_found():
    result = analysed(needed_table("islp/Caravan"), target="Purchase")
    assert result.results["recommended"] != "none"
    assert score_of(result)["auc"] == pytest.approx(0.74, abs=0.02)


def test_smarket_s_today_gives_the_class_away():
    result = analysed(needed_table("islp/Smarket"), target="Direction")
    (leak,) = cautions_of(result, "leak")
    assert leak["column"] == "Today"
    assert result.results["explanation"]["without_leading"]["error"] > 0.45


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", MIXED)
def test_the_raw_score_matches_an_independent_pipeline_on_all_columns(name):
    table, target = needed_table(name), MIXED[name]
    settings = Settings.from_values({"data": IN_MEMORY, "target": target, "repeats": 1})
    assessment = assess(open_dataset(settings, table), settings)
    X = table.dropna(subset=target)
    y = X.pop(target)
    assert len(assessment.of("raw").by_row()) == len(y) and assessment.leaks == []

    columns = make_column_transformer(
        (
            SimpleImputer(strategy="median", add_indicator=True),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    logistic = LogisticRegressionCV(
        Cs=np.logspace(-4, 2, 13),
        cv=StratifiedKFold(3, shuffle=True, random_state=0),
        scoring="neg_log_loss",
        solver="newton-cholesky",
    )
    pipeline = make_pipeline(columns, StandardScaler(), logistic)
    ours = assessment.of("raw")
    scores = ["neg_log_loss", "roc_auc_ovr"]
    theirs = pd.DataFrame(cross_validate(pipeline, X, y, cv=ours.splits, scoring=scores)).mean()
    assert ours.score("log_loss") == pytest.approx(-theirs.test_neg_log_loss, rel=0.02)
    assert ours.score("auc") == pytest.approx(theirs.test_roc_auc_ovr, abs=0.01)


def test_flights_scored_forward_are_of_use_though_the_table_counts_months_and_days():
    flights = pd.read_csv(ROOT / "data/flights.csv.gz", parse_dates=["scheduled"])[::4]
    when = flights.scheduled.dt
    table = flights[["scheduled", "carrier", "distance"]].assign(
        month=when.month, day=when.day, late=flights.arrival_delay > 15
    )
    result = analysed(table[table.month <= 10], target="late")
    line = score_of(result, result.results["saved"])
    assert result.results["scoring"]["split"] == "forward"
    assert line["against_guessing"] == "better" and line["auc"] > 0.62
    assert not {"month", "day"} & set(result.results["explanation"]["leading"])
