"""Open a table: its inputs, its target, and an account of every choice made on the way."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

import pandas as pd

from featurebook.arrays import Booleans
from featurebook.errors import InputError
from featurebook.findings import Caution
from featurebook.locations import BUILT_IN, locate
from featurebook.names import fold, match_name
from featurebook.parameters import AUTO, IN_MEMORY, ROLES, Settings
from featurebook.tables.arrow_tables import cells_from_frame
from featurebook.tables.cells import Cells, ReadOptions
from featurebook.tables.columns import Survey
from featurebook.tables.formats import naming_the_file, read_cells
from featurebook.tables.labels import choose_target, read_target, small_classes
from featurebook.tables.number_columns import placeholder_caution
from featurebook.tables.schema import Label, Schema, Task
from featurebook.tables.values import is_numeric
from featurebook.tables.writing import suffix_like
from featurebook.wording import counted, listed, quoted

Rows = TypeVar("Rows", pd.Series, pd.DataFrame)

FEWEST_ROWS = 12


@dataclass(frozen=True)
class Source:
    """Where a table came from."""

    name: str  # what a report calls it, with no folder
    path: Path | None  # None for a DataFrame
    checksum: str  # the SHA-256 of the file, or of the DataFrame's contents
    suffix: str  # of the feature files: .csv or .parquet


@dataclass(frozen=True)
class Dataset:
    """A table that is ready to learn from.

    Its inputs are the raw columns, typed and not encoded: float64, `category`, `datetime64[us]` on
    the table's own clock, and `str` for free text.

    Examples
    --------
    >>> dataset = open_dataset(Settings.defaults_for("penguins"))
    >>> dataset.X.shape
    (344, 7)
    """

    source: Source
    schema: Schema
    # For every row:
    inputs: pd.DataFrame
    labels: pd.Series  # a `category` of classes, or float64; NaN for a row with no target
    identifiers: pd.DataFrame  # as typed; it may have no columns
    usable: Booleans  # whether the row has a number, or a class that is large enough to score
    # For the usable rows:
    X: pd.DataFrame
    y: pd.Series
    codes: pd.DataFrame  # the identifiers that repeat and are no input, as `category`
    groups: pd.Series | None  # a whole number that the rows of one subject share, with no gaps
    times: pd.Series | None  # a date or a number to score forward in, with no gaps
    # What was decided on the analyst's behalf:
    notes: list[str]
    target_reason: str  # such as "because of its name", or nothing if the target was named
    set_aside: dict[str, str]  # why each column that gives no input gives none
    unused_rows: dict[str, int]  # how many rows have each fault, such as "no class"
    cautions: list[Caution]

    @property
    def task(self) -> Task:
        return self.schema.task

    def roles(self, settings: Settings) -> tuple[str, str, str]:
        """The column, or "auto", that each role asks for. Also checks the number of folds."""
        folds = settings.folds
        if folds > len(self.y):
            raise InputError(f"{folds} folds need more than {len(self.y)} rows. Lower `folds`.")
        if self.groups is not None and folds > self.groups.max() + 1:
            raise InputError(
                f"{folds} folds need more than the {counted(self.groups.max() + 1, 'group')} of "
                f"'{self.groups.name}'. Lower `folds`, or set `group` to none."
            )
        predictor, residual_of, contrast_of = map(self._role, ROLES, settings.roles)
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
        barred |= self.set_aside | {self.schema.target: "the target"}
        name = match_name(asked, barred)
        if name in self.X and is_numeric(self.X[name]):
            return name
        raise InputError(f"`{role}` cannot be '{name}' ({barred[name]}). Choose a number column.")

    def positive(self, settings: Settings) -> Label:
        """The class to catch. For "auto" it is the rarest, and of equals the last."""
        if self.task == "number":
            raise InputError(f"`positive` names a class, and '{self.schema.target}' is a number.")
        classes = self.schema.classes
        if fold(settings.positive) == AUTO:
            sizes = self.y.value_counts().to_dict()
            return min(reversed(classes), key=lambda label: sizes[label])
        for label in sorted(classes, key=lambda label: label != settings.positive):  # Aa, not AA
            if fold(label) == fold(settings.positive):
                return label
        choices = listed(f"'{label}'" for label in classes)
        raise InputError(
            f"`positive` cannot be '{settings.positive}'. The classes to score are {choices}."
        )


def open_dataset(settings: Settings, frame: pd.DataFrame | None = None) -> Dataset:
    """Read the table that the settings name, or else `frame`, which is left as it is."""
    source, cells = _read(settings, frame)
    _require_rows(len(cells.frame), "rows")
    name, reason = choose_target(cells)
    target = read_target(cells, name, reason)
    labels = target.clean.rename(name)
    is_number = target.column.kind == "number"
    too_small = [] if is_number else small_classes(labels)
    scored = labels.cat.remove_categories(too_small) if too_small else labels
    usable = scored.notna().to_numpy()
    noun = "target" if is_number else "class"
    _require_rows(int(usable.sum()), f"rows with a {noun}")
    with naming_the_file(source.name):
        survey = Survey(cells, scored)

    schema = Schema(
        columns=tuple(reading.column for reading in survey.readings.values()),
        target=name,
        classes=() if is_number else tuple(scored.cat.categories.tolist()),
        names=settings.names,
        header=tuple(cells.header) if settings.names and any(cells.header) else (),
        encoding=None if settings.encoding == AUTO else settings.encoding,
        target_column=target.column if is_number else None,
    )
    inputs = pd.DataFrame(survey.inputs, copy=False)
    small = f"a class too small to score ({listed(map(quoted, too_small))})"
    faults = {f"no {noun}": len(labels) - labels.count(), small: labels.count() - usable.sum()}
    unused_rows = {why: int(count) for why, count in faults.items() if count}
    left_out = [
        f"Fitting and scoring leave out {counted(count, 'row')} with {why}."
        for why, count in unused_rows.items()
    ]
    readings = [target, *survey.readings.values()]
    return Dataset(
        source=source,
        schema=schema,
        inputs=inputs,
        labels=labels,
        identifiers=cells.frame[schema.identifiers],
        usable=usable,
        X=_among(inputs, usable),
        y=_among(scored, usable),
        codes=_among(pd.DataFrame(survey.codes, cells.frame.index), usable),
        groups=survey.group,
        times=None if survey.time is None else _among(survey.time, usable),
        notes=[*cells.notes, *target.notes, *left_out, *survey.notes],
        target_reason=reason,
        set_aside=survey.set_aside,
        unused_rows=unused_rows,
        cautions=[placeholder_caution(r) for r in readings if r.column.placeholders],
    )


def _read(settings: Settings, frame: pd.DataFrame | None) -> tuple[Source, Cells]:
    options = ReadOptions(**asdict(settings))
    if frame is not None:
        cells = cells_from_frame(frame, options)
        frame = cells.frame.drop(columns=list(cells.unreadable))
        digest = hashlib.sha256(repr([dict(frame.dtypes), cells.categories, cells.units]).encode())
        digest.update(pd.util.hash_pandas_object(frame).to_numpy().tobytes())
        return Source(IN_MEMORY, None, digest.hexdigest(), ".csv"), cells
    path = locate(settings.data)
    cells = read_cells(options)
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    name = settings.data if settings.data in BUILT_IN else path.name
    sheet = f" (sheet {cells.sheet})" if cells.sheet else ""
    return Source(name + sheet, path, checksum, suffix_like(path)), cells


def _require_rows(count: int, what: str) -> None:
    if count < FEWEST_ROWS:
        raise InputError(f"The table has too few {what}: {count}, and {FEWEST_ROWS} are needed.")


def _among(rows: Rows, usable: Booleans) -> Rows:
    return rows if usable.all() else rows[usable].reset_index(drop=True)
