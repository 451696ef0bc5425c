"""The recipe for a table as it comes, with any kind of column, and perhaps none for curves."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from featurebook.arrays import Matrix
from featurebook.features.base import AnyTarget, FormulaTransformer, Keys
from featurebook.features.columns import some_rows
from featurebook.features.contrasts import contrast_names, fit_by_class
from featurebook.features.curves import fit_curve
from featurebook.features.preparation import PrepareColumns
from featurebook.features.recipe import Recipe, arrange
from featurebook.features.roles import choose_roles, match_roles
from featurebook.features.scaling import fit_scaler
from featurebook.features.splits import number_groups
from featurebook.features.target import Classes, Target
from featurebook.formulas.compute import compute
from featurebook.formulas.tree import Expression, Formula, Named, call
from featurebook.names import plain_names, unique_names
from featurebook.parameters import AUTO

SCALED_CELLS = 60_000_000  # about half a gigabyte: a larger table's scales come from a sample
NO_ROLES = (None, None, None)


class TableRecipe(Recipe, FormulaTransformer):
    """Prepare the columns, apply the recipe if two of them vary enough for a curve, and scale.

    A numeric target has no contrast, and a residual only if its two roles are named. The
    attributes are those of `RegressionFeatures`, with None for a role that no column took.
    """

    def fit(self, X: Matrix, y: AnyTarget, groups: Keys = None, times: Keys = None) -> Self:
        """Learn every step from the rows that have a target."""
        table, target, groups, times = self._read_training(X, y, groups, times)
        self.preparation_ = PrepareColumns().fit(table, target, groups, times)
        self.predictor_, self.residual_of_, self.contrast_of_ = self._roles(table, target, groups)
        self._residual = self._fit_residual(table)

        unscaled = self._unscaled(table, target)
        features = np.empty((0, len(unscaled)))
        if self.scaler != "none":
            rows = some_rows(len(table), SCALED_CELLS // max(1, len(unscaled)))
            held_out = self.held_out(table, target, groups, times).take(rows)
            features = held_out.compute(unscaled, table.iloc[rows])
        self.offset_, self.scale_ = fit_scaler(self.scaler, features)
        self.formulas_ = self._scaled(unscaled)
        return self

    def refitted(self, X: pd.DataFrame, y: Target) -> Self:
        if self.contrast_of_ is None:
            return self
        refitted = copy(self)
        refitted.formulas_ = self._scaled(self._unscaled(self._read(X, reset=False), y))
        return refitted

    def _roles(self, table: pd.DataFrame, target: Target, groups: Keys) -> Sequence[str | None]:
        left_out = self.preparation_.left_out_
        numbers = [name for name, kind in self.kinds_.items() if kind == "number"]
        asked = match_roles((self.predictor, self.residual_of, self.contrast_of), numbers)
        # A column that only counts time gives up its role.
        named = [AUTO if name in left_out else name for name in asked]
        if not isinstance(target, Classes):
            return NO_ROLES if AUTO in named[:2] else (*named[:2], None)
        if AUTO not in named:
            return named
        usable = table[[name for name in numbers if name not in left_out]]
        separate_rows = len(table) if groups is None else number_groups(table, groups).max() + 1
        return choose_roles(usable, target, named, separate_rows) or NO_ROLES

    def prepared(self, role: str | None) -> Formula:
        """A column with a role, with no gaps or wild values. It comes before its flag for gaps."""
        return next(formula for formula in self.preparation_.formulas_ if formula.source == role)

    def _curve_inputs(self, role: str | None) -> tuple[Named, Expression]:
        x = self._step(f"{self.predictor_}_prepared", self.prepared(self.predictor_).expression)
        return x, self.prepared(role).expression

    def _fit_residual(self, table: pd.DataFrame) -> Formula | None:
        """What `Curve.residual` computes."""
        if self.residual_of_ is None:
            return None
        x, response = self._curve_inputs(self.residual_of_)
        x_values, response_values = compute([x, response], table).T
        curve = fit_curve(x_values, response_values, self.degree)
        residual = response - curve.expression(x)
        if curve.rounding:
            residual = call("where", call("<=", call("abs", residual), curve.rounding), 0, residual)
        words = f"how far {self.residual_of_} is above what is usual for that {self.predictor_}"
        return Formula(f"{self.residual_of_}_residual", residual, words)

    def _fit_contrasts(self, table: pd.DataFrame, target: Target) -> Iterator[Formula]:
        """What `contrasts.contrast` computes."""
        column, labels = self.contrast_of_, self.classes_.tolist()
        x, response = self._curve_inputs(column)
        x_values, response_values = compute([x, response], table).T
        curves = fit_by_class(x_values, response_values, target.strata, len(labels), self.degree)
        distances = [
            self._step(f"{column}_distance_{label}", call("abs", response - curve.expression(x)))
            for label, curve in zip(labels, curves, strict=True)
        ]
        names = contrast_names(f"{column}_contrast", labels)
        # Two classes give one contrast, for the second.
        for place, name in enumerate(names, start=len(labels) - len(names)):
            others = distances[:place] + distances[place + 1 :]
            nearest = call("min", *others) if len(others) > 1 else others[0]
            words = (
                f"how much nearer {column} is to what is usual in class {labels[place]} "
                f"than in any other, for that {self.predictor_}"
            )
            yield Formula(name, nearest - distances[place], words)

    def _unscaled(self, table: pd.DataFrame, target: Target) -> Sequence[Formula]:
        """The prepared columns, with the residual, and contrasts that are fitted on these rows."""
        prepared: Sequence[Formula] = self.preparation_.formulas_
        if self._residual is None:
            return prepared
        new = [self._residual, *(self._fit_contrasts(table, target) if self.contrast_of_ else [])]
        names = plain_names([one.name for one in new], taken=[one.name for one in prepared])
        new = [replace(one, name=name) for one, name in zip(new, names, strict=True)]
        roles = (self.predictor_, self.residual_of_, self.contrast_of_ or self.residual_of_)
        places = [prepared.index(self.prepared(role)) for role in roles]
        return arrange(prepared, places, new, self.drop_predictor)

    def _step(self, name: str, expression: Expression) -> Named:
        return Named(unique_names([name], self.inputs_)[0], expression)

    def _scaled(self, formulas: Sequence[Formula]) -> list[Formula]:
        scaled = []
        for formula, offset, scale in zip(formulas, self.offset_, self.scale_, strict=True):
            shifted = formula.expression - offset if offset else formula.expression
            divided = shifted / scale if scale != 1 else shifted
            scaled.append(Formula(formula.name, divided, formula.words))
        return scaled
