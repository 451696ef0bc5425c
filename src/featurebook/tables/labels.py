"""Choose the class column, and read its labels."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from featurebook.errors import InputError
from featurebook.limits import MAX_CLASSES
from featurebook.names import fold
from featurebook.tables.numbers import parse_number
from featurebook.tables.values import (
    categorical,
    commonest_spellings,
    count_codes,
    distinct_text,
    sample_of,
)
from featurebook.wording import counted, listed, quoted

Label: TypeAlias = str | int

CLASS_NAMES = ("class", "label", "target")
BY_NAME = "because of its name"
BY_PLACE = "because it is the last column"
WHOLE_LABEL = re.compile(r"(0|-?[1-9][0-9]*)(\.0+)?")
MOST_FRACTIONAL_CLASSES = 10  # grades such as 1.5 can be classes, but not many of them
MOST_GUESSED_CLASSES = 20  # a last column with more numbers than this is more likely a count
MOST_SPELLINGS = 4 * MAX_CLASSES  # more labels than this are too many for any merging to rescue
FEWEST_CLASS_ROWS = 5  # one for each of the usual five folds


def guess_target(columns: Sequence[str]) -> tuple[str, str]:
    """The column most likely to hold the class, and why."""
    if not columns:
        raise InputError("No column is left to hold the class. Name one with `target`.")
    for usual in CLASS_NAMES:
        for name in columns:
            if fold(name) == usual:
                return name, BY_NAME
    return columns[-1], BY_PLACE


def read_labels(column: pd.Series, reason: str) -> tuple[pd.Series, list[str]]:
    """The labels as categories, and a note for each set of spellings that was merged."""
    sample = sample_of(column)
    if sample.nunique() > MOST_SPELLINGS:
        raise _not_a_class(column, column.nunique(), distinct_text(sample)[1])
    codes, typed = distinct_text(column)
    spellings = commonest_spellings(typed, count_codes(codes, len(typed)))
    classes = sorted(set(spellings))
    if len(classes) > min(_most_classes(classes, reason), column.count() / 2):
        raise _not_a_class(column, len(classes), classes)
    if all(WHOLE_LABEL.fullmatch(label) for label in classes):
        labels = categorical(codes, [int(label.partition(".")[0]) for label in spellings])
    else:
        labels = categorical(codes, spellings)
    return labels.rename(str(column.name)), _merge_notes(typed, spellings)


def _most_classes(classes: Sequence[str], reason: str) -> int:
    numbers = [number for number in map(parse_number, classes) if number]
    if len(numbers) < len(classes):
        return MAX_CLASSES
    has_fractions = any(np.fmin(number.with_point, number.with_comma) % 1 for number in numbers)
    if reason == BY_PLACE:
        return 0 if has_fractions else MOST_GUESSED_CLASSES
    return MOST_FRACTIONAL_CLASSES if has_fractions else MAX_CLASSES


def _not_a_class(column: pd.Series, distinct: int, examples: Sequence[str]) -> InputError:
    is_numbers = all(map(parse_number, examples))
    fault = "looks continuous" if is_numbers else "does not look like a class"
    return InputError(
        f"The target '{column.name}' {fault}: it has {counted(distinct, 'distinct value')} in "
        f"{counted(len(column), 'row')} (the limit is {MAX_CLASSES} classes). "
        "Name the class with `target`."
    )


def _merge_notes(typed: Sequence[str], spellings: Sequence[str]) -> list[str]:
    others = defaultdict(list)
    for label, spelling in sorted(zip(typed, spellings, strict=True)):
        if label != spelling:
            others[spelling].append(quoted(label))
    return [
        f"The class {quoted(spelling)} includes the rows labelled {listed(labels)}."
        for spelling, labels in others.items()
    ]


def small_classes(labels: pd.Series) -> list[Label]:
    """The classes with too few rows to score. Raises InputError unless two others remain."""
    sizes = labels.value_counts()
    if len(sizes) < 2:
        found = f"one class only ('{sizes.index[0]}')" if len(sizes) else "no labels"
        raise InputError(f"The target '{labels.name}' has {found}. Two classes are needed.")
    second_largest = sizes.iloc[1]
    if second_largest < 2:
        raise InputError(
            f"The target '{labels.name}' has one row only of '{sizes.index[1]}'. "
            "Scoring needs two classes with at least two rows each."
        )
    # In a tiny table, a rough score is better than none.
    fewest = min(FEWEST_CLASS_ROWS, second_largest)
    return sorted(sizes.index[sizes < fewest].tolist())
