"""The tutorial's recipe as a scikit-learn transformer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from featurebook.arrays import Floats, Integers, Labels, Matrix
from featurebook.errors import InputError
from featurebook.features.base import Transformer, one_of, whole_number
from featurebook.features.columns import NUMBER_KINDS, Columns, blocks
from featurebook.features.contrasts import contrast, contrast_names, fit_by_class
from featurebook.features.curves import fit_curve
from featurebook.features.roles import Roles, best_roles, match_roles, rank_roles
from featurebook.features.scaling import SCALERS, fit_scaler
from featurebook.formulas.compute import read
from featurebook.names import unique_names
from featurebook.parameters import AUTO, MAX_DEGREE, ROLES

Item = TypeVar("Item")


@dataclass(eq=False, repr=False)  # scikit-learn has its own repr
class Recipe(Transformer):
    """The recipe's parameters, which `RegressionFeatures` explains."""

    predictor: str = AUTO
    residual_of: str = AUTO
    contrast_of: str = AUTO
    degree: int = 2
    scaler: str = "variance"
    drop_predictor: bool = False

    _parameter_constraints: ClassVar[dict[str, list[object]]] = {
        **{role: [str, Integral] for role in ROLES},  # a frame's columns may be named by numbers
        "degree": [whole_number(1, MAX_DEGREE)],
        "scaler": [one_of(*SCALERS)],
        "drop_predictor": ["boolean"],
    }


class RegressionFeatures(Recipe):
    """Replace one column by its residual and another by its contrast, then scale every column.

    The residual is what a curve in the predictor misses. The contrast says which class's curve a
    row lies nearest to. With more than two classes there is one contrast for each.

    Parameters
    ----------
    predictor : str, default="auto"
        The column that the curves start from. Each of the three roles is a column's name
        (x0, x1, ... for an array), or "auto" to choose it in `fit`.
    residual_of : str, default="auto"
        The column to replace by its residual.
    contrast_of : str, default="auto"
        The column to replace by its contrast.
    degree : int, default=2
        From 1 to 10. It is lowered for a curve whose rows cannot support it.
    scaler : {"variance", "minmax", "standard", "robust", "none"}, default="variance"
        "variance" divides by the standard deviation, and does not centre.
    drop_predictor : bool, default=False
        Whether to leave the predictor out.

    Attributes
    ----------
    predictor_, residual_of_, contrast_of_ : str
        The columns that took the roles.
    ranking_ : DataFrame or None
        The scores behind the choice of roles, or None if all three were named.
    curve_, class_curves_ : Curve, and a dict of them by class
        The curves behind the residual and the contrast.
    new_features_ : list of str
        The names of the residual and the contrasts.
    offset_, scale_ : ndarray
        What is subtracted from each output column, and what it is then divided by.
    classes_ : ndarray
        The classes, in sorted order.

    Examples
    --------
    >>> from featurebook import read_table
    >>> X = read_table("banknotes")
    >>> y = X.pop("class")
    >>> RegressionFeatures(drop_predictor=True).fit(X, y).transform(X.head(1)).round(2)
       variance  kurtosis_residual  entropy_contrast
    0      1.27              -0.55             -1.78
    """

    _min_columns = 2  # a predictor and a response

    def fit(self, X: Matrix, y: Labels) -> Self:
        """Learn the roles, the curves and the scales, from the rows that have a class."""
        self._fit(X, y)
        return self

    def fit_transform(self, X: Matrix, y: Labels | None = None) -> Matrix:
        """Fit, and give the features of the same rows without computing them again."""
        return self._like(X, self._scale(self._fit(X, y)))

    def _fit(self, X: Matrix, y: Labels | None) -> Floats:
        """Fit, and return the unscaled features that the scales were learned from."""
        table = self._read(X, reset=True)
        columns = _numbers(table)
        codes = self._read_target(y, len(table), "class").strata
        labelled = _known_rows([], codes)

        roles = self._choose_roles(table.iloc[labelled], codes[labelled])
        self.predictor_, self.residual_of_, self.contrast_of_ = roles
        self._places = [self.inputs_.index(role) for role in roles]
        self.new_features_ = self._new_names(self.inputs_)

        x, residual_of, contrast_of = (columns[place] for place in self._places)
        rows = _known_rows([x, residual_of], codes)
        self.curve_ = fit_curve(x[rows], residual_of[rows], self.degree)
        rows = _known_rows([x, contrast_of], codes)
        classes = self.classes_.tolist()
        curves = fit_by_class(x[rows], contrast_of[rows], codes[rows], len(classes), self.degree)
        self.class_curves_ = dict(zip(classes, curves, strict=True))

        unscaled = self._unscaled(columns)
        self.offset_, self.scale_ = fit_scaler(self.scaler, unscaled[labelled])
        return unscaled

    def _choose_roles(self, table: pd.DataFrame, codes: Integers) -> Roles:
        named = match_roles((self.predictor, self.residual_of, self.contrast_of), self.inputs_)
        self.ranking_: pd.DataFrame | None = None
        if AUTO not in named:
            return named
        for among in (None, self.inputs_):  # if too few columns vary enough, make do with any
            self.ranking_ = rank_roles(table, codes, named, among)
            if not self.ranking_.empty:
                return best_roles(self.ranking_)
        raise InputError("No column is left to be the predictor. Name it, or free a role.")

    def _features(self, table: pd.DataFrame) -> Floats:
        return self._scale(self._unscaled(_numbers(table)))

    def _scale(self, features: Floats) -> Floats:
        """Scale in place, to spare a large table a copy."""
        if self.offset_.any():
            features -= self.offset_
        features /= self.scale_
        return features

    def _unscaled(self, columns: Columns) -> Floats:
        features = np.empty((len(columns[0]), len(self._names(self.inputs_))), order="F")
        for rows in blocks(len(features)):
            block = [column[rows] for column in columns]
            x, residual_of, contrast_of = (block[place] for place in self._places)
            residual = self.curve_.residual(x, residual_of)
            contrasts = contrast(list(self.class_curves_.values()), x, contrast_of)
            arranged = arrange(block, self._places, [residual, *contrasts], self.drop_predictor)
            np.stack(arranged, axis=1, out=features[rows])
        return features

    def _names(self, inputs: list[str]) -> list[str]:
        return arrange(inputs, self._places, self._new_names(inputs), self.drop_predictor)

    def _new_names(self, inputs: list[str]) -> list[str]:
        _, residual_of, contrast_of = (inputs[place] for place in self._places)
        contrasts = contrast_names(f"{contrast_of}_contrast", self.classes_.tolist())
        return unique_names([f"{residual_of}_residual", *contrasts], taken=inputs)


def arrange(
    columns: Iterable[Item], places: Sequence[int], new: Sequence[Item], drop_predictor: bool
) -> list[Item]:
    """Put the `new` residual and contrasts where the columns with those roles were."""
    predictor, residual_of, contrast_of = places
    instead: dict[int, list[Item]] = {predictor: []} if drop_predictor else {}
    instead[residual_of] = [new[0]]
    instead.setdefault(contrast_of, []).extend(new[1:])
    return [item for place, column in enumerate(columns) for item in instead.get(place, [column])]


def _numbers(table: pd.DataFrame) -> Columns:
    """The table's columns, with any infinity as a gap. Clean columns of floats are not copied."""
    for name, dtype in table.dtypes.items():
        if dtype.kind not in NUMBER_KINDS:
            raise InputError(f"Column '{name}' is not numeric. Drop or convert it.")
    return [read(column) for _, column in table.items()]


def _known_rows(columns: Columns, codes: Integers) -> slice | Integers:
    """An index for the rows that have a class, and a value in each of `columns`."""
    known = codes >= 0
    for column in columns:
        known &= ~np.isnan(column)
    if known.all():
        return slice(None)  # unlike a list of positions, this copies nothing
    if len(np.unique(codes[known])) < len(np.unique(codes[codes >= 0])):
        raise InputError("A class has no row with a value in each column that its curve uses.")
    return np.flatnonzero(known)
