import os
import shutil
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from support import NOTEBOOKS, REPORT_NOTEBOOK, ROOT, curved_table, featurebook, need

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="session")
def banknotes():
    X = pd.read_csv(ROOT / "data/banknotes.csv")
    return X.drop(columns="class"), X["class"]


@pytest.fixture(scope="session")
def default_run(tmp_path_factory):
    """The tutorial, as `make report` writes it.

    nbval executes every chapter anyway, so only the full run does so again. Any other takes three.
    """
    folder = tmp_path_factory.mktemp("default")
    if os.environ.get("FEATUREBOOK_FULL_TESTS"):
        featurebook("run", cwd=folder)
    else:
        for path in (NOTEBOOKS[0], NOTEBOOKS[4], NOTEBOOKS[7], REPORT_NOTEBOOK):
            shutil.copy(path, folder)
        featurebook("run", "--notebooks", ".", "--out", "reports/banknotes", cwd=folder)
    return folder / "reports/banknotes"


@pytest.fixture(scope="session")
def awkward_run(tmp_path_factory):
    """A report without code, on a table whose names look like markup, maths and formulas."""
    folder = tmp_path_factory.mktemp("private-folder")
    table = curved_table(columns=5, classes=4)
    table.columns = [
        "<script>alert(1)</script>",
        "cost_$_per_$",
        "_x",
        "a*b*c {0}",
        "=größe",
        "kind",
    ]
    table["kind"] = np.array(["=1+1", "-1", "_a$b$", "<b>x</b>"])[table["kind"]]
    table.to_csv(path := folder / "$a$ {0} & _b_.csv", index=False)
    featurebook("run", path, "--no-code", "--repeats", 1, "--out", folder / "out")
    return folder / "out"


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Playwright holds an event loop, so it must not outlive a module."""
    program = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    need(program, "Chromium is not on PATH, and CHROMIUM is not set")
    need(find_spec("playwright"), "playwright is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)
