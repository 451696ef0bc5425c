"""The short lesson stands alone, and what it says follows from what it prints."""

import re
from contextlib import chdir

import matplotlib.pyplot as plt
import nbformat
import pytest
from support import ROOT, solutions

PATH = ROOT / "notebooks/short/one_lesson.ipynb"
CELLS = nbformat.read(PATH, 4).cells
CODE = [cell.source for cell in CELLS if cell.cell_type == "code"]


@pytest.fixture
def lesson():
    """Its variables, once every cell has run."""
    plt.switch_backend("agg")
    names = {}
    with chdir(PATH.parent), plt.rc_context():
        exec("\n".join(CODE), names)
    yield names
    plt.close("all")


def percentages(printed):
    return [int(number) for number in re.findall(r"(\d+)%", printed)]


def printed_before(claim):
    """The percentages in the stored output above a sentence, which nbval keeps current."""
    place = next(place for place, cell in enumerate(CELLS) if claim in cell.source)
    return percentages("".join(output.get("text", "") for output in CELLS[place - 1].outputs))


def test_it_needs_nothing_of_the_package():
    assert "featurebook" not in "".join(CODE)


def test_the_contrast_makes_far_fewer_mistakes():
    (raw,) = printed_before("No straight line can part")
    (contrasted,) = printed_before("makes far fewer mistakes")
    assert contrasted < 0.7 * raw
    bins, splines, products = printed_before("the splines do as well as our contrast")
    assert max(bins, splines, products) < raw
    assert abs(splines - contrasted) <= 1


@pytest.mark.slow
def test_the_splines_need_fourteen_columns(lesson):
    assert lesson["ready_made"]["splines"].n_features_out_ == 14


def test_the_everyday_features_help():
    length, depth, both, ratio = printed_before("only ties with the two together")
    assert abs(both - ratio) <= 1
    assert ratio < min(length, depth) / 2
    length, with_island = printed_before("The island settles most")
    assert with_island < length / 2
    filled, flagged, whole = printed_before("The flag wins back")
    assert abs(flagged - whole) <= 1 and flagged < filled / 2


@pytest.mark.slow
def test_a_feature_is_good_only_for_a_model(lesson):
    raw, contrast, residual, both = lesson["scores"]["naive Bayes"]
    assert both < min(contrast, residual) and max(contrast, residual) < raw and both < raw / 2
    logistic = lesson["scores"]["logistic"]
    assert logistic.min() == logistic["raw columns"] <= 2


@pytest.mark.slow
def test_the_solutions_show_what_they_claim(lesson, capsys):
    (parabolas,) = printed_before("makes far fewer mistakes")
    capsys.readouterr()
    exec("\n".join(solutions(PATH)), lesson)
    wilder, flipper, bill = percentages(capsys.readouterr().out)
    assert abs(wilder - parabolas) <= 2
    assert lesson["add_contrast"](lesson["test"])["contrast"].abs().max() > 200
    assert flipper > bill


def test_every_figure_has_alt_text():
    outputs = [output for cell in CELLS for output in cell.get("outputs", [])]
    figures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert len({figure.metadata["image/png"]["alt"] for figure in figures}) == len(figures) == 5
