"""The recipe for a table as it comes, with any kind of column, and perhaps none for curves."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import ClassVar, Self

import pandas as pd

from featurebook.arrays import Labels, Matrix
from featurebook.features.base import FormulaTransformer, labelled_rows, one_of, whole_number
from featurebook.features.columns import some_rows
from featurebook.features.contrasts import contrast_names, fit_by_class
from featurebook.features.curves import Curve, fit_curve
from featurebook.features.preparation import PrepareColumns
from featurebook.features.roles import ALL_AUTO, choose_roles, match_roles
from featurebook.features.scaling import SCALERS, fit_scaler
from featurebook.features.target import Classes, Target
from featurebook.formulas.compute import compute
from featurebook.formulas.tree import Expression, Formula, Named, call
from featurebook.names import plain_names, unique_names
from featurebook.parameters import AUTO, MAX_DEGREE

SCALED_CELLS = 60_000_000  # about half a gigabyte: a larger table's scales come from a sample


class TableRecipe(FormulaTransformer):
    """Prepare the columns, apply the recipe if two of them vary enough for a curve, and scale.

    A numeric target has no contrast, and a residual only if its two roles are named.

    Parameters
    ----------
    roles : three str, default=("auto", "auto", "auto")
        The `predictor`, `residual_of` and `contrast_of` of `RegressionFeatures`.
    degree, scaler, drop_predictor
        As for `RegressionFeatures`.

    Attributes
    ----------
    preparation_ : PrepareColumns
    formulas_ : list of Formula
        One for each output column, with its scaling.
    predictor_, residual_of_, contrast_of_ : str or None
        The columns that took the roles.
    curve_ : Curve or None
        The curve behind the residual.
    class_curves_ : list of Curve
        Those behind the contrast.
    offset_, scale_ : ndarray
        What is subtracted from each output column, and what it is then divided by.

    Examples
    --------
    >>> X = pd.DataFrame({"smoker": ["no", "yes", "no", "no"]})
    >>> TableRecipe(scaler="minmax").fit(X, [0, 1, 0, 1]).get_feature_names_out().tolist()
    ['smoker=yes']
    """

    _parameter_constraints: ClassVar[dict[str, list[object]]] = {
        "degree": [whole_number(1, MAX_DEGREE)],
        "scaler": [one_of(*SCALERS)],
        "drop_predictor": ["boolean"],
    }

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

    def fit(
        self,
        X: Matrix,
        y: Labels | Target,
        groups: Labels | None = None,
        times: Labels | None = None,
    ) -> Self:
        """Learn every step from the rows that have a target."""
        table = self._read(X, reset=True)
        target = self._read_target(y, len(table))
        table, target, groups, times = labelled_rows(table, target, groups, times)
        self.preparation_ = PrepareColumns().fit(table, target, groups, times)
        self.predictor_, self.residual_of_, self.contrast_of_ = self._roles(table, target, groups)

        self.curve_: Curve | None = None
        if self.predictor_ is not None:
            x, response = compute(self._prepared(self.predictor_, self.residual_of_), table).T
            self.curve_ = fit_curve(x, response, self.degree)
        self.class_curves_ = self._fit_class_curves(table, target)

        unscaled = self._unscaled()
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
        refitted.class_curves_ = self._fit_class_curves(self._read(X, reset=False), y)
        refitted.formulas_ = self._scaled(refitted._unscaled())
        return refitted

    def _roles(
        self, table: pd.DataFrame, target: Target, groups: Labels | None
    ) -> Sequence[str | None]:
        left_out = self.preparation_.left_out_
        numbers = [name for name, kind in self.kinds_.items() if kind == "number"]
        # A column that only counts time gives up its role.
        named = [None if name in left_out else name for name in match_roles(self.roles, numbers)]
        if isinstance(target, Classes):
            usable = table[[name for name in numbers if name not in left_out]]
            chosen = choose_roles(usable, target, [name or AUTO for name in named], groups)
            return chosen or (None, None, None)
        predictor, residual_of, _ = named
        return (predictor, residual_of, None) if predictor and residual_of else (None, None, None)

    def _prepared(self, *sources: str | None) -> list[Expression]:
        """These columns of numbers, with no gaps or wild values."""
        formulas = self.preparation_.formulas_
        # A column's own values come before its flag for gaps.
        return [next(f.expression for f in formulas if f.source == source) for source in sources]

    def _fit_class_curves(self, table: pd.DataFrame, target: Target) -> list[Curve]:
        if self.contrast_of_ is None:
            return []
        x, response = compute(self._prepared(self.predictor_, self.contrast_of_), table).T
        return fit_by_class([x], response, target.strata, len(self.classes_), self.degree)

    def _unscaled(self) -> list[Formula]:
        """The prepared columns, with the new ones where their sources were."""
        prepared = self.preparation_.formulas_
        new = self._new_formulas()
        formulas: list[Formula] = []
        for formula in prepared:
            formulas += new.pop(formula.source, [formula])
        return formulas

    def _new_formulas(self) -> dict[str, list[Formula]]:
        """What takes the place of each column that has a role."""
        if self.curve_ is None or self.predictor_ is None or self.residual_of_ is None:
            return {}
        predictor, response = self._prepared(self.predictor_, self.residual_of_)
        x = self._step(f"{self.predictor_}_prepared", predictor)
        residual = Formula(
            f"{self.residual_of_}_residual",
            self.curve_.residual_expression([x], response),
            f"how far {self.residual_of_} is above what is usual for that {self.predictor_}",
        )
        contrasts = self._contrasts(x)

        taken = [formula.name for formula in self.preparation_.formulas_]
        names = plain_names([formula.name for formula in [residual, *contrasts]], taken)
        new = {self.residual_of_: [replace(residual, name=names[0])]}
        for name, contrast in zip(names[1:], contrasts, strict=True):
            new.setdefault(str(self.contrast_of_), []).append(replace(contrast, name=name))
        if self.drop_predictor:
            new[self.predictor_] = []
        return new

    def _contrasts(self, x: Expression) -> list[Formula]:
        """What `contrasts.contrast` computes."""
        if self.contrast_of_ is None:
            return []
        column = self.contrast_of_
        (response,) = self._prepared(column)
        labels = self.classes_.tolist()
        distances = [
            self._step(f"{column}_distance_{label}", call("abs", response - curve.expression([x])))
            for label, curve in zip(labels, self.class_curves_, strict=True)
        ]
        names = contrast_names(f"{column}_contrast", labels)
        contrasts = []
        # Two classes give one contrast, for the second.
        for place, name in enumerate(names, start=len(labels) - len(names)):
            others = distances[:place] + distances[place + 1 :]
            nearest = call("min", *others) if len(others) > 1 else others[0]
            words = (
                f"how much nearer {column} is to what is usual in class {labels[place]} "
                f"than in any other, for that {self.predictor_}"
            )
            contrasts.append(Formula(name, nearest - distances[place], words))
        return contrasts

    def _step(self, name: str, expression: Expression) -> Named:
        return Named(unique_names([name], self.inputs_)[0], expression)

    def _scaled(self, formulas: list[Formula]) -> list[Formula]:
        scaled = []
        for formula, offset, scale in zip(formulas, self.offset_, self.scale_, strict=True):
            shifted = formula.expression - offset if offset else formula.expression
            divided = shifted / scale if scale != 1 else shifted
            scaled.append(Formula(formula.name, divided, formula.words))
        return scaled
