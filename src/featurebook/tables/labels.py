"""Choose the target column, and read it as classes or as numbers."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from featurebook.errors import InputError
from featurebook.limits import MAX_CLASSES
from featurebook.locations import BUILT_IN
from featurebook.names import fold, match_name
from featurebook.parameters import AUTO
from featurebook.tables.cells import CLASS_NAMES, Cells, Reading
from featurebook.tables.kinds import asked_kinds, finish_numbers
from featurebook.tables.levels import merge_spellings
from featurebook.tables.number_columns import read_numbers
from featurebook.tables.numbers import as_numbers, parse_number
from featurebook.tables.schema import ON_REQUEST, ColumnSchema, Label
from featurebook.tables.values import categorical, distinct_text, is_numeric, is_text, sample_of
from featurebook.wording import listed, quoted

BY_NAME = "because of its name"
BY_PLACE = "because it is the last column"
WHOLE_LABEL = re.compile(r"(0|-?[1-9][0-9]*)(\.0*)?")
MOST_FRACTIONAL_CLASSES = 10  # grades such as 1.5 can be classes, but not many of them
MOST_GUESSED_CLASSES = 20  # a last column with more numbers than this is more likely a count
MOST_SPELLINGS = 4 * MAX_CLASSES  # more labels than this are too many for any merging to rescue
FEWEST_CLASS_ROWS = 5  # one for each of the usual five folds


def choose_target(cells: Cells) -> tuple[str, str]:
    """The target column, and why it was chosen if the user did not name it."""
    settings, names, asked = cells.options, list(cells.frame.columns), asked_kinds(cells)
    target = BUILT_IN.get(settings.data, AUTO) if fold(settings.target) == AUTO else settings.target
    if target != AUTO:
        name = match_name(target, names)
        if asked.get(name) in ("ignored", "identifier"):
            raise InputError(f"'{name}' is the target, so it cannot be in `ignore` or `id`.")
        return name, ""
    if settings.task == "number":
        raise InputError("Name the number to predict with `target`.")
    taken = {name for name, kind in asked.items() if kind != "category"}
    taken |= {*cells.row_names, *cells.unreadable}
    spoken_for = (fold(settings.group), fold(settings.time))
    free = [name for name in names if name not in taken and fold(name) not in spoken_for]
    if not free:
        raise InputError("No column is left to hold the class. Name one with `target`.")
    usual = [name for word in CLASS_NAMES for name in free if fold(name) == word]
    return (usual[0], BY_NAME) if usual else (free[-1], BY_PLACE)


def read_target(cells: Cells, name: str, reason: str) -> Reading:
    """Classes if the column can be such. Otherwise numbers, but only if the user named it."""
    column = cells.readable(name)
    notes = []
    if cells.options.task != "number":
        classes = _classes(column, reason, says_task=cells.options.task == AUTO)
        if isinstance(classes, Reading):
            return classes
        fault = f"The target '{name}' has {classes}."
        if reason or not (is_numeric(column) or (is_text(column) and as_numbers(column))):
            raise InputError(f"{fault} Name the column to predict with `target`.")
        if cells.options.task == "class":
            raise InputError(f"{fault} To predict a number, set `task` to number.")
        notes.append(f"{quoted(name)} has too many values for classes, so a number is predicted.")
    if is_text(column) and not any(map(parse_number, sample_of(column))):
        raise InputError(f"The target '{name}' holds no numbers. Set `task` to class.")
    is_asked = asked_kinds(cells).get(name) == "number"
    blank = ColumnSchema(name, "number", ON_REQUEST if is_asked else "it is the target")
    reading = finish_numbers(read_numbers(cells, name, blank))
    if reading.column.kind == "ignored" or not reading.clean.min() < reading.clean.max():
        raise InputError(f"The target '{name}' needs at least two different numbers below 1e100.")
    return replace(reading, notes=[*notes, *reading.notes, *reading.warnings])


def _classes(column: pd.Series, reason: str, says_task: bool) -> Reading | str:
    """The column as classes, or else what it has too many of."""
    name = str(column.name)
    if sample_of(column).nunique() > MOST_SPELLINGS:
        return f"values past the limit of {MAX_CLASSES} classes"
    codes, typed = distinct_text(column)
    spellings = merge_spellings(codes, typed)
    classes = set(spellings)
    numbers = [number for number in map(parse_number, classes) if number]
    are_numbers = len(numbers) == len(classes)
    # With a unit in letters, as in 1.5kg, numbers may well be the names of sizes.
    are_bare = are_numbers and not any(re.search("[a-z]", number.unit) for number in numbers)
    limits = {
        f"the limit is {MAX_CLASSES} classes": MAX_CLASSES,
        "classes need two rows each": column.count() / 2,
    }
    if are_bare and any(np.fmin(n.with_point, n.with_comma) % 1 for n in numbers):
        limits["they have fractions"] = 0 if reason == BY_PLACE else MOST_FRACTIONAL_CLASSES
    if are_bare and reason == BY_PLACE:
        limits["they look like counts"] = MOST_GUESSED_CLASSES
    for why, most in limits.items():
        if len(classes) > most:
            return f"{len(classes):,} distinct values in {column.count():,} rows, and {why}"

    notes = [f"The class is {quoted(name)}, chosen {reason}."] if reason else []
    if says_task and are_numbers and len(classes) > 2:
        notes.append(
            f"The {len(classes)} values of {quoted(name)} are taken as classes. To predict it as "
            "a number, name it with `target` and set `task` to number."
        )
    for label in sorted(classes):
        pairs = sorted(zip(typed, spellings, strict=True))
        if others := listed(quoted(own) for own, usual in pairs if own != usual == label):
            notes.append(f"The class {quoted(label)} includes the rows labelled {others}.")
    are_whole = all(WHOLE_LABEL.fullmatch(label) for label in classes)
    spelt = [int(label.partition(".")[0]) if are_whole else label for label in spellings]
    return Reading(ColumnSchema(name, "category"), categorical(codes, spelt), notes)


def small_classes(labels: pd.Series) -> list[Label]:
    """The classes with too few rows to score. Raises InputError unless two others remain."""
    sizes = labels.value_counts()
    if len(sizes) < 2:
        found = f"one class only ('{sizes.index[0]}')" if len(sizes) else "no labels"
        raise InputError(f"The target '{labels.name}' has {found}. Two classes are needed.")
    if sizes.iloc[1] < 2:
        raise InputError(
            f"The target '{labels.name}' has one row only of '{sizes.index[1]}'. "
            "Scoring needs two classes with at least two rows each."
        )
    # In a tiny table, a rough score is better than none.
    fewest = min(FEWEST_CLASS_ROWS, sizes.iloc[1])
    return sorted(sizes.index[sizes < fewest].tolist())
