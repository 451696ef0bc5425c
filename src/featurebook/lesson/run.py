"""What a notebook holds while it runs: its table, and the way to show and save its results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from featurebook.arrays import Split
from featurebook.drawing.captions import Caption
from featurebook.drawing.display import show_picture, show_text
from featurebook.drawing.finishing import render
from featurebook.features.roles import Roles, best_roles, rank_roles
from featurebook.features.splits import make_splits
from featurebook.findings import Finding
from featurebook.lesson import excerpts
from featurebook.lesson.records import Records
from featurebook.parameters import Settings
from featurebook.tables.dataset import Dataset, open_dataset

EXPERIMENT_FOLDS = 5


@dataclass
class Run:
    """A chapter's parameters and table. `begin` makes it.

    Attributes
    ----------
    settings : Settings
        The checked parameters. Those that the chapter does not take have their defaults.
    dataset : Dataset
        The whole table, with an account of what was set aside.
    out : Path
        The folder for this chapter's figures, numbers and files.
    in_command : bool
        Whether `featurebook run` is executing the notebook, among all the others.
    borrowed : bool
        Whether the table is a built-in one that stands in for the user's. Nothing is then saved.
    """

    settings: Settings
    dataset: Dataset
    out: Path
    in_command: bool = False
    borrowed: bool = False

    @property
    def target(self) -> str:
        """The name of the column that holds the class."""
        return str(self.dataset.y.name)

    @cached_property
    def roles(self) -> Roles:
        """The predictor and the two responses: as named, or else the best for this table."""
        return best_roles(self._ranking)

    @cached_property
    def _ranking(self) -> pd.DataFrame:
        return rank_roles(self.dataset.X, self.dataset.y, self.dataset.roles(self.settings))

    @cached_property
    def shown(self) -> list[str]:
        """The few number columns that figures have room for."""
        return excerpts.columns_to_show(self.table(), self.target, self.roles)

    @cached_property
    def shown_categories(self) -> list[str]:
        """The few categories that figures have room for: those that say most about the class."""
        return excerpts.categories_to_show(self.table(), self.target)

    def table(
        self, columns: Sequence[str] | None = None, most: int = excerpts.STATISTICS_ROWS
    ) -> pd.DataFrame:
        """The columns and the class, for statistics: every row, or a fair sample of many.

        With `columns`, only those number columns, ready for a fit: a row with a gap is left out,
        and a wild value is brought back to the edge of the others.
        """
        if columns is None:
            return excerpts.fair_sample(self.dataset, most)
        return excerpts.complete_sample(self.dataset, columns, most)

    def curve_table(self) -> pd.DataFrame:
        """The roles and the class, with a far-off predictor measured from a nearer origin."""
        table = self.table(self.roles)
        predictor = self.roles[0]
        table[predictor] -= excerpts.origin(table[predictor])
        return table

    def splits(self, table: pd.DataFrame) -> list[Split]:
        """Training and held-out positions in `table`, which respect any groups or time order."""
        groups = self.dataset.groups
        times = self.dataset.times
        splits = make_splits(
            table.drop(columns=self.target),
            table[self.target],
            folds=EXPERIMENT_FOLDS,
            seed=self.settings.seed,
            groups=None if groups is None else groups[table.index],
            times=None if times is None else times[table.index],
        )
        # The earliest rows of a history may all be of one class, and teach a model nothing.
        return [split for split in splits if excerpts.can_train(table[self.target].iloc[split[0]])]

    def train_test_split(self, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The training and the held-out rows of the last of `splits`."""
        train, test = self.splits(table)[-1]
        return table.iloc[train].copy(), table.iloc[test].copy()

    def thin(self, table: pd.DataFrame) -> pd.DataFrame:
        """Few enough rows to draw. A rare class keeps more than its share, to stay visible."""
        return table.iloc[excerpts.stratified_rows(table[self.target])]

    def borrow(self, data: str, sentence: str, in_report: Literal["lesson", "sentence"]) -> "Run":
        """Say why this table cannot show the lesson, and go on with a built-in one.

        With `in_report="lesson"`, a report without code omits the chapter. With "sentence", every
        report shows only the title, the sentence, and the cells that are tagged `always`.
        """
        show_text(sentence, metadata={"featurebook": {"in_report": in_report}})
        settings = replace(
            Settings.defaults_for(data),
            degree=self.settings.degree,
            scaler=self.settings.scaler,
            seed=self.settings.seed,
        )
        return replace(self, settings=settings, dataset=open_dataset(settings), borrowed=True)

    def for_curves(self) -> "Run":
        """This run, or one on the banknotes if this table has no pair of columns for a curve."""
        if self._has_curves():
            return self
        sentence = (
            "Curves need two number columns that vary, and rows of two classes in a fair sample. "
            "This table cannot supply that, so the steps on curves are left out of its report, "
            "and the notebook shows them on the banknotes."
        )
        return self.borrow("banknotes", sentence, in_report="sentence")

    def _has_curves(self) -> bool:
        if self._ranking.empty:
            return False
        if not excerpts.enough_for_curves(self.table(self.roles)):
            return False
        return bool(self.splits(self.table(self.shown, most=excerpts.EXPERIMENT_ROWS)))

    def say(self, finding: Finding | str) -> None:
        """Show a finding's sentences, and save its numbers."""
        if isinstance(finding, str):
            finding = Finding([finding])
        if finding.text:
            show_text(*finding.paragraphs)
        if not self.borrowed:
            for key, value in finding.numbers.items():
                self._records.add(key, value)

    def show(self, caption: Caption, figure: Figure | None = None) -> None:
        """Like `plt.show()`, with a title, alt text and a copy in `figures/`."""
        figure = figure or plt.gcf()
        plt.close(figure)  # or Jupyter would show it a second time
        png = render(figure, caption, self._legend_names())
        show_picture(png, caption)
        if not self.borrowed:
            folder = self.out / "figures"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{caption.name}.png").write_bytes(png)

    def _legend_names(self) -> dict[str, str]:
        """A bare number in a legend does not say what it is."""
        labels = self.dataset.y.cat.categories
        return {str(label): f"class {label}" for label in labels if not isinstance(label, str)}

    @cached_property
    def _records(self) -> Records:
        return Records(self.out / "results")
