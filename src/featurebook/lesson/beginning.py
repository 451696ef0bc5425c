"""Turn a notebook's parameters cell into a Run."""

import warnings
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from numpy.exceptions import RankWarning

from featurebook import checks
from featurebook.drawing.display import show_text, use_table_format
from featurebook.drawing.style import use_style
from featurebook.lesson.run import Run
from featurebook.lesson.stopping import refuse_after_a_failure, stopping_at_a_refusal
from featurebook.names import fold
from featurebook.parameters import AUTO, ROLES, Settings
from featurebook.tables.dataset import Dataset, open_dataset
from featurebook.wording import counted, listed, quoted

FOLDERS = Path("reports/notebook")  # each table has its own folder in here


def begin(
    namespace: MutableMapping[str, object], *names: str, table: str = "", target: str = ""
) -> Run:
    """Check a notebook's parameters, read its table, and say what it is working on.

    Parameters
    ----------
    namespace : mapping
        The notebook's `globals()`. Each parameter is put back as it was understood: papermill
        hands over false as the text "false", and "auto" becomes the column that was chosen.
    *names : str
        The parameters that this chapter takes, beside `data`, `target` and `out`.
        No other variable is read or changed.
    table, target : str, optional
        For a chapter that reads a table of its own, what to call it and what it predicts.
        Such a chapter has no `data` or `target` parameter.
    """
    if not table:
        names = ("data", "target", *names)
    with stopping_at_a_refusal():
        refuse_after_a_failure()
        settings = _settings(namespace, names)
        out = output_folder(namespace.get("out", AUTO), table or settings.data)
        if table:
            run = Run(settings, out, target)
        else:
            dataset = open_dataset(settings)
            run = Run(_free_absent_roles(settings, dataset), out, dataset.schema.target, dataset)
        roles = dict(zip(ROLES, run.roles, strict=True)) if set(ROLES) & set(names) else {}

    asked = run.settings.as_values()
    understood = asked | roles | {"target": run.target}
    chosen = {role: column for role, column in roles.items() if asked[role] == AUTO}
    show_text(*_introduction(run, table, chosen))
    namespace.update({name: understood[name] for name in names if name in namespace})
    use_table_format()
    use_style(_words_of(run.dataset) if run.dataset else ())
    # The chapters overfit on purpose, and say in words where rows cannot support a curve.
    warnings.simplefilter("ignore", RankWarning)
    # A column with few values gets fewer bins, or no density, and the lesson stands.
    warnings.filterwarnings("ignore", "Bins whose width are too small|Dataset has 0 variance")
    return run


def _settings(namespace: Mapping[str, object], names: Sequence[str]) -> Settings:
    given = {name: namespace[name] for name in names if name in namespace}
    if given.get("target") == AUTO:  # a built-in table's target needs no guess
        del given["target"]
    return Settings.from_values(given)


def output_folder(out: object, data: str) -> Path:
    folder = checks.text("out", out)
    return FOLDERS / Path(data).stem if folder == AUTO else Path(folder)


def _introduction(run: Run, table: str, chosen: Mapping[str, str]) -> list[str]:
    """The table, the target, and everything that was guessed."""
    name = run.dataset.source.name if run.dataset else table
    paragraphs = [f"The table is {quoted(name)}, and the target is {quoted(run.target)}."]
    if run.dataset:
        paragraphs[0] += f" It has {counted(len(run.dataset.y), 'usable row')}."
        paragraphs += run.dataset.notes
    if chosen:
        choices = [f"{role} = {quoted(column)}" for role, column in chosen.items()]
        paragraphs.append(f"Chosen for this table: {listed(choices)}.")
    return paragraphs


def _free_absent_roles(settings: Settings, dataset: Dataset) -> Settings:
    """A banknote column that was left in a role, for a table that lacks it, means "choose"."""
    columns = {fold(name) for name in dataset.X.columns}
    predictor, residual_of, contrast_of = (
        AUTO if name == default and name not in columns else name
        for name, default in zip(settings.roles, Settings().roles, strict=True)
    )
    return replace(settings, predictor=predictor, residual_of=residual_of, contrast_of=contrast_of)


def _words_of(dataset: Dataset) -> list[object]:
    """Every name, label and level that could end up in a figure."""
    levels = [column.cat.categories for _, column in dataset.X.select_dtypes("category").items()]
    return list(chain([dataset.y.name], dataset.schema.classes, dataset.X.columns, *levels))
