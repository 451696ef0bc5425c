"""The package's shape: a one-way flow, and types that catch mistakes."""

import ast
import re
import sys
from importlib import import_module

import pytest
from support import ROOT, execute

PACKAGE = ROOT / "src/featurebook"
MAY_IMPORT = {
    "tables": set(),
    "formulas": set(),
    "features": {"tables", "formulas"},
    "evaluation": {"tables", "formulas", "features"},
    "lesson": {"tables", "features"},
    "analysis": {"tables", "formulas", "features", "evaluation", "lesson"},
}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def imports_of(subpackage):
    paths = (PACKAGE / subpackage).rglob("*.py")
    return {module for path in paths for module in imported_modules(path)}


@pytest.mark.parametrize("subpackage", MAY_IMPORT)
def test_imports_flow_one_way(subpackage):
    ours = [module for module in imports_of(subpackage) if module.startswith("featurebook.")]
    used = {module.split(".")[1] for module in ours} & {*MAY_IMPORT, "command"}
    assert used - {subpackage} <= MAY_IMPORT[subpackage]


@pytest.mark.parametrize("subpackage", ["tables", "formulas", "features", "evaluation"])
def test_the_method_needs_neither_plots_nor_jupyter(subpackage):
    libraries = {module.split(".")[0] for module in imports_of(subpackage)}
    assert "pandas" in libraries
    assert libraries & {"matplotlib", "seaborn", "IPython", "nbformat", "papermill"} == set()


MISTAKES = """\
import pandas as pd
from featurebook import read_table
from featurebook.features.curves import fit_curve
from featurebook.lesson import Caption

fit_curve("hello", None, 2)
Caption("name", "Title", why=pd.Series())
reveal_type(read_table("banknotes"))
"""


@pytest.mark.slow
def test_mypy_catches_a_users_mistakes(tmp_path):
    (tmp_path / "mistakes.py").write_text(MISTAKES)
    line = [sys.executable, "-m", "mypy", tmp_path / "mistakes.py", "src"]
    report = execute(line, status=1, cwd=ROOT).stdout
    assert re.search(r':6: error: Argument 1 to "fit_curve" has incompatible type "str"', report)
    assert re.search(r':6: error: Argument 2 to "fit_curve" has incompatible type "None"', report)
    assert re.search(r':7: error: Unexpected keyword argument "why"', report)
    assert re.search(r':8: note: Revealed type is "pandas\S*DataFrame"', report)


@pytest.mark.parametrize("name", ["featurebook", "featurebook.evaluation"])
def test_a_package_that_imports_on_first_use_has_all_its_names(name):
    package = import_module(name)
    assert [getattr(package, offered).__name__ for offered in package.__all__] == package.__all__
    with pytest.raises(AttributeError, match=f"'{name}' has no attribute 'absent'"):
        _ = package.absent
