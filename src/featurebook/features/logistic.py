"""Logistic regression with an L2 penalty, for code that fits it thousands of times.

It minimises the same loss as scikit-learn's `LogisticRegression`. It checks nothing, starts from
any earlier solution, and accepts rows in which some class does not occur.

The method is L-BFGS, with the true second derivatives as its first guess, so features that all but
repeat each other do not slow it. With two classes and few features, that is Newton's method.
"""

from collections import deque
from typing import TypeAlias

import numpy as np
from scipy.special import softmax

from featurebook.arrays import Floats, Integers

MOST_STEPS = 500
HALVINGS = 50  # of a step that overshoots
MEMORY = 10  # the steps from which L-BFGS learns
SETTLED = 1e-8  # a step that promises less summed loss than this, for each coefficient, is the last
TERMS_PER_STEP = 8  # the second derivatives cost about one step for every this many terms
MOST_BLOCKS = 8  # more classes than this share one matrix of second derivatives
# Too slight to move a fit, but it keeps the intercept of an absent class finite.
INTERCEPT_PENALTY = 1e-6

History: TypeAlias = deque[tuple[Floats, Floats]]  # each step, and how it changed the gradient


def with_intercept(values: Floats) -> Floats:
    """The design matrix: a column of ones, then the features."""
    design = np.ones((len(values), 1 + values.shape[1]), order="F")  # each column in one piece
    design[:, 1:] = values
    return design


def penalties_of(design: Floats, C: float) -> Floats:
    return np.append(INTERCEPT_PENALTY, np.full(design.shape[1] - 1, 1 / C))


def probabilities(design: Floats, coefficients: Floats) -> Floats:
    """Each row's probability of each class."""
    scores = coefficients.T @ design.T  # with a line for each class, NumPy sums faster
    if len(scores) == 1:
        scores = np.vstack([np.zeros_like(scores), scores])
    return softmax(scores, axis=0).T


def fit_logistic(
    design: Floats,
    codes: Integers,
    n_classes: int,
    C: float,
    weights: Floats | None = None,
    start: Floats | None = None,
    settled: float = SETTLED,
) -> Floats:
    """The coefficients: a line for each column of `design`, and a column for each class.

    Two classes need only one column, for the second. The features should be standardised.
    """
    terms = design.shape[1]
    outputs = 1 if n_classes == 2 else n_classes
    penalties = penalties_of(design, C)
    weights = np.ones(len(codes)) if weights is None else weights
    observed = ((codes == np.arange(n_classes)[-outputs:, np.newaxis]) * weights) @ design

    def loss_at(coefficients: Floats) -> tuple[float, Floats, Floats]:
        """The penalised loss, its gradient, and the probabilities."""
        fitted, log_totals = _normalise(coefficients @ design.T)
        pull = penalties * coefficients
        loss = weights @ log_totals + np.vdot(coefficients, pull / 2 - observed)
        return float(loss), (fitted * weights) @ design - observed + pull, fitted

    coefficients = np.zeros((outputs, terms)) if start is None else _centred(start.T)
    loss, gradient, fitted = loss_at(coefficients)
    history: History = deque(maxlen=MEMORY)
    for count in range(MOST_STEPS):
        if count % (1 + terms // TERMS_PER_STEP) == 0:
            inverses = _inverse_hessians(design, weights * fitted * (1 - fitted), penalties)
            if outputs == 1:  # that is exact, and leaves nothing to learn from earlier steps
                history.clear()
        step = _next_step(gradient, inverses, history)
        if np.vdot(step, gradient) < settled * step.size:
            break
        for _ in range(HALVINGS):
            new_loss, new_gradient, fitted = loss_at(coefficients - step)
            if new_loss <= loss:
                break
            step /= 2
        else:
            break  # only rounding error is left
        history.append((step, gradient - new_gradient))
        coefficients, loss, gradient = coefficients - step, new_loss, new_gradient
    return (coefficients - step).T


def _normalise(scores: Floats) -> tuple[Floats, Floats]:
    """Turn scores into probabilities in place, and give the logarithm of each row's divisor."""
    has_baseline = len(scores) == 1  # the first of two classes scores 0
    top = scores[0].clip(min=0) if has_baseline else scores.max(axis=0)
    scores -= top
    np.exp(scores, out=scores)
    totals = scores[0] + np.exp(-top) if has_baseline else scores.sum(axis=0)
    scores /= totals
    return scores, np.log(totals) + top


def _inverse_hessians(design: Floats, curvatures: Floats, penalties: Floats) -> Floats:
    """One for each class's own coefficients, or one for them all."""
    if len(curvatures) > MOST_BLOCKS:
        curvatures = curvatures.mean(axis=0, keepdims=True)
    roots = (design.T * line for line in np.sqrt(curvatures))
    return np.linalg.inv(np.array([root @ root.T for root in roots]) + np.diag(penalties))


def _next_step(gradient: Floats, inverses: Floats, history: History) -> Floats:
    """The two loops of L-BFGS."""
    rest = gradient
    shares = []
    for earlier, change in reversed(history):
        shares.append(np.vdot(earlier, rest) / np.vdot(earlier, change))
        rest = rest - shares[-1] * change
    step = _centred((inverses @ rest[..., np.newaxis])[..., 0])
    for earlier, change in history:
        step += earlier * (shares.pop() - np.vdot(change, step) / np.vdot(earlier, change))
    return step


def _centred(lines: Floats) -> Floats:
    """What all the classes have in common changes no probability, and only adds to the penalty."""
    return lines - lines.mean(axis=0) if len(lines) > 1 else lines
