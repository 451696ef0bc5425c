"""Turn a table as it comes, with gaps, levels, words and dates, into complete numbers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Self

import pandas as pd
from sklearn.utils import Tags

from featurebook.arrays import Matrix
from featurebook.features.base import AnyTarget, FormulaTransformer, Keys, check_lengths
from featurebook.features.encodings.codes import Code, HeldOut, repeats
from featurebook.features.encodings.dates import Part, parts_of_date, spans
from featurebook.features.encodings.levels import levels_in, prepare_levels, suits_flags
from featurebook.features.encodings.numbers import is_flag, prepare_number
from featurebook.features.encodings.prepared import Prepared, missing_flag
from featurebook.features.encodings.timeline import Timeline
from featurebook.features.encodings.words import prepare_words
from featurebook.features.splits import make_splits
from featurebook.features.target import Classes, Target, as_target
from featurebook.formulas.compute import Levels, read
from featurebook.names import plain_names

FOLDS = 5
PERIODS = 10  # forward in time the first has no past to learn from, so it should be short
NEVER_REPEATS = "has values that seldom repeat, and are not made of words"
COUNTS_TIME = "only counts time, and has not come round often enough to learn from"


class PrepareColumns(FormulaTransformer):
    """Fill gaps, tame wild values, and encode levels, codes, words and dates.

    docs/encodings.md gives the rules. A clean table of numbers passes through unchanged. Only a
    column with many levels needs the target: without it, the commonest levels get flags.

    Attributes
    ----------
    formulas_ : list of Prepared
        One for each output column.
    left_out_ : dict
        Each column that gives no output, or part of a date such as `when_month`, and why.

    Examples
    --------
    >>> X = pd.DataFrame({"age": [20, None, 40], "smoker": ["no", "yes", "no"]})
    >>> PrepareColumns().fit_transform(X)
        age  age_missing  smoker=yes
    0  20.0          0.0         0.0
    1  30.0          1.0         1.0
    2  40.0          0.0         0.0
    """

    formulas_: list[Prepared]

    def fit(self, X: Matrix, y: AnyTarget = None, groups: Keys = None, times: Keys = None) -> Self:
        """Learn how to encode each column, from the rows that have a target.

        With `times`, whatever would carry a trend into the future is left out.
        """
        if y is None:
            table, target = self._read(X, reset=True), None
            check_lengths(len(table), groups=groups, times=times)
        else:
            table, target, groups, times = self._read_training(X, y, groups, times)
        self._task = "class" if isinstance(target, Classes) else "number"
        self.left_out_: dict[str, str] = {}
        self._codes: list[Code] = []

        timeline = Timeline(times)
        prepared: list[Prepared] = []
        for source, kind in self.kinds_.items():
            column = table[source]
            if kind == "number":
                values = read(column)
                part = Part(source, values, prepare_number(source, values))
                prepared += part.prepared if is_flag(values) else self._parts([part], timeline)
            elif kind == "date":
                prepared += [*self._parts(parts_of_date(column), timeline), *_gaps(column)]
            else:
                prepared += self._text(column, timeline, target, groups)
        dates = table[[source for source, kind in self.kinds_.items() if kind == "date"]]
        prepared += self._parts(spans(dates), timeline)
        self.formulas_ = self._with_plain_names(prepared)
        return self

    def held_out(self, X: Matrix, y: AnyTarget, groups: Keys = None, times: Keys = None) -> HeldOut:
        if y is None or not self._codes:
            return HeldOut()
        table = self._read(X, reset=False)
        target = as_target(y, self._task)
        folds = FOLDS if times is None else PERIODS - 1
        splits = make_splits(table, target, folds=folds, groups=groups, times=times)
        by_code = (code.held_out(table[code.source], target, splits) for code in self._codes)
        return HeldOut(dict(chain.from_iterable(by_code)))

    def _parts(self, parts: Iterable[Part], timeline: Timeline) -> Iterator[Prepared]:
        for part in parts:
            if timeline.is_counted_by(part.values):
                self.left_out_[part.name] = COUNTS_TIME
            else:
                yield from part.prepared

    def _text(
        self, column: pd.Series, timeline: Timeline, target: Target | None, groups: Keys
    ) -> list[Prepared]:
        source = str(column.name)
        levels = levels_in(column)
        is_category = suits_flags(levels)
        if is_category and timeline.is_counted_by_levels(levels):
            self.left_out_[source] = COUNTS_TIME
            return []
        if is_category or target is None:
            return prepare_levels(source, levels) + _gaps(column)

        prepared = self._code(source, levels, target) + prepare_words(column, target, groups)
        if not prepared and not column.hasnans:
            self.left_out_[source] = NEVER_REPEATS
        return prepared + _gaps(column)

    def _code(self, source: str, levels: Levels, target: Target) -> list[Prepared]:
        if not repeats(levels):
            return []
        steps = [step.name for code in self._codes for step in code.steps]
        self._codes.append(Code(source, levels, target, [*self.inputs_, *steps]))
        return self._codes[-1].prepared

    def _with_plain_names(self, prepared: list[Prepared]) -> list[Prepared]:
        """A column of numbers has the first claim to its own name."""
        own = dict(zip(self.inputs_, plain_names(self.inputs_), strict=True))
        new = [item.name for item in prepared if item.name != item.source]
        new_names = iter(plain_names(new, taken=own.values()))
        return [
            replace(item, name=own[item.name] if item.name == item.source else next(new_names))
            for item in prepared
        ]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags


def _gaps(column: pd.Series) -> list[Prepared]:
    return [missing_flag(str(column.name))] if column.hasnans else []
