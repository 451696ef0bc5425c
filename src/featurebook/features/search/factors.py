"""The building block of a feature: one shape, such as a bend, applied to one quantity."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from featurebook.arrays import Floats
from featurebook.features.columns import Columns
from featurebook.features.search.text import literal, minus, symbol


class Quantity(NamedTuple):
    """A column, or the weighted sum or the ratio of two.

    Attributes
    ----------
    kind : {"column", "sum", "ratio"}
    columns : tuple of int
        Positions among the prepared columns.
    constant : float
        In a sum, the weight of the second column. In a ratio, the least that it may divide by.
    """

    kind: Literal["column", "sum", "ratio"]
    columns: tuple[int, ...]
    constant: float = 0.0

    def values(self, table: Columns) -> Floats:
        first = table[self.columns[0]]
        if self.kind == "column":
            return first
        second = table[self.columns[1]]
        if self.kind == "sum":
            return first + self.constant * second
        return first / np.maximum(second, self.constant)

    def text(self, names: Sequence[str]) -> str:
        first = symbol(names[self.columns[0]])
        if self.kind == "column":
            return first
        second = symbol(names[self.columns[1]])
        if self.kind == "ratio":
            return f"({first} / max({second}, {literal(self.constant)}))"
        sign = "+" if self.constant > 0 else "-"
        if abs(self.constant) == 1:
            return f"({first} {sign} {second})"
        return f"({first} {sign} {literal(abs(self.constant))} * {second})"


class Shape(NamedTuple):
    """A function of a quantity `x`, a position `at` and a `width`, and the same as a template."""

    word: str
    compute: Callable[[Floats, float, float], Floats]
    template: str


ShapeName: TypeAlias = Literal[
    "line", "bend_up", "bend_down", "ramp_up", "ramp_down", "bump", "log", "yes", "no"
]

# Saved models name these shapes, so add new ones rather than change what one computes.
SHAPES: dict[ShapeName, Shape] = {
    "line": Shape("line", lambda x, at, width: x - at, "{centred}"),
    "bend_up": Shape("bend", lambda x, at, width: np.maximum(0, x - at), "max(0, {x_minus_at})"),
    "bend_down": Shape("bend", lambda x, at, width: np.maximum(0, at - x), "max(0, {at} - {x})"),
    "ramp_up": Shape(
        "ramp", lambda x, at, width: (x - at).clip(0, width), "clip({x_minus_at}, 0, {width})"
    ),
    "ramp_down": Shape(
        "ramp", lambda x, at, width: (at - x).clip(0, width), "clip({at} - {x}, 0, {width})"
    ),
    "bump": Shape(
        "bump",
        lambda x, at, width: np.exp(-(((x - at) / width) ** 2)),
        "exp(-({centred} / {width})**2)",
    ),
    "log": Shape(
        "logarithm",
        lambda x, at, width: np.log1p(np.maximum(0, x) / width),
        "log(1 + max(0, {x}) / {width})",
    ),
    "yes": Shape("flag", lambda x, at, width: x, "{x}"),
    "no": Shape("flag", lambda x, at, width: 1 - x, "(1 - {x})"),
}


class Factor(NamedTuple):
    """A shape applied to a quantity.

    A line or a bend has no width of its own. There, `width` only says how far to try moving it.
    """

    quantity: Quantity
    shape: ShapeName
    at: float = 0.0
    width: float = 1.0

    @property
    def is_flag(self) -> bool:
        return self.shape in ("yes", "no")

    def values(self, table: Columns) -> Floats:
        return SHAPES[self.shape].compute(self.quantity.values(table), self.at, self.width)

    def text(self, names: Sequence[str]) -> str:
        x = self.quantity.text(names)
        x_minus_at = minus(x, self.at)
        return SHAPES[self.shape].template.format(
            x=x,
            x_minus_at=x_minus_at,
            centred=x if self.at == 0 else f"({x_minus_at})",
            at=literal(self.at),
            width=literal(self.width),
        )
