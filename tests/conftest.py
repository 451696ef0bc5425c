import os
import shutil
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from public_tables import VERSIONS, open_wheel
from support import ROOT, curved_table, featurebook, need

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Each worker would compute a session's fixture afresh, so a costly one's tests share a worker.
GROUP_OF_FIXTURE = {
    "default_run": "runs",
    "awkward_run": "runs",
    "on_banknotes": "analyses",
    "on_penguins": "analyses",
    "cases": "searches",
}


def pytest_configure(config):
    """Prepare for pytest-xdist's workers, which start after this and inherit the environment."""
    if not config.getoption("numprocesses", None):
        return
    # There is a worker for each core, and more threads than cores starve each other.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    if os.environ.get("FEATUREBOOK_FULL_TESTS"):
        for package in VERSIONS:  # or one worker might open a wheel that another is still writing
            open_wheel(package).close()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))


def group_of(item):
    """Tests of one group run in order in one worker. By default a group is a file."""
    for name in getattr(item, "fixturenames", ()):
        if name in GROUP_OF_FIXTURE:
            return GROUP_OF_FIXTURE[name]
    if item.path.parent == ROOT / "tests/notebooks":
        return "chapters"  # `lessons.chapter` runs each once in a process
    return f"{item.path.parent.name}/{item.path.stem}"


@pytest.fixture(scope="session")
def banknotes():
    X = pd.read_csv(ROOT / "data/banknotes.csv")
    return X.drop(columns="class"), X["class"]


@pytest.fixture(scope="session")
def default_run(tmp_path_factory):
    """The whole tutorial, as `make report` writes it. No other test pays for that again."""
    folder = tmp_path_factory.mktemp("default")
    featurebook("run", cwd=folder)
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
