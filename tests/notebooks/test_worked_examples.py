"""The worked examples run without the package, and what they say follows from what they print."""

import ast
import re
from contextlib import redirect_stdout
from functools import cache
from io import StringIO

import matplotlib.pyplot as plt
import nbformat
import pytest
from support import NOTEBOOKS, ROOT, solutions, tagged

from featurebook.command.chapters import suits_any_run

CHAPTERS = dict(enumerate(NOTEBOOKS[:5], 1))
OUR_FOLDER = "from featurebook.lesson import DATA\n"
OUR_CAPTION = r"run\.show\(.*\)  # or plt\.show\(\)"


def is_example(cell):
    return "example" in cell.metadata.get("tags", [])


def scripts(chapter):
    """The code of each of a chapter's examples, with our folder and our caption taken out."""
    found = []
    for cell in filter(is_example, nbformat.read(CHAPTERS[chapter], 4).cells):
        if cell.source.startswith("## Worked example"):
            found.append("")
        elif cell.cell_type == "code":
            found[-1] += re.sub(OUR_CAPTION, "", cell.source.replace(OUR_FOLDER, "")) + "\n"
    return found


def chapter_5s_class():
    sources = [cell.source for cell in nbformat.read(CHAPTERS[5], 4).cells]
    imports = next(source for source in sources if "import numpy" in source)
    recipe = next(source for source in sources if source.startswith("class Recipe"))
    return imports.partition("from featurebook")[0] + recipe + "\n"


@cache
def run(chapter, example=0):
    """The variables that an example leaves, and the numbers that end its printed lines."""
    script = scripts(chapter)[example]
    if "Recipe(" in script:
        script = chapter_5s_class() + script
    assert "featurebook" not in script
    plt.switch_backend("agg")
    names = {"DATA": ROOT / "data"}
    with redirect_stdout(StringIO()) as printed:
        exec(script, names)
    plt.close("all")
    return names, list(map(float, re.findall(r"[:=] (-?[\d.]+)", printed.getvalue())))


def claims(chapter, *phrases):
    text = " ".join(tagged(CHAPTERS[chapter], "example"))
    assert [phrase for phrase in phrases if phrase not in text] == []


def global_names(source):
    """The names that some code leaves defined, other than by importing them."""
    names = set()
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names.add(statement.name)
        else:
            names |= names_in(statement, ast.Store)
    return names


def names_in(tree, use):
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {node.id for node in nodes if isinstance(node.ctx, use)}


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_an_example_changes_nothing_that_later_cells_or_solutions_use(chapter):
    cells = nbformat.read(CHAPTERS[chapter], 4).cells
    cells = [cell for cell in cells if cell.cell_type == "code"]
    last = max(place for place, cell in enumerate(cells) if is_example(cell))
    later = [cell.source for cell in cells[last + 1 :]]
    changed = global_names("\n".join(scripts(chapter)))
    assert changed
    for source in [*later, *solutions(CHAPTERS[chapter])]:
        tree = ast.parse(source)
        own = names_in(tree, ast.Store) | {getattr(node, "arg", None) for node in ast.walk(tree)}
        assert changed & (names_in(tree, ast.Load) - own) == set()


def test_the_penguins_show_simpsons_paradox():
    claims(1, "Two birds were never measured, and eleven", "every Gentoo is from Biscoe")
    claims(1, "every Chinstrap from Dream", "long, shallow bills", "Yes, says every species")
    names, (overall, *within) = run(1)
    penguins = names["penguins"]
    assert overall < 0 < min(within) and len(within) == 3
    assert penguins[["body_mass_g", "sex"]].isna().sum().tolist() == [2, 11]
    islands = penguins.groupby("species").island.agg(set)
    assert (islands["Gentoo"], islands["Chinstrap"]) == ({"Biscoe"}, {"Dream"})
    bills = penguins[["bill_length_mm", "bill_depth_mm"]]
    assert (bills[penguins.species == "Gentoo"].mean() > bills.mean()).tolist() == [True, False]


def test_categories_buy_more_than_a_bend():
    claims(2, "The bend buys little", "falls by a fifth")
    _, (line, parabola, categories) = run(2)
    assert 0.95 * line < parabola < line
    assert 1 - categories / line == pytest.approx(0.2, abs=0.02)


def test_each_feature_helps_and_the_splines_tie():
    claims(3, "more than half of the mistakes", "The other two help", "fourteen columns")
    claims(3, "The bins gain too little", "helps a little", "The residual does far better")
    names, (raw, deleted, residual, both, pair, bins, products, splines, contrast) = run(3)
    assert both < residual < deleted / 2 and 0.75 * raw < deleted < raw
    assert max(products, splines) < pair - 5 < bins < pair
    assert abs(splines - contrast) <= 1
    assert names["SplineTransformer"]().fit(names["train"][names["pair"]]).n_features_out_ == 14


def test_grams_drown_millimetres():
    claims(4, "Nearly one bird in four", "never to have weighed them", "one bird in fifty")
    _, (measured, without_mass, scaled) = run(4)
    assert 22 <= measured < 25
    assert scaled == 2 < without_mass < measured


def test_chapter_5_keeps_the_promise_of_chapter_1():
    promise = " ".join(tagged(CHAPTERS[1], "default-run"))
    assert "shed most of its mistakes" in promise and "without a mistake" in promise
    claims(5, "1,348 notes", "over three quarters", "Each of the four helps both models")
    claims(5, "from 210 mistakes to 2", "five mistakes against none")
    names, _ = run(5)
    raw, rival, *wide = [list(counts.values()) for counts in names["scores"].values()]
    assert len(names["notes"]) == 1348
    assert raw == [210, 5] and wide[2] == [2, 0]
    claims(5, "do as much for logistic regression", "do naive Bayes great harm")
    assert rival[1] == 0 and rival[0] > 1.5 * raw[0]
    assert all(bayes < raw[0] and logistic < raw[1] for bayes, logistic in wide)

    three = names["three"]
    recipes = [names["Recipe"](three, replaced) for replaced in (three, three[1:])]
    dropped, kept = [list(names["mistakes"](recipe).values()) for recipe in recipes]
    assert max(dropped[0], kept[0]) < raw[0] / 4
    assert raw[1] <= kept[1] < dropped[1] / 2


def test_a_bird_is_heavy_only_for_its_species():
    claims(5, "says nothing about sex", "removes most of the mistakes", "far too much confidence")
    claims(5, "A typical female Gentoo outweighs a male Adelie")
    names, (alone, with_species) = run(5, example=1)
    penguins = names["penguins"]
    mass = penguins.groupby(["species", "sex"]).body_mass_g.mean()
    assert with_species < alone / 2
    assert mass["Gentoo", "female"] > mass["Adelie", "male"]
    assert (penguins.sex == "male").groupby(penguins.species).mean().between(0.48, 0.52).all()
    assert names["fitted"].predict_proba(names["newcomer"]).max() > 0.95


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_no_other_report_points_to_an_example_that_it_lacks(path):
    kept = filter(suits_any_run, nbformat.read(path, 4).cells)
    assert [cell.id for cell in kept if "worked example" in cell.source.lower()] == []
