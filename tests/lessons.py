"""Run a chapter's cells in this process, once, for all the tests that look at its results."""

import ast
import io
import os
import re
import warnings
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest
from IPython.display import display
from support import ROOT

STORY_MARK = "> **With the defaults.** "
FULL_RUN_ONLY = pytest.mark.skipif(
    not os.environ.get("FEATUREBOOK_FULL_TESTS"),
    reason="runs a chapter once more: set FEATUREBOOK_FULL_TESTS=1",
)


def cells_of(path, kind=None, tag=None):
    cells = nbformat.read(path, 4).cells
    cells = [cell for cell in cells if kind in (None, cell.cell_type)]
    return [cell for cell in cells if tag in (None, *cell.metadata.get("tags", []))]


def exercises_of(path):
    """Each starter cell's code, and that of the solution folded under it."""
    starters = [cell.source for cell in cells_of(path, "code", "exercise")]
    text = "".join(cell.source for cell in cells_of(path, "markdown", "exercise"))
    solutions = re.findall(r"<details>.*?```python\n(.*?)```", text, re.DOTALL)
    return list(zip(starters, solutions, strict=True))


@contextmanager
def like_a_kernel(folder):
    """Gives what is printed. A warning fails, and no library's settings outlast the block."""
    plt.switch_backend("agg")
    with chdir(folder), plt.rc_context(), warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.simplefilter("ignore", PendingDeprecationWarning)
        warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
        try:
            with redirect_stdout(io.StringIO()) as printed:
                yield printed
        finally:
            plt.close("all")
            for option in ("float_format", "width", "max_colwidth"):
                pd.reset_option(f"display.{option}")


@dataclass
class Chapter:
    """A chapter that has run. Its variables are its attributes, as they stood at the end."""

    path: Path
    variables: dict
    folder: TemporaryDirectory

    def __getattr__(self, name):
        try:
            return self.variables[name]
        except KeyError:
            raise AttributeError(f"{self.path.name} has no variable {name}") from None

    @property
    def figures(self):
        return sorted(Path(self.folder.name).glob("**/figures/*.png"))

    def says(self, *phrases):
        """Tie a test to the words that it checks."""
        text = " ".join(cell.source for cell in cells_of(self.path, "markdown"))
        assert [phrase for phrase in phrases if phrase not in text] == []

    def run_more(self, code):
        """Run code as a new last cell would. Gives a copy of the variables, and what it printed."""
        variables = dict(self.variables)
        with like_a_kernel(self.folder.name) as printed:
            exec(code, variables)
        return variables, printed.getvalue()

    def solve(self, number):
        """The variables after the folded solution to this exercise, which its check must pass."""
        starter, solution = exercises_of(self.path)[number - 1]
        check = ast.unparse(ast.parse(starter).body[-1])
        variables, printed = self.run_more(f"{solution}\n{check}")
        assert printed.endswith("Right.\n"), printed
        return variables


@cache
def chapter(number, **parameters):
    """Chapter `number`, run with these parameters. Tests share it, so change nothing in it."""
    (path,) = ROOT.glob(f"notebooks/{number:02}_*.ipynb")
    variables = {"__name__": "__main__", "display": display}
    folder = TemporaryDirectory()
    with like_a_kernel(folder.name):
        for cell in cells_of(path, "code"):
            code = compile(cell.source, f"{path.name}, cell {cell.id}", "exec")
            tags = cell.metadata.get("tags", [])
            if "raises-exception" in tags:
                with pytest.raises(Exception):  # noqa: B017 (nbval compares which one)
                    exec(code, variables)
            else:
                exec(code, variables)
            if "parameters" in tags:
                variables |= parameters
    return Chapter(path, variables, folder)
