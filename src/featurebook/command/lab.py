"""Give a learner their own copy of the notebooks, and open it in JupyterLab."""

import os
import shutil
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from featurebook.command.chapters import built_in_paths
from featurebook.errors import InputError
from featurebook.output.workspace import writing
from featurebook.wording import counted


def init(folder: Path) -> None:
    """Copy out all the chapters, or none if any is there already."""
    chapters = built_in_paths()
    for chapter in chapters:
        if (folder / chapter.name).exists():
            raise InputError(f"{folder / chapter.name} already exists. Choose another folder.")
    _copy(chapters, folder)
    print("Open them with `featurebook lab` and that folder's name.")


def open_lab(folder: Path, jupyter_options: Sequence[str]) -> None:
    """Copy in the chapters that `folder` lacks, and serve it until JupyterLab is shut down."""
    chapters = built_in_paths()
    missing = [chapter for chapter in chapters if not (folder / chapter.name).exists()]
    if missing:
        _copy(missing, folder)

    # JupyterLab's terminals then find this command, even if its environment is not activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    options = [str(folder.absolute() / chapters[0].name), *jupyter_options]
    if os.name == "posix":
        # Left to itself it may start a login shell, which sets PATH afresh.
        shell = {"shell_command": [os.environ.get("SHELL") or "sh"]}
        options.append(f"--ServerApp.terminado_settings={shell!r}")

    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(options)


def _copy(chapters: Sequence[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for chapter in chapters:
        copy = folder / chapter.name
        # Half a notebook under the real name would pass for the learner's work, and be kept.
        draft = folder / f".{chapter.name}.draft"
        try:
            with writing(copy):
                shutil.copyfile(chapter, draft)
            draft.replace(copy)
        finally:
            draft.unlink(missing_ok=True)
    print(f"Copied {counted(len(chapters), 'notebook')} to {folder}.")
