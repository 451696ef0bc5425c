"""Real tables on which simpler advice goes wrong."""

import numpy as np
import pandas as pd
import pytest
from public_tables import needed_table
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from featurebook.lesson.narration import verdict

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


def test_lending_club_s_columns_are_of_use(assessed):
    assessment = assessed(needed_table("modeldata/lending_club"), target="Class")
    assert assessment.recommended != "none"
    assert assessment.of(assessment.recommended).score("auc") == pytest.approx(0.75, abs=0.02)


def test_default_is_not_improved_by_a_moved_threshold(assessed):
    assessment = assessed(needed_table("islp/Default"), target="default")
    assert assessment.recommended == "raw" and assessment.leaks == []
    assert assessment.of("raw").score("log_loss") == pytest.approx(0.08, abs=0.003)


def test_caravan_is_judged_by_logistic_regression(assessed, run_of):
    assessment = assessed(needed_table("islp/Caravan"), target="Purchase")
    assert assessment.recommended != "none"
    assert assessment.of("raw").score("auc") == pytest.approx(0.74, abs=0.02)
    assert "Bayes" not in verdict.advice(run_of(assessment), assessment).text


def test_smarket_s_today_gives_the_class_away(assessed):
    assessment = assessed(needed_table("islp/Smarket"), target="Direction")
    (leak,) = assessment.leaks
    assert leak.column == "Today" and leak.without.score("error") > 0.45


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", MIXED)
def test_the_raw_score_matches_an_independent_pipeline_on_all_columns(assessed, name):
    table, target = needed_table(name), MIXED[name]
    assessment = assessed(table, search=False, target=target, repeats=1)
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
