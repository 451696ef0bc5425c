"""Rewrite the notebooks' stored outputs and figures/ (`make refresh`).

Each chapter runs alone, as it does for a reader and for nbval.
"""

import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
SHORT_LESSON = ROOT / "notebooks/short/one_lesson.ipynb"


def run_and_store(path, folder):
    notebook = nbformat.read(path, 4)
    metadata = notebook.metadata.copy()  # running would add this machine's version of Python
    options = {"record_timing": False, "coalesce_streams": True}
    NotebookClient(notebook, resources={"metadata": {"path": folder}}, **options).execute()
    notebook.metadata = metadata
    nbformat.write(notebook, path)


def refresh(path):
    with TemporaryDirectory() as folder:
        run_and_store(path, folder)
        for old in ROOT.glob(f"figures/{path.name[:2]}_*.png"):
            old.unlink()
        figures = Path(folder, "reports/notebook/figures")
        shutil.copytree(figures, ROOT / "figures", dirs_exist_ok=True)


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"  # as in the command: two kernels already fill two cores
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(refresh, sorted(ROOT.glob("notebooks/*.ipynb"))))
    run_and_store(SHORT_LESSON, SHORT_LESSON.parent)
