"""The model that a run saves: how to read a table, its features, and a logistic regression."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler

from featurebook.arrays import Floats, Integers
from featurebook.features.columns import as_floats
from featurebook.features.drift import SUMMARIES, Summary, summarise
from featurebook.features.logistic import probabilities, with_intercept
from featurebook.features.model_file import damaged, model_path, read_model, write_model
from featurebook.features.preparation import PrepareColumns
from featurebook.features.search import FeatureSearch
from featurebook.features.table_recipe import TableRecipe
from featurebook.tables.dataset import Dataset
from featurebook.tables.labels import Label
from featurebook.tables.schema import Schema

Features: TypeAlias = PrepareColumns | TableRecipe | FeatureSearch
KINDS: dict[str, type[Features]] = {
    "prepared": PrepareColumns,
    "recipe": TableRecipe,
    "search": FeatureSearch,
}


class LinearClassifier(Protocol):
    """A fitted logistic regression, with scikit-learn's names for its weights."""

    coef_: Floats
    intercept_: Floats


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that a run learned, ready for new rows. `featurebook.load` reads one.

    Attributes
    ----------
    schema : Schema
        How a table's columns become inputs.
    features : str
        Which set of features the run chose, as `results.json` calls it.
    transformer : PrepareColumns, TableRecipe or FeatureSearch
        Turns the inputs into those features.
    centres, scales : ndarray of shape (n_features,)
        Standardise the features.
    weights : ndarray of shape (n_classes, n_features)
        Of the standardised features. Two classes need one line only, for the second.
    intercepts : ndarray
        One for each line of `weights`.
    classes_ : ndarray
        The classes, in the order of the columns of `predict_proba`.
    positive : str or int
        The class to catch.
    threshold : float
        The probability from which a row is taken to be of that class.
    training : dict
        What each input was like in training.

    Examples
    --------
    After `featurebook run penguins --out run`:

    >>> model = featurebook.load("run")  # doctest: +SKIP
    >>> model.predict(featurebook.read_table("penguins").head(1))  # doctest: +SKIP
    array(['Adelie'], dtype='<U9')
    """

    schema: Schema
    features: str
    transformer: Features
    centres: Floats
    scales: Floats
    weights: Floats
    intercepts: Floats
    classes_: NDArray[np.generic]
    positive: Label
    threshold: float
    training: dict[str, Summary]

    @classmethod
    def build(
        cls,
        dataset: Dataset,
        transformer: Features,
        scaler: StandardScaler,
        classifier: LinearClassifier,
        *,
        features: str,
        positive: Label,
        threshold: float,
    ) -> Self:
        """Gather three fitted steps. The classifier's classes are in the order of the dataset's."""
        return cls(
            schema=dataset.schema,
            features=features,
            transformer=transformer,
            centres=scaler.mean_,
            scales=scaler.scale_,
            weights=classifier.coef_,
            intercepts=classifier.intercept_,
            classes_=np.array(dataset.y.cat.categories.tolist()),
            positive=positive,
            threshold=float(threshold),
            training={name: summarise(dataset.X[name]) for name in dataset.X.columns},
        )

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """The features of a table that has the run's columns, in any order."""
        return self.features_of(self.schema.inputs(X))

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        """Each row's probability of each of `classes_`."""
        return self.probabilities(self.transform(X))

    def predict(self, X: pd.DataFrame) -> NDArray[np.generic]:
        """`positive` where its probability reaches `threshold`, or the likeliest other class."""
        return self.classes_[self.decide(self.predict_proba(X))]

    def features_of(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """As `transform`, from inputs that the schema has already read."""
        return self.transformer.transform(inputs[self.transformer.inputs_])

    def probabilities(self, features: pd.DataFrame) -> Floats:
        """As `predict_proba`, from features that are already computed."""
        standardised = (features.to_numpy() - self.centres) / self.scales
        coefficients = np.vstack([self.intercepts, self.weights.T])
        return probabilities(with_intercept(standardised), coefficients)

    def decide(self, probabilities: Floats) -> Integers:
        """The place in `classes_` of each row's prediction."""
        positive = self.positive_code
        others = probabilities.copy()
        others[:, positive] = -1
        caught = probabilities[:, positive] >= self.threshold
        return np.where(caught, positive, others.argmax(axis=1))

    @property
    def positive_code(self) -> int:
        return self.classes_.tolist().index(self.positive)

    def changes(self, inputs: pd.DataFrame) -> list[str]:
        """A sentence for each way in which these inputs differ from those of training."""
        return [
            sentence
            for name, summary in self.training.items()
            for sentence in summary.changes(inputs[name])
        ]

    def save(self, path: Path) -> None:
        kind = next(name for name, kind in KINDS.items() if isinstance(self.transformer, kind))
        values = {
            "classes": self.classes_.tolist(),
            "positive": self.classes_.tolist()[self.positive_code],
            "threshold": self.threshold,
            "schema": self.schema.as_values(),
            "features": {
                "set": self.features,
                "names": self.transformer.get_feature_names_out().tolist(),
                "kind": kind,
                "fit": self.transformer.as_values(),
            },
            "logistic": {
                "centres": self.centres.tolist(),
                "scales": self.scales.tolist(),
                "weights": self.weights.tolist(),
                "intercepts": self.intercepts.tolist(),
            },
            "training": [{"name": name, **asdict(of)} for name, of in self.training.items()],
        }
        write_model(values, path)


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
    path = model_path(run_folder)
    return from_saved(read_model(path), path)


def from_saved(values: Any, path: Path) -> Model:
    """The model that `read_model` found in a file."""
    try:
        features = values["features"]
        logistic = values["logistic"]
        training = {}
        for fields in values["training"]:
            name = fields.pop("name")
            training[name] = SUMMARIES[fields["kind"]](**fields)
        model = Model(
            schema=Schema.from_values(values["schema"]),
            features=features["set"],
            transformer=KINDS[features["kind"]].from_values(features["fit"]),
            centres=as_floats(logistic["centres"]),
            scales=as_floats(logistic["scales"]),
            weights=as_floats(logistic["weights"]),
            intercepts=as_floats(logistic["intercepts"]),
            classes_=np.array(values["classes"]),
            positive=values["positive"],
            threshold=float(values["threshold"]),
            training=training,
        )
        _check(model, features["names"])
    except KeyError as error:
        raise damaged(path, f"{error} is missing or unknown") from None
    except (ValueError, TypeError, AttributeError, IndexError, ArithmeticError) as error:
        raise damaged(path, f"its parts do not fit together ({error})") from None
    return model


def _check(model: Model, names: list[str]) -> None:
    """Raise ValueError unless the parts agree, and a row of gaps gets through all of them."""
    lines = 1 if len(model.classes_) == 2 else len(model.classes_)
    if model.weights.shape != (lines, len(names)):
        raise ValueError("the weights do not match the classes and the features")
    if model.centres.shape != (len(names),) or model.scales.shape != (len(names),):
        raise ValueError("the scales do not match the features")
    if not 0 <= model.threshold <= 1:
        raise ValueError("the threshold is not a probability")

    gaps = pd.DataFrame({column.name: [math.nan] for column in model.schema.columns})
    inputs = model.schema.inputs(gaps)
    model.changes(inputs)
    with np.errstate(all="ignore"):
        features = model.features_of(inputs)
        trial = model.probabilities(features)
    if features.columns.tolist() != names or not np.isfinite(trial).all():
        raise ValueError("a trial row gives the wrong features, or no probabilities")
    model.decide(trial)
