"""The model that a run saves. It imports no scikit-learn, so that `apply` starts quickly."""

from featurebook.analysis.model.model import Model, load
from featurebook.analysis.model.outcomes import ClassOutcome, NumberOutcome

__all__ = ["ClassOutcome", "Model", "NumberOutcome", "load"]
