"""Installed into a clean environment, the command runs in any folder."""

import os
import sys

from support import NOTEBOOKS, ROOT, execute, need, results_of


def test_wheel_and_git_url(tmp_path, penguins_run):
    need(
        os.environ.get("FEATUREBOOK_FULL_TESTS"), "downloads packages: set FEATUREBOOK_FULL_TESTS=1"
    )
    execute([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT)
    execute([sys.executable, "-m", "venv", tmp_path / "clean"])
    programs = tmp_path / "clean" / ("Scripts" if os.name == "nt" else "bin")
    install = [programs / "python", "-m", "pip", "install", "-c", ROOT / "requirements.txt"]
    execute([*install, *tmp_path.glob("*.whl")])
    extensions = execute([programs / "jupyter", "server", "extension", "list"])
    assert "featurebook.command.export" in extensions.stdout + extensions.stderr
    execute([programs / "featurebook", "run", "penguins"], cwd=tmp_path)
    assert results_of(tmp_path / "reports/penguins")["advice"] == results_of(penguins_run)["advice"]

    execute([*install, "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}"])
    execute([programs / "featurebook", "init", "mine"], cwd=tmp_path)
    assert sorted(os.listdir(tmp_path / "mine")) == [notebook.name for notebook in NOTEBOOKS]
    execute([programs / "featurebook", "run"], cwd=tmp_path)
    assert results_of(tmp_path / "reports/banknotes")["data"]["rows"] == 1372
