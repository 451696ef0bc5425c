"""Let the processes of one command use each other's work. Nothing outlives the command."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import joblib

FOLDER_VARIABLE = "FEATUREBOOK_SCRATCH"


def shared(key: Any, compute: Callable[[], Any], folder: Path | str | None = None) -> Any:
    """What `compute` returns, mapped from the command's scratch folder if it is already there."""
    folder = folder or os.environ.get(FOLDER_VARIABLE)
    if key is None or not folder:
        return compute()
    if not (path := Path(folder, joblib.hash(key))).exists():
        joblib.dump(compute(), draft := path.with_suffix(f".{os.getpid()}"))
        with suppress(PermissionError):  # on Windows, if another kernel got there first
            draft.replace(path)
    return joblib.load(path, mmap_mode="c")
