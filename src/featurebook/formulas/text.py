"""Print an expression in the formula language, which `parse` reads back."""

import keyword
import re
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import islice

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


class Binding(IntEnum):
    """How tightly an operator holds its operands, from the loosest. The order is Python's."""

    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGN = auto()
    POWER = auto()
    ATOM = auto()


OPERATORS = {
    "or": Binding.OR,
    "and": Binding.AND,
    **dict.fromkeys(["<", "<=", ">", ">=", "=="], Binding.COMPARISON),
    "*": Binding.PRODUCT,
    "/": Binding.PRODUCT,
    "**": Binding.POWER,
}


@dataclass(frozen=True)
class Printed:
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
    return _Printer(brief).print(expression).text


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


@dataclass(frozen=True)
class _Printer:
    brief: bool

    def print(self, node: Expression) -> Printed:
        match node:
            case Column(name) | Named(name):
                return Printed(name_text(name))
            case Constant(str(text)):
                return Printed(repr(str(text)))
            case Constant(value):
                return self.number(float(value))
            case Lookup():
                return self.lookup(node)
            case Call("-", (Constant(0), operand)):
                return Printed(f"-{self.print(operand).within(Binding.POWER)}", Binding.SIGN)
            case Call("+" | "-" as sign, terms):
                return self.sum(sign, terms)
            case Call("not", (Call("==", operands),)):
                return self.infix("!=", Binding.COMPARISON, operands)
            case Call("not", (Call("in", operands),)):
                return self.among("not in", *operands)
            case Call("not", (operand,)):
                return Printed(f"not {self.print(operand).within(Binding.SUM)}", Binding.NOT)
            case Call("in", operands):
                return self.among("in", *operands)
            case Call(operator, operands) if operator in OPERATORS:
                return self.infix(operator, OPERATORS[operator], operands)
            case Call(function, arguments):
                return Printed(f"{function}({self.listed(arguments)})")
        raise TypeError(node)

    def number(self, value: float) -> Printed:
        rounded = float(f"{value:.{BRIEF_DIGITS}g}") if self.brief else value
        text = f"{rounded:z}".removesuffix(".0")
        return Printed(text, Binding.SIGN if rounded < 0 else Binding.ATOM)

    def listed(self, nodes: tuple[Expression, ...]) -> str:
        return ", ".join(self.print(node).text for node in nodes)

    def lookup(self, node: Lookup) -> Printed:
        shown = islice(node.numbers.items(), BRIEF_LEVELS if self.brief else None)
        entries = [f"{str(level)!r}: {self.number(float(value)).text}" for level, value in shown]
        if more := len(node.numbers) - len(entries):
            entries.append(f"and {more:,} more")
        default = self.number(float(node.default)).text
        return Printed(f"lookup({self.print(node.of).text}, {{{', '.join(entries)}}}, {default})")

    def sum(self, sign: str, terms: tuple[Expression, ...]) -> Printed:
        text = self.print(terms[0]).within(Binding.SUM)
        for term in terms[1:]:
            written = self.print(term).within(Binding.PRODUCT)
            if written.startswith("-"):
                text += f" {'-' if sign == '+' else '+'} {written[1:]}"
            else:
                text += f" {sign} {written}"
        return Printed(text, Binding.SUM)

    def among(self, operator: str, value: Expression, *wanted: Expression) -> Printed:
        text = f"{self.print(value).within(Binding.SUM)} {operator} ({self.listed(wanted)})"
        return Printed(text, Binding.COMPARISON)

    def infix(self, operator: str, binding: Binding, operands: tuple[Expression, ...]) -> Printed:
        first, *others = map(self.print, operands)
        # Only products are read from the left. Rounding makes even their order matter.
        texts = [first.within(binding if binding == Binding.PRODUCT else binding + 1)]
        texts += [other.within(binding + 1) for other in others]
        return Printed((operator if operator == "**" else f" {operator} ").join(texts), binding)
