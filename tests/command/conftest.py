import gc
import tempfile

import pytest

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
    threshold = gc.get_threshold()

    def run(*words, status=0):
        actual = main([str(word) for word in words])
        printed = capsys.readouterr()
        assert actual == status, printed.out + printed.err
        return printed

    yield run
    gc.set_threshold(*threshold)
    gc.unfreeze()
