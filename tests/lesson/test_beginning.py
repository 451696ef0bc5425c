"""From a parameters cell to a Run."""

import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from support import curved_table

from featurebook import InputError
from featurebook.lesson import Caption, Finding, begin

ROLES = {"predictor": "skewness", "residual_of": "kurtosis", "contrast_of": "entropy"}


def test_only_the_chapters_parameters_are_read_or_changed():
    namespace = {"data": "banknotes", "degree": "3", "folds": "my own", "seed": [1]}
    settings = begin(namespace, "degree").settings
    assert (settings.degree, settings.folds, settings.seed) == (3, 5, 0)
    assert namespace == {"data": "banknotes", "degree": 3, "folds": "my own", "seed": [1]}


@pytest.mark.parametrize(("data", "dropped"), [("banknotes", True), ("penguins", False)])
def test_setting_only_data_gives_the_commands_defaults(data, dropped):
    namespace = {"data": data, "target": "class", "drop_predictor": "auto"} | ROLES
    run = begin(namespace, "drop_predictor", *ROLES)
    assert run.settings == type(run.settings).from_values({"data": data})
    assert namespace["drop_predictor"] is dropped


def test_a_role_that_was_asked_for_must_exist():
    cells = ['# Parameters\npredictor = "skewness"']
    with pytest.raises(InputError, match="no column 'skewness'"):
        begin({"data": "penguins", "In": cells} | ROLES, *ROLES)


@pytest.mark.parametrize("name", ["degre", "Degree"])
def test_a_name_that_papermill_only_warns_of_is_refused(name):
    with pytest.raises(InputError, match="Did you mean 'degree'"):
        begin({"In": ["degree = 2", f"# Parameters\n{name} = 3"]})


def test_another_chapters_parameter_and_the_users_own_are_accepted():
    cells = ["%time 1", "mine = 1", "# Parameters\nmine = 2\nfolds = 3"]
    assert begin({"In": cells, "folds": 3}).settings.folds == 5


def test_jupyter_shows_one_sentence_in_a_notebooks_terms():
    with pytest.raises(InputError) as refusal:
        begin({"degree": 11}, "degree")
    expected = "`degree` must be a whole number from 1 to 10, not 11."
    assert refusal.value._render_traceback_() == [expected]


def test_a_changed_run_disowns_the_story(capsys):
    begin({"degree": 2}, "degree")
    assert capsys.readouterr().out == ""
    begin({"degree": 8}, "degree")
    assert "not the default run" in capsys.readouterr().out


def test_findings_are_escaped_merged_and_saved(run_on, tmp_path, capsys):
    run = run_on(curved_table())
    run.say(Finding(["<b>"], {"part": {"a": np.float64("nan"), "b": pd.Series({1: np.int8(2)})}}))
    run.say(Finding(numbers={"part": {"c": np.arange(2)}}))
    assert "&lt;b&gt;" in capsys.readouterr().out
    saved = json.loads((tmp_path / "results/part.json").read_text())
    assert saved == {"a": None, "b": {"1": 2}, "c": [0, 1]}


def test_categories_alone_borrow_the_banknotes_and_save_nothing(run_on, tmp_path):
    table = curved_table()
    words = table[["m0", "m1"]].gt(1).replace({True: "high", False: "low"})
    borrowed = run_on(words.assign(kind=table["class"]), degree=3).for_curves()
    assert borrowed.roles == tuple(ROLES.values())
    assert borrowed.settings.degree == 3
    borrowed.say(Finding(numbers={"part": 1}))
    plt.plot([1, 2])
    borrowed.show(Caption("figure", "Title"))
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


def test_statistics_come_from_a_fair_sample_and_figures_keep_a_rare_class(run_on):
    table = curved_table(150_000).assign(**{"class": np.arange(150_000) % 1000 == 0})
    table.loc[table["class"], ["m0", "m2"]] += 15  # the rare class makes the correlation
    run = run_on(table)
    fair = run.table()
    assert len(fair) == 100_000
    assert fair.m0.corr(fair.m2) == pytest.approx(table.m0.corr(table.m2), abs=0.03)
    assert run.thin(fair)["class"].value_counts().min() == 50


def test_rows_for_a_fit_have_no_gap_and_no_wild_value(run_on):
    table = curved_table()
    table.loc[0, "m0"] = np.nan
    table.loc[1, "m1"] = 54_321
    table.loc[2, "m2"] = np.nan
    rows = run_on(table).table(["m0", "m1"])
    assert rows.index[:2].tolist() == [1, 2]
    assert rows.m1.max() == pytest.approx(table.m1.drop([0, 1]).max())


def test_a_far_off_predictor_is_measured_from_nearby(run_on):
    table = curved_table()
    table["m0"] += 1.7e9
    x = run_on(table, predictor="m0").curve_table()["m0"]
    np.testing.assert_allclose(x, table.m0 - 1.7e9)


def test_figures_show_the_roles_and_the_columns_that_part_the_classes(run_on):
    table = curved_table(columns=12)
    table["m7"] += table["class"]
    shown = run_on(table).shown
    assert len(shown) == 5
    assert {"m0", "m1", "m11", "m7"} < set(shown)


def test_no_experiment_trains_on_one_class(run_on):
    table = curved_table().assign(day=pd.date_range("2020", periods=300))
    table.loc[:120, "class"] = 0
    run = run_on(table)
    rows = run.table(run.shown)
    splits = run.splits(rows)
    assert 0 < len(splits) < 5
    for train, test in splits:
        assert rows["class"].iloc[train].nunique() == 2
        assert train.max() < test.min()


def test_a_very_rare_class_still_gets_its_own_curves(run_on):
    table = curved_table(100_000).assign(**{"class": np.arange(100_000) % 10_000 == 7})
    run = run_on(table)
    assert run.for_curves() is run
    assert run.table(run.shown, most=2000)["class"].value_counts().tolist() == [2000, 5]
