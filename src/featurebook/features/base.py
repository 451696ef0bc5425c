"""What the transformers share: scikit-learn's conventions for input, output and names."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from typing import TYPE_CHECKING, ClassVar, Self, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

# These and `_check_feature_names_in` are private to scikit-learn, so no other module imports them.
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data

from featurebook.arrays import Floats, Labels, Matrix
from featurebook.errors import InputError
from featurebook.features.encodings.codes import HeldOut
from featurebook.features.target import Classes, Target, as_target
from featurebook.formulas.parse import kinds_of
from featurebook.formulas.tree import Formula
from featurebook.limits import MAX_CLASSES

if TYPE_CHECKING:
    from featurebook.features.preparation import PrepareColumns

ARRAY_COLUMN = re.compile(r"(?<![A-Za-z0-9])x([0-9]+)")  # x0, x1, ... within a feature's name

AnyTarget: TypeAlias = Labels | Target | None
Keys: TypeAlias = Labels | None  # each row's group, or its time, if the rows have any


def whole_number(least: int, most: int | None = None) -> object:
    """A constraint on a parameter."""
    return Interval(Integral, least, most, closed="left" if most is None else "both")


def one_of(*choices: str) -> object:
    """A constraint on a parameter."""
    return StrOptions(set(choices))


class Transformer(TransformerMixin, BaseEstimator):
    """A DataFrame gives a DataFrame, and an array gives an array.

    A subclass starts `fit` with `_read(X, reset=True)`, and defines `_features` and `_names`.
    """

    _parameter_constraints: ClassVar[dict[str, list[object]]] = {}
    _min_columns: ClassVar[int] = 1
    inputs_: list[str]
    _fitted_on_frame: bool

    def _features(self, table: pd.DataFrame) -> Floats:
        """The output, with one row for each of the table's."""
        raise NotImplementedError

    def _names(self, inputs: list[str]) -> list[str]:
        """The output's names, given the input's."""
        raise NotImplementedError

    @overload
    def transform(self, X: pd.DataFrame) -> pd.DataFrame: ...
    @overload
    def transform(self, X: NDArray[np.generic]) -> Floats: ...
    def transform(self, X: Matrix) -> Matrix:
        """Compute the features of any rows. It needs no labels."""
        check_is_fitted(self)
        return self._like(X, self._features(self._read(X, reset=False)))

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> NDArray[np.object_]:
        """The names of the output's columns."""
        check_is_fitted(self)
        inputs = self.inputs_
        if input_features is not None:
            inputs = list(_check_feature_names_in(self, input_features))
        return np.array(self._names(inputs), dtype=object)

    def _like(self, X: Matrix, features: Floats) -> Matrix:
        if isinstance(X, pd.DataFrame):
            return pd.DataFrame(features, X.index, self._names(self.inputs_), copy=False)
        return features

    def _read(self, X: Matrix, reset: bool) -> pd.DataFrame:
        """Check the input, and give it as a table whose names are text. `reset` starts a fit."""
        is_frame = isinstance(X, pd.DataFrame)
        try:
            if reset:
                self._validate_params()
            # scikit-learn's check of a frame's values would copy them, at more cost than a fit.
            checked = validate_data(
                self,
                X,
                reset=reset,
                skip_check_array=is_frame,
                dtype=float,
                ensure_all_finite=False,
            )
        except ValueError as error:
            raise InputError(str(error)) from None
        table = pd.DataFrame(checked, copy=False)
        names = [str(name) for name in (table if is_frame else _check_feature_names_in(self))]
        if reset:
            if len(table) == 0 or len(names) < self._min_columns:
                raise InputError(
                    f"X has {len(table)} row(s) and {len(names)} feature(s), "
                    f"but needs at least 1 and {self._min_columns}."
                )
            self.inputs_, self._fitted_on_frame = names, is_frame
        elif is_frame and self._fitted_on_frame and names != self.inputs_:
            raise InputError("The columns must be those seen in fit, in the same order.")
        return table.set_axis(self.inputs_, axis="columns")

    def _read_target(self, y: AnyTarget, rows: int, task: str = "auto") -> Target:
        """Take `y` as classes or as numbers. For classes, learn `classes_`."""
        if y is None:
            raise InputError("fit requires y to be passed, but the target y is None.")
        target = as_target(y, task)
        check_lengths(rows, y=target.strata)
        if isinstance(target, Classes):
            count = len(target.labels)
            if not 2 <= count <= MAX_CLASSES:
                raise InputError(f"y has {count} class(es); it needs 2 to {MAX_CLASSES}.")
            self.classes_ = np.array(target.labels)
        return target

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        return tags


class FormulaTransformer(Transformer):
    """A transformer of numbers, levels, text and dates, whose every output is a formula.

    A subclass defines `fit`, which sets `preparation_`, and `formulas_` over the input's columns.
    `kinds_` says whether each of those holds a "number", "text" or a "date".
    """

    preparation_: "PrepareColumns"
    formulas_: Sequence[Formula]

    def fit_transform(
        self, X: Matrix, y: AnyTarget = None, groups: Keys = None, times: Keys = None
    ) -> Matrix:
        """Fit, and give the same rows' features. Each gets its target encodings from other rows."""
        self.fit(X, y, groups, times)
        held_out = self.held_out(X, y, groups, times)
        return self._like(X, held_out.compute(self.formulas_, self._read(X, reset=False)))

    def held_out(self, X: Matrix, y: AnyTarget, groups: Keys = None, times: Keys = None) -> HeldOut:
        """The target encodings and counts of training rows, from other groups and earlier times."""
        return self.preparation_.held_out(X, y, groups, times)

    def refitted(self, X: pd.DataFrame, y: Target) -> Self:
        """A copy whose contrasts are fitted on these rows alone, or itself if it has none."""
        return self

    def _features(self, table: pd.DataFrame) -> Floats:
        return HeldOut().compute(self.formulas_, table)

    def _names(self, inputs: list[str]) -> list[str]:
        names = [formula.name for formula in self.formulas_]
        if inputs == self.inputs_:
            return names
        # A pipeline is naming the columns of the array that was fitted on.
        return [ARRAY_COLUMN.sub(lambda found: inputs[int(found[1])], name) for name in names]

    def _read(self, X: Matrix, reset: bool) -> pd.DataFrame:
        table = super()._read(X, reset)
        kinds = kinds_of(table)
        if reset:
            for name in table.select_dtypes("timedelta"):
                raise InputError(f"Column '{name}' holds durations. Give them as numbers.")
            self.kinds_ = kinds | {name: "date" for name in kinds if _holds_dates(table[name])}
        for name, kind in self.kinds_.items():
            if kinds[name] != kind:
                table[name] = _as_kind(table[name], kind)
        return table

    def _read_training(
        self, X: Matrix, y: AnyTarget, groups: Keys, times: Keys
    ) -> tuple[pd.DataFrame, Target, Keys, Keys]:
        """Start a fit, on the rows that have a target."""
        table = self._read(X, reset=True)
        target = self._read_target(y, len(table))
        check_lengths(len(table), groups=groups, times=times)
        if target.strata.min() >= 0:
            return table, target, groups, times
        rows = np.flatnonzero(target.strata >= 0)
        groups, times = (
            None if one is None else pd.Series(one).iloc[rows] for one in (groups, times)
        )
        return table.iloc[rows], target.take(rows), groups, times

    def _restore_inputs(self, kinds: Mapping[str, str]) -> None:
        """Expect these columns, as if `fit` had seen them."""
        self._read(pd.DataFrame(index=[0], columns=list(kinds), dtype=float), reset=True)
        self.kinds_ = dict(kinds)


def check_lengths(rows: int, **given: Keys) -> None:
    for name, labels in given.items():
        if labels is not None and len(labels) != rows:
            raise InputError(f"X has {rows} rows but {name} has {len(labels)}.")


def _holds_dates(column: pd.Series) -> bool:
    """Whether it holds Python's own dates, as pandas reads them from Parquet or a database."""
    return column.dtype == object and infer_dtype(column) in ("date", "datetime")


def _as_kind(column: pd.Series, kind: str) -> pd.Series:
    """Later rows may hold the same things in another dtype, above all when every one is a gap."""
    if kind == "text":
        return column.astype("category")
    if kind == "date" and (_holds_dates(column) or column.isna().all()):
        return pd.to_datetime(column.astype(object))
    if kind == "number" and column.dtype.kind != "M":
        with suppress(TypeError, ValueError):
            return pd.Series(column.to_numpy(dtype=float, na_value=np.nan), column.index)
    raise InputError(f"Column '{column.name}' must hold {kind}s, as it did in fit.")
