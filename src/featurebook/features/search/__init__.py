"""Search for plain features that a linear model is missing.

To read it, start with `rounds`, which holds the loop. `quantities`, `factors` and `contrasts` say
what a feature can be. `vocabulary`, `proposals` and `screening` offer candidates, `stepwise`
chooses among them for the `judge`, and `selection` checks the result on held-out rows. `phrases`,
`feature` and `describing` put what is kept into words and formulas, and `transformer` presents it.
"""

from featurebook.features.search.contrast_search import ContrastSearch
from featurebook.features.search.describing import describe
from featurebook.features.search.feature import Feature
from featurebook.features.search.transformer import FeatureSearch

__all__ = ["ContrastSearch", "Feature", "FeatureSearch", "describe"]
