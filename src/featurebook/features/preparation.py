"""Turn a table as it comes, with categories and gaps, into complete columns of numbers."""

from dataclasses import asdict
from typing import Any, Self, TypedDict

import numpy as np
import pandas as pd
from sklearn.utils import Tags

from featurebook.arrays import Floats, Labels, Matrix
from featurebook.features.base import Transformer
from featurebook.features.encodings import CategoryRule, NumberRule, Rule, fit_rule
from featurebook.names import unique_names

RULES: dict[str, type[Rule]] = {"number": NumberRule, "category": CategoryRule}


class PreparationValues(TypedDict):
    """A fitted `PrepareColumns` as plain data: the fields of each input column's rule."""

    inputs: list[str]
    rules: list[dict[str, Any]]


class PrepareColumns(Transformer):
    """Fill gaps, tame wild values and encode categories. It needs no labels.

    A gap in a number becomes the median. A wild value, one that lies beyond all the others by
    over three times their range, becomes the nearest ordinary one. Each common level of a
    category gets a column of 0s and 1s, named `colour=red`, and rare levels share `colour_other`.
    A column that had gaps in training gains a flag, `income_missing`. A clean table of numbers
    passes through unchanged.

    Attributes
    ----------
    rules_ : list of NumberRule or CategoryRule
        What was learned of each input column.
    sources_ : dict
        The input column behind each output column.
    numbers_ : list of str
        The output columns that hold an input's numbers, as opposed to levels and flags.

    Examples
    --------
    >>> X = pd.DataFrame({"age": [20, None, 40], "smoker": ["no", "yes", "no"]})
    >>> PrepareColumns().fit_transform(X)
        age  age_missing  smoker=yes
    0  20.0          0.0         0.0
    1  30.0          1.0         1.0
    2  40.0          0.0         0.0
    """

    def fit(self, X: Matrix, y: Labels | None = None) -> Self:
        """Learn each column's rule from these rows."""
        table = self._read(X, reset=True)
        self._adopt([fit_rule(column) for _, column in table.items()])
        return self

    def refitted(self, X: pd.DataFrame, y: Labels) -> Self:
        """Nothing here is learned from labels, so there is nothing to refit."""
        return self

    def _adopt(self, rules: list[Rule]) -> None:
        self.rules_ = rules
        self.sources_ = self._sources(self.inputs_)
        self.numbers_ = [name for name, source in self.sources_.items() if name == source]

    def _sources(self, inputs: list[str]) -> dict[str, str]:
        sources: dict[str, str] = {}
        taken = set(inputs)
        for source, rule in zip(inputs, self.rules_, strict=True):
            for name in rule.names(source):
                if name != source and name in taken:
                    (name,) = unique_names([name], taken)
                taken.add(name)
                sources[name] = source
        return sources

    def _names(self, inputs: list[str]) -> list[str]:
        return list(self._sources(inputs))

    def _features(self, table: pd.DataFrame) -> Floats:
        features = np.empty((len(table), len(self.sources_)), order="F")
        position = 0
        for rule, (_, column) in zip(self.rules_, table.items(), strict=True):
            for values in rule.encode(column):
                features[:, position] = values
                position += 1
        return features

    def as_values(self) -> PreparationValues:
        return {"inputs": self.inputs_, "rules": [asdict(rule) for rule in self.rules_]}

    @classmethod
    def from_values(cls, values: PreparationValues) -> Self:
        preparation = cls()
        preparation._restore_inputs(values["inputs"])
        preparation._adopt([RULES[fields["kind"]](**fields) for fields in values["rules"]])
        return preparation

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags
