"""Feature engineering by regression: the helpers behind the featurebook notebooks."""

from importlib import import_module
from typing import TYPE_CHECKING

from featurebook.errors import InputError

__all__ = [
    "ContrastSearch",
    "FeatureSearch",
    "InputError",
    "RegressionFeatures",
    "load",
    "read_table",
]

if TYPE_CHECKING:
    from featurebook.features.contrast_search import ContrastSearch
    from featurebook.features.model import load
    from featurebook.features.recipe import RegressionFeatures
    from featurebook.features.search import FeatureSearch
    from featurebook.tables.reading import read_table
else:
    _MODULES = {
        "ContrastSearch": "featurebook.features.contrast_search",
        "FeatureSearch": "featurebook.features.search",
        "RegressionFeatures": "featurebook.features.recipe",
        "load": "featurebook.features.model",
        "read_table": "featurebook.tables.reading",
    }

    def __getattr__(name: str) -> object:
        # Imported on first use, so that `featurebook --help` does not wait for scikit-learn.
        if name not in _MODULES:
            raise AttributeError(f"module 'featurebook' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)
