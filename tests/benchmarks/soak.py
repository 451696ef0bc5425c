"""Run the full report 50 times, 20 of them two at once, and compare everything (`make soak`)."""

import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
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


def kernels():
    processes = psutil.process_iter(["cmdline"])
    return {p.pid for p in processes if "ipykernel_launcher" in (p.info["cmdline"] or [])}


def fingerprint(out):
    line = [sys.executable, "-m", "featurebook", "run", "--out", out]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return hashlib.sha256(b"".join((out / name).read_bytes() for name in FILES)).hexdigest()


if __name__ == "__main__":
    before = kernels()
    with TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        found = [fingerprint(Path(folder, str(number))) for number in range(30)]
        for pair in range(10):  # every other pair even shares its output folder
            found += pool.map(fingerprint, [Path(folder, f"{pair}-{i * pair % 2}") for i in (0, 1)])
    stray = kernels() - before
    print(f"{len(found)} runs, {len(set(found))} distinct result(s), {len(stray)} stray kernels")
    sys.exit(len(set(found)) > 1 or bool(stray))
