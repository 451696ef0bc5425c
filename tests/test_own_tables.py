"""Whole runs on tables that stretch the method."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import curved_table, featurebook, outputs_of, page_of, results_of, text_of

BASE = curved_table()
MEASURES = BASE.columns[:4]
LATE_CLASSES = [0] * 80 + [0, 1] * 100 + [2] * 20
HARD = {
    "two columns": (curved_table(columns=2), []),
    "500 columns": (curved_table(200, 500), []),
    "11 classes": (curved_table(600, classes=11), ["--scaler", "robust"]),
    "classes of one and two rows": (BASE.assign(**{"class": [7, 8, 8, *BASE["class"][3:]]}), []),
    "1% positives": (curved_table(4000).assign(**{"class": np.arange(4000) % 100 == 0}), []),
    "two-valued predictor": (BASE.assign(m0=BASE.m0 > 0) * 1, ["--predictor", "m0", "--degree", 5]),
    "collinear": (BASE.assign(m1=2 * BASE.m0 + 1), ["--predictor", "m0", "--residual-of", "m1"]),
    "tiny and huge": (BASE * [1e-9, 1e12, 1, 1e-9, 1], ["--scaler", "none", "--degree", 1]),
    "categories alone": (
        BASE.assign(**{name: pd.qcut(BASE[name], 3, list("abc")) for name in MEASURES}),
        [],
    ),
    "one column": (BASE[["m3", "class"]], []),
    "a class that arrives late": (
        BASE.assign(day=pd.date_range("2020", periods=300), **{"class": LATE_CLASSES}),
        [],
    ),
    "few rows": (BASE[:14], ["--degree", 10, "--folds", 2]),
}


def run(frame, folder, *arguments):
    frame.to_csv(folder / "table.csv", index=False)
    return featurebook("run", "table.csv", "--out", ".", "--repeats", 1, *arguments, cwd=folder)


@pytest.mark.parametrize("case", HARD)
def test_runs_without_warnings_or_nan(tmp_path, case):
    frame, arguments = HARD[case]
    run(frame, tmp_path, "--no-code", *arguments)
    for name in ("features.csv", "features_searched.csv"):
        features = pd.read_csv(tmp_path / name)
        assert len(features) == len(frame)
        assert np.isfinite(features.astype(float)).all(axis=None)
    assert not re.search(r"\b(nan|inf)\b", text_of(tmp_path), re.IGNORECASE)
    for notebook in tmp_path.glob("notebooks/*.ipynb"):
        assert [o.text for o in outputs_of(notebook) if o.get("name") == "stderr"] == []
    assert (tmp_path / "report.html").stat().st_size < 5e6


def test_noise_is_called_noise_despite_a_saved_index(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 4)), columns=MEASURES)
    done = run(noise.assign(kind=np.repeat(["a", "b"], 200)).reset_index(), tmp_path)
    assert "The class is ‘kind’" in done.stdout
    assert "‘index’ is set aside (an identifier)" in done.stdout
    results = results_of(tmp_path)
    assert results["recommended"] == "none"
    assert results["advice"].startswith("Do not rely")
    assert "no curve beats a flat line" in text_of(tmp_path)
    assert list(pd.read_csv(tmp_path / "features_searched.csv")) == [*MEASURES, "kind"]


def test_a_large_parquet_table_loses_no_row_to_a_gap(tmp_path):
    frame = curved_table(500_000).astype({"class": "Int64"})
    frame.loc[0, "m1"] = np.nan
    frame.loc[1, "class"] = pd.NA
    frame.to_parquet(tmp_path / "t.parquet")
    featurebook("run", "t.parquet", "--out", "out", "--repeats", 1, cwd=tmp_path)

    filled = frame.m1.fillna(frame.m1.drop(1).median())
    residual = filled - np.polyval(np.polyfit(frame.m0.drop(1), filled.drop(1), 2), frame.m0)
    features = pd.read_parquet(tmp_path / "out/features.parquet")
    assert_allclose(features.m1_residual, residual / residual.drop(1).std(ddof=0), atol=1e-9)
    assert np.flatnonzero(features.m1_missing).tolist() == [0]
    assert np.flatnonzero(features.isna().any(axis=1)).tolist() == [1]  # its class
    results = results_of(tmp_path / "out")
    assert results["data"]["unused_rows"] == {"no class": 1}
    assert results["scoring"]["rows"] == 50_000
    assert "stratified sample" in text_of(tmp_path / "out")


def test_penguins(penguins_run):
    features = pd.read_csv(penguins_run / "features.csv")
    assert len(features) == 344
    assert features.columns[-1] == "species"
    assert {"island=Dream", "sex_missing"} < set(features)
    assert features.notna().all(axis=None)
    assert not re.search(
        r"skewness|kurtosis|entropy|forge[dr]|default run\.", page_of(penguins_run)
    )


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


def test_a_results_report_has_no_code_and_does_not_point_at_any(awkward_run):
    chapters = page_of(awkward_run).partition("<footer")[0]  # the footer has the rerun command
    (formulas,) = re.findall("<pre.*?</pre>", chapters, re.DOTALL)
    assert "formula:" in formulas
    assert chapters.count("<figure") > 20
    text = re.sub(r"<style>.*?</style>|<[^>]*>", "", chapters, flags=re.DOTALL)
    assert len(text) > 10_000
    assert not re.search(r"Exercise|Solution|You will learn|\bcode\b|\bcells\b|by hand", text)
