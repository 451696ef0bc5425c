"""What a run records so that it can be repeated.

In parameters.yaml the table's checksum is a comment, so that the file stays a flat mapping.
"""

import re
from importlib.metadata import version
from pathlib import Path
from platform import python_version

import yaml

from featurebook.parameters import Settings

CHECKSUM_COMMENT = "# SHA-256 of the table: "
PACKAGES = (
    "featurebook",
    "numpy",
    "pandas",
    "scipy",
    "scikit-learn",
    "matplotlib",
    "seaborn",
    "pyarrow",
    "papermill",
)


def provenance(settings: Settings, name: str, checksum: str) -> dict[str, object]:
    """The first keys of results.json. They name the table, but not the folder that holds it."""
    versions = {package: version(package) for package in PACKAGES}
    return {
        "parameters": settings.as_values() | {"data": Path(settings.data).name},
        "source": {"name": name, "sha256": checksum},
        "versions": {"Python": python_version()} | versions,
    }


def parameters_text(settings: Settings, checksum: str) -> str:
    mapping = yaml.safe_dump(settings.as_values(), sort_keys=False, allow_unicode=True)
    return f"{CHECKSUM_COMMENT}{checksum}\n{mapping}"


def recorded_checksum(path: Path) -> str | None:
    """The checksum in a parameters file. One that a person wrote has none."""
    comment = re.search(f"{CHECKSUM_COMMENT}([0-9a-f]+)".encode(), path.read_bytes())
    return comment[1].decode() if comment else None
