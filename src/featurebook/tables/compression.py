"""Open a file's bytes, whether or not they are compressed."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Any

from featurebook.errors import InputError
from featurebook.wording import counted, listed

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DAMAGE = (OSError, EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error, NotImplementedError)
ENCRYPTED = 0x1  # a flag of a file in a zip


class TableFile:
    """A file that holds one table. Its `name` is sales.csv for sales.csv.gz."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._suffix = path.suffix.lower()
        if self._suffix == ".zip":
            self.name = _only_member(path)
        elif self._suffix in OPENERS:
            self.name = path.stem
        else:
            self.name = path.name

    def open(self) -> IO[bytes]:
        if self._suffix == ".zip":
            with zipfile.ZipFile(self._path) as archive:  # its member stays open without it
                return archive.open(self.name)
        return OPENERS.get(self._suffix, open)(self._path, "rb")


def _only_member(path: Path) -> str:
    with zipfile.ZipFile(path) as archive:
        # macOS adds hidden files of its own.
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
        ]
    if len(members) != 1:
        names = listed(f"'{member.filename}'" for member in members)
        raise InputError(
            f"it holds {counted(len(members), 'file')} ({names or 'it is empty'}). "
            "Unpack it, and give the table itself."
        )
    if members[0].flag_bits & ENCRYPTED:
        raise InputError("it needs a password. Unpack it, and give the table itself.")
    return members[0].filename
