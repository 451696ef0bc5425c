import tempfile

import nbformat
import pytest
from support import write_notebook

from featurebook.command import chapters, lab
from featurebook.command.cli import main
from featurebook.output.destination import LOCK, write_manifest


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """An empty folder that stands in for the system's temporary one, here and in subprocesses."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def earlier(tmp_path):
    """A folder as a run leaves it."""
    folder = tmp_path / "earlier"
    for name in ("report.html", "features.csv", "figures/01_old.png", "notebooks/01_own.ipynb"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("earlier")
    write_manifest(folder)
    (folder / LOCK).touch()
    return folder


@pytest.fixture
def command(tmp_path, temporary, monkeypatch, capsys):
    """Run the command in this process, which spares its imports, and return what it printed.

    The kernels skip their warm-up too, as small notebooks have no use for it.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("featurebook.command.kernel.WARM_UP", "")

    def run(*words, status=0):
        actual = main([str(word) for word in words])
        printed = capsys.readouterr()
        assert actual == status, printed.out + printed.err
        return printed

    return run


@pytest.fixture
def built_in(tmp_path, monkeypatch):
    """Put small notebooks in place of the built-in ones: lists of sources, by file name."""

    def install(notebooks):
        folder = tmp_path / "built-in"
        for name, sources in notebooks.items():
            write_notebook(folder, *sources, name=name)
            notebook = nbformat.read(folder / name, 4)
            for number, cell in enumerate(notebook.cells):
                cell.id = f"featurebook-{number}"
            nbformat.write(notebook, folder / name)
        for module in (chapters, lab):
            monkeypatch.setattr(module, "FOLDER", folder)
        return folder

    return install


@pytest.fixture
def one_kernel(monkeypatch):
    monkeypatch.setattr("featurebook.command.kernel.MAX_KERNELS", 1)
