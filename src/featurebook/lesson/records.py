"""Save the numbers that a chapter quotes. The command gathers them into results.json."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from pathlib import Path

import numpy as np
import pandas as pd


class Records:
    """One chapter's entries, each kept in `<folder>/<key>.json`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._saved: dict[str, object] = {}

    def add(self, key: str, value: object) -> None:
        """Save an entry. A mapping is merged into what this chapter has already saved there."""
        entry = plain_data(value)
        earlier = self._saved.get(key)
        if isinstance(earlier, dict) and isinstance(entry, dict):
            entry = earlier | entry
        self._saved[key] = entry
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"{key}.json").write_text(json.dumps(entry, indent=1), encoding="utf-8")


def plain_data(value: object) -> object:
    """The same value in the types that JSON has. A number that is not finite becomes null."""
    if isinstance(value, pd.DataFrame):
        if isinstance(value.index, pd.RangeIndex):
            return plain_data(value.to_dict("records"))
        return plain_data(value.to_dict("index"))
    if is_dataclass(value) and not isinstance(value, type):
        return plain_data(asdict(value))
    if isinstance(value, Mapping | pd.Series):
        return {str(key): plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray | pd.Index):
        return [plain_data(item) for item in value]
    if isinstance(value, np.generic):
        return plain_data(value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value
