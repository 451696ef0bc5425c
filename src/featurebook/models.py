"""The classifiers that judge a set of features."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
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


def fit_model(name: str, X: Any, y: Any, C: float = 100) -> Any:
    if name == "logistic":
        # Both solvers seek the same fit; Newton's is the faster while coefficients are few.
        few = X.shape[1] * len(np.unique(y)) <= 100
        solver = "newton-cholesky" if few else "lbfgs"
        return LogisticRegression(C=C, solver=solver, max_iter=1000).fit(X, y)
    return {"naive_bayes": GaussianNB, "knn": KNeighborsClassifier, "svm": SVC}[name]().fit(X, y)
