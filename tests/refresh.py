"""Rewrite the notebooks' stored outputs and figures/ from a default run (`make refresh`)."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

ROOT = Path(__file__).parents[1]


def store_outputs(executed, source):
    """Copy outputs only, so that no timing or injected cell reaches the repository."""
    notebook = nbformat.read(source, 4)
    outputs = {cell.id: cell.get("outputs") for cell in nbformat.read(executed, 4).cells}
    for count, cell in enumerate((c for c in notebook.cells if c.cell_type == "code"), 1):
        cell.outputs, cell.execution_count = outputs[cell.id], count
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
    nbformat.write(notebook, source)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "featurebook", "run", "--out", folder], check=True)
        for source in (ROOT / "notebooks").glob("*.ipynb"):
            store_outputs(Path(folder, "notebooks", source.name), source)
        for old in (ROOT / "figures").glob("0*.png"):
            old.unlink()
        shutil.copytree(Path(folder, "figures"), ROOT / "figures", dirs_exist_ok=True)
