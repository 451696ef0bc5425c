"""Move a finished result into its folder: all of it or none, and without harming other files."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from filelock import FileLock

from featurebook.errors import InputError
from featurebook.output.workspace import staging_folder

MANIFEST = ".featurebook-files"
LOCK = ".featurebook-lock"
REMEDY = "Choose another output folder."


@contextmanager
def publishing(
    folder: Path, inputs: Sequence[Path] = (), names: Iterable[str | Path] = ()
) -> Iterator[Path]:
    """An empty folder to write in, whose files then replace the earlier result in `folder`.

    After an error, or if nothing was written, `folder` stays as it was. `inputs` are the files that
    were read, which are never replaced or removed. `names` are files that are sure to be written,
    so that a clash is refused before the work and not after.
    """
    destination = Destination(folder, inputs)
    destination.check([Path(name) for name in (MANIFEST, *names)])
    with staging_folder(folder) as stage:
        staged = stage / "result"
        staged.mkdir()
        yield staged
        if files_in(staged):
            destination.receive(staged)


def files_in(folder: Path) -> list[Path]:
    """Every file under `folder`, relative to it."""
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def write_manifest(folder: Path) -> None:
    """List what a folder holds now, as the files that a later run may replace or remove."""
    names = [name.as_posix() for name in files_in(folder)]
    (folder / MANIFEST).write_text("\n".join(names), encoding="utf-8")


class Destination:
    """A folder in which only the files that a manifest names may be replaced or removed.

    Each run within a sweep has a manifest too. `inputs` are kept, even if a manifest names them.
    """

    def __init__(self, folder: Path, inputs: Sequence[Path] = ()) -> None:
        self.folder = folder
        self.inputs = inputs

    def check(self, names: Collection[Path]) -> None:
        """Refuse to write files of these names if that would harm anything."""
        try:
            self._check(names)
        except InputError:
            if not (self.folder / LOCK).exists():
                raise
            # Another run may have been half-way through publishing, so look again after it.
            with FileLock(self.folder / LOCK):
                self._check(names)

    def receive(self, staged: Path) -> None:
        """Replace the earlier result with the files in `staged`, which is on the same disk."""
        write_manifest(staged)
        new = files_in(staged)
        # Two runs take turns, so that each sees the other's result whole.
        with FileLock(self.folder / LOCK):
            self._check(new)
            old = [name for name in self._written_before(new) if not self._is_input(name)]
            # Manifests leave last and arrive first, so that even a crash leaves no file unlisted.
            old.sort(key=_is_manifest)
            new.sort(key=_is_manifest, reverse=True)
            retired = Path(mkdtemp(dir=staged.parent))
            moves = [(self.folder / name, retired / name) for name in old]
            moves += [(staged / name, self.folder / name) for name in new]
            _move_all_or_none(moves)
            left = {parent for name in old for parent in name.parents}
            for folder in sorted(left, reverse=True):  # a folder's contents come before it
                with suppress(OSError):  # it is not empty
                    (self.folder / folder).rmdir()

    def _check(self, names: Collection[Path]) -> None:
        written = self._written_before(names)
        for name in names:
            path = self.folder / name
            if self._is_input(name):
                raise InputError(f"The run would overwrite its input {path}. {REMEDY}")
            for parent in path.parents:
                if parent.is_file():
                    raise InputError(f"{parent} is a file, not a folder. {REMEDY}")
            if path.exists() and name not in written:
                raise InputError(f"{path} was not written by featurebook. {REMEDY}")

    def _written_before(self, names: Collection[Path]) -> set[Path]:
        """The files that are listed by this folder's manifest, or by one among `names`."""
        written = self._listed_by(Path(MANIFEST))
        for manifest in filter(_is_manifest, [*written, *names]):
            written |= self._listed_by(manifest)
        return written

    def _listed_by(self, manifest: Path) -> set[Path]:
        if not (self.folder / manifest).is_file():
            return set()
        lines = (self.folder / manifest).read_text(encoding="utf-8").splitlines()
        names = [manifest, *(manifest.parent / line for line in lines)]
        return set(filter(self._holds, names))

    def _holds(self, name: Path) -> bool:
        """Whether `name` is a file within the folder. Anyone may have edited a manifest."""
        if name.is_absolute() or ".." in name.parts:
            return False
        path = self.folder / name
        return path.is_file() and path.resolve().is_relative_to(self.folder.resolve())

    def _is_input(self, name: Path) -> bool:
        path = self.folder / name
        return path.exists() and any(file.exists() and path.samefile(file) for file in self.inputs)


def _is_manifest(name: Path) -> bool:
    return name.name == MANIFEST


def _move_all_or_none(moves: Sequence[tuple[Path, Path]]) -> None:
    """A move can fail, as on Windows when a spreadsheet has the file open."""
    with ExitStack() as undo:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()
