"""Score sets of features on held-out rows, and say which to use."""

from typing import TYPE_CHECKING

from featurebook.lazy import on_first_use

__all__ = [
    "Assessment",
    "Predictions",
    "against_the_rest",
    "assess",
    "compare",
    "cross_predict",
    "fit_search",
    "make_splits",
    "model_with_mistakes",
]

if TYPE_CHECKING:
    from featurebook.evaluation.assessment import Assessment, assess
    from featurebook.evaluation.comparison import compare
    from featurebook.evaluation.final import fit_search
    from featurebook.evaluation.practice import model_with_mistakes
    from featurebook.evaluation.predictions import Predictions, cross_predict
    from featurebook.evaluation.thresholds import against_the_rest
    from featurebook.features.splits import make_splits
else:
    _MODULES = {
        "Assessment": "featurebook.evaluation.assessment",
        "Predictions": "featurebook.evaluation.predictions",
        "against_the_rest": "featurebook.evaluation.thresholds",
        "assess": "featurebook.evaluation.assessment",
        "compare": "featurebook.evaluation.comparison",
        "cross_predict": "featurebook.evaluation.predictions",
        "fit_search": "featurebook.evaluation.final",
        "make_splits": "featurebook.features.splits",
        "model_with_mistakes": "featurebook.evaluation.practice",
    }
    # `featurebook apply` needs only the metrics, and should not wait for the rival models.
    __getattr__ = on_first_use(__name__, _MODULES)
