"""Small tools that several test files share."""

import json
import os
import re
import subprocess
import sys
import time
from html import unescape
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import psutil
import pytest

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("[0-9]*.ipynb"))  # the chapters
REPORT_NOTEBOOK = ROOT / "notebooks/report.ipynb"
COMMAND = [sys.executable, "-m", "featurebook"]


def execute(line, status=0, **options):
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 600} | options
    options.setdefault("env", os.environ | {"PYTHONUTF8": "1"})
    done = subprocess.run(list(map(str, line)), **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def featurebook(*arguments, **options):
    return execute([*COMMAND, *arguments], **options)


def need(available, reason):
    """Skip without an optional tool, except in the full run, where nothing may be skipped."""
    if not available:
        (pytest.fail if os.environ.get("FEATUREBOOK_FULL_TESTS") else pytest.skip)(reason)


def has_ended(pid):
    """Wait for a process to end. One that is an orphan may be left unreaped."""
    for _ in range(600):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def curved_table(rows=300, columns=4, classes=2, seed=0):
    """m1 follows one curve in m0, and the last measurement follows one for each class."""
    random = np.random.default_rng(seed)
    label, values = random.integers(classes, size=rows), random.normal(size=(columns, rows))
    values[1] += 1.5 * values[0] ** 2
    values[-1] += (6 * label / (classes - 1) - 3) * values[0]
    return pd.DataFrame({f"m{i}": v for i, v in enumerate(values)} | {"class": label})


def results_of(out):
    return json.loads((out / "results.json").read_bytes())


def page_of(out):
    """The report's markup, without the bytes of its images."""
    return re.sub(r"base64,[^\"]*", "", (out / "report.html").read_text(encoding="utf-8"))


def text_of(out):
    return unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", page_of(out), flags=re.DOTALL))


def outputs_of(path):
    return [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]


def write_notebook(folder, *sources, name="01_own.ipynb"):
    """A notebook of code cells, the first of which is its parameters cell. Gives the folder."""
    folder.mkdir(exist_ok=True)
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    cells[0].metadata.tags = ["parameters"]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / name)
    return folder


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def tagged(path, tag):
    """The source of each cell of a notebook that has this tag."""
    cells = nbformat.read(path, 4).cells
    return [cell.source for cell in cells if tag in cell.metadata.get("tags", [])]


def solutions(path):
    return re.findall("```python\n(.*?)```", "".join(tagged(path, "exercise")), re.DOTALL)
