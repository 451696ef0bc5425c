"""The tutorial's recipe as one scikit-learn transformer."""

from typing import Any

import numpy as np

from featurebook.features.base import Columns, CurveTransformer, known_rows
from featurebook.features.columns import blockwise
from featurebook.features.curves import distances, fit_curve, margins
from featurebook.names import unique_names
from featurebook.parameters import check
from featurebook.features.roles import match_roles, rank_roles
from featurebook.features.scaling import fit_scaler


class RegressionFeatures(CurveTransformer):
    """Replace one column by its residual and another by its contrast, then scale every column.

    A role is a column's name (x0, x1, ... for an array), or "auto" to choose it in `fit`.
    Fitted: `predictor_`, `residual_of_`, `contrast_of_`, `ranking_` (None when all three are
    named), `curve_`, `class_curves_`, `new_features_`, `classes_`, `offset_` and `scale_`.
    """

    def __init__(
        self,
        predictor: str = "auto",
        residual_of: str = "auto",
        contrast_of: str = "auto",
        degree: int = 2,
        scaler: str = "variance",
        drop_predictor: bool = False,
    ) -> None:
        self.predictor = predictor
        self.residual_of = residual_of
        self.contrast_of = contrast_of
        self.degree = degree
        self.scaler = scaler
        self.drop_predictor = drop_predictor

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        # Fitting the scale already builds the features, so they are not built twice.
        return self._like(X, self._scale(self._fit(*self._training_data(X, y))))

    def _fit(self, columns: Columns, codes: np.ndarray) -> Any:
        degree = check("degree", self.degree)
        self._drop = check("drop_predictor", self.drop_predictor)
        labelled = known_rows([], codes)
        asked = (self.predictor, self.residual_of, self.contrast_of)
        roles, self.ranking_ = match_roles(asked, self._inputs), None
        if None in roles:
            known = [column[labelled] for column in columns]
            self.ranking_ = rank_roles(known, codes[labelled], self._inputs, asked)
            roles = self.ranking_.iloc[0, :3].tolist()
        self.predictor_, self.residual_of_, self.contrast_of_ = roles
        self._roles = [self._inputs.index(str(role)) for role in roles]
        x, first, second = (columns[i] for i in self._roles)
        rows = known_rows([x, first], codes)
        self.curve_ = fit_curve(x[rows], first[rows], degree)
        self.class_curves_ = self._class_curves([x], second, codes, degree)
        self.new_features_ = self._new_names(self._inputs)
        features = self._unscaled(columns)
        self.offset_, self.scale_ = fit_scaler([row[labelled] for row in features], self.scaler)
        return features

    def _arrange(self, inputs: list[Any], residual: Any, *contrasts: Any) -> list[Any]:
        """Put the new columns where their sources were."""
        predictor, first, second = self._roles
        slots = [[] if i in (first, second) else [column] for i, column in enumerate(inputs)]
        slots[first].append(residual)
        slots[second].extend(contrasts)
        if self._drop:
            del slots[predictor]
        return [column for slot in slots for column in slot]

    def _new_names(self, inputs: list[str]) -> list[str]:
        _, first, second = (inputs[i] for i in self._roles)
        new = [f"{first}_residual", *self._contrast_names(f"{second}_contrast")]
        return unique_names(new, taken=inputs)

    def _names(self, inputs: list[str]) -> list[str]:
        return self._arrange(inputs, *self._new_names(inputs))

    def _unscaled(self, columns: Columns) -> np.ndarray:
        def features(block: Columns) -> Columns:
            x, first, second = (block[i] for i in self._roles)
            contrasts = margins(distances(self.class_curves_, x, second))
            return self._arrange(block, self.curve_.residual(x, first), *contrasts)

        return blockwise(features, columns, len(self._names(self._inputs)))

    def _scale(self, features: np.ndarray) -> np.ndarray:
        if self.offset_.any():
            features -= self.offset_[:, None]
        features /= self.scale_[:, None]
        return features

    def _features(self, columns: Columns) -> np.ndarray:
        return self._scale(self._unscaled(columns))
