"""Held-out predictions for any scikit-learn classifier."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import BaseCrossValidator, GridSearchCV, RandomizedSearchCV, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from featurebook.arrays import Floats, Integers, Labels, Matrix, Split
from featurebook.errors import InputError
from featurebook.evaluation.predictions import Predictions, for_every_class
from featurebook.features.sampling import encode
from featurebook.features.target import Classes


def cross_predict(
    estimator: BaseEstimator,
    X: Matrix,
    y: Labels,
    splitter: BaseCrossValidator | Iterable[Split] | int = 5,
    *,
    groups: Labels | None = None,
    weights: Floats | None = None,
) -> Predictions:
    """Fit a copy of `estimator` on each split's training rows, and keep what it says of the rest.

    Parameters
    ----------
    estimator : a scikit-learn classifier or pipeline
        One with no `predict_proba` is taken to be certain of every guess.
    X : DataFrame or ndarray
    y : array-like
        The classes. The rarest is the one to be found, and of equals the last, as in a run.
    splitter : anything that scikit-learn takes as `cv`
    groups : array-like, optional
        Passed to the splitter.
    weights : ndarray, optional
        How much each row counts, in the fits and in the scores.
    """
    codes, classes = encode(y)
    if codes.min() < 0:
        raise InputError("Some rows have no class. Drop them before cross-validating.")
    splits = list(check_cv(splitter, codes, classifier=True).split(X, codes, groups))
    if not splits:
        raise InputError("The rows cannot be split, because they share one group or one time.")
    weights = np.ones(len(codes)) if weights is None else weights
    keyword = None if (weights == 1).all() else _weight_keyword(estimator)
    labels = np.asarray(y)
    probabilities = []
    for train, test in splits:
        weighing = {keyword: weights[train]} if keyword else {}
        fitted = clone(estimator).fit(_take(X, train), labels[train], **weighing)
        said = _predict(fitted, _take(X, test))
        known = pd.Index(classes).get_indexer(fitted.classes_)
        probabilities.append(for_every_class(said, known, len(classes), len(train)))
    sizes = np.bincount(codes, weights)
    rarest = int(np.flatnonzero(sizes == sizes.min())[-1])
    return Predictions(Classes(codes, classes), weights, splits, probabilities, rarest)


def _weight_keyword(estimator: BaseEstimator) -> str:
    """The argument of `fit` by which scikit-learn takes weights to the classifier."""
    if get_config()["enable_metadata_routing"]:
        return "sample_weight"  # each step has said whether it wants them
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_keyword(last)}"
    if isinstance(estimator, GridSearchCV | RandomizedSearchCV):
        return _weight_keyword(estimator.estimator)
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    raise InputError(
        f"{type(estimator).__name__} takes no sample_weight, so it would be fitted on one mix of "
        "rows and scored on another. Leave out the weights, or use another classifier."
    )


def _predict(fitted: BaseEstimator, X: Matrix) -> Floats:
    if hasattr(fitted, "predict_proba"):
        return fitted.predict_proba(X)
    return (fitted.predict(X)[:, np.newaxis] == fitted.classes_).astype(float)


def _take(X: Matrix, rows: Integers) -> Matrix:
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]
