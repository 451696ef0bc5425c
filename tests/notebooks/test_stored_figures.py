"""nbval skips pictures, so the committed ones are compared with a fresh run's here."""

import base64
import io

import numpy as np
import pytest
from PIL import Image, ImageDraw
from support import NOTEBOOKS, ROOT, need, outputs_of

STORED = sorted(ROOT.glob("figures/0*.png"))
SHADE = 48  # of 255: the palette of 256 colours may move a pixel's shade this far
STRAY_PIXELS = 25  # rounding on another processor moves a few; one changed digit moves more


def same_picture(first, second):
    if first.size != second.size:
        return False
    difference = np.abs(np.subtract(first.convert("RGB"), second.convert("RGB"), dtype=int))
    return np.count_nonzero(difference.max(axis=2) > SHADE) <= STRAY_PIXELS


def test_the_same_figures_are_stored_as_are_drawn(default_run):
    assert [path.name for path in STORED] == sorted(p.name for p in default_run.glob("figures/*"))


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_a_stored_figure_is_not_stale(path, default_run):
    stored = Image.open(path)
    fresh = Image.open(default_run / "figures" / path.name)
    software = stored.info["Software"]
    need(software == fresh.info["Software"], f"the stored figures were drawn by {software}")
    assert same_picture(stored, fresh), "run `make refresh`"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_holds_the_stored_figures(path):
    outputs = [output for output in outputs_of(path) if "image/png" in output.get("data", {})]
    held = {base64.b64decode(output.data["image/png"]) for output in outputs}
    files = {figure.read_bytes() for figure in STORED if figure.name[:2] == path.name[:2]}
    assert files and files <= held
    assert all(Image.open(io.BytesIO(png)).info["Software"] for png in held)


def test_one_more_point_makes_a_figure_stale():
    stored = Image.open(STORED[0]).convert("RGB")
    changed = stored.copy()
    ImageDraw.Draw(changed).circle((5, 5), 4, fill="#0072b2")
    assert not same_picture(stored, changed)
