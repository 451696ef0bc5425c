"""`featurebook apply`, on a model that was saved without a whole run."""

import re
import sys
from importlib.util import find_spec

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from support import execute, featurebook, need, snapshot

from featurebook import FeatureSearch, InputError
from featurebook.analysis.model import load
from featurebook.analysis.model.file import read_model, write_model
from featurebook.command import apply as apply_module
from featurebook.command.apply import apply
from featurebook.features.table_recipe import TableRecipe

RESULTS = ["probability_bad", "probability_good", "prediction"]


@pytest.fixture(scope="module")
def run(tmp_path_factory, loans, save_model):
    folder = tmp_path_factory.mktemp("run")
    save_model(folder, loans(), TableRecipe(), threshold=0.3)
    return folder


@pytest.fixture
def applied(run, tmp_path):
    def applied(table, run=run, **options):
        table.to_csv(tmp_path / "new.csv", index=False)
        lines = apply(run, str(tmp_path / "new.csv"), tmp_path / "out.csv", **options)
        return pd.read_csv(tmp_path / "out.csv", dtype={"customer_id": str}), " ".join(lines)

    return applied


def test_each_row_gets_its_identifier_probabilities_and_features(run, loans, applied, monkeypatch):
    monkeypatch.setattr(apply_module, "BLOCK_CELLS", 2000)  # several blocks
    rows = loans(300, seed=1)
    written, text = applied(rows.drop(columns="class").iloc[:, ::-1].assign(remark="new"))
    model = load(run)
    features = model.transform(rows)
    assert list(written) == ["customer_id", *RESULTS, *features]
    assert written["customer_id"].tolist() == rows["customer_id"].tolist()
    assert_allclose(written[RESULTS[:2]], model.predict_proba(rows), atol=1e-12)
    assert written["prediction"].tolist() == model.predict(rows).tolist()
    assert_allclose(written[features.columns], features, atol=1e-12)
    assert "error" not in text
    assert "drifted" not in text


@pytest.mark.parametrize("writer", ["to_parquet", "to_excel"])
def test_other_formats(run, loans, tmp_path, writer):
    rows = loans(30, seed=1)
    path = tmp_path / {"to_parquet": "new.parquet", "to_excel": "new.xlsx"}[writer]
    getattr(rows, writer)(path, index=False)
    apply(run, str(path), tmp_path / "a folder" / "out.parquet")
    written = pd.read_parquet(tmp_path / "a folder" / "out.parquet")
    assert written["customer_id"].tolist() == rows["customer_id"].tolist()
    assert_allclose(written[RESULTS[:2]], load(run).predict_proba(rows), atol=1e-12)


def test_a_single_row_with_no_identifier(run, loans, applied):
    rows = loans(30, seed=1)[:1].drop(columns="customer_id")
    written, text = applied(rows)
    assert_allclose(written[RESULTS[:2]], load(run).predict_proba(rows))
    assert "has no ‘customer_id’" in text
    assert "AUC" not in text


def test_the_scores_are_scikit_learns(loans, applied):
    rows = loans(300, seed=1)
    rows.loc[:1, "class"] = "ugly"
    rows.loc[2, "class"] = None
    written, text = applied(rows)
    is_bad = rows["class"][3:] == "bad"
    chance = written["probability_bad"][3:]
    flagged = written["prediction"][3:] == "bad"
    assert "leave out 2 rows of a class that the model does not have: ‘ugly’" in text
    assert f"On the 297 rows with a class, the error is {(flagged != is_bad).mean():.1%}" in text
    assert f"catches {(flagged & is_bad).sum()} of {is_bad.sum()} in" in text
    assert f"with {(flagged & ~is_bad).sum()} false alarms" in text
    assert f"log loss {metrics.log_loss(is_bad, chance):.4f}" in text
    assert f"AUC {metrics.roc_auc_score(is_bad, chance):.4f}" in text
    assert f"precision {metrics.average_precision_score(is_bad, chance):.4f}" in text


def test_scores_from_a_sample_say_so(loans, applied, monkeypatch):
    monkeypatch.setattr(apply_module, "SCORED_ROWS", 100)
    assert "On 100 of them, at random" in applied(loans(300, seed=1))[1]


def test_new_categories_and_drift_are_reported(loans, applied):
    rows = loans(300, seed=1)
    rows.loc[:2, "home"] = "castle"
    rows["income"] *= 3
    written, text = applied(rows)
    assert text.count("castle") == 1
    assert "‘income’ has drifted" in text
    assert text.count("drifted") == 1
    assert written.notna().all(axis=None)


def test_reasons_follow_the_prediction(run, loans, applied, monkeypatch):
    monkeypatch.setattr(apply_module, "BLOCK_CELLS", 2000)  # several blocks
    rows = loans(300, seed=1)
    written, _ = applied(rows, reasons=2)
    assert list(written)[1:6] == [*RESULTS, "reason_1", "reason_2"]
    assert written[["reason_1", "reason_2"]].equals(load(run).reasons(rows, 2))


def test_a_number_is_scored_and_the_runs_warning_repeated(loans, applied, save_model, tmp_path):
    save_model(tmp_path, loans(classes=()), warnings=["It is no better than guessing."])
    rows = loans(300, seed=1, classes=())
    rows.loc[:9, "class"] = None
    written, text = applied(rows, run=tmp_path)
    assert list(written)[:4] == ["customer_id", "prediction", "low", "high"]
    pair = rows["class"][10:], written["prediction"][10:]
    assert "On the 290 rows with a value" in text
    assert f"squared error is {metrics.root_mean_squared_error(*pair):.4g}" in text
    assert f"absolute error is {metrics.mean_absolute_error(*pair):.4g}" in text
    assert f"R² is {metrics.r2_score(*pair):.3f}" in text
    assert f"holds {(pair[0] - pair[1]).between(-20, 30).mean():.1%} of them" in text
    assert "The run warned: It is no better than guessing." in text


@pytest.mark.slow
def test_boosters_accept_the_outputs_names(loans, applied, save_model, tmp_path):
    need(find_spec("lightgbm") and find_spec("xgboost"), "LightGBM or XGBoost is not installed")
    import lightgbm
    import xgboost

    rows = loans(classes=("<bad>", 'good: "very"')).rename(columns={"age": "age [years], {then}"})
    rows["home"] = rows["home"].replace({"own": "own <5", "rent": "own_[5", "other": "own [5"})
    save_model(tmp_path, rows, FeatureSearch(3))
    features = applied(rows, run=tmp_path)[0].iloc[:, 4:]
    label = rows["class"] == "<bad>"
    fitted = lightgbm.LGBMClassifier(n_estimators=2, n_jobs=1, verbose=-1).fit(features, label)
    assert len(set(fitted.feature_name_)) == features.shape[1]
    fitted = xgboost.XGBClassifier(n_estimators=2, n_jobs=1).fit(features, label)
    assert list(fitted.feature_names_in_) == list(features)


def test_text_that_a_spreadsheet_would_run_stays_text(loans, applied, save_model, tmp_path):
    rows = loans(classes=("=bad", "@good")).rename(columns={"age": "=age"})
    rows["customer_id"] = "+c" + rows["customer_id"]
    save_model(tmp_path, rows)
    written, _ = applied(rows, run=tmp_path, reasons=3)
    texts = pd.Series([*written.select_dtypes("str").stack(), *written])
    assert {"'=bad", "'=age", "'" + rows["customer_id"][0]} <= set(texts)
    assert texts.str.startswith("'=age is ").any()
    assert not texts.str.match("[-=+@]").any()


def test_a_column_never_takes_the_name_of_a_result(loans, applied, save_model, tmp_path):
    rows = loans().rename(columns={"debt": "prediction"})
    save_model(tmp_path, rows)
    written, _ = applied(rows, run=tmp_path)
    assert set(written["prediction"]) == {"bad", "good"}
    assert_allclose(written["prediction_2"], rows["prediction"])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows.drop(columns=["age", "home"]), "needs 'age' and 'home'"),
        (lambda rows: rows.assign(debt="plenty"), "debt"),
        (lambda rows: rows[:0], "no rows"),
    ],
)
def test_a_table_that_cannot_be_used_leaves_no_file(loans, applied, tmp_path, spoil, message):
    with pytest.raises(InputError, match=message):
        applied(spoil(loans(30)))
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("training.csv", "already exists"),
        ("model.json", "already exists"),
        ("out.xlsx", "must end in"),
        ("training.csv/out.csv", "Cannot write"),
    ],
)
def test_no_file_is_overwritten(run, out, message):
    before = snapshot(run)
    with pytest.raises(InputError, match=message):
        apply(run, str(run / "training.csv"), run / out)
    assert snapshot(run) == before


def test_a_file_that_appears_meanwhile_is_kept(run, tmp_path, monkeypatch):
    def write_table(blocks, draft):
        draft.write_text("ours")
        (tmp_path / "out.csv").write_text("theirs")

    monkeypatch.setattr(apply_module, "write_table", write_table)
    with pytest.raises(InputError, match="Cannot write"):
        apply(run, str(run / "training.csv"), tmp_path / "out.csv")
    assert snapshot(tmp_path) == {tmp_path / "out.csv": b"theirs"}


@pytest.mark.slow
def test_through_the_command(run, tmp_path):
    line = ["apply", run, run / "training.csv", "--out", tmp_path / "out.csv"]
    assert "On the 600 rows with a class" in featurebook(*line).stdout
    assert len(pd.read_csv(tmp_path / "out.csv")) == 600
    assert "already exists" in featurebook(*line, status=2).stderr


@pytest.mark.slow
def test_it_waits_for_no_slow_import(run, tmp_path):
    line = ["apply", run, run / "training.csv", "--reasons", "1", "--out", tmp_path / "out.csv"]
    imports = execute([sys.executable, "-X", "importtime", "-m", "featurebook", *line]).stderr
    imported = set(re.findall(r"\| +(\w+)", imports))
    assert "pandas" in imported
    assert not {"sklearn", "scipy", "matplotlib", "sqlglot"} & imported


@pytest.mark.parametrize("part", ["schema", "linear"])
@pytest.mark.parametrize("table", ["training.csv", "absent.csv"])
def test_a_damaged_model_is_reported_whatever_the_table(run, tmp_path, part, table):
    _, values = read_model(run / "model.json")
    del values[part]
    write_model(values, tmp_path / "damaged.json")
    with pytest.raises(InputError, match=f"damaged or was edited: '{part}' is missing"):
        apply(tmp_path / "damaged.json", str(run / table), tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()
