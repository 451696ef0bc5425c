"""Write an expression as Python for pandas, by way of the helpers of an exported module."""

import ast

from featurebook.formulas.functions import CONDITIONS, DATE_PARTS
from featurebook.formulas.text import text_of
from featurebook.formulas.tree import Call, Column, Expression, Lookup, Named

OPERATORS = {sign: sign for sign in ("+", "-", "*", "<", "<=", ">", ">=", "==")}
OPERATORS |= {"and": "&", "or": "|"}
# Any other function is the module's helper of the same name.
FUNCTIONS = {
    "/": "divide",
    "**": "power",
    "min": "least",
    "max": "greatest",
    "in": "among",
    "not": "np.logical_not",
    "missing": "pd.isna",
    **{name: f"np.{name}" for name in ("abs", "clip", "where")},
}


def code_of(expression: Expression, lookups: list[Lookup]) -> str:
    """In the module, `x` has the columns and the steps, and `NUMBERS` the `lookups`."""

    def number(node: Expression) -> str:
        return f"flag({plain(node)})" if _is_condition(node) else plain(node)

    def condition(node: Expression) -> str:
        return plain(node) if _is_condition(node) else f"(np.abs({plain(node)}) > 0)"

    def plain(node: Expression) -> str:
        match node:
            case Column(name) | Named(name):
                return f"x[{name!r}]"
            case Lookup(of, _, default):
                return f"lookup({plain(of)}, NUMBERS[{lookups.index(node)}], {float(default)})"
            case Call(part, (dates,)) if part in DATE_PARTS:
                return f"date_part({plain(dates)}, {DATE_PARTS[part]!r})"
            case Call("and" | "or" | "not" as function, parts):
                arguments = list(map(condition, parts))
            case Call("where" as function, (test, *values)):
                arguments = [condition(test), *map(number, values)]
            case Call(function, parts):
                arguments = list(map(number, parts))
            case _:
                return text_of(node)
        if function in OPERATORS:
            return f"({f' {OPERATORS[function]} '.join(arguments)})"
        return f"{FUNCTIONS.get(function, function)}({', '.join(arguments)})"

    return ast.unparse(ast.parse(number(expression)))  # without needless brackets


def _is_condition(node: Expression) -> bool:
    return isinstance(node, Call) and node.function in CONDITIONS
