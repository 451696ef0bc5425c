"""Share out a row's score among the columns that its features are made from.

A feature of one column is measured from its mean in training. A feature of several is measured
from its value in a typical row, and each column gets the difference that its own value makes.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from featurebook.analysis.model.drift import SUMMARY_ROWS
from featurebook.arrays import Floats, Integers
from featurebook.features.columns import some_rows
from featurebook.formulas.compute import Value, compute, evaluator, read
from featurebook.formulas.tree import Expression, columns_of
from featurebook.tables.schema import INPUT_KINDS, Schema

BASELINE = "baseline"
DTYPES = {"number": "float64", "date": "datetime64[us]", "category": "str", "text": "str"}


def typical_values(inputs: pd.DataFrame) -> dict[str, float | str | None]:
    """The median of a number or a date, and the commonest level. Free text has none."""
    typical: dict[str, float | str | None] = {}
    for name, column in inputs.iloc[some_rows(len(inputs), SUMMARY_ROWS)].items():
        if column.dtype == "str" or not column.count():
            typical[str(name)] = None
        elif column.dtype == "category":
            typical[str(name)] = str(column.mode()[0])
        else:
            middle = column.quantile(0.5, interpolation="lower")  # a value that occurs
            typical[str(name)] = str(middle) if column.dtype.kind == "M" else float(middle)
    return typical


def one_row(schema: Schema, values: Mapping[str, float | str | None]) -> pd.DataFrame:
    """Typed inputs with these values, and a gap in any other column."""
    dtypes = {column.name: DTYPES[column.kind] for column in schema.of_kind(*INPUT_KINDS)}
    return pd.DataFrame(
        {name: pd.Series([values.get(name)], dtype=dtypes[name]) for name in dtypes}
    )


class Attribution:
    def __init__(
        self,
        expressions: Sequence[Expression],
        centres: Floats,
        schema: Schema,
        typical: Mapping[str, float | str | None],
    ) -> None:
        row = one_row(schema, typical)
        self.expressions = expressions
        self.sources = [columns_of(expression) for expression in expressions]
        self.typical = {name: read(row[name]) for name in row.columns}
        is_single = [len(names) == 1 for names in self.sources]
        self.origins = np.where(is_single, centres, compute(expressions, row)[0])
        self.offsets = self.origins - centres

    def parts(
        self, inputs: pd.DataFrame, features: Floats, slopes: Floats, codes: Integers
    ) -> tuple[pd.DataFrame, Floats]:
        """Each column's part in the score that `codes` names, and what each score has besides."""
        columns = {name: read(inputs[name]) for name in self.typical}
        totals = np.zeros((len(columns), len(inputs)))
        total_of = dict(zip(columns, totals, strict=True))
        for place, names in enumerate(self.sources):
            change = features[:, place] - self.origins[place]
            slope = slopes[:, place].take(codes)
            own = {name: columns[name] for name in names}
            shares = self._shares(place, own, change) if len(names) > 1 else change[np.newaxis]
            for name, share in zip(names, shares, strict=False):  # a constant has no column
                total_of[name] += slope * share
        return pd.DataFrame(
            totals.T, inputs.index, list(columns), copy=False
        ), slopes @ self.offsets

    def _shares(self, place: int, own: dict[str, Value], change: Floats) -> Floats:
        """A line for each column. For two, these are the Shapley values."""

        def change_with(values: Mapping[str, Value]) -> Floats:
            return evaluator(values.__getitem__)(self.expressions[place]) - self.origins[place]

        shares = np.empty((len(own), len(change)))
        for share, name in zip(shares, own, strict=True):
            alone = change_with(self.typical | {name: own[name]})
            beside_the_others = change - change_with(own | {name: self.typical[name]})
            share[:] = (alone + beside_the_others) / 2
        # What the columns do only together goes to each in proportion to its own effect.
        sizes = np.abs(shares)
        sizes[:, ~sizes.any(axis=0)] = 1
        return shares + sizes * ((change - shares.sum(axis=0)) / sizes.sum(axis=0))
