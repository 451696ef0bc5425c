"""The rival that needs no engineered features: scikit-learn's gradient boosting."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from featurebook.arrays import Floats, Integers
from featurebook.evaluation.predictions import for_every_class
from featurebook.features.target import Classes, Target

# Twice the default rate, with a penalty to steady it: as accurate, in half the time.
OPTIONS = {
    "max_iter": 300,
    "learning_rate": 0.2,
    "l2_regularization": 1.0,
    "n_iter_no_change": 5,
    "tol": 1e-5,
}


class Boosting:
    """Boosted trees, fitted at once, and stopped early on rows of the caller's choosing.

    `watched` holds their positions. Left to itself, scikit-learn would watch a random tenth of the
    rows, whatever their groups and times.
    """

    def __init__(
        self, values: Floats, target: Target, weights: Floats, watched: Integers, seed: int
    ) -> None:
        self.target = target
        is_watched = np.isin(np.arange(len(target)), watched)
        y: Floats | Integers
        if isinstance(target, Classes):
            kind, y = HistGradientBoostingClassifier, target.codes
            is_watched &= np.isin(y, y[~is_watched])  # a class must keep some rows to learn from
        else:
            # Standardised, so that the tolerance means the same in any units.
            self.centre, self.scale = target.values.mean(), target.values.std()
            kind, y = HistGradientBoostingRegressor, (target.values - self.centre) / self.scale

        learnt = ~is_watched
        arguments: dict[str, Floats | Integers] = {}
        if is_watched.any():
            arguments |= {"X_val": values[is_watched], "y_val": y[is_watched]}
        if (weights != 1).any():  # weights slow the fit, even if they are all equal
            arguments["sample_weight"] = weights[learnt]
            if is_watched.any():
                arguments["sample_weight_val"] = weights[is_watched]
        self.trees = kind(**OPTIONS, early_stopping=bool(is_watched.any()), random_state=seed)
        self.trees.fit(values[learnt], y[learnt], **arguments)

    def predict(self, values: Floats) -> Floats:
        """The probability of each class, or the number."""
        if not isinstance(self.target, Classes):
            return self.centre + self.scale * self.trees.predict(values)
        said = self.trees.predict_proba(values)
        return for_every_class(said, self.trees.classes_, len(self.target.labels), len(self.target))
