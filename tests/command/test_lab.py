"""The learner's copy of the notebooks, and the export of a chapter."""

import os
import shutil
from types import SimpleNamespace

import nbformat
import pytest
from nbconvert import HTMLExporter
from support import NOTEBOOKS, REPORT_NOTEBOOK, snapshot
from traitlets.config import Config

from featurebook.command.lab_extension import _load_jupyter_server_extension

MARKUP = """# Title

<script>alert(1)</script> <img src="a.png" onerror="alert(2)"> <a href="javascript:alert(3)">a</a>
<a href=" DATA:text/html,alert(4)">b</a> <iframe src="alert(5)"></iframe>"""


@pytest.fixture
def launches(monkeypatch):
    """The options of each JupyterLab that the command would have started."""
    launches = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", launches.append)
    monkeypatch.setenv("PATH", os.environ["PATH"])  # so that it is put back
    return launches


def test_lab_adds_missing_notebooks_and_overwrites_nothing(command, tmp_path, launches):
    mine = tmp_path / "my-notebooks" / NOTEBOOKS[0].name
    mine.parent.mkdir()
    mine.write_text("mine")
    command("lab", "--", "--no-browser")
    assert mine.read_text() == "mine" and {str(mine), "--no-browser"} <= set(launches[0])
    assert sorted(os.listdir(mine.parent)) == [path.name for path in [*NOTEBOOKS, REPORT_NOTEBOOK]]
    assert "already exists" in command("init", mine.parent, status=2).err


def test_lab_tells_a_copy_of_an_earlier_release_from_an_edited_one(
    command, tmp_path, built_in, launches
):
    def release(source):
        return built_in({"01_exploration.ipynb": [source], "02_regression.ipynb": ["same"]})

    shutil.copytree(release("old"), tmp_path / "by-hand")
    command("init", "mine")
    for path in (tmp_path / "mine").iterdir():
        path.write_text(path.read_text().replace('"same"', '"edited"'))
    assert "predate" not in command("lab", "mine").err + command("lab", "by-hand").err

    release("new")
    before = snapshot(tmp_path / "mine")
    for folder in ("mine", "by-hand"):
        (warning,) = [line for line in command("lab", folder).err.splitlines() if "predate" in line]
        assert "01_exploration.ipynb" in warning and "02_regression.ipynb" not in warning
    assert snapshot(tmp_path / "mine") == before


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
