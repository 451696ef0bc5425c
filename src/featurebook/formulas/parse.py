"""Read the formula language into an expression. docs/formulas.md describes the language."""

import ast
import re
import sys
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

import pandas as pd

from featurebook.errors import InputError
from featurebook.formulas.functions import SHORTHANDS, SIGNATURES
from featurebook.formulas.text import text_of
from featurebook.formulas.tree import Call, Column, Constant, Expression, Lookup, Named, call, walk
from featurebook.names import fold, match_name
from featurebook.wording import counted

MAX_TYPED = 2_000  # characters in a definition
MAX_DEPTH = 100
MAX_WIDTH = 10_000  # a < b < c uses b twice, so each nesting of that doubles the work
SHOWN = 60  # characters of a refused formula

ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
ORDERS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
NEEDED = {"number": "a number", "text": "a column of text", "date": "a column of dates"}
REMEDIES = {
    "text": "Compare it with a level in quotes, or use contains() or length().",
    "date": "Use a part of it, such as month(), or days_between().",
    "word": "Put a column's name between backticks, not quotes.",
}

NAME = r"`(?P<ticked>(?:[^`]|``)*)`|(?P<word>[^\W\d][\w.]*)"
DEFINITION = re.compile(rf"\s*(?:{NAME})\s*=(?!=)(?P<formula>.*)", re.DOTALL)
TOKEN = re.compile(
    rf"""{NAME}
    | (?P<literal> '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | [\d.]+(?:[eE][-+]?\d+)? )
    | [<>!=]= | <> | [\s=&|~^\#]""",
    re.VERBOSE,
)
KEYWORDS = ("and", "or", "not", "in")
SPELLINGS = {"=": "==", "<>": "!=", "&": "and", "|": "or", "~": "not", "^": "**"}
SPELLINGS["#"] = "?"  # refused, where Python would drop the rest of the line as a comment


def kinds_of(frame: pd.DataFrame) -> dict[str, str]:
    """Whether a formula takes each column as a "number", a "date" or "text"."""
    kinds = dict.fromkeys("fiub", "number") | {"M": "date"}
    return {str(name): kinds.get(dtype.kind, "text") for name, dtype in frame.dtypes.items()}


def parse(
    text: str,
    kinds: Mapping[str, str],
    steps: Mapping[str, Named] = {},
    levels: Mapping[str, Collection[str]] = {},
) -> Expression:
    """The expression that a formula stands for, or an InputError of one line.

    It may use the columns in `kinds`, as `kinds_of` gives them, and the `steps`. A column that has
    `levels` may be compared only with those.

    Examples
    --------
    >>> parse("Calls > 3", {"calls": "number"})
    Call(function='>', arguments=(Column(name='calls'), Constant(value=3.0)))
    """
    try:
        return _shallow(_Reader(kinds, steps, levels).number(_syntax_of(text)))
    except (RecursionError, MemoryError):  # Python's parser raises either
        raise _refusal(text, "It is nested too deeply. Split it into several.") from None
    except InputError as error:
        raise _refusal(text, str(error)) from None


def parse_definition(
    text: str,
    kinds: Mapping[str, str],
    steps: Mapping[str, Named] = {},
    levels: Mapping[str, Collection[str]] = {},
) -> tuple[str, Expression]:
    """The name and the expression in "bill = day + night". The name must be a new one."""
    if len(text) > MAX_TYPED:
        raise _refusal(text, f"It has over {MAX_TYPED:,} characters. Split it into several.")
    match = DEFINITION.fullmatch(text)
    if not match or not _name_in(match).strip():
        raise _refusal(text, "Start it with a name of one word and =, as in bill = day + night.")
    name = _name_in(match)
    if fold(name) in map(fold, [*kinds, *steps]):
        raise _refusal(text, f"The name '{name}' is taken. Choose another.")
    expression = parse(match["formula"], kinds, steps, levels)
    if not any(isinstance(node, Column) for node in walk(expression)):
        raise _refusal(text, "It uses no column, so it is the same in every row.")
    return name, expression


def _refusal(text: str, cause: str) -> InputError:
    shown = text.strip() if len(text) <= SHOWN else f"{text[:SHOWN].strip()}..."
    return InputError(" ".join(f"Cannot use the formula '{shown}'. {cause}".splitlines()))


def _shallow(expression: Expression) -> Expression:
    """Every back end recurses, so what is too deep for one is refused here."""
    layer = [expression]
    for _ in range(MAX_DEPTH):
        layer = [part for node in layer if isinstance(node, Call) for part in node.arguments]
        if not layer:
            return expression
        if len(layer) > MAX_WIDTH:
            break
    raise RecursionError


@dataclass(frozen=True)
class _Reader:
    kinds: Mapping[str, str]
    steps: Mapping[str, Named]
    levels: Mapping[str, Collection[str]]

    def read(self, node: ast.expr | None) -> Expression:
        match node:
            case ast.Name(name):
                return self.named(name)
            case ast.Constant(str(text)):
                return Constant(text)
            case ast.Constant(int(value) | float(value)):
                if value > sys.float_info.max:
                    raise InputError("One of its numbers is too large.")
                return Constant(float(value))
            case ast.UnaryOp(ast.USub(), operand):
                return _negative(self.number(operand))
            case ast.UnaryOp(ast.Not(), operand):
                return call("not", self.number(operand))
            case ast.BinOp():
                return self.arithmetic(node)
            case ast.BoolOp(operator, operands):
                return call(type(operator).__name__.lower(), *map(self.number, operands))
            case ast.Compare(first, [ast.In() | ast.NotIn() as operator], [second]):
                choices = second.elts if isinstance(second, ast.Tuple | ast.List) else [second]
                test = self.equality("in", self.read(first), *map(self.read, choices))
                return call("not", test) if isinstance(operator, ast.NotIn) else test
            case ast.Compare(first, operators, others):
                pairs = zip(operators, pairwise(map(self.read, [first, *others])), strict=True)
                tests = [self.comparison(operator, *pair) for operator, pair in pairs]
                return tests[0] if len(tests) == 1 else call("and", *tests)
            case ast.Call(ast.Name("lookup"), [of, ast.Dict(levels, numbers), default], []):
                keys = (_word(self.read(level)) for level in levels)
                table = dict(zip(keys, map(self.constant, numbers), strict=True))
                return Lookup(self.checked(self.read(of), "text"), table, self.constant(default))
            case ast.Call(ast.Name("lookup")):
                raise InputError("Write a look-up as lookup(size, {'small': 1, 'large': 3}, 2).")
            case ast.Call(ast.Name(name), arguments, []):
                return self.function(name.lower(), list(map(self.read, arguments)))
        raise InputError("It may hold only columns, numbers, levels, operators and functions.")

    def named(self, typed: str) -> Expression:
        names = [*self.kinds, *self.steps]
        levels = (fold(level) for levels in self.levels.values() for level in levels)
        if fold(typed) not in map(fold, names) and fold(typed) in levels:
            raise InputError(f"Put the level '{typed}' in quotes.")
        name = match_name(typed, names)
        return self.steps.get(name, Column(name))

    def kind_of(self, value: Expression) -> str:
        if isinstance(value, Column):
            return self.kinds[value.name]
        return "word" if isinstance(value, Constant) and isinstance(value.value, str) else "number"

    def checked(self, value: Expression, needed: str = "number") -> Expression:
        if needed == "word":
            return Constant(_word(value))
        if needed == "day":
            return _day(value) if isinstance(value, Constant) else self.checked(value, "date")
        kind = self.kind_of(value)
        if kind == needed or (needed == "any" and kind != "word"):
            return value
        what = value.name if isinstance(value, Column) else text_of(value).strip("'")
        remedy = REMEDIES.get(kind, "")
        raise InputError(f"'{what}' is not {NEEDED.get(needed, 'a column')}. {remedy}".strip())

    def number(self, node: ast.expr) -> Expression:
        return self.checked(self.read(node))

    def constant(self, node: ast.expr) -> float:
        if not isinstance(value := self.number(node), Constant):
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
            operator, right = ARITHMETIC.get(type(link.op)), self.read(link.right)
            if operator is None:
                raise InputError("The only arithmetic is +, -, *, / and **.")
            if operator == "-" and "date" in map(self.kind_of, (left, right)):
                left = self.function("days_between", [right, left])
            else:
                left = _joined(operator, self.checked(left), self.checked(right))
        return left

    def comparison(self, operator: ast.cmpop, left: Expression, right: Expression) -> Call:
        if "date" in map(self.kind_of, (left, right)):
            left, right = self.function("days_between", [right, left]), Constant(0.0)
        if type(operator) in ORDERS:
            return call(ORDERS[type(operator)], self.checked(left), self.checked(right))
        if not isinstance(operator, ast.Eq | ast.NotEq):
            raise InputError("Join a test that has 'in' to another with 'and'.")
        sides = (right, left) if isinstance(left, Constant) else (left, right)
        test = self.equality("==", *sides)
        return call("not", test) if isinstance(operator, ast.NotEq) else test

    def equality(self, function: str, value: Expression, *wanted: Expression) -> Call:
        if not wanted:
            raise InputError("The list after 'in' is empty.")
        if not isinstance(value, Column) or self.kind_of(value) != "text":
            return call(function, *map(self.checked, (value, *wanted)))
        known = self.levels.get(value.name)

        def level(one: Expression) -> Expression | str:
            if not isinstance(one, Constant):
                return self.checked(one, "text")
            return _word(one) if known is None else match_name(_word(one), known, "level")

        return call(function, value, *map(level, wanted))

    def function(self, name: str, arguments: list[Expression]) -> Call:
        if name not in SIGNATURES:
            raise InputError(f"There is no function '{name}'. Use {', '.join(SIGNATURES)}.")
        kinds = SIGNATURES[name]
        if name in ("min", "max"):
            kinds += ("number",) * (len(arguments) - len(kinds))
        if len(arguments) != len(kinds):
            needed = counted(len(kinds), "argument")
            raise InputError(f"{name}() takes {needed}, not {len(arguments)}.")
        values = list(map(self.checked, arguments, kinds))
        return SHORTHANDS[name](*values) if name in SHORTHANDS else call(name, *values)


def _word(node: Expression) -> str:
    """A level or a word, which may be written as a number."""
    if not isinstance(node, Constant) or node.value == "":
        raise InputError("Put each level or word in quotes, as in plan == 'yes'.")
    return node.value if isinstance(node.value, str) else text_of(node)


def _day(node: Constant) -> Constant:
    try:
        moment = datetime.fromisoformat(str(node.value))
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


def _name_in(match: re.Match[str]) -> str:
    """The name that `NAME` matched."""
    return match["word"] or match["ticked"].replace("``", "`")


def _syntax_of(text: str) -> ast.expr:
    """The syntax tree, in which a name may be any text. Nothing is run."""
    names: dict[str, str] = {}

    def respell(match: re.Match[str]) -> str:
        token = match[0].lower()
        if match.lastgroup == "literal":
            return match[0]
        if match.lastgroup is None or token in KEYWORDS:
            return f" {SPELLINGS.get(token, token).strip()} "
        stand_in = f"name_{len(names)}"
        names[stand_in] = _name_in(match)
        return f" {stand_in} "

    try:
        with warnings.catch_warnings(action="ignore"):  # such as of a backslash in a level
            tree = ast.parse(TOKEN.sub(respell, text).strip(), mode="eval")
    except (SyntaxError, ValueError):
        raise InputError(
            "It cannot be read. Check its brackets, quotes and operators, and put a name that has "
            "spaces or signs between backticks."
        ) from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return tree.body
