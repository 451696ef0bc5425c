"""Print an expression in the formula language, which `parse` reads back."""

import keyword
import re
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from featurebook.formulas.tree import (
    Call,
    Column,
    Constant,
    Expression,
    Lookup,
    Named,
    columns_of,
    walk,
)

PLAIN_NAME = re.compile(r"[^\W\d]\w*")
BRIEF_LEVELS = 3
BRIEF_DIGITS = 6

# How tightly an operator holds its operands, from the loosest. The order is Python's.
Binding = IntEnum("Binding", "OR AND NOT COMPARISON SUM PRODUCT SIGN POWER ATOM")
OPERATORS = {
    "or": Binding.OR,
    "and": Binding.AND,
    **dict.fromkeys(["<", "<=", ">", ">=", "==", "!="], Binding.COMPARISON),
    **dict.fromkeys(["*", "/"], Binding.PRODUCT),
    "**": Binding.POWER,
}
NEGATED = {"==": "!=", "in": "not in"}


class Printed(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM

    def within(self, binding: int) -> str:
        """The text, in brackets if it would not hold together there."""
        return self.text if self.binding >= binding else f"({self.text})"


def text_of(expression: Expression, brief: bool = False) -> str:
    """The formula, in which a named step is its name.

    `brief` rounds numbers and cuts look-ups short, for a reader and not for `parse`.

    Examples
    --------
    >>> text_of((Column("day charge") + Column("tax")) / 2)
    '(`day charge` + tax) / 2'
    """
    return _print(expression, brief).text


def steps_of(*expressions: Expression, brief: bool = False) -> dict[str, str]:
    """The formula of each named step, after those of the steps that it uses."""
    steps = [node for node in walk(*expressions) if isinstance(node, Named)]
    texts = {step.name: text_of(step.expression, brief) for step in steps}
    if len(texts) < len(steps) or texts.keys() & columns_of(*expressions):
        raise ValueError(f"A step needs a name of its own: {[step.name for step in steps]}")
    return texts


def name_text(name: str) -> str:
    """A name as a formula writes it: in backticks, unless it is one ordinary word."""
    if PLAIN_NAME.fullmatch(name) and not keyword.iskeyword(name.lower()):
        return name
    return "`" + name.replace("`", "``") + "`"


def number_text(value: float, brief: bool = False) -> str:
    rounded = f"{value:.{BRIEF_DIGITS}g}" if brief else value
    return f"{float(rounded):z}".removesuffix(".0")


def _print(node: Expression, brief: bool) -> Printed:
    match node:
        case Column(name) | Named(name):
            return Printed(name_text(name))
        case Constant(value):
            if isinstance(value, str):
                return Printed(repr(str(value)))
            return Printed(number_text(value, brief), Binding.SIGN if value < 0 else Binding.ATOM)
        case Lookup(of, numbers, default):
            shown = islice(numbers.items(), BRIEF_LEVELS if brief else None)
            entries = [f"{str(level)!r}: {number_text(value, brief)}" for level, value in shown]
            if more := len(numbers) - len(entries):
                entries.append(f"and {more:,} more")
            table = ", ".join(entries)
            return Printed(f"lookup({text_of(of)}, {{{table}}}, {number_text(default, brief)})")
        case Call("not", (Call(function, arguments),)) if function in NEGATED:
            return _print(Call(NEGATED[function], arguments), brief)
        case Call(function, arguments):
            return _call(function, *(_print(argument, brief) for argument in arguments))
    raise TypeError(node)


def _call(function: str, first: Printed, *others: Printed) -> Printed:
    if function == "not":
        return Printed(f"not {first.within(Binding.SUM)}", Binding.NOT)
    if function in ("in", "not in"):
        choices = ", ".join(other.text for other in others)
        return Printed(f"{first.within(Binding.SUM)} {function} ({choices})", Binding.COMPARISON)
    if function == "-" and first.text == "0":
        return Printed(f"-{others[0].within(Binding.POWER)}", Binding.SIGN)
    if function in ("+", "-"):
        terms = (_signed(function, other.within(Binding.PRODUCT)) for other in others)
        return Printed(" ".join([first.within(Binding.SUM), *terms]), Binding.SUM)
    if function not in OPERATORS:
        return Printed(f"{function}({', '.join(part.text for part in (first, *others))})")
    binding = OPERATORS[function]
    # Only products are read from the left. Rounding makes even their order matter.
    texts = [first.within(binding if binding == Binding.PRODUCT else binding + 1)]
    texts += [other.within(binding + 1) for other in others]
    return Printed((function if function == "**" else f" {function} ").join(texts), binding)


def _signed(sign: str, term: str) -> str:
    """As in "- 3 * a", for adding -3 * a."""
    if term.startswith("-"):
        return f"{'-' if sign == '+' else '+'} {term[1:]}"
    return f"{sign} {term}"
