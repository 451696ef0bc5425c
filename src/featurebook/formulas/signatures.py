"""What each function of the formula language takes, and the ones that are short for others."""

import math
from collections.abc import Callable

from featurebook.formulas.tree import Call, Expression, call

# The kind of each argument. min and max take any number more.
SIGNATURES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["abs", "exp", "log", "log1p", "log2", "log10", "sqrt"], ("number",)),
    **dict.fromkeys(["min", "max", "fill"], ("number", "number")),
    **dict.fromkeys(["clip", "where"], ("number", "number", "number")),
    **dict.fromkeys(["year", "month", "weekday", "hour", "day_of_year"], ("date",)),
    "days_between": ("day", "day"),  # a date column, or a date in quotes
    "missing": ("any",),
    "length": ("text",),
    "contains": ("text", "word"),
}
OTHER_NAMES = {
    "ln": "log",
    "len": "length",
    "minimum": "min",
    "maximum": "max",
    "isna": "missing",
    "isnull": "missing",
    "fillna": "fill",
    "coalesce": "fill",
}
SHORTHANDS: dict[str, Callable[[Expression], Call]] = {
    "sqrt": lambda value: call("**", value, 0.5),
    "log1p": lambda value: call("log", value + 1),
    "log2": lambda value: call("log", value) / math.log(2),
    "log10": lambda value: call("log", value) / math.log(10),
}
