"""Open a table: its inputs, its classes, and an account of every choice made on the way."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from featurebook.arrays import Booleans
from featurebook.errors import InputError
from featurebook.findings import Caution
from featurebook.locations import BUILT_IN, locate
from featurebook.names import fold, match_name
from featurebook.parameters import AUTO, IN_MEMORY, ROLES, Settings
from featurebook.tables import notes
from featurebook.tables.cells import Cells, ReadOptions
from featurebook.tables.columns import choose_target, survey_columns
from featurebook.tables.conversion import convert
from featurebook.tables.formats import format_of
from featurebook.tables.labels import CLASS_NAMES, Label, read_labels, small_classes
from featurebook.tables.ordering import group_codes, group_note
from featurebook.tables.reading import decimal_mark, naming_the_file, read_cells
from featurebook.tables.schema import Schema
from featurebook.tables.values import from_pandas, is_numeric
from featurebook.wording import counted, listed

FEWEST_ROWS = 12


@dataclass(frozen=True)
class Source:
    """The file that a table came from.

    Attributes
    ----------
    name : str
        What a report calls it, with no folder.
    path : pathlib.Path
    checksum : str
        The file's SHA-256.
    suffix : {".csv", ".parquet"}
        That of the feature files.
    """

    name: str
    path: Path | None
    checksum: str
    suffix: str


@dataclass(frozen=True)
class Dataset:
    """A table that is ready to learn from.

    Attributes
    ----------
    source : Source
    schema : Schema
        Each column's kind, and why.
    inputs : pandas.DataFrame
        Every row's features: float64 numbers and `category` text, with NaN for gaps.
    labels : pandas.Series
        Every row's class, as a `category`, or NaN.
    identifiers : pandas.DataFrame
        Every row's identifiers, as typed. It may have no columns.
    usable : numpy.ndarray of bool
        The rows whose class is large enough to score.
    X, y : pandas.DataFrame, pandas.Series
        The inputs and labels of the usable rows.
    groups : pandas.Series or None
        For the usable rows, a whole number that rows of one subject share. It has no gaps.
    times : pandas.Series or None
        For the usable rows, a date or a number to score forward in. It has no gaps.
    notes : list of str
        The choices that were made on the analyst's behalf, as sentences.
    target_reason : str
        Why the class column was taken, such as "because of its name". Empty if it was named.
    set_aside : dict
        Each column that gives no input, and why, such as "free text".
    unused_rows : dict
        What the rows that are not usable have, such as "no class", and how many they are.
    cautions : list of Caution

    Examples
    --------
    >>> dataset = open_dataset(Settings.defaults_for("penguins"))
    >>> dataset.X.shape
    (344, 7)
    """

    source: Source
    schema: Schema
    inputs: pd.DataFrame
    labels: pd.Series
    identifiers: pd.DataFrame
    codes: pd.DataFrame
    usable: Booleans
    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None
    times: pd.Series | None
    notes: list[str]
    target_reason: str
    set_aside: dict[str, str]
    unused_rows: dict[str, int]
    cautions: list[Caution]

    @property
    def task(self) -> Literal["class", "number"]:
        return self.schema.task

    def roles(self, settings: Settings) -> tuple[str, str, str]:
        """The column, or "auto", that each role asks for. Also checks the number of folds."""
        self._check_folds(settings.folds)
        predictor, residual_of, contrast_of = (
            self._role(role, asked) for role, asked in zip(ROLES, settings.roles, strict=True)
        )
        if predictor != AUTO and predictor in (residual_of, contrast_of):
            raise InputError(f"'{predictor}' cannot predict itself. Choose another `predictor`.")
        numbers = set(self.X.select_dtypes("number").columns)
        if predictor == AUTO and numbers and numbers <= {residual_of, contrast_of}:
            raise InputError("No column is left to be the `predictor`. Set another role to auto.")
        return predictor, residual_of, contrast_of

    def _role(self, role: str, asked: str) -> str:
        if fold(asked) == AUTO:
            return AUTO
        barred = {column.name: f"a {column.kind}" for column in self.schema.columns}
        barred |= dict.fromkeys(self.X.columns, "a category")
        barred |= self.set_aside | {self.schema.target: "the class"}
        name = match_name(asked, barred)
        if name in self.X and is_numeric(self.X[name]):
            return name
        raise InputError(f"`{role}` cannot be '{name}' ({barred[name]}). Choose a number column.")

    def _check_folds(self, folds: int) -> None:
        if folds > len(self.y):
            raise InputError(f"{folds} folds need more than {len(self.y)} rows. Lower `folds`.")
        if self.groups is not None and folds > self.groups.max() + 1:
            raise InputError(
                f"{folds} folds need more than the {counted(self.groups.max() + 1, 'group')} of "
                f"'{self.groups.name}'. Lower `folds`, or set `group` to none."
            )

    def positive(self, settings: Settings) -> Label:
        """The class to catch. For "auto" it is the rarest, and of equals the last."""
        classes = self.y.cat.categories.tolist()
        if fold(settings.positive) == AUTO:
            sizes = self.y.value_counts().to_dict()
            return min(reversed(classes), key=lambda label: sizes[label])
        for label in classes:
            if fold(label) == fold(settings.positive):
                return label
        choices = listed(f"'{label}'" for label in classes)
        raise InputError(
            f"`positive` cannot be '{settings.positive}'. The classes to score are {choices}."
        )


def _from_frame(frame: pd.DataFrame) -> tuple[Source, Cells]:
    tidy = pd.DataFrame({str(name): from_pandas(column) for name, column in frame.items()})
    checksum = hashlib.sha256(pd.util.hash_pandas_object(tidy).to_numpy()).hexdigest()
    return Source(IN_MEMORY, None, checksum, ".csv"), Cells(tidy)


def _target(cells: Cells, target: str, reason: str, task: str) -> tuple[pd.Series, list[str]]:
    if task != "number":
        try:
            return read_labels(cells.frame[target], reason)
        except InputError:
            if reason or task == "class" or not is_numeric(convert(cells, target, None).values):
                raise
    numbers = convert(cells, target, None).values.astype(float).reset_index(drop=True)
    return numbers.rename(target), []


def _read(settings: Settings) -> tuple[Source, Cells]:
    path = locate(settings.data)
    as_typed = (settings.target, *CLASS_NAMES, *settings.id, *settings.categories)
    options = ReadOptions(settings.names, as_typed, settings.sheet, decimal_mark(settings.decimal))
    with ThreadPoolExecutor(1) as pool:
        checksum = pool.submit(_checksum, path)
        cells = read_cells(path, options)
    if len(cells.frame) < FEWEST_ROWS:
        raise InputError(
            f"{path.name} has too few rows: {len(cells.frame)}, and {FEWEST_ROWS} are needed."
        )
    name = settings.data if settings.data in BUILT_IN else path.name
    if cells.sheet:
        name += f" (sheet {cells.sheet})"
    return Source(name, path, checksum.result(), format_of(path.name).output_suffix), cells


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def open_dataset(settings: Settings, frame: pd.DataFrame | None = None) -> Dataset:
    """Read the table that the settings name, or else `frame`."""
    source, cells = _read(settings) if frame is None else _from_frame(frame)
    target, target_reason = choose_target(cells, settings)
    labels, merge_notes = _target(cells, target, target_reason, settings.task)
    too_small = [] if is_numeric(labels) else small_classes(labels)
    scored = labels.cat.remove_categories(too_small) if too_small else labels
    usable = scored.notna().to_numpy()
    if usable.sum() < FEWEST_ROWS:
        raise InputError(
            f"{source.name} has too few rows with a class: {usable.sum()}, and "
            f"{FEWEST_ROWS} are needed."
        )
    with naming_the_file(source.path or Path(source.name)):
        columns = survey_columns(cells, scored, settings)

    X = columns.inputs
    y = labels
    if not usable.all():
        X = X[usable].reset_index(drop=True)
        y = _usable_rows(scored, usable)
    groups = None
    group_notes = []
    if columns.group is not None:
        groups = group_codes(_usable_rows(columns.group, usable))
        group_notes.append(group_note(groups))
    times = None if columns.time is None else _usable_rows(columns.time, usable)
    unused_rows = notes.count_unused_rows(labels, too_small)
    return Dataset(
        source=source,
        schema=columns.schema,
        inputs=columns.inputs,
        labels=labels,
        identifiers=columns.identifiers,
        codes=columns.codes[usable].reset_index(drop=True),
        usable=usable,
        X=X,
        y=y,
        groups=groups,
        times=times,
        notes=[
            *cells.notes,
            *notes.target_notes(target, target_reason),
            *merge_notes,
            *notes.unused_row_notes(unused_rows),
            *columns.notes,
            *group_notes,
        ],
        target_reason=target_reason,
        set_aside=columns.set_aside,
        unused_rows=unused_rows,
        cautions=columns.cautions,
    )


def _usable_rows(column: pd.Series, usable: Booleans) -> pd.Series:
    rows = column if usable.all() else column[usable]
    return rows.reset_index(drop=True)
