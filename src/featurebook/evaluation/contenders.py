"""The sets of features and the models that are scored."""

from typing import NamedTuple

RAW = "raw"
RECIPE_WITHOUT = "recipe_without_predictor"
RECIPE_WITH = "recipe_with_predictor"
RECIPES = (RECIPE_WITH, RECIPE_WITHOUT)
SEARCHED = "searched"
POLYNOMIAL = "polynomial"
NONE = "none"  # what is recommended when nothing works

LINEAR = "linear"
BOOSTING = "boosting"
GUESSING = "guessing"


class Contender(NamedTuple):
    """A set of features, and the model that is given it."""

    features: str
    model: str = LINEAR
    without: str = ""  # a column of the analyst's own that is held back, to measure what it adds
