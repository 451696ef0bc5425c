"""What a run records so that it can be repeated.

In parameters.yaml the table's checksum is a comment, so that the file stays a flat mapping.
"""

import json
import re
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any

import yaml

from featurebook.parameters import Settings

CHECKSUM_COMMENT = "# SHA-256 of the table: "
RESULTS = "results.json"
SAVED_PARAMETERS = "parameters.yaml"
LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "matplotlib", "seaborn", "pyarrow")


def provenance(settings: Settings, name: str, checksum: str) -> dict[str, object]:
    """The first keys of results.json. They name the table, but not the folder that holds it."""
    versions = {package: version(package) for package in ("featurebook", *LIBRARIES, "papermill")}
    return {
        "parameters": settings.as_values() | {"data": Path(settings.data).name},
        "source": {"name": name, "sha256": checksum},
        "versions": {"Python": python_version()} | versions,
    }


def write_records(folder: Path, settings: Settings, results: Mapping[str, Any]) -> None:
    """Write results.json, which starts with the provenance, and parameters.yaml."""
    (folder / RESULTS).write_text(json.dumps(results, indent=1, ensure_ascii=False), "utf-8")
    mapping = yaml.safe_dump(settings.as_values(), sort_keys=False, allow_unicode=True)
    comment = CHECKSUM_COMMENT + results["source"]["sha256"]
    (folder / SAVED_PARAMETERS).write_text(f"{comment}\n{mapping}", "utf-8")


def recorded_checksum(path: Path) -> str | None:
    """The checksum in a parameters file. One that a person wrote has none."""
    comment = re.search(f"{CHECKSUM_COMMENT}([0-9a-f]+)".encode(), path.read_bytes())
    return comment[1].decode() if comment else None
