"""Gather what the notebooks wrote, and move it into a run's folder without harming other files."""

import json
import shutil
import signal
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import yaml

from featurebook.errors import InputError
from featurebook.parameters import DEFAULTS

MANIFEST = ".featurebook-files"
PACKAGES = "featurebook numpy pandas scipy scikit-learn matplotlib seaborn pyarrow polars papermill"


@contextmanager
def staging(root: Path) -> Iterator[Path]:
    """A work folder on the same disk as the result, so that publishing is only renaming."""
    is_new = not root.exists()
    root.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(prefix=".staging-", dir=root, ignore_cleanup_errors=True) as stage:
            yield Path(stage).absolute()
    finally:
        if is_new:
            with suppress(OSError):
                root.rmdir()  # succeeds only if nothing was published


class Destination:
    """A folder in which only the files named in its manifest may be replaced or removed."""

    def __init__(self, folder: Path, inputs: Sequence[Path] = ()) -> None:
        self.folder, self.inputs = folder, inputs

    def _owned(self) -> set[str]:
        """Read afresh each time, as another run may just have published here."""
        folder, manifest = self.folder.resolve(), self.folder / MANIFEST
        listed = manifest.read_text(encoding="utf-8").splitlines() if manifest.is_file() else []
        return {name for name in listed if folder in (folder / name).resolve().parents}

    def _is_input(self, path: Path) -> bool:
        return path.exists() and any(map(path.samefile, self.inputs))

    def check(self, names: Iterable[str]) -> None:
        for name in names:
            path = self.folder / name
            if self._is_input(path):
                raise InputError(f"The run would overwrite its input {path}. Choose another --out.")
            if blocked := next((p for p in path.parents if p.is_file()), None):
                raise InputError(f"{blocked} is a file, not a folder. Choose another --out.")
            if path.exists() and name not in self._owned():
                raise InputError(f"{path} was not written by featurebook. Choose another --out.")

    def receive(self, staged: Path) -> None:
        names = {p.relative_to(staged).as_posix() for p in staged.rglob("*") if p.is_file()}
        self.check(names)
        stale = self._owned() - names
        # Ctrl-C half-way would leave a mixture of two runs.
        handlers = {s: signal.signal(s, signal.SIG_IGN) for s in (signal.SIGINT, signal.SIGTERM)}
        try:
            for name in names:
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / MANIFEST).write_text("\n".join(sorted(names)), encoding="utf-8")
            for name in [MANIFEST, *names]:
                (staged / name).replace(self.folder / name)
            for name in stale:
                if not self._is_input(self.folder / name):
                    (self.folder / name).unlink(missing_ok=True)
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)


def publish(setting: Any, stage: Path, code: bool) -> dict[str, Any]:
    """Assemble one setting's files from its finished jobs, and return its results."""
    from featurebook.command.report import render_report

    staged, facts = Path(mkdtemp(dir=stage)), dict(setting.facts)
    inputs = [facts.pop("path"), *(job.source for job in setting.jobs)]
    results = {"parameters": setting.parameters | {"data": facts["name"]}, "source": facts}
    results["versions"] = {"Python": python_version()} | {p: version(p) for p in PACKAGES.split()}
    chapters, skip = {}, shutil.ignore_patterns("results", "__pycache__")
    for job in setting.jobs:
        job.users -= 1
        for record in sorted(job.folder.glob("results/*.json")):
            results[record.stem] = json.loads(record.read_bytes())
        transfer: Any = shutil.copy if job.users else shutil.move
        shutil.copytree(job.folder, staged, ignore=skip, copy_function=transfer, dirs_exist_ok=True)
        cells = job.notebook.cells
        if setting.parameters != DEFAULTS:
            cells = [cell for cell in cells if "default-run" not in cell.metadata.get("tags", [])]
        chapters[job.source.stem] = job.notebook | {"cells": cells}
    texts = {f"notebooks/{stem}.ipynb": json.dumps(nb, indent=1) for stem, nb in chapters.items()}
    texts["results.json"] = json.dumps(results, indent=1, ensure_ascii=False)
    texts["parameters.yaml"] = yaml.dump(setting.parameters, sort_keys=False, allow_unicode=True)
    texts["report.html"] = render_report(chapters, results, code)
    (staged / "notebooks").mkdir(exist_ok=True)
    for name, text in texts.items():
        (staged / name).write_text(text, encoding="utf-8")
    Destination(setting.out, inputs).receive(staged)
    return results
