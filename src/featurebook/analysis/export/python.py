"""A model as a Python module that needs only pandas and NumPy."""

import builtins
import keyword
import re
from functools import partial
from pathlib import Path
from pprint import pformat

from jinja2 import Environment, StrictUndefined

from featurebook.analysis.model import ClassOutcome, Model
from featurebook.formulas.python import code_of
from featurebook.formulas.tree import WORD_CHARACTERS, Column, Expression, Lookup, Named, walk
from featurebook.names import unique_names

TEMPLATE = Path(__file__).with_name("module.py.jinja")
WIDTH = 100


def python_of(model: Model) -> str:
    """The module's source. Names and levels appear in it only as literals and comments."""
    source = TEMPLATE.read_text(encoding="utf-8")
    defined = re.findall(r"^(?:def )?(\w+)(?:\(| =)", source, re.MULTILINE)
    taken = [*defined, "frame", "np", "pd", "re", "reduce", *keyword.kwlist, *dir(builtins)]
    variables: dict[Expression, str] = {}
    for node in walk(*model.expressions):
        if isinstance(node, Column | Named | Lookup) and node not in variables:
            wanted = "NUMBERS" if isinstance(node, Lookup) else _identifier(node.name)
            (variables[node],) = unique_names([wanted], [*taken, *variables.values()])

    code = partial(code_of, variables=variables)
    columns = {column.name: column for column in model.schema.columns}
    named = variables.items()
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"code": code, "literal": _literal, "comment": _comment}
    return environment.from_string(source).render(
        model=model,
        outcome=model.outcome,
        is_class=isinstance(model.outcome, ClassOutcome),
        inputs={name: columns[node.name] for node, name in named if isinstance(node, Column)},
        levels={name: column.levels for name, column in columns.items() if column.levels},
        steps={name: node.expression for node, name in named if isinstance(node, Named)},
        lookups={name: dict(node.numbers) for node, name in named if isinstance(node, Lookup)},
        terms=zip(model.formulas, model.centres.tolist(), model.slopes.T.tolist(), strict=True),
        word_characters=ascii(WORD_CHARACTERS),
    )


def _identifier(name: str) -> str:
    plain = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")
    return plain if plain.isidentifier() else f"column_{plain}"


def _literal(value: object) -> str:
    if not isinstance(value, dict):
        return repr(value)
    return pformat(value, width=WIDTH, compact=True, sort_dicts=False)


def _comment(text: str) -> str:
    return "".join(filter(str.isprintable, text))
