"""Tables that stretch the method, from the table to the saved files."""

import re

import numpy as np
import pandas as pd
import pytest
from made_up import analysed, score_of
from support import curved_table, featurebook, page_of, results_of, text_of

SLOW = {
    "1% positives",
    "11 classes",
    "50 classes",
    "500 columns",
    "two columns",
    "classes of one and two rows",
    "a second class of two rows",
    "two-valued predictor",
    "collinear",
    "tiny and huge",
    "a fold for every row",
    "a number that is mostly zero",
}


def categories_alone():
    random = np.random.default_rng(0)
    colour, size = random.choice(["red", "green", "blue"], 200), random.choice(["S", "L"], 200)
    label = (colour == "red") ^ (random.random(200) < 0.15)
    return pd.DataFrame({"colour": colour, "size": size, "class": label})


BASE = curved_table()
PRICED = BASE.assign(**{"class": np.exp(BASE.m0 + BASE.m2)})
LATE_CLASSES = [0] * 80 + [0, 1] * 100 + [2] * 20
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
    "a class that arrives late, by date": (
        BASE.assign(day=pd.date_range("2020", periods=300), **{"class": LATE_CLASSES}),
        {},
    ),
    "nothing but a clock": (
        pd.DataFrame({"day": pd.date_range("2020", periods=300, freq="s"), "n": range(300)}).assign(
            **{"class": BASE["class"]}
        ),
        {"numbers": ["n"]},
    ),
    "a number, in few rows": (PRICED[:14], {"folds": 7, "task": "number"}),
    "a number that is mostly zero": (
        PRICED.assign(**{"class": PRICED.m0.clip(1.5) - 1.5}),
        {"task": "number"},
    ),
    "a number that is a column's double": (PRICED.assign(**{"class": 2 * PRICED.m0}), {}),
    "a number that starts late": (
        PRICED.assign(day=np.arange(300), **{"class": PRICED["class"] * (PRICED.index > 120)}),
        {"time": "day"},
    ),
    "a number with a recipe": (PRICED, {"predictor": "m0", "residual_of": "m1"}),
    "a group for each class": (BASE.assign(site=BASE["class"] + 70), {"group": "site", "folds": 2}),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "case", [pytest.param(case, marks=[pytest.mark.slow] * (case in SLOW)) for case in HARD]
)
def test_no_warning_and_no_nan(tmp_path, report_of, case):
    table, parameters = HARD[case]
    result = analysed(table, target="class", **parameters)
    result.save(tmp_path)
    for name in ("features.csv", "features_searched.csv"):
        features = pd.read_csv(tmp_path / name)
        assert len(features) == len(table)
        assert np.isfinite(features.astype(float)).all(axis=None)
    assert pd.DataFrame(result.results["evaluation"]).notna().all(axis=None)
    assert not re.search(r"\b(nan|inf)\b", report_of(result), re.IGNORECASE)


def test_categories_alone_are_learnt_from():
    result = analysed(categories_alone())
    assert result.results["recommended"] == "raw"
    assert score_of(result)["error"] == pytest.approx(0.15, abs=0.04)
    (colour, _) = result.results["explanation"]["columns"]
    assert (colour["column"], colour["highest"]) == ("colour", "red")


@pytest.mark.slow
def test_noise_is_called_noise_despite_a_saved_index(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 4)), columns=list("abcd"))
    noise.assign(kind=np.repeat(["x", "y"], 200)).reset_index().to_csv(
        tmp_path / "t.csv", index=False
    )
    done = featurebook("run", "t.csv", "--out", ".", "--repeats", 1, cwd=tmp_path)
    assert "is ‘kind’" in done.stdout
    assert "‘index’ is set aside (an identifier)" in done.stdout
    assert results_of(tmp_path)["recommended"] == "none"
    assert "Do not rely on it" in done.stdout and "Do not rely on it" in text_of(tmp_path)
    assert list(pd.read_csv(tmp_path / "features_searched.csv")) == [*"abcd", "kind"]


def test_penguins(on_penguins, tmp_path):
    on_penguins.save(tmp_path)
    features = pd.read_csv(tmp_path / "features.csv")
    assert len(features) == 344
    assert features.columns[-1] == "species"
    assert {"island=Dream", "sex_missing"} < set(features)
    assert features.notna().all(axis=None)


@pytest.mark.slow
def test_text_stays_text(awkward_run):
    page = page_of(awkward_run)
    text = text_of(awkward_run)
    names = ["<script>alert(1)</script>", "cost_$_per_$", "_x", "a*b*c {0}", "=größe", "<b>x</b>"]
    for name in [*names, "$a$ {0} & _b_.csv"]:
        assert name in text
    assert "<script" not in page
    assert "<b>x" not in page
    features = pd.read_csv(awkward_run / "features_searched.csv")
    assert set(features.kind) == {"'=1+1", "-1", "_a$b$", "<b>x</b>"}
    assert "'=größe" in features
    assert "private-folder" not in page + str(results_of(awkward_run))
