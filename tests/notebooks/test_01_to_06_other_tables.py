"""Chapters 1 to 6 run without a warning on tables that are nothing like the banknotes."""

import numpy as np
import pytest
from lessons import FULL_RUN_ONLY, chapter, exercises_of
from support import curved_table

pytestmark = pytest.mark.slow

NAMES = ["<script>alert(1)</script>", "cost_$_per_$", "_x", "a*b*c {0}", "=größe", "self"]
OTHER_PARAMETERS = {"degree": 3, "scaler": "minmax", "drop_predictor": False, "folds": 2, "seed": 1}


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Large, with gaps, ties, wild sizes, a category, many classes and names like markup."""
    table = curved_table(5000, columns=6, classes=12)
    table["m0"] += 1.7e9
    table["m1"] *= 1e7
    table["m2"] = table["m2"].round()
    table.loc[::7, "m1"] = np.nan
    table.loc[::2, "m3"] = np.nan
    table["class"] = table["class"].map("_a${}$".format)
    table.columns = [*NAMES, "class"]
    path = tmp_path_factory.mktemp("awkward") / "awkward.csv"
    table.assign(region=["north", "south"] * 2500).to_csv(path, index=False)
    return str(path)


@FULL_RUN_ONLY
@pytest.mark.parametrize("number", range(1, 7))
def test_a_chapter_runs_on_an_awkward_table_with_other_parameters(awkward, number):
    done = chapter(number, data=awkward, **OTHER_PARAMETERS)
    assert set(done.table.columns) < {*NAMES, "class"}
    assert len(done.figures) == len(chapter(number).figures)


@pytest.mark.parametrize("number", range(1, 7))
def test_the_solutions_hold_on_the_penguins(number):
    done = chapter(number, data="penguins")
    assert done.target == "species"
    for exercise, _ in enumerate(exercises_of(done.path), 1):
        done.solve(exercise)


def test_the_scaler_changes_the_features_that_chapter_5_shows(awkward):
    features = chapter(5, data=awkward, **OTHER_PARAMETERS).features
    np.testing.assert_allclose(features.min(), 0, atol=1e-12)
    np.testing.assert_allclose(features.max(), 1)
