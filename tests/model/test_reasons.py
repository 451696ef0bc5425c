"""Contributions add up to the score, and reasons say the largest of them truly."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit, softmax

from featurebook import FeatureSearch, InputError
from featurebook.analysis.model import ClassOutcome, load
from featurebook.analysis.model.contributions import one_row
from featurebook.formulas.parse import parse
from featurebook.formulas.tree import Formula

KINDS = {"applied": "date", "home": "text", "smoker": "text"} | dict.fromkeys(
    ["income", "age", "debt"], "number"
)
TYPICAL = {"applied": "2024-06-01", "income": 20.0, "age": 50.0, "debt": 20.0}
TYPICAL |= {"home": "own", "smoker": "no"}


@pytest.fixture(scope="module")
def model_of(tmp_path_factory, loans, save_model):
    """A model whose log odds of "bad" are the sum of these formulas."""
    folder = tmp_path_factory.mktemp("model")
    save_model(folder, loans())
    base = load(folder)

    def make(*texts):
        ones = np.ones(len(texts))
        formulas = [Formula(text, parse(text, KINDS), text) for text in texts]
        linear = {
            "centres": 0 * ones,
            "scales": ones,
            "weights": -ones[None],
            "intercepts": ones[:1],
        }
        return replace(base, formulas=formulas, **linear, typical=TYPICAL)

    return make


def row(**values):
    return pd.DataFrame([TYPICAL | values], index=["mine"])


@pytest.mark.parametrize("classes", [("bad", "good"), (3, 10, 200), ()])
def test_contributions_add_up_to_the_score(tmp_path, loans, save_model, classes):
    texts = ["fill(debt / income, 1) * (home == 'own')", "hour(applied) > 8 and age > 40"]
    more = [Formula(f"own_{n}", parse(text, KINDS), "") for n, text in enumerate(texts)]
    rows = loans(classes=classes)
    expected = save_model(tmp_path, rows, FeatureSearch(3), more)
    model = load(tmp_path)
    contributions = model.contributions(rows)
    assert list(contributions) == [*rows.columns[1:-1], "baseline"]
    if not classes:
        assert_allclose(contributions.sum(axis=1), expected)
    elif len(classes) == 2:
        assert_allclose(contributions.sum(axis=1), -logit(expected[:, 1]), atol=1e-6)
        assert_allclose(model.contributions(rows, of="good"), -contributions)
    else:
        scores = pd.DataFrame({c: model.contributions(rows, of=c).sum(axis=1) for c in classes})
        assert_allclose(softmax(scores, axis=1), expected, atol=1e-12)
        predicted = scores.to_numpy()[rows.index, scores.columns.get_indexer(model.predict(rows))]
        assert_allclose(contributions.sum(axis=1), predicted)


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("debt - income", {"debt": 30, "income": 25}, {"debt": 10, "income": -5}),
        ("debt / income", {"debt": 80, "income": 40}, {"debt": 2.25, "income": -1.25}),
        ("age > 60 and smoker == 'no'", {"age": 70}, {"age": 1}),
        (
            "3 * (age > 60 and debt > 25 and home == 'rent')",
            {"age": 70, "debt": 30, "home": "rent", "income": 5},
            {"age": 1, "debt": 1, "home": 1},
        ),
        ("age > 60 and debt > 25", {"age": 70}, {}),
        ("home == 'rent' and age < 60", {"home": "rent", "age": 70}, {"home": 0.5, "age": -0.5}),
    ],
)
def test_a_feature_of_several_columns_is_shared_by_what_each_did(model_of, text, values, expected):
    parts = model_of(text).contributions(row(**values)).drop(columns="baseline").loc["mine"]
    assert parts[parts != 0].to_dict() == pytest.approx(expected)


def test_reasons_give_the_rows_value_and_the_direction_largest_first(model_of):
    model = model_of(
        "debt / 10",
        "debt > 25",
        "-5 * (home == 'rent')",
        "2 * missing(income)",
        "month(applied) / 9",
    )
    rows = row(debt=30.123456789, home="rent", income=None, applied="2024-03-05 00:00:00")
    assert model.reasons(rows, 5).loc["mine"].fillna("").tolist() == [
        "home is rent: points away from class = bad",
        "debt is 30.1235 (typically 20): points to class = bad",
        "income is missing: points to class = bad",
        "applied is 2024-03-05: points to class = bad",
        "",
    ]
    caught = replace(model, outcome=ClassOutcome(("bad", "good"), "good", 0.5))
    assert caught.reasons(rows, 1).iloc[0, 0] == "home is rent: points to class = good"


def test_a_texts_reason_names_the_word_that_did_most(model_of):
    flags = [f"contains(home, '{word}')" for word in ("big", "old", "new")]
    model = replace(model_of(*flags, "home == 'a boat'"), weights=np.array([[-1, -4, 9, 1]]))
    homes = ["big old house", "big flat", "old is new", "a boat", "own"]
    inputs = one_row(model.schema, TYPICAL).iloc[[0] * 5].assign(home=homes)
    assert model.reasons_of(inputs, 1)["reason_1"].fillna("").tolist() == [
        "home contains 'old': points to class = bad",
        "home contains 'big': points to class = bad",
        "home contains 'new': points away from class = bad",
        "home is a boat: points away from class = bad",
        "",
    ]


def test_the_days_between_two_dates_are_one_reason_however_late_both_are(tmp_path, save_model):
    random = np.random.default_rng(0)
    sent = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(300, size=301), "D")
    days = random.integers(1, 10, size=301)
    table = pd.DataFrame({"sent": sent, "came": sent + pd.to_timedelta(days, "D")})
    table["cost"] = 5 * days + random.normal(size=301)
    scores = save_model(tmp_path, table, target="cost", time="none")
    model = load(tmp_path)
    assert_allclose(model.contributions(table).sum(axis=1), scores)
    later = pd.DataFrame({"sent": ["2031-05-01"], "came": ["2031-05-10"]})
    expected = f"days_between(sent, came) is 9 (typically {np.median(days):.0f}): raises cost"
    assert model.reasons(later, 1).iloc[0, 0] == expected


def test_a_numbers_reasons_match_its_contributions(tmp_path, loans, save_model):
    rows = loans(classes=()).rename(columns={"class": "loss"})
    save_model(tmp_path, rows, target="loss")
    model = load(tmp_path)
    parts = model.contributions(rows).drop(columns="baseline")
    for label, reason in model.reasons(rows, 1)["reason_1"].items():
        column = parts.loc[label].abs().idxmax()
        assert reason.startswith(f"{column} is ")
        assert reason.endswith("raises loss" if parts.loc[label, column] > 0 else "lowers loss")


def test_an_impossible_request_is_refused(model_of):
    with pytest.raises(InputError, match="from 0 to 20"):
        model_of("age").reasons(row(), 10**9)
    with pytest.raises(InputError, match="'bad', 'good'"):
        model_of("age").contributions(row(), of="ugly")
