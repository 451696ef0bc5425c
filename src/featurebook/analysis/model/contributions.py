"""Share out a row's score among the columns that its features are made from.

A feature of one column is measured from its mean in training. A feature of several is measured
from its value in a typical row, and each column gets the difference that its own value makes.
"""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from featurebook.analysis.model.drift import SUMMARY_ROWS, values_of, wait_as_column
from featurebook.analysis.model.outcomes import ClassOutcome
from featurebook.arrays import Floats, Integers
from featurebook.errors import InputError
from featurebook.features.columns import some_rows
from featurebook.formulas.compute import Value, compute, evaluator, read
from featurebook.formulas.tree import columns_of, rewrite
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


class Attribution:
    """It has `slopes` for each class, or for a number. A row's code says which are its own."""

    def __init__(self, model: "Model") -> None:
        self.model = model
        self.expressions = [rewrite(each, wait_as_column) for each in model.expressions]
        self.sources = list(map(columns_of, self.expressions))
        row = one_row(model.schema, model.typical)
        medians = {summary.name: summary.median for summary in model.training}
        waits = {name: medians[name] for name in columns_of(*self.expressions) if name not in row}
        self.usual, row = {**model.typical, **waits}, row.join(pd.DataFrame([waits]))
        self.typical = {name: read(row[name]) for name in row.columns}
        is_single = [len(names) == 1 for names in self.sources]
        self.origins = np.where(is_single, model.centres, compute(self.expressions, row)[0])
        self.slopes, intercepts = model.slopes, model.intercepts
        if len(model.schema.classes) == 2:  # the first class's log odds are minus the second's
            self.slopes, intercepts = np.r_[-self.slopes, self.slopes], intercepts * [-1, 1]
        self.baselines = intercepts + self.slopes @ (self.origins - model.centres)

    def codes(self, features: Floats, of: Label | None = None) -> Integers:
        outcome = self.model.outcome
        if not isinstance(outcome, ClassOutcome):
            return np.zeros(len(features), dtype=int)
        if of is None and len(outcome.classes) > 2:
            return self.model.results_from(features)["prediction"].cat.codes.to_numpy(dtype=int)
        if of is not None and of not in outcome.classes:
            raise InputError(f"`of` must be one of {list(outcome.classes)}, not {of!r}.")
        return np.full(len(features), outcome.classes.index(outcome.positive if of is None else of))

    def parts(self, inputs: pd.DataFrame, features: Floats, codes: Integers) -> pd.DataFrame:
        """Each column's part in each row's score. They add up to it with its baseline."""
        columns = {name: read(values_of(name, inputs)) for name in self.typical}
        totals = np.zeros((len(columns), len(inputs)))
        total_of = dict(zip(columns, totals, strict=True))
        for place, names in enumerate(self.sources):
            change, slope = features[:, place] - self.origins[place], self.slopes[:, place][codes]
            shares = self._shares(place, columns, change) if len(names) > 1 else change[np.newaxis]
            for name, share in zip(names, shares, strict=False):  # a constant has no column
                total_of[name] += slope * share
        return pd.DataFrame(totals.T, inputs.index, list(columns), copy=False)

    def _shares(self, place: int, columns: dict[str, Value], change: Floats) -> Floats:
        """A line for each of the feature's columns. For two, these are the Shapley values."""
        names, expression = self.sources[place], self.expressions[place]

        @cache
        def change_with(*own: str) -> Floats:
            values = self.typical | {name: columns[name] for name in own}
            return evaluator(values.__getitem__)(expression) - self.origins[place]

        shares = np.empty((len(names), len(change)))
        for share, name in zip(shares, names, strict=True):
            beside_the_others = change - change_with(*(other for other in names if other != name))
            share[:] = (change_with(name) + beside_the_others) / 2
        # What the columns do only together goes to each in proportion to its own effect.
        sizes = np.abs(shares)
        sizes += ~sizes.any(axis=0)
        return shares + sizes * ((change - shares.sum(axis=0)) / sizes.sum(axis=0))
