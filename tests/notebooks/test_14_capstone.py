"""The capstone's worked example, and the project as a learner would run it on other tables."""

import numpy as np
import pandas as pd
import pytest
from lessons import cells_of, chapter
from scoreboards import verdicts
from sklearn.metrics import root_mean_squared_error

pytestmark = pytest.mark.slow


@pytest.fixture
def c():
    return chapter(14)


@pytest.fixture(scope="module")
def visits(tmp_path_factory):
    """Four visits by each of 100 customers, whose tips follow the bill for each guest."""
    random = np.random.default_rng(0)
    bill, guests = random.uniform(20, 200, 400).round(2), random.integers(1, 7, 400)
    table = pd.DataFrame(
        {
            "customer": [f"c{number}" for number in random.permutation(400) // 4],
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.permutation(400), "D"),
            "bill": bill,
            "guests": guests,
            "room": random.choice(["bar", "garden", None], 400),
            "wait": np.where(random.random(400) < 0.1, np.nan, random.uniform(0, 30, 400)),
            "tip": (bill / guests / 5 + random.normal(size=400)).round(2),
        }
    )
    path = tmp_path_factory.mktemp("own") / "visits.csv"
    table.assign(thanked=np.where(table["tip"] > 7, "yes", "no")).to_csv(path, index=False)
    return str(path)


def cell_with(c, words):
    (source,) = (cell.source for cell in cells_of(c.path, "code") if words in cell.source)
    return source


def test_no_idea_in_the_example_beats_its_margin(c):
    c.says("far better than guessing", "close to each other", "no idea gains more than its margin")
    linear, boosting = c.scoreboard.loc["raw columns", list(c.models)]
    assert max(linear, boosting) < c.guessing.mean() / 2 and abs(linear - boosting) < 0.05
    ideas = c.scoreboard.index.drop("raw columns")
    assert len(ideas) == 4
    assert all("better" not in verdicts(c, idea) for idea in ideas)


def test_the_drawer_confirms_the_example(c):
    c.says("Its star falls among its dots")
    dots = c.everyday["linear, raw columns"]
    assert dots.min() < c.final["linear, raw columns"] < dots.max()


def test_the_second_opinion_agrees(c):
    c.says("recommends the raw columns", "finds our best idea too close to call")
    assert c.opinion["recommended"] == "raw"
    (added,) = c.opinion["added"]
    assert (added["name"], added["verdict"]) == (
        c.scoreboard["linear"].idxmin(),
        "too close to call",
    )


def test_no_everyday_split_touches_the_drawer(c):
    assert sorted([*c.work, *c.drawer]) == list(range(len(c.X)))
    for train, test in c.splits:
        assert sorted([*train, *test]) == sorted(c.work)


@pytest.mark.parametrize(
    "idea",
    [
        lambda rows: rows["body_mass_g"] - rows["body_mass_g"].mean(),
        lambda rows: rows["body_mass_g"].rank(),
        lambda rows: rows.groupby("species")["body_mass_g"].transform("mean"),
        lambda rows: rows["body_mass_g"] / (rows["flipper_length_mm"] - 190),
        lambda rows: rows["body_mass_g"] * 0,
    ],
)
def test_the_check_refuses_an_idea_that_does_not_travel(c, idea):
    assert not c.travels(idea)


@pytest.mark.parametrize(
    "idea",
    [
        lambda rows: rows["species"] == "Gentoo",
        lambda rows: np.where(rows["body_mass_g"] > 4000, rows["bill_depth_mm"], np.nan),
        lambda rows: rows["species"].astype(str) + rows["island"].astype(str),
    ],
)
def test_the_check_accepts_flags_gaps_and_words(c, idea):
    assert c.travels(idea)


def test_a_class_scored_forward_keeps_its_drawer_shut(visits):
    own = chapter(14, data=visits, target="thanked", ignore=("tip", "customer"), time="day")
    assert "tip" not in own.X and not {"final", "opinion"} & set(own.variables)
    for train, test in [*own.splits, (own.work, own.drawer)]:
        assert own.times.iloc[train].max() < own.times.iloc[test].min()


def test_the_project_finds_a_planted_ratio_for_a_number_by_group(visits):
    own = chapter(14, data=visits, target="tip", ignore=("thanked",), group="customer", time="none")
    for train, test in [*own.splits, (own.work, own.drawer)]:
        assert set(own.groups.iloc[train]).isdisjoint(own.groups.iloc[test])

    idea = 'ideas = {"per_head": lambda rows: rows["bill"] / rows["guests"]}'
    choice = cell_with(own, "chosen_row =").replace('"raw columns"\n', '"per_head"\n')
    steps = [idea, cell_with(own, "choices =")]
    done, _ = own.run_more("\n".join([*steps, choice.replace("= is_example", "= True")]))
    assert done["final"]["linear, per_head"] < done["final"]["linear, raw columns"] / 2
    mean = own.y.iloc[own.work].mean()
    guessing = root_mean_squared_error(own.y.iloc[own.drawer], np.full(len(own.drawer), mean))
    assert done["final"]["guessing"] == pytest.approx(guessing)


def test_the_marks_add_up_to_a_hundred(c):
    task = cells_of(c.path, "markdown", "exercise")[-1].source
    rows = [line.split(" | ") for line in task.splitlines() if line.startswith("| ")][2:]
    assert sum(int(row[1]) for row in rows) == 100
