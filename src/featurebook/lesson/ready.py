"""Cut any table down to one that chapters 1 to 6 can use as it is, and say what was done."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from featurebook.errors import InputError
from featurebook.features.encodings.numbers import NumberRule
from featurebook.features.ranking import rank_columns
from featurebook.features.roles import Roles, best_roles, curve_columns, rank_roles
from featurebook.features.sampling import sample_rows
from featurebook.features.target import as_target
from featurebook.parameters import ROLES, Settings
from featurebook.tables.dataset import Dataset
from featurebook.wording import counted, listed, number, quoted

MOST_ROWS = 2_000  # more would slow the experiments, and the points would hide each other
FEWEST_ROWS = 40  # chapter 2 fits on thirty, and holds out some more
MOST_COLUMNS = 5
MOST_CLASSES = 6
CLASS_ROWS = 10  # the fewest different rows that give a class a curve, and a place in each fold
FEWEST_GROUPS = 100  # with this many subjects, one row of each is enough for the lessons
MOST_GAPS = 0.1  # a column with no role is not worth losing a larger share of the rows
FAR_FROM_ZERO = 1_000  # standard deviations: beyond this, a raw quadratic loses its digits


class ReadyTable(NamedTuple):
    rows: pd.DataFrame  # a few number columns without gaps, then the class
    roles: Roles  # as named, or else the best for this table
    notes: list[str]  # a sentence for each thing that was changed or left out


def ready_table(dataset: Dataset, settings: Settings) -> ReadyTable:
    """What the lessons use of a table. One that cannot show them raises InputError."""
    target = str(dataset.y.name)
    numbers = curve_columns(dataset.X)
    if dataset.y.dtype != "category" or len(numbers) < len(ROLES):
        raise _unfit(dataset, "a class and three number columns that vary")
    roles = best_roles(rank_roles(dataset.X, dataset.y, dataset.roles(settings)))

    labels = _sample(dataset, roles)
    rows = dataset.X.loc[labels.index, dataset.X.columns.isin([*numbers, *roles])].join(labels)
    rows = rows[[*_columns(rows, roles, target), target]].dropna()
    fewest = max(CLASS_ROWS, settings.folds)
    rows = _largest_classes(rows, target, fewest)
    if len(rows.drop_duplicates()) < FEWEST_ROWS or rows.nunique().min() < 2:
        need = f"{FEWEST_ROWS} different rows without gaps, and {fewest} in each of two classes"
        raise _unfit(dataset, need)

    notes = _left_out(rows, dataset)
    for name in rows.columns.drop(target):
        rows[name], changes = _tamed(rows[name])
        notes += changes
    rows[target] = rows[target].cat.rename_categories(_safe_in_a_legend)
    return ReadyTable(rows.reset_index(drop=True), roles, notes)


def _unfit(dataset: Dataset, need: str) -> InputError:
    return InputError(
        f"Chapters 1 to 6 need {need}, which {quoted(dataset.source.name)} lacks: "
        "try them on penguins, and give this table to the report alone."
    )


def _one_row_each(dataset: Dataset) -> bool:
    """Whether the lessons' random folds can be made fair, by keeping one row of each subject."""
    return dataset.groups is not None and dataset.groups.nunique() >= FEWEST_GROUPS


def _sample(dataset: Dataset, roles: Roles) -> pd.Series:
    """The classes of some rows that have no gap in a role."""
    labels = dataset.y[dataset.X[list(roles)].notna().all(axis="columns")]
    if dataset.groups is not None and _one_row_each(dataset):
        labels = labels.groupby(dataset.groups).sample(1, random_state=0).sort_index()
    return labels.iloc[sample_rows(labels.cat.codes.to_numpy(), MOST_ROWS, seed=0)]


def _columns(rows: pd.DataFrame, roles: Roles, target: str) -> list[str]:
    """The roles, and the columns that best part the classes, in the table's order."""
    numbers = rows.drop(columns=target)
    others = [
        name for name in numbers.columns[numbers.isna().mean() <= MOST_GAPS] if name not in roles
    ]
    filled = [numbers[name].fillna(numbers[name].median()).to_numpy() for name in others]
    best = [others[place] for place in rank_columns(filled, as_target(rows[target]))]
    chosen = [*roles, *best][:MOST_COLUMNS]
    return [name for name in numbers.columns if name in chosen]


def _largest_classes(rows: pd.DataFrame, target: str, fewest: int) -> pd.DataFrame:
    sizes = rows.drop_duplicates()[target].value_counts()
    kept = rows[rows[target].isin(sizes[sizes >= fewest].head(MOST_CLASSES).index)].copy()
    kept[target] = kept[target].cat.remove_unused_categories()
    return kept


def _left_out(rows: pd.DataFrame, dataset: Dataset) -> list[str]:
    notes = []
    columns = rows.columns[:-1]
    classes = rows[dataset.y.name].nunique()
    if len(columns) < dataset.X.shape[1]:
        notes.append(f"The lessons use the number columns {listed(map(quoted, columns))}.")
    if classes < dataset.y.nunique():
        notes.append(f"Of the {dataset.y.nunique()} classes, the {classes} largest are used.")
    if len(rows) < len(dataset.y):
        how = ", picked at random" if len(dataset.y) > MOST_ROWS else ""
        notes.append(f"Of the {len(dataset.y):,} rows, {len(rows):,} without gaps are used{how}.")
    if dataset.groups is not None and _one_row_each(dataset):
        notes.append(f"No two of those rows share a {quoted(dataset.groups.name)}.")
    elif dataset.groups is not None:
        notes.append(_too_kind(f"Rows that share a {quoted(dataset.groups.name)} belong together"))
    if dataset.times is not None:
        notes.append(_too_kind(f"The rows come in order of {quoted(dataset.times.name)}"))
    return notes


def _too_kind(reason: str) -> str:
    return f"{reason}, but the lessons deal rows at random. Quote the report's scores, not these."


def _tamed(column: pd.Series) -> tuple[pd.Series, list[str]]:
    """One wild value would flatten every figure, and a far-off origin would spoil the powers."""
    notes = []
    rule = NumberRule.fit(column.to_numpy())
    ordinary = column.between(rule.low - rule.reach, rule.high + rule.reach)
    tame = column.where(ordinary, column.clip(rule.low, rule.high))
    if wild := int((~ordinary).sum()):
        moved = counted(wild, "wild value")
        notes.append(
            f"In {quoted(column.name)} the lessons move {moved} to the edge of the others."
        )
    if abs(tame.mean()) > FAR_FROM_ZERO * tame.std() > 0:
        origin = round(tame.mean(), -int(np.floor(np.log10(tame.std()))) - 1)
        tame -= origin
        notes.append(f"The lessons measure {quoted(column.name)} from {number(origin, 15)}.")
    return tame, notes


def _safe_in_a_legend(label: object) -> object:
    """matplotlib leaves out of a legend any name that starts with an underscore."""
    return f"\N{ZERO WIDTH SPACE}{label}" if str(label).startswith("_") else label
