"""What the report calls the target, the models and their scores."""

import math

from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.contenders import POLYNOMIAL, RAW, RECIPE_WITH, RECIPE_WITHOUT, SEARCHED
from featurebook.evaluation.metrics import METRICS
from featurebook.evaluation.predictions import Predictions
from featurebook.wording import ROUNDING, number, percent, quoted

FEATURES = {
    RAW: "the columns as they are",
    RECIPE_WITHOUT: "the recipe without its predictor",
    RECIPE_WITH: "the recipe",
    SEARCHED: "the searched features",
    POLYNOMIAL: "all squares and products",
}
SHARES = ("error", "balanced_error")
IN_UNITS = ("log_loss", "rmse", "mae")
LEAST_LOSS = 0.0001  # below this, three digits of a log loss would need an exponent
NEARLY_ONE = 0.9995  # from here, three decimals would round a score up to perfect


def target(assessment: Assessment) -> str:
    return quoted(assessment.dataset.y.name)


def positive(assessment: Assessment) -> str:
    """The class to catch."""
    return quoted(assessment.guessing.classes[assessment.guessing.positive])


def outcome(assessment: Assessment, value: float) -> str:
    """A share of one class, or a mean of the target."""
    return percent(value) if assessment.guessing.classes else number(value)


def label(metric: str, predictions: Predictions) -> str:
    """With more than two classes, a score of ranking is the mean over them, and says so."""
    is_mean = metric in ("auc", "average_precision") and len(predictions.classes) > 2
    return f"mean {METRICS[metric].label}" if is_mean else METRICS[metric].label


def score(metric: str, value: float) -> str:
    if not math.isfinite(value):
        return "–"
    if metric in SHARES:
        return percent(value)
    if metric == "log_loss" and value < LEAST_LOSS:
        return f"{value:.6f}"
    if metric in IN_UNITS:
        return number(value, 3)
    return ">0.999" if NEARLY_ONE <= value < 1 - ROUNDING else f"{value:z.3f}"


def loss_name(predictions: Predictions) -> str:
    return METRICS[predictions.metrics[0]].label


def loss(predictions: Predictions) -> str:
    return score(predictions.metrics[0], predictions.loss)


def standing(predictions: Predictions) -> str:
    """As in "log loss 0.31, AUC 0.820"."""
    metrics = ("log_loss", "auc") if predictions.classes else ("rmse", "r2")
    scores = {name: predictions.score(name) for name in metrics}
    return ", ".join(
        f"{label(name, predictions)} {score(name, value)}"
        for name, value in scores.items()
        if math.isfinite(value)
    )


def change(predictions: Predictions, reference: Predictions) -> str:
    """As in "-0.19 ± 0.03"."""
    comparison = predictions.against(reference)
    if comparison.verdict == "no different":
        return "none"
    margin = f" ± {number(comparison.margin, 2)}" if math.isfinite(comparison.margin) else ""
    return f"{signed(comparison.change, 2)}{margin}"


def signed(value: float, digits: int) -> str:
    return f"+{number(value, digits)}" if value > 0 else number(value, digits)
