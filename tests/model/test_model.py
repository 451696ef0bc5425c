"""Saving, loading and checking `model.json`."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import ROOT

from featurebook import FeatureSearch, InputError, read_table
from featurebook.analysis.model import ClassOutcome, load
from featurebook.analysis.model import file as model_file
from featurebook.features.preparation import PrepareColumns
from featurebook.features.table_recipe import TableRecipe
from featurebook.tables.new_rows import from_frame

STORED = ROOT / "tests/stored"


@pytest.fixture(scope="module")
def saved(tmp_path_factory, loans, save_model):
    folder = tmp_path_factory.mktemp("model")
    save_model(folder, loans(), TableRecipe(), threshold=0.2)
    return folder


@pytest.mark.parametrize("classes", [("bad", "good"), (3, 10, 200)])
@pytest.mark.parametrize("kind", [PrepareColumns, TableRecipe, FeatureSearch])
def test_a_loaded_model_gives_scikit_learns_probabilities(
    tmp_path, loans, save_model, kind, classes
):
    expected = save_model(tmp_path, loans(classes=classes), kind())
    model = load(tmp_path)
    assert model.classes_.tolist() == list(classes)
    assert_allclose(model.predict_proba(tmp_path / "training.csv"), expected, atol=1e-12)
    for read in (pd.read_csv, read_table):
        rows = read(tmp_path / "training.csv").drop(columns=["class", "customer_id"])
        assert_allclose(model.predict_proba(rows.iloc[:, ::-1]), expected, atol=1e-12)


def test_a_row_does_not_depend_on_its_neighbours(saved, loans):
    model, rows = load(saved), loans(40, seed=1)
    together = model.transform(rows)
    for row in range(5):
        pd.testing.assert_frame_equal(model.transform(rows.iloc[[row]]), together.iloc[[row]])


def test_the_threshold_decides(saved, loans):
    model, rows = load(saved / "model.json"), loans(seed=1)
    chance = model.predict_proba(rows)[:, 0]
    assert ((chance > 0.2) & (chance < 0.5)).any()
    assert model.predict(rows).tolist() == np.where(chance >= 0.2, "bad", "good").tolist()


def test_below_the_threshold_the_likeliest_other_class_wins():
    chances = np.array([[0.7, 0.2, 0.1], [0.6, 0.1, 0.3], [0.1, 0.5, 0.4]])
    results = ClassOutcome(list("abc"), "a", 0.69).results(np.log(chances))
    assert results["prediction"].tolist() == ["a", "c", "b"]
    at_the_threshold = ClassOutcome(list("ab"), "b", 0.5).results(np.zeros((1, 1)))
    assert at_the_threshold["prediction"].tolist() == ["b"]


@pytest.mark.parametrize("logarithm", [False, True])
def test_a_number_comes_with_its_range(tmp_path, loans, save_model, logarithm):
    rows = loans(classes=())
    scores = save_model(tmp_path, rows, logarithm=logarithm)
    expected = np.column_stack([scores, scores - 20, scores + 30])
    if logarithm:
        assert (scores > 4.5).any() and (scores < 4.5).any()
        expected = np.outer(1.1 * np.exp(scores.clip(max=4.5)), [1, 0.5, 2])
    model = load(tmp_path)
    assert_allclose(model.results(rows)[["prediction", "low", "high"]], expected)
    assert_allclose(model.predict(rows), expected[:, 0])
    with pytest.raises(AttributeError, match="predicts a number"):
        model.predict_proba(rows)


@pytest.mark.parametrize("method", ["predict", "predict_proba", "transform", "reasons"])
def test_an_unknown_level_is_a_warning_at_the_callers_line(saved, loans, method):
    rows = loans(40, seed=1).set_axis([7] * 40)
    rows.iloc[0, rows.columns.get_loc("home")] = "castle"
    with pytest.warns(UserWarning, match="castle") as caught:
        assert len(getattr(load(saved), method)(rows)) == 40
    assert [warning.filename for warning in caught] == [__file__]


def test_a_category_that_is_mostly_unknown_is_refused(saved, loans):
    with pytest.raises(InputError, match="home"):
        load(saved).predict(loans(40).assign(home="castle"))


def test_a_model_with_no_features_gives_the_training_shares(saved, loans, tmp_path):
    none = {"formulas": [], "centres": np.ones(0), "scales": np.ones(0), "weights": np.ones((1, 0))}
    replace(load(saved), **none, intercepts=np.log([3])).save(tmp_path / "model.json")
    assert_allclose(load(tmp_path).predict_proba(loans(2)), [[0.25, 0.75]] * 2)
    assert load(tmp_path).reasons(loans(2)).isna().all(axis=None)


def test_a_missing_column_is_named(saved, loans):
    with pytest.raises(InputError, match="needs 'debt'"):
        load(saved).predict(loans().drop(columns="debt"))


@pytest.mark.filterwarnings("ignore::UserWarning")  # of the unknown levels
@pytest.mark.parametrize("name", sorted(path.stem for path in STORED.glob("model-*.json")))
def test_a_stored_model_still_gives_its_predictions(name):
    model = load(STORED / f"{name}.json")
    rows = read_table(STORED / f"{name[:7]}{'-shops' * ('shops' in name)}-rows.csv")
    expected = pd.read_csv(STORED / f"{name}-predictions.csv")
    output = model.results(rows).join(model.transform(rows))
    expected = expected.drop(columns=model.schema.identifiers)
    expected = expected.astype(output.dtypes)
    pd.testing.assert_frame_equal(output, expected, rtol=1e-9, atol=1e-9)


def test_version_1_still_notices_drift(loans):
    model, rows = load(STORED / "model-1.json"), loans(300, seed=1)
    assert model.changes(from_frame(rows, model.schema).inputs) == []
    rows = rows.assign(debt=rows["debt"] + 3, home="own", applied=rows["applied"].str[:10])
    drifted = model.changes(from_frame(rows, model.schema).inputs)
    assert [line.split()[0] for line in drifted] == ["‘hour(applied)’", "‘debt’", "‘home’"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "not valid JSON"),
        (lambda text: "", "not valid JSON"),
        (lambda text: "[" * 100_000, "not valid JSON"),
        (lambda text: "[1, 2]", "does not say that it is a featurebook model"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "newer .* Upgrade"),
        (lambda text: text.replace('"version": 2', '"version": "2"'), "version is not valid"),
        (lambda text: text.replace('"threshold": 0.2', '"threshold": 0.3'), "checksum"),
        (lambda text: text.replace('"weights"', '"weight"'), "checksum"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(saved, tmp_path, spoil, message):
    (tmp_path / "model.json").write_text(spoil((saved / "model.json").read_text()))
    with pytest.raises(InputError, match=message):
        load(tmp_path)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda model: model.pop("schema"),
        lambda model: model["outcome"].update(threshold=7),
        lambda model: model["outcome"].update(positive="ugly"),
        lambda model: model["outcome"]["classes"].append("ugly"),
        lambda model: model["linear"]["weights"][0].pop(),
        lambda model: model["linear"].update(centres=[0]),
        lambda model: model["linear"].update(intercepts=[None]),
        lambda model: model["features"]["outputs"].pop(),
        lambda model: model["features"]["outputs"][0].update(formula="salary"),
        lambda model: model["features"]["outputs"][0].update(formula="home * 2"),
        lambda model: model["features"]["outputs"][0].update(formula="print('run')"),
        lambda model: model["features"]["outputs"][0].update(formula="income"),  # it has gaps
        lambda model: model["features"]["steps"].append({"name": "a", "formula": "a + 1"}),
        lambda model: model["typical"].update(age="old"),
        lambda model: model["training"][0].update(name="other"),
    ],
)
def test_parts_that_disagree_are_refused_despite_their_checksum(saved, tmp_path, spoil):
    _, values = model_file.read_model(saved / "model.json")
    spoil(values)
    model_file.write_model(values, tmp_path / "model.json")
    with pytest.raises(InputError, match="is damaged"):
        load(tmp_path)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda features: features.update(kind="pickle"),
        lambda features: features["names"].pop(),
        lambda features: features["fit"]["preparation"]["rules"].pop(),
        lambda features: features["fit"]["recipe"]["curve"].update(terms=[[], [5], [5, 5]]),
    ],
)
def test_so_are_those_of_version_1(tmp_path, spoil):
    document = json.loads((STORED / "model-1-recipe.json").read_bytes())
    spoil(document["model"]["features"])
    document["sha256"] = model_file.checksum(document["model"])
    (tmp_path / "model.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="is damaged"):
        load(tmp_path)


def test_spacing_and_the_order_of_keys_do_not_matter(saved, tmp_path, loans):
    document = json.loads((saved / "model.json").read_bytes())
    (tmp_path / "model.json").write_text(json.dumps(document, sort_keys=True))
    assert_allclose(load(tmp_path).predict_proba(loans()), load(saved).predict_proba(loans()))


def test_a_folder_with_no_model(tmp_path):
    with pytest.raises(InputError, match=r"There is no .*model\.json"):
        load(tmp_path)


def test_a_huge_file_is_refused_unread(saved, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="too large"):
        load(saved)
