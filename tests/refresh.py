"""Rewrite the notebooks' stored outputs and figures/ (`make refresh`).

Give the paths of some notebooks, or none for all. Each runs alone, as it does for a reader.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]


def run_and_store(path, folder):
    notebook = nbformat.read(path, 4)
    metadata = notebook.metadata.copy()  # running would add this machine's version of Python
    options = {"record_timing": False, "coalesce_streams": True}
    NotebookClient(notebook, resources={"metadata": {"path": folder}}, **options).execute()
    notebook.metadata = metadata
    nbformat.write(notebook, path)


def refresh(path):
    if path.parent.name == "short":  # it finds its tables from its own folder, and saves nothing
        run_and_store(path, path.parent)
        return
    prefix = path.stem.partition("_")[0]
    with TemporaryDirectory() as folder:
        run_and_store(path, folder)
        for old in ROOT.glob(f"figures/{prefix}_*.png"):
            old.unlink()
        for figure in Path(folder).glob(f"**/figures/{prefix}_*.png"):
            shutil.copy(figure, ROOT / "figures")


if __name__ == "__main__":
    every = [*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("notebooks/short/*.ipynb")]
    for path in sys.argv[1:] or sorted(every):
        refresh(Path(path).resolve())
