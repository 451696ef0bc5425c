"""Feature engineering by regression: the helpers behind the featurebook notebooks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from featurebook.errors import InputError

if TYPE_CHECKING:
    from featurebook.reading import read_table
    from featurebook.recipe import RegressionFeatures
    from featurebook.search import ContrastSearch

__all__ = ["ContrastSearch", "InputError", "RegressionFeatures", "read_table"]
_MODULES = {"ContrastSearch": "search", "RegressionFeatures": "recipe", "read_table": "reading"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `featurebook --help` does not wait for scikit-learn.
    if name not in _MODULES:
        raise AttributeError(f"module 'featurebook' has no attribute {name!r}")
    return getattr(import_module(f"featurebook.{_MODULES[name]}"), name)
