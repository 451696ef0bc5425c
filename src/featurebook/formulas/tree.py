"""The nodes of an expression, and the ways to walk them.

A value is a number, a text or a date, and any may be a gap. Arithmetic on a gap gives a gap, as
does a division by zero or the logarithm of a number that is not positive. A comparison gives 1 or
0, never a gap: a gap is neither above, below nor equal to anything.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import TypeAlias

import pandas as pd

Operand: TypeAlias = "Expression | float | str"


class Expression:
    """A value for each row of a table. Arithmetic on expressions builds a larger one.

    Examples
    --------
    >>> bill = Column("day_charge") + Column("eve_charge")
    >>> columns_of(call(">", bill, 74) * Column("calls"))
    ['day_charge', 'eve_charge', 'calls']
    """

    def __add__(self, other: Operand) -> "Call":
        return call("+", self, other)

    def __sub__(self, other: Operand) -> "Call":
        return call("-", self, other)

    def __mul__(self, other: Operand) -> "Call":
        return call("*", self, other)

    def __truediv__(self, other: Operand) -> "Call":
        return call("/", self, other)


@dataclass(frozen=True)
class Column(Expression):
    """A column as it was read, with its gaps."""

    name: str


@dataclass(frozen=True)
class Constant(Expression):
    value: float | str


@dataclass(frozen=True)
class Call(Expression):
    """An operator or a function of its arguments. `compute.FUNCTIONS` has them all."""

    function: str
    arguments: tuple[Expression, ...]


@dataclass(frozen=True)
class Lookup(Expression):
    """A number for each level of a category. An unknown level, or a gap, gets the `default`."""

    of: Expression
    numbers: Mapping[str, float] = field(hash=False)
    default: float

    @cached_property
    def series(self) -> pd.Series:
        """`numbers`, in the form that pandas searches quickly."""
        return pd.Series(self.numbers, dtype=float)


@dataclass(frozen=True)
class Named(Expression):
    """A step that several formulas share. It is computed once, and printed once."""

    name: str
    expression: Expression = field(hash=False)


@dataclass(frozen=True)
class Formula:
    """One column of what a model is given."""

    name: str  # in a file, and so one that other libraries accept: see `names.plain_names`
    expression: Expression
    words: str  # in the table's own names and levels, as in "plan is yes, and calls over 3"


def call(function: str, *arguments: Operand) -> Call:
    """A call in which bare numbers and texts stand for constants."""
    return Call(function, tuple(map(_as_expression, arguments)))


def _as_expression(operand: Operand) -> Expression:
    if isinstance(operand, Expression):
        return operand
    return Constant(operand if isinstance(operand, str) else float(operand))


def parts_of(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Call(arguments=arguments):
            return arguments
        case Lookup(of=part) | Named(expression=part):
            return (part,)
    return ()


def walk(*expressions: Expression) -> Iterator[Expression]:
    """Every node, after its parts. A named step is visited once."""
    seen: set[Named] = set()

    def visit(node: Expression) -> Iterator[Expression]:
        if isinstance(node, Named):
            if node in seen:
                return
            seen.add(node)
        for part in parts_of(node):
            yield from visit(part)
        yield node

    for expression in expressions:
        yield from visit(expression)


def columns_of(*expressions: Expression) -> list[str]:
    """The raw columns that are used, in order of first use."""
    return list(dict.fromkeys(node.name for node in walk(*expressions) if isinstance(node, Column)))


def substitute(expression: Expression, columns: Mapping[str, Expression]) -> Expression:
    """The same expression, with some columns replaced by other expressions."""
    return rewrite(expression, lambda n: columns.get(n.name, n) if isinstance(n, Column) else n)


def rewrite(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """Replace each node by `change` of it, after its parts. A named step is rebuilt once."""

    @cache
    def step(node: Named) -> Named:
        return Named(node.name, rebuild(node.expression))

    def rebuild(node: Expression) -> Expression:
        match node:
            case Call(function, arguments):
                node = Call(function, tuple(map(rebuild, arguments)))
            case Lookup(of):
                node = replace(node, of=rebuild(of))
            case Named():
                node = step(node)
        return change(node)

    return rebuild(expression)
