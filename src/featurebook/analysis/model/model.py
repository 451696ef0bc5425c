"""The model that a run saves: how to read a table, its features, and a linear model of them."""

import warnings
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurebook.analysis.model import version_1
from featurebook.analysis.model.contributions import Attribution, Typical, one_row
from featurebook.analysis.model.drift import Summary
from featurebook.analysis.model.file import damaged, read_model, write_model
from featurebook.analysis.model.outcomes import ClassOutcome, NumberOutcome
from featurebook.analysis.model.reasons import reasons_in_words
from featurebook.arrays import Floats
from featurebook.errors import InputError
from featurebook.formulas.compute import compute
from featurebook.formulas.parse import kinds_of
from featurebook.formulas.saving import formulas_as_values, formulas_from_values
from featurebook.formulas.tree import Expression, Formula
from featurebook.names import unique_names
from featurebook.tables.new_rows import from_frame, read_with_schema
from featurebook.tables.schema import Label, Schema

Table: TypeAlias = pd.DataFrame | str | Path
LINEAR = ("centres", "scales", "weights", "intercepts")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Everything that a run learned, ready for new rows. `featurebook.load` reads one.

    A method takes a DataFrame or a file that has the run's columns, in any order. One that ends in
    `_of` takes inputs that are already typed, as in `Dataset.X`.

    Attributes
    ----------
    formulas : list of Formula
        Each feature's name, expression and words.
    weights : ndarray of shape (n_scores, n_features)
        Of the features, once `centres` and `scales` have standardised them.
    warnings : list of str
        What the run said against relying on the model.

    Examples
    --------
    After `featurebook run penguins --out run`:

    >>> model = featurebook.load("run")  # doctest: +SKIP
    >>> model.predict(featurebook.read_table("penguins").head(1))  # doctest: +SKIP
    array(['Adelie'], dtype='<U9')
    """

    schema: Schema  # how a table's columns become inputs
    features: str  # which set of them the run chose, as results.json calls it
    formulas: list[Formula]
    centres: Floats
    scales: Floats
    weights: Floats
    intercepts: Floats
    outcome: ClassOutcome | NumberOutcome
    training: list[Summary]  # what each input was like, for drift
    typical: Typical  # what reasons compare a row with
    warnings: list[str]

    def __repr__(self) -> str:
        return f"<Model of '{self.schema.target}', from {len(self.formulas)} features>"

    @property
    def classes_(self) -> NDArray[np.generic]:
        """The classes, in the order of the columns of `predict_proba`."""
        return np.array(self._class_outcome.classes)

    @property
    def positive(self) -> Label:
        return self._class_outcome.positive

    @property
    def threshold(self) -> float:
        return self._class_outcome.threshold

    def transform(self, X: Table) -> pd.DataFrame:
        """The features."""
        inputs, names = self._inputs(X), [formula.name for formula in self.formulas]
        return pd.DataFrame(compute(self.expressions, inputs), inputs.index, names, copy=False)

    def predict_proba(self, X: Table) -> Floats:
        """Each row's probability of each of `classes_`."""
        names = self._class_outcome.names[:-1]
        return self.results_of(self._inputs(X))[names].to_numpy(copy=True)

    def predict(self, X: Table) -> NDArray[np.generic]:
        """Each row's number, or its class by the run's threshold."""
        predictions = self.results_of(self._inputs(X))["prediction"]
        is_class = isinstance(self.outcome, ClassOutcome)
        return self.classes_[predictions.cat.codes] if is_class else predictions.to_numpy()

    def results(self, X: Table) -> pd.DataFrame:
        """The `prediction`, with each `probability_<class>`, or with `low` and `high`."""
        return self.results_of(self._inputs(X))

    def contributions(self, X: Table, of: Label | None = None) -> pd.DataFrame:
        """Each column's part in each row's score, and the `baseline`. They add up to the score.

        Of two classes, that is the log odds of `positive`. Of more, it is the score of the row's
        predicted class. `of` names another class.
        """
        inputs = self._inputs(X)
        features = compute(self.expressions, inputs)
        codes = self.attribution.codes(features, of)
        parts = self.attribution.parts(inputs, features, codes)
        (name,) = unique_names(["baseline"], taken=parts.columns)
        return parts.assign(**{name: self.attribution.baselines[codes]})

    def reasons(self, X: Table, count: int = 3) -> pd.DataFrame:
        """Each row's largest contributions, in words, as `reason_1`, `reason_2` and so on."""
        return self.reasons_of(self._inputs(X), count)

    def results_of(self, inputs: pd.DataFrame) -> pd.DataFrame:
        return self.results_from(compute(self.expressions, inputs)).set_axis(inputs.index)

    def reasons_of(self, inputs: pd.DataFrame, count: int = 3) -> pd.DataFrame:
        return reasons_in_words(self, inputs, compute(self.expressions, inputs), count)

    def results_from(self, features: Floats) -> pd.DataFrame:
        return self.outcome.results((features - self.centres) @ self.slopes.T + self.intercepts)

    def changes(self, inputs: pd.DataFrame) -> list[str]:
        """A sentence for each way in which these inputs differ from those of training."""
        return [sentence for summary in self.training for sentence in summary.changes(inputs)]

    def save(self, path: str | Path) -> None:
        values = {
            "outcome": asdict(self.outcome),
            "warnings": self.warnings,
            "features": {"set": self.features, **formulas_as_values(self.formulas)},
            "linear": {name: getattr(self, name).tolist() for name in LINEAR},
            "schema": self.schema.as_values(),
            "typical": self.typical,
            "training": [asdict(summary) for summary in self.training],
        }
        write_model(values, Path(path))

    @property
    def expressions(self) -> list[Expression]:
        return [formula.expression for formula in self.formulas]

    @property
    def slopes(self) -> Floats:
        """The weights, for features in their own units."""
        return self.weights / self.scales

    @cached_property
    def attribution(self) -> Attribution:
        return Attribution(self)

    @property
    def _class_outcome(self) -> ClassOutcome:
        if not isinstance(self.outcome, ClassOutcome):
            raise AttributeError("This model predicts a number. Use `predict` or `results`.")
        return self.outcome

    def _inputs(self, X: Table) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            rows = from_frame(X, self.schema)
        elif isinstance(X, str | Path):
            rows = read_with_schema(X, self.schema)
        else:
            raise InputError("Give the rows as a DataFrame with the run's columns, or as a path.")
        for sentence in rows.warnings:
            warnings.warn(sentence, stacklevel=3)
        return rows.inputs.set_axis(X.index) if isinstance(X, pd.DataFrame) else rows.inputs


def load(run_folder: str | Path) -> Model:
    """Read the model that `featurebook run` saved in a folder. It runs no code from the file.

    Parameters
    ----------
    run_folder : str or Path
        The folder, or the `model.json` itself.

    Raises
    ------
    InputError
        If the file is missing or damaged, or comes from a newer featurebook.
    """
    path = Path(run_folder).expanduser()
    path = path if path.is_file() else path / "model.json"
    version, values = read_model(path)
    try:
        model = _from_values(version_1.upgrade(values) if version == 1 else values)
        _check(model)
    except KeyError as error:
        raise damaged(path, f"{error} is missing or unknown") from None
    except (ValueError, TypeError, AttributeError, IndexError, ArithmeticError) as error:
        raise damaged(path, f"its parts do not fit together ({error})") from None
    return model


def _from_values(values: dict[str, Any]) -> Model:
    schema = Schema.from_values(values["schema"])
    outcome = ClassOutcome if schema.task == "class" else NumberOutcome
    linear = {name: np.array(part, dtype=float) for name, part in values["linear"].items()}
    return Model(
        schema=schema,
        features=values["features"]["set"],
        formulas=formulas_from_values(values["features"], kinds_of(one_row(schema, {}))),
        **linear,
        outcome=outcome(**values["outcome"]),
        training=[Summary(**fields) for fields in values["training"]],
        typical=dict(values["typical"]),
        warnings=list(map(str, values["warnings"])),
    )


def _check(model: Model) -> None:
    """Raise ValueError unless the parts agree, and a row of gaps gets through all of them."""
    classes, features = len(model.schema.classes), len(model.formulas)
    scores = classes if classes > 2 else 1
    shapes = [part.shape for part in (model.weights, model.intercepts, model.centres, model.scales)]
    if shapes != [(scores, features), (scores,), (features,), (features,)]:
        raise ValueError("the weights do not match the outcome and the features")
    one_row(model.schema, model.typical)
    gaps = one_row(model.schema, {})
    model.changes(gaps)
    with np.errstate(all="ignore"):
        if model.results_of(gaps).isna().any(axis=None):
            raise ValueError("a trial row gives no result")
