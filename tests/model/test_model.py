"""Saving, loading and checking `model.json`."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import ROOT

from featurebook import FeatureSearch, InputError, load, read_table
from featurebook.features import model_file
from featurebook.features.preparation import PrepareColumns
from featurebook.features.table_recipe import TableRecipe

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
    _, expected = save_model(tmp_path, loans(classes=classes), kind())
    model = load(tmp_path)
    assert model.classes_.tolist() == list(classes)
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


def test_below_the_threshold_the_likeliest_other_class_wins(tmp_path, loans, save_model):
    save_model(tmp_path, loans(classes=["a", "b", "c"]), PrepareColumns(), threshold=0.7)
    chances = np.array([[0.7, 0.2, 0.1], [0.6, 0.1, 0.3], [0.1, 0.5, 0.4]])
    assert load(tmp_path).decide(chances).tolist() == [0, 2, 1]


def test_a_missing_column_is_named(saved, loans):
    with pytest.raises(InputError, match="needs 'debt'"):
        load(saved).predict(loans().drop(columns="debt"))


@pytest.mark.parametrize("name", ["model-1", "model-1-recipe", "model-1-prepared"])
def test_version_1_still_gives_its_predictions(name):
    model = load(STORED / f"{name}.json")
    rows = read_table(STORED / "model-1-rows.csv")
    expected = pd.read_csv(STORED / f"{name}-predictions.csv")
    assert_allclose(model.predict_proba(rows), expected.filter(like="probability_"), atol=1e-9)
    assert model.predict(rows).tolist() == expected["prediction"].tolist()
    features = model.transform(rows)
    assert_allclose(features, expected[features.columns], atol=1e-9)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "not valid JSON"),
        (lambda text: "", "not valid JSON"),
        (lambda text: "[" * 100_000, "not valid JSON"),
        (lambda text: "[1, 2]", "does not say that it is a featurebook model"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer .* Upgrade"),
        (lambda text: text.replace('"version": 1', '"version": "1"'), "version is not valid"),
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
        lambda model: model.update(threshold=7),
        lambda model: model.update(positive="ugly"),
        lambda model: model["classes"].append("ugly"),
        lambda model: model["logistic"]["weights"][0].pop(),
        lambda model: model["logistic"].update(centres=[0]),
        lambda model: model["logistic"].update(intercepts=[None]),
        lambda model: model["features"].update(kind="pickle"),
        lambda model: model["features"]["names"].reverse(),
        lambda model: model["features"]["fit"]["preparation"]["rules"].pop(),
        lambda model: model["features"]["fit"]["recipe"]["curve"].update(terms=[[5]]),
        lambda model: model["training"][0].update(name="other"),
    ],
)
def test_parts_that_disagree_are_refused_despite_their_checksum(saved, tmp_path, spoil):
    values = model_file.read_model(saved / "model.json")
    spoil(values)
    model_file.write_model(values, tmp_path / "model.json")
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
