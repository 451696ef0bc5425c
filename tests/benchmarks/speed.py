"""Time featurebook beside its baselines in one run. Arguments pick comparisons by name."""

import compileall
import os
import pickle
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
import psutil
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from featurebook import RegressionFeatures, load, read_table
from featurebook.tables.writing import write_table

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
PEER_PYTHON = ROOT / ".venv-peers/bin/python"
ENVIRONMENT = os.environ | {
    "YDATA_PROFILING_NO_ANALYTICS": "1",
    "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
}
BY_HAND = """
import sys
import pandas as pd
from data_profiling import ProfileReport
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

X = pd.read_csv(sys.argv[1])
ProfileReport(X).to_file("peer.html")
y = X.pop("class")
logistic = make_pipeline(StandardScaler(), LogisticRegression())
for model in (logistic, HistGradientBoostingClassifier()):
    cross_val_score(model, X, y, scoring="neg_log_loss")
"""
# The same features and model as `apply` uses, in a scikit-learn pipeline that was fitted earlier.
APPLY_BY_HAND = """
import pickle, sys
import pandas as pd

pipeline = pickle.load(open("pipeline.pickle", "rb"))
features = pipeline[0].transform(pd.read_csv(sys.argv[1]).drop(columns="class"))
probabilities = pipeline[1:].predict_proba(features)
scored = pd.DataFrame(probabilities).assign(prediction=probabilities.argmax(axis=1))
pd.concat([scored, features], axis=1).to_csv("by-hand.csv", index=False)
"""
ROUNDS = 3


def make_table(rows, columns=4, classes=2):
    """Classes that follow different noisy curves, with values to five decimals."""
    random = np.random.default_rng([rows, columns, classes])
    label, values = random.integers(classes, size=rows), random.normal(size=(columns, rows))
    values[0] += label / classes
    values[2] += 0.5 * values[1] ** 2 - values[1]
    values[3] += (3 * label / classes - 1) * values[1] - 0.3 * values[1] ** 2
    return pd.DataFrame({f"x{i}": v.round(5) for i, v in enumerate(values)} | {"class": label})


def make_mixed(table):
    """Add categories of 3, 40 and 2,000 levels, and empty a twentieth of two columns."""
    random = np.random.default_rng(0)
    for levels in (3, 40, 2_000):
        codes = (random.zipf(1.5, len(table)) + table["class"] * (table.x1 > 1)) % levels
        table.insert(0, f"kind_{levels}", "k" + codes.astype(str))
    for name in ("x0", "kind_40"):
        table[name] = table[name].mask(random.random(len(table)) < 0.05)
    return table


@cache
def table_file(rows, columns=4, classes=2, kind="csv", mixed=False):
    table = make_table(rows, columns, classes)
    path = Path(f"{'mixed' if mixed else 'numbers'}-{rows}x{columns}x{classes}.{kind}")
    write_table([make_mixed(table) if mixed else table], path)
    return path


def commands(*lines, status=0):
    def run():
        for line in lines:
            done = subprocess.run(line, env=ENVIRONMENT, capture_output=True, text=True)
            assert done.returncode == status, done.stderr

    return run


def command(*arguments):
    return [BIN / "featurebook", *arguments]


def seconds(*works, rounds=ROUNDS):
    """The median time of each piece of work. They take turns, so that drift hits all alike."""
    times = [[] for _ in works]
    for _, (work, taken) in product(range(rounds), zip(works, times, strict=True)):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def watch(line):
    """Run once. Gives the seconds, and the peak memory of the command and its kernels in GB."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    start = time.perf_counter()
    process = psutil.Popen(line, **quiet)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    assert process.returncode == 0, line
    return time.perf_counter() - start, peak / 1e9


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
    for columns in (4, 8, 16):  # profiling draws every pair of columns, so the width matters
        path = table_file(10**6, columns)
        ours = commands(command("run", path))
        by_hand = commands([PEER_PYTHON, "-c", BY_HAND, path])
        compare(f"1M rows, {columns} columns, profiling and cross_val_score", ours, by_hand)


def ten_million():
    small, _ = watch(command("run", table_file(10**6), "--out", "million"))
    large, memory = watch(command("run", table_file(10**7), "--out", "ten-million"))
    print(
        f"10M rows: {large:.1f} s, {large / small:.2f} times 1M rows, {memory:.2f} GB", flush=True
    )


def apply():
    commands(command("run", table_file(5_000), "--out", "trained"))()
    X = make_table(5_000)
    y = X.pop("class")
    features = FrozenEstimator(load("trained").transformer)
    pipeline = make_pipeline(features, StandardScaler(), LogisticRegression()).fit(X, y)
    Path("pipeline.pickle").write_bytes(pickle.dumps(pipeline))

    def ours():
        Path("scored.csv").unlink(missing_ok=True)
        commands(command("apply", "trained", path, "--out", "scored.csv"))()

    path = table_file(10**6)
    compare("apply, 1M rows, by hand", ours, commands([sys.executable, "-c", APPLY_BY_HAND, path]))
    taken, memory = watch(command("apply", "trained", table_file(10**7), "--out", "large.csv"))
    print(f"apply, 10M rows: {taken:.1f} s, {memory:.2f} GB", flush=True)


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
    tables = [
        table_file(10**6, kind="parquet"),
        table_file(50_000, columns=12, mixed=True),
        table_file(5_000, columns=500),
        table_file(20_000, columns=10, classes=50),
    ]
    for path in tables:
        taken, memory = watch(command("run", path, "--out", path.stem))
        size = Path(path.stem, "report.html").stat().st_size / 1e6
        print(f"{path}: {taken:.1f} s, {memory:.2f} GB, report {size:.1f} MB", flush=True)


def interfaces():
    for rows in (10**3, 10**6):
        path = table_file(rows)
        readers = (lambda f=f, path=path: f(path) for f in (read_table, pd.read_csv))
        compare(f"read_table, {rows:,} rows, pandas.read_csv", *readers)
        notebooks = sorted((ROOT / "notebooks").glob("*.ipynb"))
        lines = ([BIN / "papermill", n, n.name, "-p", "data", str(path)] for n in notebooks)
        taken = seconds(*map(commands, lines), rounds=1)
        print(
            f"one notebook under papermill, {rows:,} rows: {min(taken):.1f} to {max(taken):.1f} s"
        )


if __name__ == "__main__":
    targets = [plain_tools, million, ten_million, apply, transformer]
    by_name = {work.__name__: work for work in [*targets, start_up, sweep, shapes, interfaces]}
    compileall.compile_dir(ROOT / "src", quiet=1)  # as pip has done for every peer
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or by_name:
            by_name[name]()
