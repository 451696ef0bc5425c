"""Features in plain words, honestly scored: the package behind the featurebook notebooks."""

from typing import TYPE_CHECKING

from featurebook.errors import InputError
from featurebook.lazy import on_first_use

__all__ = [
    "ContrastSearch",
    "FeatureSearch",
    "InputError",
    "RegressionFeatures",
    "analyse",
    "load",
    "read_table",
]

if TYPE_CHECKING:
    from featurebook.analysis.analysing import analyse
    from featurebook.analysis.model import load
    from featurebook.features.recipe import RegressionFeatures
    from featurebook.features.search import ContrastSearch, FeatureSearch
    from featurebook.tables.reading import read_table
else:
    _MODULES = {
        "ContrastSearch": "featurebook.features.search",
        "FeatureSearch": "featurebook.features.search",
        "RegressionFeatures": "featurebook.features.recipe",
        "analyse": "featurebook.analysis.analysing",
        "load": "featurebook.analysis.model",
        "read_table": "featurebook.tables.reading",
    }
    # `featurebook --help` should not wait for scikit-learn.
    __getattr__ = on_first_use(__name__, _MODULES)
