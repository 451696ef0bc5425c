"""A model as a Python module that needs only pandas and NumPy."""

from functools import partial
from pathlib import Path
from pprint import pformat

from jinja2 import Environment, StrictUndefined

from featurebook.analysis.model import Model
from featurebook.formulas.functions import WORD_CHARACTERS
from featurebook.formulas.python import code_of
from featurebook.formulas.tree import Lookup, Named, columns_of, walk

TEMPLATE = Path(__file__).with_name("module.py.jinja")


def python_of(model: Model) -> str:
    """The module's source. Names and levels appear in it only as literals and comments."""
    nodes = list(walk(*model.expressions))
    lookups = list(dict.fromkeys(node for node in nodes if isinstance(node, Lookup)))
    used = columns_of(*model.expressions)
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {
        "code": partial(code_of, lookups=lookups),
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
