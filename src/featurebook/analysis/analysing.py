"""`analyse`: from a table to a verdict, a model and a report, in one call."""

from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from featurebook.analysis import files
from featurebook.analysis.fitting import fit_model
from featurebook.analysis.ideas import read_ideas, with_ideas
from featurebook.analysis.model import Model
from featurebook.analysis.notebook import progress_line, show_blocks
from featurebook.analysis.report import appendix, decision, drivers, opening, quality
from featurebook.analysis.report.blocks import Block, Picture, as_output
from featurebook.analysis.report.cautions import warnings_for_later
from featurebook.analysis.results import results_of
from featurebook.errors import InputError
from featurebook.evaluation.assessment import Assessment, assess
from featurebook.evaluation.parallel import in_parallel
from featurebook.formulas.tree import Named
from featurebook.names import match_name
from featurebook.output.destination import publishing
from featurebook.output.replay import RESULTS, SAVED_PARAMETERS, write_records
from featurebook.parameters import IN_MEMORY, Settings
from featurebook.tables.dataset import Dataset, open_dataset

SECTIONS = ("answer", "drivers", "quality", "decision", "use", "appendix")


def analyse(
    table: str | Path | pd.DataFrame, target: str | None = None, **parameters: object
) -> "Analysis":
    """Find the features that help to predict a column, score them honestly, and fit a model.

    Parameters
    ----------
    table : str, Path or DataFrame
        A file, "banknotes" or "penguins", or the table itself.
    target : str, optional
        The column to predict: a class or a number. If it is not named, a class is looked for.
    **parameters
        Those of `featurebook run`, such as `ignore=["notes"]` or `cost=5`. None means the default.

    Raises
    ------
    InputError
        If the table or a parameter cannot be used.

    Examples
    --------
    >>> result = analyse("penguins", target="species", repeats=1)
    >>> result.results["recommended"]
    'raw'
    """
    given = {"target": target, **parameters}
    given = {name: value for name, value in given.items() if value is not None}
    if "data" in given:
        raise InputError("Give the table as the first argument, and not as `data`.")
    frame = table if isinstance(table, pd.DataFrame) else None
    if frame is None and not isinstance(table, str | Path):
        raise InputError(f"The table must be a path or a DataFrame, not {type(table).__name__}.")
    settings = Settings.from_values({"data": table if frame is None else IN_MEMORY, **given})

    with progress_line() as progress:
        progress("Reading the table, and scoring…")
        dataset = open_dataset(settings, frame)
        if dataset.task == "class":
            dataset.positive(settings)  # a misspelt class is refused before the long work
        ideas = read_ideas(settings.add, dataset)
        assessment = assess(with_ideas(dataset, ideas), settings, list(ideas), progress)
        progress("Fitting the model…")
        return Analysis(assessment, dataset, ideas)


class Analysis:
    """What `analyse` found. As the last line of a notebook's cell, it shows the verdict.

    Attributes
    ----------
    results : dict
        What results.json holds.
    model : Model
        What `featurebook.load` gives.
    """

    def __init__(self, assessment: Assessment, table: Dataset, ideas: dict[str, Named]) -> None:
        self._assessment = assessment
        self._ideas = ideas
        self.results: dict[str, Any] = results_of(assessment, ideas)
        self.model: Model = fit_model(assessment, table, ideas, warnings_for_later(assessment))

    def __repr__(self) -> str:
        return self._repr_mimebundle_()["text/plain"]

    def _repr_mimebundle_(self, **unused: object) -> dict[str, str]:
        return as_output(opening.section(self._assessment))

    def show(self, *sections: str, folder: str | Path = ".") -> None:
        """Show the report, or some sections of it. Outside a notebook, its text is printed.

        Parameters
        ----------
        *sections : {"answer", "drivers", "quality", "decision", "use", "appendix"}
        folder : str or Path
            Where the result is saved, for the commands that "use" gives.
        """
        for section in sections or SECTIONS:
            blocks = self._blocks(match_name(section, SECTIONS, "section"), Path(folder))
            show_blocks(blocks)

    def save(self, folder: str | Path) -> None:
        """Write the model, the results, the feature files, the predictions and the figures.

        They replace an earlier result in the folder all at once, and harm no other file.
        """
        source = self._assessment.dataset.source
        inputs = [source.path] if source.path else []
        with publishing(Path(folder).expanduser(), inputs, [RESULTS, SAVED_PARAMETERS]) as staged:
            write_records(staged, self._assessment.settings, self.results)
            self.model.save(staged / "model.json")
            write_tables = partial(files.write_tables, self._assessment, staged)
            in_parallel([write_tables, partial(self._write_figures, staged / "figures")])

    def _write_figures(self, folder: Path) -> None:
        folder.mkdir()
        for block in chain(*self._illustrated.values()):
            if isinstance(block, Picture):
                (folder / f"{block.caption.name}.png").write_bytes(block.png)

    def _blocks(self, section: str, folder: Path) -> list[Block]:
        if section == "answer":
            return list(opening.section(self._assessment))
        if section == "use":
            return decision.use(self._assessment, folder)
        if section == "appendix":
            return appendix.section(self._assessment, self.model, self._ideas)
        return self._illustrated[section]

    @cached_property
    def _illustrated(self) -> dict[str, list[Block]]:
        """The sections with figures, which are drawn once."""
        return {
            "drivers": drivers.section(self._assessment),
            "quality": quality.section(self._assessment, list(self._ideas)),
            "decision": decision.section(self._assessment, self.model),
        }
