"""Cross-validate sets of features on the same splits, and compare them in pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from sklearn.base import clone

from featurebook.errors import InputError
from featurebook.evaluation.models import guess, quietly
from featurebook.parameters import ROLES
from featurebook.features.recipe import RegressionFeatures
from featurebook.features.sampling import encode, make_splits, row_keys, sample_rows
from featurebook.features.scaling import fit_scaler
from featurebook.sharing import shared

EVALUATION_ROWS = 2_000
FEW_REPEATS = 0.05
MODELS = ("logistic", "naive_bayes", "knn")
LOPSIDED = 0.8  # when one class holds this share of the rows, verdicts use the balanced error


def compare(differences: Any, folds: int) -> tuple[str, float]:
    """The verdict on paired differences in error, and the half-width of its 95% interval.

    Training sets overlap, so Nadeau and Bengio's 1 / (folds - 1) is added to the usual 1 / n.
    """
    count, mean = len(differences), np.mean(differences)
    error = np.std(differences, ddof=1) * np.sqrt(1 / count + 1 / (folds - 1))
    if not np.any(differences):
        return "no different", 0.0
    margin = float(special.stdtrit(count - 1, 0.975) * error)
    if abs(mean) <= margin:
        return "too close to call", margin
    return "better" if mean < 0 else "worse", margin


@dataclass
class Scores:
    """`confusions[features, model]` counts held-out rows by [split, true class, guess]."""

    confusions: dict[tuple[str, str], np.ndarray]
    class_rows: pd.Series  # in the whole table
    weights: Any
    folds: int
    sampled: int
    rows: int  # those of the sampled rows that were scored

    @property
    def metric(self) -> str:
        return (
            "balanced_error"
            if self.class_rows.max() >= LOPSIDED * self.class_rows.sum()
            else "error"
        )

    def _errors(self, counts: np.ndarray) -> dict[str, np.ndarray]:
        tested = counts.sum(axis=2)
        wrong = tested - counts.diagonal(axis1=1, axis2=2)
        weight = np.ones(len(self.class_rows)) if self.weights is None else self.weights
        # A class with no row in a fold stands in with its error over the other folds.
        rates = np.where(tested, wrong / tested.clip(1), wrong.sum(axis=0) / tested.sum(axis=0))
        return {"error": wrong @ weight / (tested @ weight), "balanced_error": rates.mean(axis=1)}

    def baseline(self) -> pd.DataFrame:
        """Each split's errors for always guessing the largest class."""
        counts = next(iter(self.confusions.values()))
        guesses = np.zeros_like(counts)
        guesses[:, :, self.class_rows.argmax()] = counts.sum(axis=2)
        return pd.DataFrame(self._errors(guesses))

    def by_split(self) -> pd.DataFrame:
        tables = {key: pd.DataFrame(self._errors(c)) for key, c in self.confusions.items()}
        table = pd.concat(tables, names=["features", "model", "split"]).reset_index()
        return table.merge(self.summary()[["features", "model", "verdict"]])

    def summary(self) -> pd.DataFrame:
        """Mean errors, and the verdict against the raw columns under the same model."""
        rows, baseline = [], self.baseline()[self.metric].to_numpy()
        for (features, model), counts in self.confusions.items():
            errors = self._errors(counts)
            change = errors[self.metric] - self._errors(self.confusions["raw", model])[self.metric]
            verdict, margin = compare(change, self.folds)
            rows.append(
                {"features": features, "model": model}
                | {name: values.mean() for name, values in errors.items()}
                | {"change": change.mean(), "margin": margin}
                | {"verdict": "reference" if features == "raw" else verdict}
                | {"against_guessing": compare(errors[self.metric] - baseline, self.folds)[0]}
            )
        return pd.DataFrame(rows)

    def confusion(self, features: str, model: str) -> pd.DataFrame:
        """Counts over the first repeat, in which each row is held out once."""
        counts, classes = (
            self.confusions[features, model][: self.folds].sum(axis=0),
            self.class_rows.index,
        )
        return pd.DataFrame(counts, classes.rename("true class"), classes.rename("guess"))


def recipe_sets(roles: Sequence[str], degree: int) -> dict[str, Any]:
    """The raw columns and both forms of the recipe. `cross_validate` does the scaling."""
    named: Any = dict(zip(ROLES, roles, strict=True))
    recipe = partial(RegressionFeatures, **named, degree=degree, scaler="none")
    without, kept = recipe(drop_predictor=True), recipe(drop_predictor=False)
    return {"raw": None, "recipe_without_predictor": without, "recipe_with_predictor": kept}


def _confusions(
    step: Any, X: Any, codes: Any, splits: Any, scaler: str, models: Any, weights: Any
) -> Any:
    counts = np.zeros((len(models), len(splits), codes.max() + 1, codes.max() + 1), int)
    for split, (train, test) in enumerate(splits):
        features = X if step is None else clone(step).fit(X.iloc[train], codes[train]).transform(X)
        values = np.asarray(features, dtype=float)
        # These models ignore a column's offset, but their solvers are surer when it is 0.
        values = (values - values[train].mean(axis=0)) / fit_scaler(values[train], scaler)[1]
        for table, model in zip(counts, models, strict=True):
            guesses = guess(model, values[train], codes[train], values[test], weights)
            np.add.at(table[split], (codes[test], guesses), 1)
    return counts


def cross_validate(
    feature_sets: Mapping[str, Any],
    X: pd.DataFrame,
    y: pd.Series,
    folds: int = 5,
    repeats: int = 5,
    scaler: str = "standard",
    seed: int = 0,
    models: Sequence[str] = MODELS,
) -> Scores:
    """Score each transformer, fitting everything inside each fold. "raw" must map to None."""
    codes, classes = encode(y)
    class_rows = pd.Series([np.count_nonzero(codes == k) for k in range(len(classes))], classes)
    rows = sample_rows(codes, EVALUATION_ROWS, seed)
    X, codes = X.iloc[rows].copy(), codes[rows]
    if codes.min() < 0 or X.isna().any(axis=None):
        raise InputError("Drop the rows with a missing value or class before cross-validating.")
    # A few repeated rows are copies and count once. Many are the nature of the data, and stay.
    repeated = pd.Index(row_keys(np.column_stack([X, codes]))).duplicated()
    if repeated.mean() < FEW_REPEATS:
        X, codes = X[~repeated], codes[~repeated]
    # A sample holds extra rows of a rare class. Weights undo that, in fitting and in scoring.
    weights = class_rows.to_numpy() / np.bincount(codes) * len(codes) / len(y)
    weights = weights if len(rows) < len(y) else None
    splits, counts = make_splits(X, codes, folds, repeats, seed), {}
    settings = repr((list(X), folds, repeats, seed, scaler, models, class_rows.tolist()))
    key = settings, X.to_numpy().tobytes(), codes.tobytes()
    # Chapters 6 and 7 run side by side and share their scores, so they start at opposite ends.
    for name, step in list(feature_sets.items())[:: -1 if "searched" in feature_sets else 1]:
        # Only this package's transformers are known to depend on nothing but their arguments.
        own = step is None or type(step).__module__.startswith("featurebook.")
        score = partial(_confusions, step, X, codes, splits, scaler, models, weights)
        with quietly():
            counts[name] = shared((step, key) if own else None, score)
    confusions = {(f, m): counts[f][i] for f in feature_sets for i, m in enumerate(models)}
    return Scores(confusions, class_rows, weights, folds, len(rows), len(codes))
