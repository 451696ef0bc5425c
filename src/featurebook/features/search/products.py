"""A feature that is one factor, or a few multiplied together."""

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple, Self, TypedDict

import numpy as np

from featurebook.arrays import Floats
from featurebook.features.columns import Columns
from featurebook.features.search.factors import SHAPES, Factor, Quantity, ShapeName


class FactorValues(TypedDict):
    """A factor as plain data."""

    quantity: Literal["column", "sum", "ratio"]
    columns: list[int]
    constant: float
    shape: ShapeName
    at: float
    width: float


class ProductValues(TypedDict):
    """A product as plain data."""

    kind: Literal["product"]
    factors: list[FactorValues]


class Product(NamedTuple):
    """Factors multiplied together. Build it with `Product.of`, so that equal products are equal."""

    factors: tuple[Factor, ...]

    @classmethod
    def of(cls, *factors: Factor) -> Self:
        return cls(tuple(sorted(factors)))

    def without(self, place: int) -> "Product":
        return Product(self.factors[:place] + self.factors[place + 1 :])

    @property
    def columns(self) -> list[int]:
        return sorted({column for factor in self.factors for column in factor.quantity.columns})

    @property
    def is_rule(self) -> bool:
        """Whether it is made of flags alone, and so says that several things hold at once."""
        return all(factor.is_flag for factor in self.factors)

    @property
    def kind(self) -> str:
        """What to call it in a sentence."""
        if len(self.factors) > 1:
            return "product"
        (factor,) = self.factors
        if factor.quantity.kind == "ratio":
            return "ratio"
        return SHAPES[factor.shape].word

    def values(self, table: Columns) -> Floats:
        """One line, with a value for each row."""
        product = np.ones((1, len(table[0])))
        for factor in self.factors:
            product *= factor.values(table)
        return product

    def name(self, names: Sequence[str]) -> str:
        return " * ".join(factor.text(names) for factor in self.factors)

    def texts(self, names: Sequence[str], classes: Sequence[Hashable]) -> dict[str, str]:
        """The name and the formula of its one column, which are the same."""
        return {self.name(names): self.name(names)}

    def as_values(self) -> ProductValues:
        return {"kind": "product", "factors": [_as_values(factor) for factor in self.factors]}

    @classmethod
    def from_values(cls, values: ProductValues) -> Self:
        return cls(tuple(_from_values(factor) for factor in values["factors"]))


def _as_values(factor: Factor) -> FactorValues:
    return {
        "quantity": factor.quantity.kind,
        "columns": list(factor.quantity.columns),
        "constant": factor.quantity.constant,
        "shape": factor.shape,
        "at": factor.at,
        "width": factor.width,
    }


def _from_values(values: FactorValues) -> Factor:
    quantity = Quantity(values["quantity"], tuple(values["columns"]), values["constant"])
    return Factor(quantity, values["shape"], values["at"], values["width"])
