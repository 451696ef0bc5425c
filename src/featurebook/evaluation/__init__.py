"""Score sets of features on held-out rows, and say which to use."""

from featurebook.evaluation.assessment import Assessment, assess
from featurebook.evaluation.comparison import compare
from featurebook.evaluation.final import fit_search
from featurebook.evaluation.practice import model_with_mistakes
from featurebook.evaluation.predictions import Predictions, cross_predict
from featurebook.evaluation.thresholds import against_the_rest
from featurebook.features.splits import make_splits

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
