"""Temporary folders that a later run clears, if the run that made them was killed.

A run locks a file beside each of its folders. The system frees the lock when the process ends,
however it ends, so a folder whose lock can be taken belongs to no live run.
"""

import errno
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)  # a full disk, a quota, a limit on file size
SCRATCH = "featurebook-scratch-"
STAGING = ".featurebook-staging-"


def scratch_folder() -> AbstractContextManager[Path]:
    """A place for the kernels' own files, and for the table that the lessons are handed."""
    return _temporary_folder(Path(tempfile.gettempdir()), SCRATCH)


@contextmanager
def staging_folder(out: Path) -> Iterator[Path]:
    """A folder on the same disk as the result, so that publishing is only renaming."""
    new_folders = [folder for folder in (out, *out.parents) if not folder.exists()]
    out.mkdir(parents=True, exist_ok=True)
    try:
        with _temporary_folder(out.absolute(), STAGING) as folder:
            yield folder
    finally:
        with suppress(OSError):
            for new_folder in new_folders:
                new_folder.rmdir()  # succeeds only if nothing was published


@contextmanager
def _temporary_folder(parent: Path, prefix: str) -> Iterator[Path]:
    _clear_abandoned(parent, prefix)
    folder = parent / f"{prefix}{uuid4().hex}"
    try:
        # Locked before it exists, so that no other run can take it for abandoned.
        with FileLock(_lock_file(folder)):
            folder.mkdir(mode=0o700)  # it may hold a copy of the table
            yield folder
    except OSError as error:
        if error.errno in NO_ROOM and error.filename is None:  # the system names no place
            raise OSError(error.errno, os.strerror(error.errno), str(folder)) from error
        raise
    finally:
        _remove(folder)


def _clear_abandoned(parent: Path, prefix: str) -> None:
    for folder in parent.glob(f"{prefix}*"):
        if not re.fullmatch("[0-9a-f]{32}", folder.name.removeprefix(prefix)):
            continue
        # A folder that is in use, or is another user's, stays.
        with suppress(Timeout, OSError):
            lock = FileLock(_lock_file(folder))
            lock.acquire(blocking=False)
            lock.release()
            _remove(folder)


def _remove(folder: Path) -> None:
    """Whatever cannot be removed now is left for the next run."""
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        _lock_file(folder).unlink()


def _lock_file(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")
