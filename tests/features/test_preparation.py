"""Categories, gaps and wild values."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator
from support import curved_table

from featurebook import InputError, RegressionFeatures
from featurebook.features.encodings.levels import MAX_LEVELS
from featurebook.features.preparation import PrepareColumns
from featurebook.features.table_recipe import TableRecipe
from featurebook.features.target import Numbers
from featurebook.formulas.compute import compute
from featurebook.formulas.saving import formulas_as_values, formulas_from_values


@pytest.fixture
def mixed():
    X = curved_table()
    y = X.pop("class")
    X["m2"] = X.m2.where(X.index % 10 > 0)
    X["colour"] = pd.Categorical(np.resize(["red", "green", "blue", None], len(X)))
    X["smoker"] = np.resize(["no", "no", "yes"], len(X))
    X["paid"] = X.m0 > 0
    return X, y


def prepared(values):
    return PrepareColumns().fit_transform(pd.DataFrame({"x": values}))


@pytest.mark.parametrize("kind", [PrepareColumns, TableRecipe])
def test_estimator_checks(kind):
    checks = check_estimator(kind(), on_fail=None, on_skip=None)
    assert [check["check_name"] for check in checks if check["status"] == "failed"] == []
    assert sum(check["status"] == "passed" for check in checks) > 30


def test_a_clean_table_passes_through(banknotes):
    assert_frame_equal(PrepareColumns().fit_transform(banknotes[0]), banknotes[0], check_exact=True)


def test_held_out_rows_are_filled_and_encoded_as_scikit_learn_would(mixed):
    train, test = mixed[0][:200], mixed[0][200:]
    preparation = PrepareColumns().fit(train)
    found = preparation.transform(test)
    imputer = SimpleImputer(strategy="median", add_indicator=True).fit(train[["m2"]])
    assert_allclose(found[["m2", "m2_missing"]], imputer.transform(test[["m2"]]))
    encoder = OneHotEncoder(sparse_output=False).fit(train[["colour"]])
    assert_allclose(found.filter(like="colour"), encoder.transform(test[["colour"]]))
    assert list(found)[5:] == [
        *["colour=blue", "colour=green", "colour=red", "colour_missing"],
        *["smoker=yes", "paid"],
    ]


def test_each_column_says_what_it_is(mixed):
    X, _ = mixed
    formulas = PrepareColumns().fit(X).formulas_
    said = {item.name: (item.source, item.kind, item.words, item.opposite) for item in formulas}
    assert said["m2"] == ("m2", "number", "m2", "")
    assert said["m2_missing"] == ("m2", "flag", "m2 is missing", "m2 is known")
    assert said["colour=red"] == ("colour", "flag", "colour is red", "colour is not red")
    assert said["smoker=yes"] == ("smoker", "flag", "smoker is yes", "smoker is no")
    assert said["paid"] == ("paid", "flag", "paid is 1", "paid is 0")
    plain = compute([item.plain for item in formulas], X)
    assert_allclose(plain, PrepareColumns().fit_transform(X))


def test_with_gaps_the_opposite_of_one_level_is_not_the_other():
    flag, _ = PrepareColumns().fit(pd.DataFrame({"plan": ["no", "no", "yes", None]})).formulas_
    assert flag.opposite == "plan is not yes"


def test_rare_and_unseen_levels_share_a_column():
    train = pd.DataFrame({"town": ["a"] * 5 + ["b"] * 5 + ["c"] * 4 + ["d"]})
    found = PrepareColumns().fit(train).transform(pd.DataFrame({"town": ["b", "c", "new", None]}))
    assert list(found) == ["town=a", "town=b", "town_other"]
    assert found.to_numpy().tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 1], [0, 0, 0]]


def test_levels_that_only_the_dtype_lists_are_not_learned():
    column = pd.Series(["a", "b", "c"] * 5 + ["held out"] * 5, dtype="category")
    assert list(prepared(column[:15])) == ["x=a", "x=b", "x=c"]


def test_without_a_target_thousands_of_levels_keep_the_commonest():
    found = prepared([f"level {i}" for i in range(3000)] * 5 + ["level 2999"])
    assert found.shape[1] == MAX_LEVELS + 1
    assert "x=level 2999" in found
    assert (found.sum(axis="columns") == 1).all()


def test_a_level_is_the_same_as_a_whole_number_or_a_float():
    preparation = PrepareColumns().fit(pd.DataFrame({"x": pd.Categorical([1, 1, 2])}))
    found = preparation.transform(pd.DataFrame({"x": [2.0, np.nan, 1.0]}))
    assert found["x=2"].tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    "values",
    [
        pd.array([1, None, 3], dtype="Int64"),
        pd.array([True, None, False], dtype="boolean"),
        [1.0, np.inf, 3.0],
        [np.nan] * 3,
        pd.array([None] * 3, dtype="str"),
        [True, None, False],
    ],
)
def test_every_kind_of_gap_is_filled_and_flagged(values):
    found = prepared(values)
    assert np.isfinite(found).all(axis=None)
    assert found["x_missing"][1] == 1


def test_a_gap_that_training_never_saw_is_filled():
    preparation = PrepareColumns().fit(pd.DataFrame({"x": [1.0, 2, 6]}))
    assert preparation.transform(pd.DataFrame({"x": [np.nan]})).to_numpy().tolist() == [[2]]


def test_a_new_name_never_collides():
    found = PrepareColumns().fit_transform(pd.DataFrame({"x": [1, None], "x_missing": [5, 6]}))
    assert list(found) == ["x", "x_missing_2", "x_missing"]


def test_names_are_those_that_boosters_accept():
    X = pd.DataFrame({"cost [$]": range(15), "age": ["<18", "a,b", "a:b"] * 5})
    names = list(PrepareColumns().fit_transform(X))
    assert names == ["cost _$_", "age=_18", "age=a_b", "age=a_b_2"]


def test_a_pipeline_can_name_the_columns_of_an_array(mixed):
    X, y = mixed[0].iloc[:, :4], mixed[1]
    names = TableRecipe().fit(X.to_numpy(), y).get_feature_names_out(list(X))
    assert list(names) == list(TableRecipe().fit_transform(X, y))


def test_later_rows_may_be_all_gaps_of_any_dtype(mixed):
    X = mixed[0].assign(when=pd.date_range("2024-01-01", periods=300, freq="5h"))
    preparation = PrepareColumns().fit(X)
    expected = preparation.transform(X.reindex([-1]))
    for gap in (None, np.nan):
        later = pd.DataFrame({name: [gap] for name in X}, index=[-1])
        assert_frame_equal(preparation.transform(later), expected)
        assert later.dtypes.nunique() == 1


@pytest.mark.parametrize("rows", [12, 300])
@pytest.mark.parametrize("wild", [1e3, -1e37])
def test_a_wild_value_becomes_the_nearest_ordinary_one(rows, wild):
    ordinary = np.random.default_rng(0).normal(size=rows)
    nearest = ordinary.max() if wild > 0 else ordinary.min()
    assert prepared([*ordinary, wild])["x"].tolist() == [*ordinary, nearest]
    unseen = PrepareColumns().fit(ordinary[:, None]).transform([[wild], [2 * nearest]])
    assert unseen.ravel().tolist() == [nearest, 2 * nearest]


def test_a_long_tail_and_a_rare_flag_are_not_wild():
    skewed = np.random.default_rng(0).lognormal(sigma=1.5, size=5000)
    rare = [0.0] * 999 + [1.0]
    assert prepared(skewed)["x"].tolist() == skewed.tolist()
    assert prepared(rare)["x"].tolist() == rare


def test_unusable_columns_are_named():
    with pytest.raises(InputError, match="'x' holds durations"):
        prepared(pd.to_timedelta([1, 2, 3], unit="h"))
    dates = pd.DataFrame({"x": pd.date_range("2020-01-01", periods=3)})
    with pytest.raises(InputError, match="'x' must hold dates"):
        PrepareColumns().fit(dates).transform(dates.astype(str))
    with pytest.raises(InputError, match="3 rows but times has 2"):
        PrepareColumns().fit(dates, times=[1, 2])
    preparation = PrepareColumns().fit(pd.DataFrame({"x": [1, 2]}))
    with pytest.raises(InputError, match="'x' must hold numbers"):
        preparation.transform(pd.DataFrame({"x": ["one"]}))


def test_on_a_clean_table_the_table_recipe_is_the_plain_one(banknotes):
    expected = RegressionFeatures(drop_predictor=True).fit_transform(*banknotes)
    assert_frame_equal(TableRecipe(drop_predictor=True).fit_transform(*banknotes), expected)


@pytest.mark.parametrize("roles", [("auto",) * 3, ("m0", "m3", "m3"), ("m0", "twice", "m3")])
def test_the_table_recipes_formulas_are_the_plain_recipe_for_many_classes(roles):
    X = curved_table(classes=4).assign(twice=lambda table: 2 * table.m0 + 1)
    y = X.pop("class")
    expected = RegressionFeatures(*roles, degree=3, scaler="minmax").fit_transform(X, y)
    assert_frame_equal(TableRecipe(*roles, 3, "minmax").fit_transform(X, y), expected, atol=1e-9)


def test_a_numeric_target_gets_a_residual_only_if_it_is_named(mixed):
    X = mixed[0]
    y = Numbers(X.pop("m3").to_numpy())
    prepared = PrepareColumns().fit_transform(X)
    assert_frame_equal(TableRecipe().fit_transform(X, y), prepared / prepared.std(ddof=0))

    named = TableRecipe("m0", "m1", "auto", scaler="none").fit_transform(X, y)
    assert list(named) == [name.replace("m1", "m1_residual") for name in prepared]
    assert_allclose(named["m1_residual"], X.m1 - np.polyval(np.polyfit(X.m0, X.m1, 2), X.m0))


def test_the_table_recipe_uses_every_row_and_column(mixed):
    recipe = TableRecipe()
    features = recipe.fit_transform(*mixed)
    assert list(features)[:5] == ["m0", "m1_residual", "m2", "m2_missing", "m3_contrast"]
    assert_allclose(features.std(ddof=0, skipna=False), np.ones(11))
    assert_frame_equal(recipe.transform(mixed[0]), features)


def test_the_table_recipe_steps_aside_for_categories_alone(mixed):
    X, y = mixed
    recipe = TableRecipe(scaler="minmax", drop_predictor=True).fit(X[["colour", "m0"]], y)
    assert recipe.predictor_ is None
    assert recipe.get_feature_names_out()[-2:].tolist() == ["colour_missing", "m0"]


@pytest.mark.parametrize("column", ["m0", "m1", "m3"])
def test_one_wild_value_does_not_decide_a_scale(mixed, column):
    X, y = mixed
    expected = TableRecipe().fit(X, y).scale_
    X.loc[5, column] = 1e9
    # The row still counts, at the edge of its column. Untamed, it would multiply a scale by 1e7.
    assert (TableRecipe().fit(X, y).scale_ < 2 * expected).all()


@pytest.mark.parametrize("columns", [slice(None), slice("colour", None)])
@pytest.mark.parametrize("transformer", [PrepareColumns(), TableRecipe(scaler="robust")])
def test_a_fit_survives_json(mixed, transformer, columns):
    X, y = mixed[0].loc[:, columns], mixed[1]
    text = json.dumps(formulas_as_values(transformer.fit(X, y).formulas_), allow_nan=False)
    restored = formulas_from_values(json.loads(text), transformer.kinds_)
    found = compute([formula.expression for formula in restored], X)
    assert found.tolist() == transformer.transform(X).to_numpy().tolist()
