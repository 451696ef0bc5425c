"""A feature that the search kept, held to the range that it had in training."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self, TypedDict

import numpy as np

from featurebook.arrays import Floats
from featurebook.features.columns import Columns
from featurebook.features.search.contrasts import Contrast, ContrastValues
from featurebook.features.search.pool import Candidate
from featurebook.features.search.products import Product, ProductValues
from featurebook.features.search.text import literal, round_within

LIMIT_PRECISION = 0.001  # of the range: limits are rounded, to be short in a formula


class KeptValues(TypedDict):
    """A kept feature as plain data."""

    definition: ProductValues | ContrastValues
    lows: list[float]
    highs: list[float]
    share: float


@dataclass(frozen=True)
class Kept:
    """A definition, the limits of each of its columns, and its share of the search's gain.

    The limits keep a row from far outside the training data from exploding the feature.
    """

    definition: Candidate
    lows: list[float]
    highs: list[float]
    share: float

    @classmethod
    def within_range_of(cls, table: Columns, definition: Candidate, share: float) -> Self:
        lows = []
        highs = []
        for line in definition.values(table):
            tolerance = LIMIT_PRECISION * float(np.ptp(line)) or 1.0
            lows.append(round_within(line.min(), tolerance))
            highs.append(round_within(line.max(), tolerance))
        return cls(definition, lows, highs, share)

    def values(self, table: Columns) -> list[Floats]:
        lines = zip(self.definition.values(table), self.lows, self.highs, strict=True)
        return [line.clip(low, high, out=line) for line, low, high in lines]

    def formulas(self, names: Sequence[str], classes: Sequence[Hashable]) -> dict[str, str]:
        """The name of each of its columns, and the text that computes it."""
        texts = self.definition.texts(names, classes)
        return {
            name: f"clip({texts[name]}, {literal(low)}, {literal(high)})"
            for name, low, high in zip(texts, self.lows, self.highs, strict=True)
        }

    def as_values(self) -> KeptValues:
        return {
            "definition": self.definition.as_values(),
            "lows": self.lows,
            "highs": self.highs,
            "share": self.share,
        }

    @classmethod
    def from_values(cls, values: KeptValues) -> Self:
        saved = values["definition"]
        definition: Candidate
        if saved["kind"] == "contrast":
            definition = Contrast.from_values(saved)
        else:
            definition = Product.from_values(saved)
        return cls(definition, values["lows"], values["highs"], values["share"])
