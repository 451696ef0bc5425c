"""Time featurebook beside its baselines in one run. Arguments pick comparisons by name."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import polars as pl
import psutil

from featurebook import ContrastSearch, RegressionFeatures, read_table

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
PEER_PYTHON = ROOT / ".venv-peers/bin/python"
ENVIRONMENT = os.environ | {
    "YDATA_PROFILING_NO_ANALYTICS": "1",
    "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
}
YDATA = "from data_profiling import ProfileReport as R; R(table).to_file('peer.html')"
SKRUB = "from skrub import TableReport as R; R(table).write_html('peer.html')"
ROUNDS = 3


def make_table(rows, columns=4, classes=2):
    """Classes that follow different noisy curves, with values to five decimals."""
    random = np.random.default_rng([rows, columns, classes])
    label, values = random.integers(classes, size=rows), random.normal(size=(columns, rows))
    values[0] += label / classes
    values[2] += 0.5 * values[1] ** 2 - values[1]
    values[3] += (3 * label / classes - 1) * values[1] - 0.3 * values[1] ** 2
    return pd.DataFrame({f"x{i}": v.round(5) for i, v in enumerate(values)} | {"class": label})


@cache
def table_file(rows, columns=4, classes=2, kind="csv"):
    path = f"{rows}x{columns}x{classes}.{kind}"
    getattr(pl.DataFrame(make_table(rows, columns, classes)), f"write_{kind}")(path)
    return path


def commands(*lines, status=0):
    def run():
        for line in lines:
            done = subprocess.run(line, env=ENVIRONMENT, capture_output=True, text=True)
            assert done.returncode == status, done.stderr

    return run


def command(*arguments):
    return [BIN / "featurebook", *arguments]


def peer(code, path):
    return commands(
        [PEER_PYTHON, "-c", f"import pandas; table = pandas.read_csv('{path}'); {code}"]
    )


def seconds(*works, rounds=ROUNDS):
    """The median time of each piece of work. They take turns, so that drift hits all alike."""
    times = [[] for _ in works]
    for _, (work, taken) in product(range(rounds), zip(works, times, strict=True)):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def peak_gigabytes(line):
    """The largest sum of resident memory over the command and its kernels."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process, peak = psutil.Popen(line, **quiet), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.02)
    assert process.returncode == 0
    return peak / 1e9


def compare(name, ours, theirs, rounds=ROUNDS):
    mine, other = seconds(ours, theirs, rounds=rounds)
    print(f"{name}: {mine:.3f} s beside {other:.3f} s, {other / mine:.2f}x", flush=True)


def plain_tools():
    lines = []
    for notebook in sorted((ROOT / "notebooks").glob("*.ipynb")):
        lines.append([BIN / "papermill", notebook, notebook.name])
        lines.append([BIN / "jupyter", "nbconvert", "--to", "html", notebook.name])
    compare("banknotes, papermill and nbconvert", commands(command("run")), commands(*lines))


def million():
    path = table_file(10**6)
    compare("1M rows, ydata-profiling", commands(command("run", path)), peer(YDATA, path))


def ten_million():
    path = table_file(10**7)
    compare("10M rows, skrub", commands(command("run", path)), peer(SKRUB, path))


def polyfit_recipe(X, y):
    x, first, second = (X[name].to_numpy() for name in ("x1", "x2", "x3"))
    fits = [np.polyval(np.polyfit(x[y == k], second[y == k], 2), x) for k in (0, 1)]
    residual = first - np.polyval(np.polyfit(x, first, 2), x)
    contrast = np.abs(second - fits[0]) - np.abs(second - fits[1])
    columns = {"x0": X["x0"].to_numpy(), "residual": residual, "contrast": contrast}
    return pd.DataFrame({name: column / column.std() for name, column in columns.items()})


def transformer():
    recipe = RegressionFeatures("x1", "x2", "x3", drop_predictor=True)
    for rows in (10**6, 10**7):
        X = make_table(rows)
        y = X.pop("class").to_numpy()
        np.testing.assert_allclose(recipe.fit_transform(X, y), polyfit_recipe(X, y), atol=1e-9)
        works = (lambda X=X, y=y, f=f: f(X, y) for f in (recipe.fit_transform, polyfit_recipe))
        compare(f"fit_transform, {rows:,} rows, polyfit", *works, rounds=7)


def start_up():
    empty = commands([sys.executable, "-c", ""])
    compare("--help, empty Python", commands(command("--help")), empty, rounds=9)
    bad = commands(command("run", "--degree", "11"), status=2)
    compare("bad parameter, empty Python", bad, empty, rounds=9)


def sweep():
    together = command("sweep", "--vary", "degree=1,2,3", "--vary", "scaler=variance,minmax")
    settings = product("123", ("variance", "minmax"))
    apart = [command("run", "--degree", degree, "--scaler", scaler) for degree, scaler in settings]
    compare("sweep of six, six runs", commands(together), commands(*apart))


def shapes():
    tables = [(10**6,), (10**7,), (10**6, 4, 2, "parquet"), (10**7, 4, 2, "parquet")]
    for shape in [*tables, (5_000, 500), (100_000, 10, 11)]:
        line = command("run", table_file(*shape), "--out", "shape")
        (taken,), memory = seconds(commands(line), rounds=1), peak_gigabytes(line)
        size = Path("shape/report.html").stat().st_size / 1e6
        print(f"{line[2]}: {taken:.1f} s, {memory:.2f} GB, report {size:.1f} MB", flush=True)


def interfaces():
    for rows in (10**3, 10**6):
        path = table_file(rows)
        readers = (lambda f=f, path=path: f(path) for f in (read_table, pd.read_csv))
        compare(f"read_table, {rows:,} rows, pandas.read_csv", *readers)
        notebooks = sorted((ROOT / "notebooks").glob("*.ipynb"))
        lines = ([BIN / "papermill", n, n.name, "-p", "data", path] for n in notebooks)
        taken = seconds(*map(commands, lines), rounds=1)
        print(
            f"one notebook under papermill, {rows:,} rows: {min(taken):.1f} to {max(taken):.1f} s"
        )


def search():
    for shape in [(10**5,), (10**6,), (10**7,), (5_000, 500)]:
        X = make_table(*shape)
        y = X.pop("class")
        (taken,) = seconds(lambda X=X, y=y: ContrastSearch().fit_transform(X, y))
        print(f"ContrastSearch, {X.shape}: {taken:.2f} s", flush=True)


if __name__ == "__main__":
    targets = [plain_tools, million, ten_million, transformer, start_up, sweep]
    by_name = {work.__name__: work for work in [*targets, shapes, interfaces, search]}
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or by_name:
            by_name[name]()
