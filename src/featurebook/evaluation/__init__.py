"""Score sets of features on held-out rows, and say which to use."""

from typing import TYPE_CHECKING

from featurebook.lazy import on_first_use

__all__ = ["Predictions", "compare", "cross_predict", "make_splits"]

if TYPE_CHECKING:
    from featurebook.evaluation.comparison import compare
    from featurebook.evaluation.cross_validation import cross_predict
    from featurebook.evaluation.predictions import Predictions
    from featurebook.features.splits import make_splits
else:
    _MODULES = {
        "Predictions": "featurebook.evaluation.predictions",
        "compare": "featurebook.evaluation.comparison",
        "cross_predict": "featurebook.evaluation.cross_validation",
        "make_splits": "featurebook.features.splits",
    }
    # `featurebook apply` needs only the metrics, and should not wait for scikit-learn.
    __getattr__ = on_first_use(__name__, _MODULES)
