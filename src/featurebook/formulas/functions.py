"""What the parser and every back end must know of the functions."""

import math
from collections.abc import Callable

from featurebook.formulas.tree import Call, Expression, call

# What a word is made of: digits, and the letters of most scripts. Regular expressions and SQLite's
# GLOB both take this between square brackets.
WORD_CHARACTERS = "0-9A-Za-z\u00c0-\u1fff\u3040-\ud7ff"
# The functions that give 1 or 0.
CONDITIONS = ("<", "<=", ">", ">=", "==", "in", "and", "or", "not", "missing", "contains")
# The parts of a date, and what pandas calls them. Monday is 0, and January is 1.
DATE_PARTS = {part: part for part in ("year", "month", "hour", "day_of_year")}
DATE_PARTS["weekday"] = "day_of_week"
# The kind of each argument. min and max take any number more.
SIGNATURES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["abs", "exp", "log", "log1p", "log10", "sqrt"], ("number",)),
    **dict.fromkeys(["min", "max", "fill"], ("number", "number")),
    **dict.fromkeys(["clip", "where"], ("number", "number", "number")),
    **dict.fromkeys(DATE_PARTS, ("date",)),
    "days_between": ("day", "day"),  # a date column, or a date in quotes
    "missing": ("any",),
    "length": ("text",),
    "contains": ("text", "word"),
}
# Only the parser knows these.
SHORTHANDS: dict[str, Callable[[Expression], Call]] = {
    "sqrt": lambda value: call("**", value, 0.5),
    "log1p": lambda value: call("log", value + 1),
    "log10": lambda value: call("log", value) / math.log(10),
}
