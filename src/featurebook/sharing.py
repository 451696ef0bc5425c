"""Let the processes of one command use each other's work. Nothing outlives the command.

A process claims a piece of work by locking a file. The system frees the lock if the process
dies, and the next one to want that piece then does it.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import joblib
from filelock import FileLock, Timeout

FOLDER_VARIABLE = "FEATUREBOOK_SCRATCH"
POLL_SECONDS = 0.01  # how often a process that waits for a piece looks again

Result = TypeVar("Result")


def shared(key: object, compute: Callable[[], Result], folder: Path | str | None = None) -> Result:
    """What `compute` returns, worked out once in a command for each `key`.

    Its arrays are mapped from the command's scratch folder, so that processes share their memory.
    Outside a command, or with None for a key, it is simply computed.
    """
    folder = folder or os.environ.get(FOLDER_VARIABLE)
    if key is None or not folder:
        return compute()
    path = Path(folder, joblib.hash(key))
    _provide(path, compute, wait=True)
    return joblib.load(path, mmap_mode="c")


def shared_pieces(key: object, pieces: Sequence[Callable[[], Result]]) -> list[Result]:
    """What each of `pieces` returns. Processes that ask with the same `key` divide the work."""
    folder = os.environ.get(FOLDER_VARIABLE)
    if not folder:
        return [compute() for compute in pieces]
    stem = joblib.hash(key)
    paths = [Path(folder, f"{stem}-{number}") for number in range(len(pieces))]
    claimed_by_others = []
    for path, compute in zip(paths, pieces, strict=True):
        try:
            _provide(path, compute, wait=False)
        except Timeout:
            claimed_by_others.append((path, compute))
    for path, compute in claimed_by_others:
        _provide(path, compute, wait=True)
    # Pieces are small and many, and each mapped array would hold a file open.
    return [joblib.load(path) for path in paths]


def _provide(path: Path, compute: Callable[[], object], *, wait: bool) -> None:
    """See that `path` holds the result. Raises Timeout if it is claimed and `wait` is false."""
    if path.exists():
        return
    claim = FileLock(path.with_suffix(".lock"))
    with claim.acquire(blocking=wait, poll_interval=POLL_SECONDS):
        if not path.exists():
            # Renaming a finished draft means that nobody reads half a result.
            draft = path.with_suffix(".draft")
            joblib.dump(compute(), draft)
            draft.replace(path)
