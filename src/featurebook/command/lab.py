"""Give a learner their own copy of the notebooks, and open it in JupyterLab."""

import json
import os
import sysconfig
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

from featurebook.command.chapters import (
    BUILT_IN_NOTEBOOKS,
    FOLDER,
    built_in_paths,
    fingerprint,
    is_own,
    read_notebook,
)
from featurebook.command.new_file import new_file
from featurebook.command.terminal import warn
from featurebook.errors import InputError
from featurebook.wording import counted, listed

ORIGIN = "featurebook_origin"  # in a copy's metadata, the fingerprint of what it was copied from


def init(folder: Path) -> None:
    """Copy out all the notebooks, or none if any is there already."""
    chapters = built_in_paths()
    for chapter in chapters:
        if (folder / chapter.name).exists():
            raise InputError(f"{folder / chapter.name} already exists. Choose another folder.")
    _copy(chapters, folder)
    print("Open them with `featurebook lab` and that folder's name.")


def open_lab(folder: Path, jupyter_options: Sequence[str]) -> None:
    """Copy in the notebooks that `folder` lacks, and serve it until JupyterLab is shut down."""
    chapters = built_in_paths()
    missing = [chapter for chapter in chapters if not (folder / chapter.name).exists()]
    if missing:
        _copy(missing, folder)
    warn_of_old_copies(folder)

    # JupyterLab's terminals then find this command, even if its environment is not activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    options = [str(folder.absolute() / chapters[0].name), *jupyter_options]
    if os.name == "posix":
        # Left to itself it may start a login shell, which sets PATH afresh.
        shell = {"shell_command": [os.environ.get("SHELL") or "sh"]}
        options.append(f"--ServerApp.terminado_settings={shell!r}")

    from jupyterlab.labapp import LabApp

    with chdir(folder):  # its terminals open in the current folder
        LabApp.launch_instance(options)


def warn_of_old_copies(folder: Path) -> None:
    """Name the copies that came from another release. A learner's own changes do not count."""
    old = [name for name in BUILT_IN_NOTEBOOKS if _is_old(folder / name)]
    if old:
        warn(
            f"Your copies in {folder} predate this release's, and may no longer run: "
            f"{listed(old, most=3)}. They are left as they are. For new ones, move them away or "
            "give `featurebook lab` another folder."
        )


def _is_old(path: Path) -> bool:
    try:
        copy = read_notebook(path)
        current = fingerprint(read_notebook(FOLDER / path.name))
    except (InputError, OSError):  # there is nothing to compare
        return False
    origin = copy.get("metadata", {}).get(ORIGIN)
    return any(map(is_own, copy["cells"])) and current not in (origin, fingerprint(copy))


def _copy(chapters: Sequence[Path], folder: Path) -> None:
    for chapter in chapters:
        notebook = read_notebook(chapter)
        notebook.setdefault("metadata", {})[ORIGIN] = fingerprint(notebook)
        # Half a notebook under the real name would pass for the learner's work, and be kept.
        with new_file(folder / chapter.name) as draft:
            draft.write_text(json.dumps(notebook, indent=1), encoding="utf-8")
    print(f"Copied {counted(len(chapters), 'notebook')} to {folder}.")
