"""Installed into a clean environment, the command runs in any folder."""

import os
import sys

import pytest
from support import NOTEBOOKS, REPORT_NOTEBOOK, ROOT, execute, need, results_of


@pytest.mark.slow
def test_wheel_and_git_url(tmp_path):
    need(
        os.environ.get("FEATUREBOOK_FULL_TESTS"), "downloads packages: set FEATUREBOOK_FULL_TESTS=1"
    )
    execute([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT)
    execute([sys.executable, "-m", "venv", tmp_path / "clean"])
    programs = tmp_path / "clean" / ("Scripts" if os.name == "nt" else "bin")
    install = [programs / "python", "-m", "pip", "install", "-c", ROOT / "requirements.txt"]
    execute([*install, *tmp_path.glob("*.whl")])
    extensions = execute([programs / "jupyter", "server", "extension", "list"])
    assert "featurebook.command.lab_extension" in extensions.stdout + extensions.stderr
    execute(
        [programs / "featurebook", "run", "penguins", "--repeats", 1, "--out", "birds"],
        cwd=tmp_path,
    )
    assert results_of(tmp_path / "birds")["data"]["rows"] == 344

    execute([*install, "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}"])
    execute([programs / "featurebook", "init", "mine"], cwd=tmp_path)
    notebooks = [path.name for path in [*NOTEBOOKS, REPORT_NOTEBOOK]]
    assert sorted(os.listdir(tmp_path / "mine")) == notebooks
    # The later chapters read these, and are otherwise the same as in a clone.
    listing = "import os, featurebook.locations as at; print(*sorted(os.listdir(at.DATA)))"
    tables = execute([programs / "python", "-I", "-c", listing]).stdout.split()
    assert tables == sorted(os.listdir(ROOT / "data"))
