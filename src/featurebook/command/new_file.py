"""Write a file that must not replace another, and that appears only once it is whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from featurebook.errors import InputError


def refuse_existing(out: Path) -> None:
    if out.exists() or out.is_symlink():
        raise InputError(f"{out} already exists, and is left as it is. Give --out a new name.")


@contextmanager
def new_file(out: Path) -> Iterator[Path]:
    """A draft that becomes `out` once it is whole, unless that name has been taken since."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out.parent, prefix=".featurebook-") as folder:
            draft = Path(folder, out.name)
            yield draft
            out.touch(exist_ok=False)
            draft.replace(out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror or error}.") from error
