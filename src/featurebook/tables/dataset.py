"""Turn a file into measurements and classes, and keep account of what was left out."""

import hashlib
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featurebook.tables.cells import DATE
from featurebook.errors import InputError
from featurebook.limits import MAX_CLASSES
from featurebook.names import fold, match_name
from featurebook.parameters import BUILT_IN, DEFAULTS, ROLES, locate
from featurebook.tables.reading import CLASS_NAMES, PARQUET, read_table
from featurebook.features.roles import match_roles
from featurebook.features.sampling import count_repeats, encode, row_keys
from featurebook.sharing import shared

MIN_ROWS = 12
ID_NAME = r"(?i:(.*[ _.-])?id|index|idx|row[ _]?(no|num|number)?|unnamed: 0|__index.*)|.*[a-z]I[Dd]"


@dataclass
class Table:
    """`X` and `y` are the rows that can be learned from; `inputs` and `labels` are all rows."""

    name: str
    path: Path
    checksum: str
    X: pd.DataFrame
    y: pd.Series
    inputs: pd.DataFrame
    labels: pd.Series
    target_reason: str
    set_aside: dict[str, str]
    unused_rows: dict[str, int]

    @property
    def suffix(self) -> str:
        """That of the feature files."""
        return ".parquet" if self.path.suffix.lower() in PARQUET else ".csv"

    @property
    def notes(self) -> list[str]:
        """What the command tells an analyst about choices made on their behalf."""
        notes = [f"Class: '{self.y.name}', chosen {why}." for why in [self.target_reason] if why]
        notes += [f"Set aside: '{name}' ({why})." for name, why in self.set_aside.items()][:10]
        return notes + [f"Rows not used, with {why}: {n:,}." for why, n in self.unused_rows.items()]

    def roles(self, parameters: Mapping[str, Any]) -> list[str]:
        """The column, or "auto", that each role asks for."""
        asked = [parameters.get(role, "auto") for role in ROLES]
        barred = self.set_aside | {str(self.y.name): "the class"}
        for role, name in zip(ROLES, match_roles(asked, [*self.X, *barred]), strict=True):
            if name in barred:
                raise InputError(f"{role} cannot be '{name}' ({barred[name]}). Choose another.")
        folds = parameters.get("folds", 0)
        if len(self.X) < 10_000 and folds > (distinct := len(self.X) - count_repeats(self.X)):
            raise InputError(f"{folds} folds need more than {distinct} distinct rows. Use fewer.")
        return [name or "auto" for name in match_roles(asked, list(self.X))]


def open_table(parameters: Mapping[str, Any], scratch: Path | None = None) -> Table:
    """Read and prepare the table, once for all the notebooks of a command."""
    source = [parameters.get(n, DEFAULTS[n]) for n in ("data", "target", "ignore", "names")]
    return shared(repr(source), lambda: _prepare(source, strict=bool(scratch)), scratch)


def _prepare(source: list[Any], strict: bool) -> Table:
    """Unless `strict`, a target that is left at its default and is absent means auto."""
    data, target, ignore, names = source
    path = locate(data)
    with ThreadPoolExecutor() as pool, path.open("rb") as file:
        digest = pool.submit(hashlib.file_digest, file, "sha256")
        frame = read_table(path, names, labels=[target, *ignore, *CLASS_NAMES])
        checksum = digest.result().hexdigest()
    set_aside = {match_name(name, frame): "ignored on request" for name in ignore}
    absent = not strict and target == DEFAULTS["target"] and target not in map(fold, frame)
    if absent or fold(target) == "auto":
        target = BUILT_IN.get(data, "auto")
    if len(frame) < MIN_ROWS:
        raise InputError(f"{path.name} has too few rows: {len(frame)}, and {MIN_ROWS} are needed.")
    totals = (
        cell for cell in frame.iloc[-1] if re.fullmatch("(grand )?totals?:?|sum|mean", fold(cell))
    )
    if total := next((cell for cell in totals if (frame == cell).sum(axis=None) == 1), None):
        raise InputError(f"{path.name}: the last row is marked '{total}'. Delete that summary row.")
    labels, reason = _choose_target(frame.drop(columns=list(set_aside)), target)
    codes = labels.cat.codes.to_numpy()
    # An unnamed first column among named ones is how pandas and R save their row numbers.
    unnamed = frame.columns[0] == "column_1" and "column_2" not in frame
    for name, column in frame.drop(columns=[labels.name, *set_aside]).items():
        if why := _unusable(column, "index" if unnamed and name == "column_1" else name, codes):
            set_aside[name] = why
    inputs = frame.drop(columns=[labels.name, *set_aside]).astype(float)
    used, crowded = _complete_rows(inputs, codes)
    set_aside |= dict.fromkeys(crowded, "its gaps would cost half of the rows, or most of a class")
    inputs = inputs.drop(columns=crowded)
    X, y = (part if used.all() else part[used].reset_index(drop=True) for part in (inputs, labels))
    y = pd.Series(pd.Categorical.from_codes(*encode(y)), name=labels.name)
    _check_enough(X, y, set_aside)
    lost = "".join(f" (all of class '{c}')" for c in labels.cat.categories.drop(y.cat.categories))
    unlabelled = int(np.count_nonzero(codes < 0))
    unused = {"no class": unlabelled, f"a missing value{lost}": len(codes) - unlabelled - len(y)}
    name = data if data in BUILT_IN else path.name + frame.attrs.get("sheet", "")
    unused = {why: count for why, count in unused.items() if count}
    return Table(name, path, checksum, X, y, inputs, labels, reason, set_aside, unused)


def _complete_rows(inputs: pd.DataFrame, codes: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The rows with a class and no gap, once the columns with the costliest gaps are given up."""
    used, crowded = codes >= 0, []
    gaps = {name: used & c.isna().to_numpy() for name, c in inputs.items() if c.hasnans}
    sizes = np.bincount(codes[used]) if gaps else np.empty(0)
    for name in sorted(gaps, key=lambda name: (gaps[name].sum(), name)):
        left = np.bincount(codes[used & ~gaps[name]], minlength=len(sizes))
        if left.sum() >= sizes.sum() / 2 and (left >= sizes // 10).all():
            used &= ~gaps[name]
        else:
            crowded.append(name)
    return used, crowded


def _choose_target(frame: pd.DataFrame, target: str) -> tuple[pd.Series, str]:
    reason = ""
    if guessed := fold(target) == "auto":
        usual = [name for word in CLASS_NAMES for name in frame if fold(name) == word]
        target = usual[0] if usual else frame.columns[-1]
        reason = "because of its name" if usual else "because it is the last column"
        guessed = not usual
    column = frame[match_name(target, frame)]
    distinct = column.dropna().unique()
    numeric = column.dtype.kind in "fiu"
    fractional = numeric and bool(np.any(distinct % 1))
    most = MAX_CLASSES if not numeric else 10 if fractional else 20 if guessed else MAX_CLASSES
    if len(distinct) > min(most, column.count() / 2) or (guessed and fractional):
        kind = "looks continuous" if numeric else "does not look like a class"
        raise InputError(
            f"The target '{column.name}' {kind}: it has {len(distinct):,} distinct values in "
            f"{len(column):,} rows (the limit is {MAX_CLASSES} classes). Name one with --target."
        )
    codes, classes = encode(column)
    classes = [int(label) for label in classes] if numeric and not fractional else classes
    return pd.Series(pd.Categorical.from_codes(codes, classes), name=column.name), reason


def _unusable(column: pd.Series, name: str, codes: np.ndarray) -> str:
    """Why this column is no measurement, or nothing if it is one."""
    known = column.dropna() if column.hasnans else column
    if len(known) < len(column) / 2:
        return "mostly empty"
    if column.dtype.kind not in "fiu":
        dates = column.dtype.kind in "Mm" or known.head(100).astype(str).str.fullmatch(DATE).all()
        return "a date" if dates else "text"
    values = known.to_numpy()
    low, high, count = float(values.min()), float(values.max()), len(values)
    if low == high:
        return "constant"
    if re.fullmatch(r"(.*[ _.-])?(date|datetime|timestamp)", fold(name)):
        return "a date"
    if len(np.unique(values[:1000])) <= codes.max() + 1:
        by_class = column[codes >= 0].groupby(codes[codes >= 0]).agg(["min", "max"])
        if (by_class["min"] == by_class["max"]).all() and by_class["min"].is_unique:
            return "a copy of the class"
    if np.any(values[:1000] % 1):
        return "" if max(-low, high) < 1e100 else "too large to square"
    steps = np.diff(values.astype(float))
    in_order = (steps > 0).all() or (steps < 0).all() or np.mean(steps == 1) > 0.9
    # Measurements this close together would have repeated by chance many times over.
    dense = count - 1 <= high - low < max(count, count**2 / 16)
    distinct = (dense or fold(name).endswith("id")) and known.is_unique
    return "a row number or ID" if in_order or distinct or re.fullmatch(ID_NAME, name) else ""


def _check_enough(X: pd.DataFrame, y: pd.Series, set_aside: dict[str, str]) -> None:
    classes = y.cat.categories
    if len(classes) < 2:
        found = f"one class only ('{classes[0]}')" if len(classes) else "no class"
        raise InputError(f"The target '{y.name}' has {found} in the usable rows. Two are needed.")
    if X.shape[1] < 2:
        aside = ", ".join(f"'{name}' ({why})" for name, why in list(set_aside.items())[:8])
        raise InputError(
            f"At least two numeric columns are needed beside the class, and {X.shape[1]} can be "
            f"used. Set aside: {aside or 'nothing'}."
        )
    codes = y.cat.codes.to_numpy()
    some = [np.flatnonzero(codes == code)[:10_000] for code in range(len(classes))]
    keys = [set(row_keys(X.iloc[rows, :50])) for rows in some]
    if len(set().union(*keys)) < MIN_ROWS or sum(len(distinct) > 1 for distinct in keys) < 2:
        raise InputError(
            f"Too few rows: {MIN_ROWS} distinct, complete rows are needed, and two classes with "
            "at least two each."
        )
