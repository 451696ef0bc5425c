"""Share out a row's score among the columns that its features are made from.

A feature of one column is measured from its mean in training. A feature of several is measured
from its value in a typical row, and each column gets the difference that its own value makes.
"""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from featurebook.analysis.model.drift import SUMMARY_ROWS
from featurebook.analysis.model.outcomes import ClassOutcome
from featurebook.arrays import Floats
from featurebook.errors import InputError
from featurebook.features.columns import some_rows
from featurebook.formulas.compute import compute, evaluator, read
from featurebook.formulas.tree import columns_of
from featurebook.tables.schema import INPUT_KINDS, Label, Schema

if TYPE_CHECKING:
    from featurebook.analysis.model.model import Model

Typical: TypeAlias = Mapping[str, float | str]
DTYPES = {"number": "float64", "date": "datetime64[us]", "category": "str", "text": "str"}


def typical_values(inputs: pd.DataFrame) -> Typical:
    """The median of a number or a date, and the commonest level. Free text has none."""
    typical: dict[str, float | str] = {}
    for name, column in inputs.iloc[some_rows(len(inputs), SUMMARY_ROWS)].items():
        if column.count() and column.dtype == "category":
            typical[str(name)] = str(column.mode()[0])
        elif column.count() and column.dtype != "str":
            middle = column.quantile(0.5, interpolation="lower")  # a value that occurs
            typical[str(name)] = str(middle) if column.dtype.kind == "M" else float(middle)
    return typical


def one_row(schema: Schema, values: Typical) -> pd.DataFrame:
    """Typed inputs with these values, and a gap in any other column."""
    dtypes = {column.name: DTYPES[column.kind] for column in schema.of_kind(*INPUT_KINDS)}
    return pd.DataFrame([{name: values.get(name) for name in dtypes}]).astype(dtypes)


class Contributions:
    """Each column's `parts` in each row's score, which add up to it with the `baseline`.

    `slopes` has a line for each class, or one for a number, and `codes` says which is each row's.
    """

    def __init__(
        self, model: "Model", inputs: pd.DataFrame, features: Floats, of: Label | None = None
    ) -> None:
        self.slopes, intercepts = model.slopes, model.intercepts
        self.codes = np.zeros(len(inputs), dtype=int)
        if isinstance(outcome := model.outcome, ClassOutcome):
            if of is not None and of not in outcome.classes:
                raise InputError(f"`of` must be one of {list(outcome.classes)}, not {of!r}.")
            if of is None and len(outcome.classes) > 2:
                self.codes += model.results_from(features)["prediction"].cat.codes.to_numpy()
            else:
                self.codes += outcome.classes.index(outcome.positive if of is None else of)
            if len(outcome.classes) == 2:  # the first class's log odds are minus the second's
                self.slopes, intercepts = np.r_[-self.slopes, self.slopes], intercepts * [-1, 1]

        row = one_row(model.schema, model.typical)
        self._typical = {name: read(row[name]) for name in row.columns}
        self._columns = {name: read(inputs[name]) for name in row.columns}
        self._expressions = model.expressions
        sources = list(map(columns_of, model.expressions))
        is_single = [len(names) == 1 for names in sources]
        self._origins = np.where(is_single, model.centres, compute(model.expressions, row)[0])
        self.baseline = (intercepts + self.slopes @ (self._origins - model.centres))[self.codes]

        totals = np.zeros((len(row.columns), len(inputs)))
        for place, names in enumerate(sources):
            change = features[:, place] - self._origins[place]
            shares = self._shares(place, names, change) if len(names) > 1 else change[np.newaxis]
            for name, share in zip(names, shares, strict=False):  # a constant has no column
                totals[row.columns.get_loc(name)] += self.slopes[:, place].take(self.codes) * share
        self.parts = pd.DataFrame(totals.T, inputs.index, row.columns, copy=False)

    def _shares(self, place: int, names: list[str], change: Floats) -> Floats:
        """A line for each of the feature's columns. For two, these are the Shapley values."""

        @cache
        def change_with(*own: str) -> Floats:
            values = self._typical | {name: self._columns[name] for name in own}
            return evaluator(values.__getitem__)(self._expressions[place]) - self._origins[place]

        shares = np.empty((len(names), len(change)))
        for share, name in zip(shares, names, strict=True):
            beside_the_others = change - change_with(*(other for other in names if other != name))
            share[:] = (change_with(name) + beside_the_others) / 2
        # What the columns do only together goes to each in proportion to its own effect.
        sizes = np.abs(shares)
        sizes += ~sizes.any(axis=0)
        return shares + sizes * ((change - shares.sum(axis=0)) / sizes.sum(axis=0))
