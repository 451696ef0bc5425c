"""The recipe for a table as it comes, with categories, gaps, and perhaps no columns for curves."""

from collections.abc import Sequence
from copy import copy
from typing import Self, TypedDict

import pandas as pd

from featurebook.arrays import Floats, Labels, Matrix
from featurebook.features.base import Transformer
from featurebook.features.columns import as_floats
from featurebook.features.preparation import PreparationValues, PrepareColumns
from featurebook.features.recipe import RecipeValues, RegressionFeatures
from featurebook.features.roles import ALL_AUTO, Roles, best_roles, named_roles, rank_roles
from featurebook.features.scaling import fit_scaler


class TableRecipeValues(TypedDict):
    """A fitted `TableRecipe` as plain data: its three steps, in order."""

    preparation: PreparationValues
    recipe: RecipeValues | None
    offsets: list[float]
    divisors: list[float]


class TableRecipe(Transformer):
    """Prepare the columns, apply the recipe if two of them vary enough for a curve, and scale.

    Parameters
    ----------
    roles : three str, default=("auto", "auto", "auto")
        The `predictor`, `residual_of` and `contrast_of` of `RegressionFeatures`.
    degree, scaler, drop_predictor
        As for `RegressionFeatures`.

    Attributes
    ----------
    preparation_ : PrepareColumns
    recipe_ : RegressionFeatures or None
        The curves, unscaled. None if the table has too few columns for them.
    predictor_ : str or None
    offset_, scale_ : ndarray
        What is subtracted from each output column, and what it is then divided by.

    Examples
    --------
    >>> X = pd.DataFrame({"smoker": ["no", "yes", "no", "no"]})
    >>> TableRecipe(scaler="minmax").fit(X, [0, 1, 0, 1]).get_feature_names_out().tolist()
    ['smoker=yes']
    """

    def __init__(
        self,
        roles: Sequence[str] = ALL_AUTO,
        degree: int = 2,
        scaler: str = "variance",
        drop_predictor: bool = False,
    ) -> None:
        self.roles = roles
        self.degree = degree
        self.scaler = scaler
        self.drop_predictor = drop_predictor

    def fit(self, X: Matrix, y: Labels) -> Self:
        """Learn every step from these rows."""
        self._fit(X, y)
        return self

    def fit_transform(self, X: Matrix, y: Labels | None = None) -> Matrix:
        """Fit, and give the features of the same rows without computing them again."""
        return self._like(X, self._scale(self._fit(X, y)))

    def _fit(self, X: Matrix, y: Labels | None) -> pd.DataFrame:
        table = self._read(X, reset=True)
        self._read_classes(y, len(table))
        self.preparation_ = PrepareColumns().fit(table)
        features = self.preparation_.transform(table)

        self.recipe_: RegressionFeatures | None = None
        roles = self._choose_roles(table, y)
        if roles is not None:
            self.recipe_ = RegressionFeatures(*roles, self.degree, "none", self.drop_predictor)
            features = pd.DataFrame(self.recipe_.fit_transform(features, y))
        self.offset_, self.scale_ = fit_scaler(self.scaler, features.to_numpy())
        return features

    def _choose_roles(self, table: pd.DataFrame, y: Labels | None) -> Roles | None:
        named = named_roles(self.roles, self.inputs_)
        if named is not None:
            return named
        ranking = rank_roles(table, y, self.roles)
        return None if ranking.empty else best_roles(ranking)

    @property
    def predictor_(self) -> str | None:
        return None if self.recipe_ is None else self.recipe_.predictor_

    def refitted(self, X: pd.DataFrame, y: Labels) -> Self:
        """A copy with the same columns and scales, whose class curves come from these rows."""
        if self.recipe_ is None:
            return self
        refitted = copy(self)
        refitted.recipe_ = self.recipe_.refitted(self.preparation_.transform(X), y)
        return refitted

    def _features(self, table: pd.DataFrame) -> Floats:
        features = self.preparation_.transform(table)
        if self.recipe_ is not None:
            features = self.recipe_.transform(features)
        return self._scale(features)

    def _scale(self, features: pd.DataFrame) -> Floats:
        return (features.to_numpy() - self.offset_) / self.scale_

    def _names(self, inputs: list[str]) -> list[str]:
        prepared = self.preparation_._names(inputs)
        return prepared if self.recipe_ is None else self.recipe_._names(prepared)

    def as_values(self) -> TableRecipeValues:
        return {
            "preparation": self.preparation_.as_values(),
            "recipe": None if self.recipe_ is None else self.recipe_.as_values(),
            "offsets": self.offset_.tolist(),
            "divisors": self.scale_.tolist(),
        }

    @classmethod
    def from_values(cls, values: TableRecipeValues) -> Self:
        restored = cls()
        restored._restore_inputs(values["preparation"]["inputs"])
        restored.preparation_ = PrepareColumns.from_values(values["preparation"])
        recipe = values["recipe"]
        restored.recipe_ = None if recipe is None else RegressionFeatures.from_values(recipe)
        restored.offset_ = as_floats(values["offsets"])
        restored.scale_ = as_floats(values["divisors"])
        return restored
