"""What chapter 8 says in fixed words, and its sentences on other tables."""

import re
from contextlib import chdir

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from support import ROOT, curved_table

from featurebook.lesson import begin
from featurebook.lesson.narration import real_tables as narrate

CELLS = nbformat.read(ROOT / "notebooks/08_real_tables.ipynb", 4).cells


def run_chapter(folder, **parameters):
    """The chapter's variables, once all its cells have run."""
    plt.switch_backend("agg")
    names = {}
    with chdir(folder):
        for cell in CELLS:
            if cell.cell_type == "code":
                exec(cell.source, names)
            if "parameters" in cell.metadata.get("tags", []):
                names.update(parameters)
    return names


def solution(chapter, number):
    """The result that an exercise's solution shows."""
    code = re.findall("```python\n(.*?)```", "".join(cell.source for cell in CELLS), re.DOTALL)
    *steps, last = code[number - 1].splitlines()
    exec("\n".join(steps), chapter)
    return eval(last, chapter)


@pytest.fixture(scope="module")
def chapter(tmp_path_factory):
    return run_chapter(tmp_path_factory.mktemp("chapter"))


def test_numbering_the_islands_does_harm(chapter):
    birds, judge = chapter["birds"], chapter["judge"]
    numbered, one_hot = (judge(birds[["island"]], e) for e in chapter["encoders"].values())
    assert numbered > one_hot + 0.1
    assert set(birds["island"][birds["species"] == "Chinstrap"]) == {"Dream"}
    assert sorted(set(birds["island"])) == ["Biscoe", "Dream", "Torgersen"]


def test_the_broken_scale(chapter):
    kept = chapter["counts"]["after dropna"] / chapter["counts"]["all birds"]
    assert kept["Gentoo"] < 0.15 < 0.9 < kept.drop("Gentoo").min()
    filled, flagged, whole = chapter["trials"].values()
    assert (filled - flagged) / (filled - whole) > 0.9
    filled_at_random, flagged_at_random = solution(chapter, 1)
    assert abs(filled_at_random - flagged_at_random) < 0.05 * (filled - flagged)


def test_the_logarithm_wins():
    cell = next(cell for cell in CELLS if "has_boat" in cell.source)
    plain, logged = map(float, re.findall(r"log loss ([\d.]+)", cell.outputs[0].text))
    assert logged < 0.95 * plain


def test_the_ratio_parts_all_three_species(chapter):
    by_species = chapter["bills"].groupby(chapter["species"])

    def distance(one, other):
        return (by_species.mean().loc[one] - by_species.mean().loc[other]).abs() / spread

    spread = by_species.std().mean()
    assert distance("Chinstrap", "Gentoo")["bill_length_mm"] < 0.5
    assert distance("Chinstrap", "Adelie")["bill_depth_mm"] < 0.5
    assert distance("Chinstrap", "Gentoo")["length / depth"] > 3
    assert distance("Chinstrap", "Adelie")["length / depth"] > 3
    plain, squared, with_flipper = solution(chapter, 3)
    assert with_flipper < plain < squared


def test_the_story_of_the_borrowed_penguins(chapter):
    run, mix, losses, X = (chapter[name] for name in ("run", "mix", "losses", "X"))
    assert run.borrowed
    assert mix.sum(axis="columns").to_dict() == {"complete": 333, "incomplete": 11}
    assert "no more than chance" in narrate.dropping(run, mix).text
    assert list(X.select_dtypes("category")) == ["island", "sex"]
    assert (losses["categories"] < losses["numbers"]).all()
    assert chapter["long_tailed"](X) == []
    assert chapter["growing_together"](X) == ["flipper_length_mm", "body_mass_g"]
    assert abs(losses["ratio"].mean() - losses["categories"].mean()) < 0.002
    assert narrate.finding(run, mix, losses, chapter["splits"]).text == ""


def test_a_table_of_its_own_with_telling_gaps_and_a_long_tail(tmp_path):
    random = np.random.default_rng(0)
    size = random.normal(scale=2, size=1000)
    bad = size + random.logistic(scale=0.5, size=1000) > 0
    gap = random.random(1000) < np.where(bad, 0.3, 0.1)
    table = pd.DataFrame({"debt": 100 * np.exp(size), "age": np.where(gap, np.nan, size % 0.1)})
    table.assign(label=np.where(bad, "bad", "good")).to_csv(tmp_path / "own.csv", index=False)

    own = run_chapter(tmp_path, data="own.csv")
    run, mix = own["run"], own["mix"]
    assert not run.borrowed
    assert narrate.dropping(run, mix).text == (
        f"Dropping incomplete rows would lose {gap.sum()} of 1,000 rows ({gap.mean():.1%}). "
        f"They are not a fair sample: ‘bad’ makes up {bad[gap].mean():.1%} of them, "
        f"against {bad[~gap].mean():.1%} of the rest."
    )
    assert "the logarithms helped" in narrate.finding(run, mix, own["losses"], own["splits"]).text


def test_a_table_of_categories_alone(tmp_path):
    table = (curved_table() > 0).map({True: "yes", False: "no"}.get)
    table.to_csv(tmp_path / "own.csv", index=False)
    own = run_chapter(tmp_path, data="own.csv")
    assert list(own["losses"]) == ["guessing", "categories"]
    assert "There is no gap in 300 rows" in narrate.dropping(own["run"], own["mix"]).text


def test_one_incomplete_row_of_a_rare_class_is_no_pattern(tmp_path):
    run = begin({"data": "penguins", "out": str(tmp_path)})
    mix = pd.DataFrame({"common": [330, 0], "rare": [13, 1]}, ["complete", "incomplete"])
    assert "no more than chance" in narrate.dropping(run, mix).text
