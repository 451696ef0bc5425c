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


def refresh(path):
    notebook = nbformat.read(path, 4)
    metadata = notebook.metadata.copy()  # running would add this machine's version of Python
    with TemporaryDirectory() as folder:
        options = {"record_timing": False, "coalesce_streams": True}
        NotebookClient(notebook, resources={"metadata": {"path": folder}}, **options).execute()
        for old in ROOT.glob(f"figures/{path.name[:2]}_*.png"):
            old.unlink()
        figures = Path(folder, "reports/notebook/figures")
        shutil.copytree(figures, ROOT / "figures", dirs_exist_ok=True)
    notebook.metadata = metadata
    nbformat.write(notebook, path)


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"  # as in the command: two kernels already fill two cores
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(refresh, sorted(ROOT.glob("notebooks/*.ipynb"))))
