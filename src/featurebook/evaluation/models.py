"""The classifiers that judge a set of features."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC


@contextmanager
def quietly() -> Iterator[None]:
    """For hundreds of small fits: skip repeated checks, and solvers' notes on separable classes."""
    unchecked = config_context(assume_finite=True, skip_parameter_validation=True)
    with warnings.catch_warnings(), unchecked, np.errstate(all="ignore"):
        for category in (ConvergenceWarning, LinAlgWarning):
            warnings.simplefilter("ignore", category)
        warnings.filterwarnings("ignore", "The number of unique classes|Line search")
        yield


def fit_model(name: str, X: Any, y: Any, weights: Any = None, C: float = 100) -> Any:
    """`weights` has one number for each class code. The neighbours apply it in `guess`."""
    if name == "knn":
        return KNeighborsClassifier().fit(X, y)
    # Both solvers seek the same fit; Newton's is the faster while coefficients are few.
    solver = "newton-cholesky" if X.shape[1] * len(np.unique(y)) <= 130 else "lbfgs"
    logistic = partial(LogisticRegression, C=C, solver=solver, max_iter=1000)
    model = {"logistic": logistic, "naive_bayes": GaussianNB, "svm": SVC}[name]()
    return model.fit(X, y, sample_weight=None if weights is None else weights[y])


def guess(name: str, X: Any, y: Any, unseen: Any, weights: Any) -> np.ndarray:
    model = fit_model(name, X, y, weights)
    if name != "knn" or weights is None:
        return model.predict(unseen)
    return model.classes_[(model.predict_proba(unseen) * weights[model.classes_]).argmax(axis=1)]
