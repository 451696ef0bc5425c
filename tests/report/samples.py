"""Small executed notebooks and sweep results, made without a kernel."""

import base64
import io
import re
from html import escape, unescape
from pathlib import Path

import numpy as np
from nbformat import v4
from PIL import Image

from featurebook.command.report.page import render_report
from featurebook.command.requests import Options, Request
from featurebook.command.sweep.settings import combinations, folder_name
from featurebook.parameters import Settings

FIGURE_PIXELS = 1064  # 7.6 inches at 140 dots to the inch


def png(width=FIGURE_PIXELS, height=500):
    file = io.BytesIO()
    Image.new("RGB", (width, height), "steelblue").save(file, "png")
    return base64.b64encode(file.getvalue()).decode()


def text(source, *tags, **more):
    return v4.new_markdown_cell(source, metadata={"tags": list(tags)}, **more)


def cell(output, *tags, source="compute()"):
    return v4.new_code_cell(source, outputs=[output], metadata={"tags": list(tags)})


def shown(formats, **metadata):
    return v4.new_output("display_data", formats, metadata=metadata)


def said(sentence, **metadata):
    markup = f'<div class="said mathjax_ignore"><p>{escape(sentence)}</p></div>'
    return shown({"text/plain": sentence, "text/html": markup}, **metadata)


def figure(title):
    return shown({"image/png": png()}, **{"image/png": {"title": title, "alt": f"{title}, told"}})


def table(frame):
    return shown({"text/html": frame.to_html(border=0)})


def results(settings=None):
    parameters = (settings or Settings()).as_values()
    parameters["data"] = Path(parameters["data"]).name
    source = {"name": parameters["data"], "sha256": "ab" * 32}
    return {"parameters": parameters, "source": source, "versions": {"Python": "3.11.7"}}


def page(*chapters, report=(), settings=None, setting="", **options):
    """Each notebook is a list of cells. The chapters are 01_x.ipynb, 02_x.ipynb and so on."""
    cells = {f"{number:02}_x": cells for number, cells in enumerate(chapters, 1)}
    if report:
        cells["report"] = report
    notebooks = {name: v4.new_notebook(cells=own) for name, own in cells.items()}
    request = Request(settings or Settings(), setting, results=results(settings))
    return render_report(notebooks, request, Options(Path(), **options))


def words(markup):
    markup = re.sub(r"<style>.*?</style>|<[^>]*>", "", markup, flags=re.DOTALL)
    return " ".join(unescape(markup).split())


def main_text(markup):
    return words(markup[markup.index("<main") : markup.index("</main>")])


def losses(mean, seed, noise=0.004):
    """25 splits that are hard or easy for every model alike, with a little noise of their own."""
    shared = np.random.default_rng(0).normal(scale=0.05, size=25)
    own = np.random.default_rng([1, seed]).normal(scale=noise, size=25)
    return (mean + shared - shared.mean() + own - own.mean()).tolist()


def sweep(vary, scores, loss="log loss", unit=1, test_ratio=0.25):
    """The finished requests of a sweep in which `scores(settings)` gives each set's losses."""
    requests = []
    for number, (name, settings) in enumerate(combinations({}, vary).items(), 1):
        splits = {"splits": f"seed {settings.seed}", "test_ratio": test_ratio}
        splits |= {"loss": loss, "unit": unit, "features": scores(settings)}
        found = results(settings) | {"split_losses": splits, "recommended": "raw", "cautions": []}
        requests.append(Request(settings, name, folder_name(f"{number} {name}"), results=found))
    return requests
