"""Write names and numbers into a formula, so that the text gives exactly what is computed."""

import keyword
import math

FUNCTIONS = ("clip", "exp", "log", "max")  # all that a formula may call


def symbol(name: str) -> str:
    """A column's name, in backticks if it could be read as anything else, as pandas writes it."""
    if name.isidentifier() and not keyword.iskeyword(name) and name not in FUNCTIONS:
        return name
    escaped = name.replace("`", "``")
    return f"`{escaped}`"


def literal(value: float) -> str:
    """Every digit of a number. Round it first, and compute with the rounded value."""
    return repr(float(value) + 0).removesuffix(".0")


def minus(text: str, value: float) -> str:
    """As in "x - 3", "x + 3" and, for zero, "x"."""
    if value == 0:
        return text
    sign = "-" if value > 0 else "+"
    return f"{text} {sign} {literal(abs(value))}"


def significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def round_within(value: float, tolerance: float) -> float:
    """Round to the coarsest decimal place that is no larger than `tolerance`."""
    return round(float(value), -math.floor(math.log10(tolerance)))
