"""nbval skips pictures, so the committed ones are compared with a fresh run's here."""

import base64

import numpy as np
import pytest
from lessons import chapter
from PIL import Image, ImageDraw
from support import NOTEBOOKS, ROOT, need, outputs_of

EACH = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
SHADE = 48  # of 255: the palette of 256 colours may move a pixel's shade this far
STRAY_PIXELS = 25  # rounding on another processor moves a few; one changed digit moves more


def same_picture(first, second):
    if first.size != second.size:
        return False
    difference = np.abs(np.subtract(first.convert("RGB"), second.convert("RGB"), dtype=int))
    return np.count_nonzero(difference.max(axis=2) > SHADE) <= STRAY_PIXELS


def stored_for(path):
    return sorted(ROOT.glob(f"figures/{path.name[:2]}_*.png"))


@EACH
@pytest.mark.slow
def test_the_stored_figures_are_those_that_the_chapter_draws(path):
    drawn = chapter(int(path.name[:2])).figures
    assert [file.name for file in stored_for(path)] == [file.name for file in drawn]
    for file, fresh_file in zip(stored_for(path), drawn, strict=True):
        with Image.open(file) as stored, Image.open(fresh_file) as fresh:
            software = stored.info["Software"]
            need(software == fresh.info["Software"], f"{file.name} was drawn by {software}")
            assert same_picture(stored, fresh), f"{file.name} is stale: run `make refresh`"


@EACH
def test_a_notebook_holds_the_stored_figures(path):
    outputs = [output for output in outputs_of(path) if "image/png" in output.get("data", {})]
    held = {base64.b64decode(output.data["image/png"]) for output in outputs}
    assert held == {file.read_bytes() for file in stored_for(path)}


def test_one_more_point_makes_a_figure_stale():
    stored = Image.open(stored_for(NOTEBOOKS[0])[0]).convert("RGB")
    changed = stored.copy()
    ImageDraw.Draw(changed).circle((5, 5), 4, fill="#0072b2")
    assert not same_picture(stored, changed)
