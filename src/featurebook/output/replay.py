"""parameters.yaml, from which a run can be repeated.

The table's checksum goes in a comment, so that the file stays a flat mapping of parameters.
"""

import re
from pathlib import Path

import yaml

from featurebook.parameters import Settings

CHECKSUM_COMMENT = "# SHA-256 of the table: "


def parameters_text(settings: Settings, checksum: str) -> str:
    mapping = yaml.safe_dump(settings.as_values(), sort_keys=False, allow_unicode=True)
    return f"{CHECKSUM_COMMENT}{checksum}\n{mapping}"


def recorded_checksum(path: Path) -> str | None:
    """The checksum in a parameters file. One that a person wrote has none."""
    comment = re.search(f"{CHECKSUM_COMMENT}([0-9a-f]+)".encode(), path.read_bytes())
    return comment[1].decode() if comment else None
