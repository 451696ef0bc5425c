"""A model as a Python module that needs only pandas and NumPy."""

import ast
from functools import partial
from pathlib import Path
from pprint import pformat

from jinja2 import Environment, StrictUndefined

from featurebook.analysis.model import Model
from featurebook.formulas.functions import CONDITIONS, DATE_PARTS, WORD_CHARACTERS
from featurebook.formulas.text import text_of
from featurebook.formulas.tree import Call, Column, Expression, Lookup, Named, columns_of, walk

TEMPLATE = Path(__file__).with_name("module.py.jinja")

OPERATORS = {sign: sign for sign in ("+", "-", "*", "<", "<=", ">", ">=", "==")}
OPERATORS |= {"and": "&", "or": "|"}
# The arguments go between the braces. Any other function is the module's helper of the same name.
FUNCTIONS = {
    "**": "power({})",
    "/": "finite(np.divide({}))",
    **{name: f"finite(np.{name}({{}}))" for name in ("log", "exp")},
    **{name: f"np.{name}({{}})" for name in ("abs", "clip", "where")},
    "min": "reduce(np.minimum, [{}])",
    "max": "reduce(np.maximum, [{}])",
    "in": "among({})",
    "not": "np.logical_not({})",
    "missing": "pd.isna({})",
    **{name: f"floats({{}}.{part})" for name, part in DATE_PARTS.items()},
}


def python_of(model: Model) -> str:
    """The module's source. Names and levels appear in it only as literals and comments."""
    nodes = list(walk(*model.expressions))
    lookups = list(dict.fromkeys(node for node in nodes if isinstance(node, Lookup)))
    used = columns_of(*model.expressions)
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {
        "code": partial(_code_of, lookups=lookups),
        "literal": repr,
        "wrapped": partial(pformat, width=100, compact=True, sort_dicts=False),
        "comment": lambda text: "".join(filter(str.isprintable, text)),
    }
    return environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        model=model,
        outcome=model.outcome,
        inputs=[column for column in model.schema.columns if column.name in used],
        levels={column.name: column.levels for column in model.schema.of_kind("category")},
        steps=[node for node in nodes if isinstance(node, Named)],
        lookups=[lookup.numbers for lookup in lookups],
        terms=zip(model.formulas, model.centres.tolist(), model.slopes.T.tolist(), strict=True),
        word_characters=ascii(WORD_CHARACTERS),
    )


def _code_of(expression: Expression, lookups: list[Lookup]) -> str:
    """In the module, `x` has the columns and the steps, and `NUMBERS` the `lookups`."""

    def number(node: Expression) -> str:
        return f"floats({plain(node)})" if _is_condition(node) else plain(node)

    def condition(node: Expression) -> str:
        return plain(node) if _is_condition(node) else f"(np.abs({plain(node)}) > 0)"

    def plain(node: Expression) -> str:
        match node:
            case Column(name) | Named(name):
                return f"x[{name!r}]"
            case Lookup(of, _, default):
                return f"lookup({plain(of)}, NUMBERS[{lookups.index(node)}], {float(default)})"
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
        return FUNCTIONS.get(function, function + "({})").format(", ".join(arguments))

    return ast.unparse(ast.parse(number(expression)))  # without needless brackets


def _is_condition(node: Expression) -> bool:
    return isinstance(node, Call) and node.function in CONDITIONS
