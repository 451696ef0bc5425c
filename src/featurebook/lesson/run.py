"""What a notebook holds while it runs: its table, and the way to show its results."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from featurebook.drawing.captions import Caption
from featurebook.drawing.display import show_picture, show_text
from featurebook.drawing.finishing import render
from featurebook.errors import InputError
from featurebook.features.roles import Roles
from featurebook.lesson.ready import ReadyTable, ready_table
from featurebook.lesson.stopping import stopping_at_a_refusal
from featurebook.parameters import Settings
from featurebook.tables.dataset import Dataset

DRAWN_ROWS = 3_000  # more points would only hide each other

Answer = TypeVar("Answer")


@dataclass
class Run:
    """A chapter's parameters and table. `begin` makes it."""

    settings: Settings  # checked; those that the chapter does not take have their defaults
    out: Path  # the folder for this chapter's figures
    target: str  # the name of the column to predict
    dataset: Dataset | None = None  # the whole table, unless the chapter reads one of its own

    def table(self) -> pd.DataFrame:
        """A few number columns without gaps, then the class. It says what it leaves out."""
        with stopping_at_a_refusal():
            ready = self._ready
        if ready.notes:
            show_text(" ".join(ready.notes))
        return ready.rows.copy()

    @property
    def roles(self) -> Roles:
        """The predictor and the two responses: as named, or else the best for this table."""
        return self._ready.roles

    @cached_property
    def _ready(self) -> ReadyTable:
        if self.dataset is None:
            raise InputError("This chapter reads its own table. To be given one, set `data`.")
        return ready_table(self.dataset, self.settings)

    def thin(self, table: pd.DataFrame) -> pd.DataFrame:
        """Few enough rows to draw, picked at random."""
        return table.sample(min(len(table), DRAWN_ROWS), random_state=0).sort_index()

    def say(self, text: str) -> None:
        """Show a sentence. It is never read as HTML or as mathematics."""
        show_text(text)

    def show(self, caption: Caption, figure: Figure | None = None) -> None:
        """Like `plt.show()`, with a title, alt text and a copy in `figures/`."""
        figure = figure or plt.gcf()
        plt.close(figure)  # or Jupyter would show it a second time
        png = render(figure, caption, self._legend_names())
        show_picture(png, caption)
        folder = self.out / "figures"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{caption.name}.png").write_bytes(png)

    def _legend_names(self) -> dict[str, str]:
        """A bare number in a legend does not say what it is."""
        labels = self.dataset.schema.classes if self.dataset else ()
        return {str(label): f"class {label}" for label in labels if not isinstance(label, str)}

    def check(self, answer: Answer, is_right: Callable[[Answer], object], hint: str) -> None:
        """Mark the answer to an exercise. It starts as `...`, so that Run All Cells passes it."""
        if answer is ...:
            print("Not answered yet. Put your answer in place of the dots.")
        elif is_right(answer):
            print("Right.")
        else:
            print(f"Not right yet. {hint}")
