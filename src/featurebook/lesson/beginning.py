"""Turn a notebook's parameters cell into a Run."""

import ast
import os
import warnings
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import replace
from pathlib import Path

from numpy.exceptions import RankWarning

from featurebook import checks
from featurebook.drawing.display import show_text, use_table_format
from featurebook.drawing.style import use_style
from featurebook.errors import InputError
from featurebook.lesson.run import Run
from featurebook.lesson.stopping import stop_here
from featurebook.names import fold, match_name
from featurebook.parameters import AUTO, PARAMETERS, ROLES, TABLE_PARAMETERS, Settings
from featurebook.sharing import FOLDER_VARIABLE
from featurebook.tables.dataset import Dataset, open_dataset

DEFAULT_OUT = "reports/notebook"
NOT_THE_STORY = (
    "This is not the default run. The quoted paragraphs below still tell what happens on the "
    "banknotes with the default parameters, and say nothing about your results."
)
PAPERMILL_HEADING = "# Parameters\n"  # how the cell that papermill injects begins


def begin(namespace: MutableMapping[str, object], *names: str) -> Run:
    """Check a notebook's parameters, read its table, and set the look of figures and tables.

    Parameters
    ----------
    namespace : mapping
        The notebook's `globals()`. Each parameter is put back in its proper type, because
        papermill hands over false as the text "false".
    *names : str
        The parameters that this chapter takes, beside `out` and those that describe the table.
        No other variable is read or changed.

    Examples
    --------
    >>> run = begin({"data": "banknotes", "degree": "2"}, "degree")
    >>> run.settings.degree
    2
    """
    try:
        settings, dataset = _open(namespace, names)
        out = Path(checks.text("out", namespace.get("out", DEFAULT_OUT)))
    except InputError:
        stop_here()
        raise

    checked = settings.as_values()
    namespace.update({name: checked[name] for name in names if name in namespace})
    use_table_format()
    use_style(_words_of(dataset))
    # The chapters overfit on purpose, and say in words where rows cannot support a curve.
    warnings.simplefilter("ignore", RankWarning)
    run = Run(settings, dataset, out, in_command=FOLDER_VARIABLE in os.environ)
    if settings != Settings() and not run.in_command:  # the command removes the story instead
        show_text(NOT_THE_STORY)
    return run


def _open(namespace: Mapping[str, object], names: Sequence[str]) -> tuple[Settings, Dataset]:
    injected = _injected_names(namespace)
    given = {name: namespace[name] for name in (*TABLE_PARAMETERS, *names) if name in namespace}
    settings = Settings.from_values(_without_stand_ins(given, injected))
    dataset = open_dataset(settings)
    settings = _free_absent_roles(settings, dataset, injected)
    # Each of these refuses a name that the table lacks.
    dataset.roles(settings)
    dataset.positive(settings)
    return settings, dataset


def _injected_names(namespace: Mapping[str, object]) -> list[str]:
    """The names that papermill set. It only warns of a misspelt one, so that is refused here."""
    cells = namespace.get("In")  # IPython's list of the cells that have run
    known = {*PARAMETERS, "out"}
    for cell in cells if isinstance(cells, list) else []:
        names = _assigned_names(cell)
        if cell.startswith(PAPERMILL_HEADING):
            _refuse_unknown(names, sorted(known))
            return names
        known.update(names)  # an edited notebook may have parameters of its own
    return []


def _assigned_names(cell: str) -> list[str]:
    try:
        statements = ast.parse(cell).body
    except SyntaxError:  # then the cell is a learner's own, and set nothing
        return []
    targets = [line.targets[0] for line in statements if isinstance(line, ast.Assign)]
    return [target.id for target in targets if isinstance(target, ast.Name)]


def _refuse_unknown(names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        meant = match_name(name, known, "parameter")
        if meant != name:  # to Python, a name in another case is another variable
            raise InputError(f"There is no parameter '{name}'. Did you mean '{meant}'?")


def _without_stand_ins(given: dict[str, object], injected: Sequence[str]) -> dict[str, object]:
    """Drop the values that only say "as usual", so that the table's own defaults apply."""
    values = dict(given)
    if fold(values.get("drop_predictor")) == AUTO:
        del values["drop_predictor"]
    if values.get("target") == Settings.target and "target" not in injected:
        del values["target"]
    return values


def _free_absent_roles(settings: Settings, dataset: Dataset, injected: Sequence[str]) -> Settings:
    """A banknote column that was left in a role, for a table that lacks it, means "choose"."""
    columns = {fold(name) for name in dataset.X.columns}
    roles = []
    for role, name, default in zip(ROLES, settings.roles, Settings().roles, strict=True):
        left_over = name == default and role not in injected and name not in columns
        roles.append(AUTO if left_over else name)
    predictor, residual_of, contrast_of = roles
    return replace(settings, predictor=predictor, residual_of=residual_of, contrast_of=contrast_of)


def _words_of(dataset: Dataset) -> list[object]:
    """Every name, label and level that could end up in a figure."""
    words: list[object] = [dataset.y.name, *dataset.y.cat.categories, *dataset.X.columns]
    for name in dataset.X.columns[dataset.X.dtypes == "category"]:
        words.extend(dataset.X[name].cat.categories)
    return words
