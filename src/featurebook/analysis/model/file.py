"""Write and read `model.json`. docs/apply.md describes the format.

Every later release must go on reading every version, and give the same predictions from it.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from featurebook.errors import InputError

FORMAT = "featurebook model"
VERSION = 2
MAX_BYTES = 200_000_000  # far above any model, so that some other huge file is refused unread


def write_model(values: Mapping[str, object], path: Path) -> None:
    document = {"format": FORMAT, "version": VERSION, "sha256": checksum(values), "model": values}
    text = json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False)
    path.write_text(f"{text}\n", encoding="utf-8", newline="\n")


def read_model(path: Path) -> tuple[int, dict[str, Any]]:
    """The format's version, and the values once they are known to be unchanged."""
    if not path.is_file():
        raise InputError(f"There is no {path}. Give the folder that `featurebook run` wrote.")
    if path.stat().st_size > MAX_BYTES:
        raise damaged(path, "it is far too large")
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise damaged(path, "it is not valid JSON") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise damaged(path, "it does not say that it is a featurebook model")

    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"{path} comes from a newer featurebook: its format is version {version}, and this "
            f"release reads up to version {VERSION}. Upgrade featurebook."
        )
    if not isinstance(version, int) or version < 1:
        raise damaged(path, "its format version is not valid")
    values = document.get("model")
    if not isinstance(values, dict) or document.get("sha256") != checksum(values):
        raise damaged(path, "its contents do not match its checksum")
    return version, values


def checksum(values: Mapping[str, object]) -> str:
    """It catches a changed digit, but ignores the file's spacing and the order of its keys."""
    canonical = json.dumps(values, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def damaged(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path} is damaged or was edited: {cause}. Restore it, or make it again with "
        "`featurebook run`."
    )
