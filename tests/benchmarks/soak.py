"""Repeat a run, two in five of them beside another, and compare everything (`make soak`)."""

import argparse
import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

FILES = (
    "features.csv",
    "features_searched.csv",
    "predictions.csv",
    "model.json",
    "results.json",
    "report.html",
)


def kernels(temporary):
    """The kernels of our own runs, whose connection files are under this folder."""
    lines = (" ".join(p.info["cmdline"] or []) for p in psutil.process_iter(["cmdline"]))
    return [line for line in lines if "ipykernel_launcher" in line and str(temporary) in line]


def run(flags, temporary, out):
    line = [sys.executable, "-m", "featurebook", "run", *flags, "--out", out]
    environment = os.environ | {"TMPDIR": str(temporary)}
    done = subprocess.run(line, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return out


def fingerprint(out):
    return hashlib.sha256(b"".join((out / name).read_bytes() for name in FILES)).hexdigest()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other words go to the command.")
    parser.add_argument("--runs", type=int, default=50, help="how many in all")
    options, flags = parser.parse_known_args()
    pairs = options.runs // 5
    with (
        TemporaryDirectory() as temporary,
        TemporaryDirectory() as folder,
        ThreadPoolExecutor(2) as pool,
    ):
        run_to = partial(run, flags, temporary)
        outs = [run_to(Path(folder, str(number))) for number in range(options.runs - 2 * pairs)]
        for pair in range(pairs):  # every other pair even shares its output folder
            outs += pool.map(run_to, [Path(folder, f"{pair}-{i * pair % 2}") for i in (0, 1)])
        found = set(map(fingerprint, outs))
        stray = kernels(temporary) + os.listdir(temporary)
    print(f"{len(outs)} runs, {len(found)} distinct result(s), {len(stray)} stray kernels or files")
    sys.exit(len(found) > 1 or bool(stray))
