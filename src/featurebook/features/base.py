"""What the two transformers share: scikit-learn's conventions for input, output and names."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import (
    _check_feature_names_in,
    check_array,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from featurebook.features.columns import as_columns
from featurebook.features.curves import fit_by_class
from featurebook.errors import InputError
from featurebook.limits import MAX_CLASSES
from featurebook.features.sampling import encode

Columns = list[np.ndarray]


def known_rows(columns: Columns, codes: np.ndarray) -> Any:
    """An index for the rows that have a class and a value in each of `columns`."""
    if codes.min() >= 0 and all(np.isfinite(column.sum()) for column in columns):
        return slice(None)
    rows = np.logical_and.reduce([codes >= 0, *map(np.isfinite, columns)])
    if len(np.unique(codes[rows])) <= codes.max():
        raise InputError("A class has no row with a value in each column that its curve uses.")
    return rows


class CurveTransformer(TransformerMixin, BaseEstimator):
    """A DataFrame gives a DataFrame, an array an array. A gap in a row gives a gap in a feature."""

    def _fit(self, columns: Columns, codes: np.ndarray) -> None:
        raise NotImplementedError

    def _features(self, columns: Columns) -> np.ndarray:
        raise NotImplementedError

    def _names(self, inputs: list[str]) -> list[str]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        self._fit(*self._training_data(X, y))
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._like(X, self._features(self._columns(X, reset=False)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        inputs = _check_feature_names_in(self, input_features)
        names = self._inputs if input_features is None else list(inputs)
        return np.array(self._names(names), dtype=object)

    def _like(self, X: Any, features: np.ndarray) -> Any:
        if isinstance(X, pd.DataFrame):
            return pd.DataFrame(features.T, X.index, self._names(self._inputs), copy=False)
        return features.T

    def _columns(self, X: Any, reset: bool) -> Columns:
        if not isinstance(X, pd.DataFrame):
            options = {"ensure_all_finite": False, "ensure_min_features": 2 if reset else 1}
            columns = as_columns(validate_data(self, X, reset=reset, dtype=float, **options))
        else:  # column by column, because a copy of a large table would cost more than the fit
            validate_data(self, X, reset=reset, skip_check_array=True)
            if not reset and self._from_frame and [*map(str, X.columns)] != self._inputs:
                raise InputError("The columns must be those seen in fit, in the same order.")
            for name, dtype in X.dtypes.items():
                if dtype.kind not in "fiub":
                    raise InputError(f"Column '{name}' is not numeric. Drop or convert it.")
            if reset and min(X.shape) < 2:
                check_array(X, ensure_min_samples=2, ensure_min_features=2, estimator=self)
            columns = as_columns(X)
        return [np.where(np.isinf(c), np.nan, c) if np.isinf(c).any() else c for c in columns]

    def _training_data(self, X: Any, y: Any) -> tuple[Columns, np.ndarray]:
        columns = self._columns(X, reset=True)
        self._from_frame = isinstance(X, pd.DataFrame)
        self._inputs = [str(n) for n in getattr(X, "columns", _check_feature_names_in(self))]
        if y is None:
            raise InputError("fit requires y to be passed, but the target y is None.")
        codes, classes = encode(y if isinstance(y, pd.Series) else column_or_1d(y))
        if len(codes) != len(columns[0]):
            raise InputError(f"X has {len(columns[0])} rows but y has {len(codes)}.")
        if not 2 <= len(classes) <= MAX_CLASSES:
            raise InputError(f"y has {len(classes)} class(es); it needs 2 to {MAX_CLASSES}.")
        self.classes_ = np.array(classes)
        return columns, codes

    def _class_curves(self, x: Columns, response: Any, codes: Any, degree: int) -> dict[Any, Any]:
        rows = known_rows([*x, response], codes)
        curves = fit_by_class([column[rows] for column in x], response[rows], codes[rows], degree)
        return dict(zip(self.classes_.tolist(), curves.values(), strict=True))

    def _contrast_names(self, stem: str) -> list[str]:
        return [stem] if len(self.classes_) == 2 else [f"{stem}_{c}" for c in self.classes_]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.allow_nan = True
        return tags
