"""The learner's copy of the notebooks, and the export of a chapter."""

import os
from types import SimpleNamespace

import nbformat
import pytest
from nbconvert import HTMLExporter
from support import NOTEBOOKS
from traitlets.config import Config

from featurebook.command.export import _load_jupyter_server_extension

MARKUP = """# Title

<script>alert(1)</script> <img src="a.png" onerror="alert(2)"> <a href="javascript:alert(3)">a</a>
<a href=" DATA:text/html,alert(4)">b</a> <iframe src="alert(5)"></iframe>"""


def test_lab_adds_missing_chapters_and_overwrites_nothing(command, tmp_path, monkeypatch):
    launches = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", launches.append)
    monkeypatch.setenv("PATH", os.environ["PATH"])  # so that it is put back
    mine = tmp_path / "my-notebooks" / NOTEBOOKS[0].name
    mine.parent.mkdir()
    mine.write_text("mine")
    command("lab", "--", "--no-browser")
    assert mine.read_text() == "mine" and launches[0][:2] == [str(mine), "--no-browser"]
    assert sorted(os.listdir(mine.parent)) == [notebook.name for notebook in NOTEBOOKS]


def export(cell_id, config):
    output = nbformat.v4.new_output("display_data", {"image/png": "AAAA"})
    output.metadata["image/png"] = {"alt": 'a "<b>" figure', "width": 760}
    cells = [
        nbformat.v4.new_markdown_cell(MARKUP, id=cell_id),
        nbformat.v4.new_code_cell("x < 1", outputs=[output], id="other"),
    ]
    exporter = HTMLExporter(config=config, sanitize_html=True)
    page, _ = exporter.from_notebook_node(nbformat.v4.new_notebook(cells=cells))
    return page[page.index("<body") :]


@pytest.fixture
def config():
    """A server's configuration, once it has loaded the extension."""
    settings = {"config": Config()}
    _load_jupyter_server_extension(SimpleNamespace(web_app=SimpleNamespace(settings=settings)))
    return settings["config"]


def test_a_chapters_export_is_still_sanitised(config):
    page = export("featurebook-1", config)
    assert "<h1" in page and "alert" not in page
    assert """alt='a "&lt;b&gt;" figure'""" in page


def test_other_notebooks_export_as_they_always_did(config):
    assert export("a1b2", config) == export("a1b2", Config())
