"""Logistic regression with an L2 penalty, for code that fits it thousands of times.

It minimises the same loss as scikit-learn's `LogisticRegression`. It checks nothing, starts from
any earlier solution, and accepts rows in which some class does not occur.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from featurebook.arrays import Floats, Integers
from featurebook.features.threads import one_thread

# With more columns or coefficients than these, the Hessian costs more time than it saves.
NEWTON_TERMS = 64
NEWTON_COEFFICIENTS = 160
NEWTON_STEPS = 100
HALVINGS = 30  # of a step that overshoots
SETTLED = 1e-4  # a Newton step that promises less summed log loss than this is the last
GRADIENT_TOLERANCE = 1e-5  # of the mean loss, for L-BFGS
LBFGS_STEPS = 500
# Too slight to move a fit, but it keeps the intercept of an absent class finite.
INTERCEPT_PENALTY = 1e-6


def with_intercept(values: Floats) -> Floats:
    """The design matrix: a column of ones, then the features."""
    design = np.ones((len(values), 1 + values.shape[1]), order="F")  # each column in one piece
    design[:, 1:] = values
    return design


def log_probabilities(design: Floats, coefficients: Floats) -> Floats:
    """One line for each class, and one column for each row: NumPy sums that way faster."""
    scores = coefficients.T @ design.T
    if len(scores) == 1:
        scores = np.concatenate([np.zeros_like(scores), scores])
    scores -= scores.max(axis=0)
    scores -= np.log(np.exp(scores).sum(axis=0))
    return scores


def probabilities(design: Floats, coefficients: Floats) -> Floats:
    """Each row's probability of each class."""
    return np.exp(log_probabilities(design, coefficients)).T


def fit_logistic(
    design: Floats,
    codes: Integers,
    n_classes: int,
    C: float,
    weights: Floats | None = None,
    start: Floats | None = None,
) -> Floats:
    """The coefficients: a line for each column of `design`, and a column for each class.

    Two classes need only one column, for the second. The features should be standardised.
    """
    terms = design.shape[1]
    outputs = 1 if n_classes == 2 else n_classes
    penalties = np.full((terms, 1), 1 / C)
    penalties[0] = INTERCEPT_PENALTY
    targets = codes == np.arange(n_classes)[:, np.newaxis]
    weights = np.ones(len(codes)) if weights is None else weights
    loss = _Loss(design, targets * weights, weights, penalties)
    start = np.zeros((terms, outputs)) if start is None else start
    if terms <= NEWTON_TERMS and start.size <= NEWTON_COEFFICIENTS:
        return _newton(loss, start)
    return _lbfgs(loss, start)


@dataclass(frozen=True)
class _Loss:
    """The summed log loss plus the penalty. `targets` holds each row's weight under its class."""

    design: Floats
    targets: Floats
    weights: Floats
    penalties: Floats

    def at(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        """The loss, its gradient, and the probabilities of the classes that have coefficients."""
        outputs = coefficients.shape[1]
        logs = log_probabilities(self.design, coefficients)
        pull = self.penalties * coefficients
        value = np.vdot(pull, coefficients) / 2 - np.vdot(self.targets, logs)
        fitted = np.exp(logs[-outputs:])
        residuals = fitted * self.weights - self.targets[-outputs:]
        return float(value), (residuals @ self.design).T + pull, fitted

    def hessian(self, fitted: Floats) -> Floats:
        """The second derivatives, in the order of the flattened coefficients."""
        outputs = len(fitted)
        terms = self.design.shape[1]
        hessian = np.empty((terms, outputs, terms, outputs))
        for first in range(outputs):
            for second in range(first + 1):
                curvature = self.weights * fitted[first] * ((first == second) - fitted[second])
                block = (self.design.T * curvature) @ self.design
                hessian[:, first, :, second] = block
                hessian[:, second, :, first] = block
        ridge = np.diag(np.repeat(self.penalties, outputs))
        return hessian.reshape(ridge.shape) + ridge


def _newton(loss: _Loss, coefficients: Floats) -> Floats:
    value, gradient, fitted = loss.at(coefficients)
    for _ in range(NEWTON_STEPS):
        step = np.linalg.solve(loss.hessian(fitted), gradient.ravel()).reshape(gradient.shape)
        if np.vdot(step, gradient) < SETTLED:
            return coefficients - step
        for _ in range(HALVINGS):
            new_value, gradient, fitted = loss.at(coefficients - step)
            if new_value <= value:
                break
            step /= 2
        coefficients = coefficients - step
        value = new_value
    return coefficients


def _lbfgs(loss: _Loss, start: Floats) -> Floats:
    total = loss.weights.sum()

    def mean_loss(flat: Floats) -> tuple[float, Floats]:
        value, gradient, _ = loss.at(flat.reshape(start.shape))
        return value / total, gradient.ravel() / total

    options = {"gtol": GRADIENT_TOLERANCE, "ftol": SETTLED / total, "maxiter": LBFGS_STEPS}
    with one_thread():
        found = optimize.minimize(
            mean_loss, start.ravel(), jac=True, method="L-BFGS-B", options=options
        )
    return found.x.reshape(start.shape)
