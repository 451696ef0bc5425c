"""Run every combination of some parameters' values, and compare them. Imports nothing slow."""

from collections.abc import Sequence
from pathlib import Path

from featurebook.command.jobs import Outcome
from featurebook.command.sweep.settings import combinations, folder_name

__all__ = ["combinations", "folder_name", "write_index"]


def write_index(outcomes: Sequence[Outcome], out: Path) -> None:
    """Write `index.html`, which ranks the settings and links to their reports."""
    from featurebook.command.sweep.page import render_index  # slow: it draws a chart

    (out / "index.html").write_text(render_index(outcomes), encoding="utf-8")
