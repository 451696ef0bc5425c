"""The search, limited to contrasts."""

from typing import ClassVar

from featurebook.features.base import whole_number
from featurebook.features.search.feature import Feature
from featurebook.features.search.transformer import FeatureSearch


class ContrastSearch(FeatureSearch):
    """Keep the input columns, and add the contrasts that help a linear model, which may be none.

    It is `FeatureSearch` with nothing else on offer, and has the same attributes.

    Parameters
    ----------
    max_contrasts : int, default=3
        The most to add. With more than two classes, each has a column for every class.
    random_state : int or None, default=0
        The seed for the held-out rows, and for a large table's sample.

    Examples
    --------
    >>> from featurebook import read_table
    >>> X = read_table("banknotes")
    >>> y = X.pop("class")
    >>> ContrastSearch(max_contrasts=1).fit(X, y).contrasts_[0].name
    'contrast_1_kurtosis_variance_skewness_entropy'
    """

    _parameter_constraints: ClassVar[dict[str, list[object]]] = {
        "max_contrasts": [whole_number(0)],
        "random_state": [whole_number(0), None],
    }
    _plain_features = False
    task = "class"

    def __init__(self, max_contrasts: int = 3, random_state: int | None = 0) -> None:
        self.max_contrasts = max_contrasts
        self.random_state = random_state

    @property
    def max_features(self) -> int:  # type: ignore[override]
        return self.max_contrasts

    @property
    def contrasts_(self) -> list[Feature]:
        """What was kept, with the largest share of the gain first."""
        return self.features_
