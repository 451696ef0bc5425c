"""Read the formula language into an expression. docs/formulas.md describes the language."""

import ast
import re
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

import pandas as pd

from featurebook.errors import InputError
from featurebook.formulas.signatures import OTHER_NAMES, SHORTHANDS, SIGNATURES
from featurebook.formulas.syntax import NAME, name_in, syntax_of, too_deep
from featurebook.formulas.text import text_of
from featurebook.formulas.tree import (
    Call,
    Column,
    Constant,
    Expression,
    Lookup,
    Named,
    call,
    columns_of,
)
from featurebook.names import fold, match_name
from featurebook.wording import counted

MAX_TYPED = 2_000  # characters in a definition
MAX_DEPTH = 100
SHOWN = 60  # characters of a refused formula

DEFINITION = re.compile(rf"\s*(?:{NAME})\s*=(?!=)(?P<formula>.*)", re.DOTALL)
ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
ORDERS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
NEEDED = {"number": "a number", "text": "a column of text", "date": "a column of dates"}
REMEDIES = {
    "text": "Compare it with a level in quotes, or use contains() or length().",
    "date": "Use a part of it, such as month(), or days_between().",
    "word": "Put a column's name between backticks, not quotes.",
}


def kinds_of(frame: pd.DataFrame) -> dict[str, str]:
    """Whether a formula takes each column as a "number", a "date" or "text"."""
    kinds = dict.fromkeys("fiub", "number") | {"M": "date"}
    return {str(name): kinds.get(dtype.kind, "text") for name, dtype in frame.dtypes.items()}


def parse(
    text: str,
    kinds: Mapping[str, str],
    steps: Mapping[str, Expression] = {},
    levels: Mapping[str, Collection[str]] = {},
) -> Expression:
    """The expression that a formula stands for, or an InputError of one line.

    Parameters
    ----------
    kinds : mapping
        The columns that it may use, as `kinds_of` gives them.
    steps : mapping
        What other names stand for: each a `Named`, or the expression to give that name.
    levels : mapping
        The levels of some columns. A comparison with any other level is then refused.

    Examples
    --------
    >>> parse("Calls > 3", {"calls": "number"})
    Call(function='>', arguments=(Column(name='calls'), Constant(value=3.0)))
    """
    try:
        try:
            expression = _Reader(kinds, steps, levels).of_kind(syntax_of(text), "number")
        except RecursionError:
            raise too_deep() from None
        _check_depth(expression)
    except InputError as error:
        raise _refusal(text, str(error)) from None
    return expression


def parse_definition(
    text: str,
    kinds: Mapping[str, str],
    steps: Mapping[str, Expression] = {},
    levels: Mapping[str, Collection[str]] = {},
) -> tuple[str, Expression]:
    """The name and the expression in "bill = day + night". The name must be a new one."""
    if len(text) > MAX_TYPED:
        raise _refusal(text, f"It has over {MAX_TYPED:,} characters. Split it into several.")
    match = DEFINITION.fullmatch(text)
    if not match or not name_in(match).strip():
        raise _refusal(text, "Start it with a name of one word and =, as in bill = day + night.")
    name = name_in(match)
    if fold(name) in map(fold, [*kinds, *steps]):
        raise _refusal(text, f"The name '{name}' is taken. Choose another.")
    expression = parse(match["formula"], kinds, steps, levels)
    if not columns_of(expression):
        raise _refusal(text, "It uses no column, so it is the same in every row.")
    return name, expression


def _refusal(text: str, cause: str) -> InputError:
    shown = text.strip() if len(text) <= SHOWN else f"{text[:SHOWN].strip()}..."
    return InputError(" ".join(f"Cannot use the formula '{shown}'. {cause}".splitlines()))


def _check_depth(expression: Expression) -> None:
    layer = [expression]
    for _ in range(MAX_DEPTH):
        layer = [part for node in layer if isinstance(node, Call) for part in node.arguments]
    if layer:
        raise too_deep()


@dataclass(frozen=True)
class _Reader:
    kinds: Mapping[str, str]
    steps: Mapping[str, Expression]
    levels: Mapping[str, Collection[str]]

    def read(self, node: ast.expr) -> Expression:
        match node:
            case ast.Name(name):
                return self.named(name)
            case ast.Constant(str(text)):
                return Constant(text)
            case ast.Constant(int(value) | float(value)):
                if value > sys.float_info.max:
                    raise InputError("One of its numbers is too large.")
                return Constant(float(value))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.number(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return _negative(self.number(operand))
            case ast.UnaryOp(ast.Not(), operand):
                return call("not", self.number(operand))
            case ast.BinOp():
                return self.arithmetic(node)
            case ast.BoolOp(operator, operands):
                function = "and" if isinstance(operator, ast.And) else "or"
                return call(function, *map(self.number, operands))
            case ast.Compare(first, operators, others):
                inner = (part for middle in others[:-1] for part in ast.walk(middle))
                if any(isinstance(part, ast.Compare) and len(part.ops) > 1 for part in inner):
                    raise too_deep()  # a middle is used twice, so each nesting doubles the work
                pairs = zip(operators, pairwise([first, *others]), strict=True)
                tests = [self.comparison(operator, *pair) for operator, pair in pairs]
                return tests[0] if len(tests) == 1 else call("and", *tests)
            case ast.IfExp(condition, then, otherwise):
                return call("where", *map(self.number, [condition, then, otherwise]))
            case ast.Call(ast.Name("lookup"), [of, ast.Dict(levels, numbers), default], []):
                table = dict(zip(map(_word, levels), map(self.constant, numbers), strict=True))
                return Lookup(self.of_kind(of, "text"), table, self.constant(default))
            case ast.Call(ast.Name("lookup")):
                raise InputError("Write a look-up as lookup(size, {'small': 1, 'large': 3}, 2).")
            case ast.Call(ast.Name(name), arguments, []):
                return self.function(name, arguments)
        raise InputError("It may hold only columns, numbers, levels, operators and functions.")

    def named(self, typed: str) -> Expression:
        known = typed in self.kinds or typed in self.steps
        if not known and typed.lower() in ("true", "false"):
            return Constant(float(typed.lower() == "true"))
        name = typed if known else match_name(typed, [*self.kinds, *self.steps])
        if name not in self.steps:
            return Column(name)
        step = self.steps[name]
        return step if isinstance(step, Named) and step.name == name else Named(name, step)

    def kind_of(self, value: Expression) -> str:
        if isinstance(value, Column):
            return self.kinds[value.name]
        return "word" if isinstance(value, Constant) and isinstance(value.value, str) else "number"

    def checked(self, value: Expression, needed: str) -> Expression:
        kind = self.kind_of(value)
        if needed == "day" and isinstance(value, Constant):
            return _day(value.value)
        needed = "date" if needed == "day" else needed
        if kind == needed or (needed == "any" and kind != "word"):
            return value
        what = value.name if isinstance(value, Column) else text_of(value).strip("'")
        remedy = REMEDIES.get(kind, "")
        raise InputError(f"'{what}' is not {NEEDED.get(needed, 'a column')}. {remedy}".strip())

    def of_kind(self, node: ast.expr, needed: str) -> Expression:
        if needed == "word":
            return Constant(_word(node))
        return self.checked(self.read(node), needed)

    def number(self, node: ast.expr) -> Expression:
        return self.of_kind(node, "number")

    def constant(self, node: ast.expr) -> float:
        value = self.number(node)
        if not isinstance(value, Constant):
            raise InputError("A look-up may hold only plain numbers.")
        return float(value.value)

    def arithmetic(self, node: ast.expr) -> Expression:
        """A long sum leans to the left, so that side is followed by a loop."""
        links: list[ast.BinOp] = []
        while isinstance(node, ast.BinOp):
            links.append(node)
            node = node.left
        left = self.read(node)
        for link in reversed(links):
            operator = ARITHMETIC.get(type(link.op))
            if operator is None:
                raise InputError("The only arithmetic is +, -, *, / and **.")
            right = self.read(link.right)
            if operator == "-" and self.either_is_date(left, right):
                left = self.days_after(left, right)
            else:
                left = _joined(operator, *(self.checked(side, "number") for side in (left, right)))
        return left

    def either_is_date(self, left: Expression, right: Expression) -> bool:
        return "date" in (self.kind_of(left), self.kind_of(right))

    def days_after(self, end: Expression, start: Expression) -> Call:
        return call("days_between", self.checked(start, "day"), self.checked(end, "day"))

    def comparison(self, operator: ast.cmpop, first: ast.expr, second: ast.expr) -> Call:
        if isinstance(first, ast.Constant) and isinstance(operator, ast.Eq | ast.NotEq):
            first, second = second, first
        left = self.read(first)
        if isinstance(operator, ast.In | ast.NotIn):
            choices = second.elts if isinstance(second, ast.Tuple | ast.List) else [second]
            if not choices:
                raise InputError("The list after 'in' is empty.")
            needed = "text" if self.kind_of(left) == "text" else "number"
            test = call("in", self.checked(left, needed), *(self.like(left, c) for c in choices))
        elif self.kind_of(left) == "text" and type(operator) not in ORDERS:
            test = call("==", left, self.like(left, second))
        else:
            sides = (left, self.read(second))
            if self.either_is_date(*sides):
                sides = (self.days_after(*sides), Constant(0.0))
            numbers = (self.checked(side, "number") for side in sides)
            test = call(ORDERS.get(type(operator), "=="), *numbers)
        return call("not", test) if isinstance(operator, ast.NotEq | ast.NotIn) else test

    def like(self, value: Expression, node: ast.expr) -> Expression:
        """What `value` is compared with. For text, a level may be a number or a bare word."""
        if not isinstance(value, Column) or self.kind_of(value) != "text":
            return self.number(node)
        known = self.levels.get(value.name)
        if not isinstance(node, ast.Name):
            level = _word(node)
        elif fold(node.id) in map(fold, known or ()) and node.id not in self.kinds:
            level = node.id
        else:
            return self.of_kind(node, "text")
        return Constant(level if known is None else match_name(level, known, "level"))

    def function(self, typed: str, arguments: list[ast.expr]) -> Call:
        name = typed.lower().removeprefix("np.")
        name = OTHER_NAMES.get(name, name)
        if name not in SIGNATURES:
            raise InputError(f"There is no function '{typed}'. Use {', '.join(SIGNATURES)}.")
        kinds = SIGNATURES[name]
        if name in ("min", "max"):
            kinds += ("number",) * (len(arguments) - len(kinds))
        if len(arguments) != len(kinds):
            needed = counted(len(kinds), "argument")
            raise InputError(f"{name}() takes {needed}, not {len(arguments)}.")
        values = list(map(self.of_kind, arguments, kinds))
        return SHORTHANDS[name](*values) if name in SHORTHANDS else call(name, *values)


def _word(node: ast.expr | None) -> str:
    """A level or a word, which may be written as a number."""
    match node:
        case ast.Constant(str(text)) if text:
            return text
        case ast.Constant(int(value) | float(value)):
            return str(value).removesuffix(".0")
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float()) as number):
            return f"-{_word(number)}"
    raise InputError("Put each level or word in quotes, as in plan == 'yes'.")


def _day(value: float | str) -> Constant:
    try:
        moment = datetime.fromisoformat(value if isinstance(value, str) else "")
    except ValueError:
        raise InputError("Write a date in quotes, as in '2024-12-31'.") from None
    return Constant(str(moment.replace(tzinfo=None)).removesuffix(" 00:00:00"))


def _negative(value: Expression) -> Expression:
    return Constant(-float(value.value)) if isinstance(value, Constant) else call("-", 0, value)


def _joined(operator: str, left: Expression, right: Expression) -> Call:
    """A chain of sums or products stays one call, however long. The result is the same."""
    match operator, right:
        case "-", Call("*", (Constant() as weight, *factors)):
            operator, right = "+", call("*", _negative(weight), *factors)
    if operator in ("+", "*") and isinstance(left, Call) and left.function == operator:
        return call(operator, *left.arguments, right)
    return call(operator, left, right)
