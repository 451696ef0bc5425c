"""Time featurebook beside its baselines in one run (`make bench`)."""

import argparse
import compileall
import os
import pickle
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from speed_tables import make_table, table_file

from featurebook import FeatureSearch, RegressionFeatures, read_table

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "414b3e9"  # version 0.2.0
BIN = Path(sys.executable).parent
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
# The features that `apply` computes, in a scikit-learn pipeline that was fitted earlier.
APPLY_BY_HAND = """
import pickle, sys
import pandas as pd

pipeline = pickle.load(open("pipeline.pickle", "rb"))
features = pipeline[0].transform(pd.read_csv(sys.argv[1]).drop(columns="class"))
probabilities = pipeline[1:].predict_proba(features)
scored = pd.DataFrame(probabilities).assign(prediction=probabilities.argmax(axis=1))
pd.concat([scored, features], axis=1).to_csv("by-hand.csv", index=False)
"""


def scaled(rows):
    return max(round(rows * OPTIONS.scale), 500)


def commands(*lines, status=0, environment=ENVIRONMENT):
    def run():
        for line in lines:
            done = subprocess.run(line, env=environment, capture_output=True, text=True)
            assert done.returncode == status, done.stderr

    return run


def command(*arguments):
    return [sys.executable, "-m", "featurebook", *arguments]


def seconds(*works, rounds=None):
    """The median time of each piece of work. They take turns, so that drift hits all alike."""
    times = [[] for _ in works]
    for _, (work, taken) in product(
        range(rounds or OPTIONS.rounds), zip(works, times, strict=True)
    ):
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


def compare(name, ours, theirs, rounds=None):
    mine, other = seconds(ours, theirs, rounds=rounds)
    print(f"{name}: {mine:.3f} s beside {other:.3f} s, {other / mine:.2f}x", flush=True)


@cache
def earlier_release():
    """An environment in which the command is that of the earlier release."""
    subprocess.run(
        ["git", "-C", ROOT, "archive", "-o", Path.cwd() / "old.tar", RELEASE], check=True
    )
    shutil.unpack_archive("old.tar", "old")
    compileall.compile_dir("old/src", quiet=1)
    return ENVIRONMENT | {"PYTHONPATH": str(Path("old/src").absolute())}


def beside_the_earlier_release(path, *flags):
    ours = commands(command("run", path, *flags, "--out", "now"))
    theirs = commands(command("run", path, *flags, "--out", "then"), environment=earlier_release())
    compare(f"report on {path}, {RELEASE}", ours, theirs)


@cache
def churn_file():
    sys.path.append(str(ROOT / "tests"))
    from public_tables import public_table

    public_table("modeldata/mlc_churn").head(scaled(5_000)).to_csv("mlc_churn.csv", index=False)
    return "mlc_churn.csv"


def churn():
    beside_the_earlier_release(churn_file(), "--target", "churn")


def mixed():
    beside_the_earlier_release(table_file(scaled(50_000), columns=12, kind="mixed"))


def classes():
    beside_the_earlier_release(table_file(scaled(20_000), columns=10, classes=50))


def million():
    path = table_file(scaled(10**6))
    by_hand = commands([OPTIONS.peers, "-c", BY_HAND, path])
    compare(
        f"report on {path}, profiling and cross_val_score", commands(command("run", path)), by_hand
    )


def growth(kind, rows, *flags):
    """How the time grows from a tenth of these rows to all of them."""
    fewer, path = (table_file(scaled(count), kind=kind) for count in (rows // 10, rows))
    small, _ = watch(command("run", fewer, *flags, "--out", "small"))
    large, memory = watch(command("run", path, *flags, "--out", "large"))
    ratio = f"{large / small:.2f} times the {small:.1f} s of a tenth of the rows"
    print(f"report on {path}: {large:.1f} s, {ratio}, {memory:.2f} GB", flush=True)


def tutorial():
    lines = []
    for notebook in sorted((ROOT / "notebooks").glob("*.ipynb")):
        lines.append([BIN / "papermill", notebook, notebook.name])
        lines.append([BIN / "jupyter", "nbconvert", "--to", "html", notebook.name])
    compare("the tutorial, papermill and nbconvert", commands(command("run")), commands(*lines))


def apply():
    rows = scaled(5_000)
    commands(command("run", table_file(rows), "--features", "searched", "--out", "trained"))()
    X = make_table(rows)
    y = X.pop("class")
    pipeline = make_pipeline(FeatureSearch(), StandardScaler(), LogisticRegression())
    Path("pipeline.pickle").write_bytes(
        pickle.dumps(pipeline.set_output(transform="pandas").fit(X, y))
    )
    path = table_file(scaled(10**6))

    def ours(*flags):
        Path("scored.csv").unlink(missing_ok=True)
        commands(command("apply", "trained", path, *flags, "--out", "scored.csv"))()

    by_hand = commands([sys.executable, "-c", APPLY_BY_HAND, path])
    plain, reasons, other = seconds(ours, partial(ours, "--reasons", "3"), by_hand)
    print(f"apply to {path}, by hand: {plain:.3f} s beside {other:.3f} s, {other / plain:.2f}x")
    print(f"the same with 3 reasons: {reasons:.3f} s, {reasons / plain:.2f} times that", flush=True)


def sweep():
    """Each of the six runs writes the same report as its setting does."""
    table = [churn_file(), "--target", "churn"]
    together = command(
        "sweep", *table, "--vary", "degree=1,2,3", "--vary", "scaler=variance,minmax"
    )
    settings = product("123", ("variance", "minmax"))
    apart = [command("run", *table, "--degree", d, "--scaler", scaler) for d, scaler in settings]
    compare("sweep of six on mlc_churn, six runs", commands(together), commands(*apart))


def polyfit_recipe(X, y):
    x, first, second = (X[name].to_numpy() for name in ("x1", "x2", "x3"))
    fits = [np.polyval(np.polyfit(x[y == k], second[y == k], 2), x) for k in (0, 1)]
    residual = first - np.polyval(np.polyfit(x, first, 2), x)
    contrast = np.abs(second - fits[0]) - np.abs(second - fits[1])
    columns = {"x0": X["x0"].to_numpy(), "residual": residual, "contrast": contrast}
    return pd.DataFrame({name: column / column.std() for name, column in columns.items()})


def transformer():
    recipe = RegressionFeatures("x1", "x2", "x3", drop_predictor=True)
    for rows in map(scaled, (10**6, 10**7)):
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


def shapes():
    for path in (
        table_file(scaled(10**6), suffix="parquet"),
        table_file(scaled(5_000), columns=500),
    ):
        taken, memory = watch(command("run", path, "--out", path.stem))
        print(f"report on {path}: {taken:.1f} s, {memory:.2f} GB", flush=True)


def reading():
    path = table_file(scaled(10**6))
    compare(
        f"read_table on {path}, pandas.read_csv",
        partial(read_table, path),
        partial(pd.read_csv, path),
    )


COMPARISONS = {
    "churn": churn,
    "mixed": mixed,
    "classes": classes,
    "million": million,
    "ten_million": partial(growth, "numbers", 10**7),
    "text": partial(growth, "text", 10**6),
    "code": partial(growth, "code", 10**6, "--categories", "product"),
    "tutorial": tutorial,
    "apply": apply,
    "sweep": sweep,
    "transformer": transformer,
    "start_up": start_up,
    "shapes": shapes,
    "reading": reading,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(COMPARISONS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=3, help="how often to time each command")
    parser.add_argument("--scale", type=float, default=1, help="a share of the rows, for a trial")
    parser.add_argument(
        "--peers", default=ROOT / ".venv-peers/bin/python", help="a Python that has peers.txt"
    )
    OPTIONS = parser.parse_args()
    chosen = [COMPARISONS[name] for name in OPTIONS.names or COMPARISONS]
    compileall.compile_dir(ROOT / "src", quiet=1)  # as pip has done for every peer
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        for comparison in chosen:
            comparison()
