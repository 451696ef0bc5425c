"""Search for readable features that a logistic regression is missing.

To read it, start with `rounds`, which holds the loop. `factors`, `products` and `contrasts` say
what a feature can be. `pool` and `screening` propose candidates, and `stepwise` chooses among
them for the `judge`. `transformer` presents the result to scikit-learn.
"""

from featurebook.features.search.transformer import Feature, FeatureSearch

__all__ = ["Feature", "FeatureSearch"]
