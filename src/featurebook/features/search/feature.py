"""A feature that the search kept, as formulas of the raw columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from featurebook.arrays import Floats
from featurebook.features.contrasts import contrast_names
from featurebook.features.encodings.prepared import Prepared
from featurebook.features.search.contrasts import Contrast
from featurebook.features.search.factors import Product
from featurebook.features.search.phrases import all_of, say, say_amounts, say_conditions
from featurebook.features.search.rounding import range_around
from featurebook.features.search.rows import Rows
from featurebook.features.target import Classes
from featurebook.formulas.parse import parse
from featurebook.formulas.text import text_of
from featurebook.formulas.tree import Expression, Formula, Named, call, columns_of, walk
from featurebook.names import plain_names
from featurebook.wording import listed

RANGE_SLACK = 0.01  # of its length, by which a contrast's range may grow to have round ends
MOST_NAME_BYTES = 48  # PostgreSQL cuts a name at 63, and a class's label may follow


@dataclass(frozen=True)
class Feature:
    """A feature that the search kept.

    Attributes
    ----------
    name : str
        That of its output column, or the stem of them, as in `rule_1_plan_calls`.
    kind : {"rule", "bend", "logarithm", "ratio", "square", "product", "slope", "contrast"}
        A rule is 1 or 0. The others are named for their amount, and may have conditions too.
    words : str
        What it is, in the table's own names and levels.
    outputs : list of Formula
        Only a contrast of more than two classes has more than one.
    condition : Expression or None
        It is 1 in the rows that the feature covers. None covers every row.
    amount : Expression or None
        What the feature is in those rows. A rule has none.
    share : float
        Its part of the fall in loss. The shares add up to 1.
    description : str
        The words, the rows that it covers, and the outcome there.
    """

    name: str
    kind: str
    words: str
    outputs: list[Formula]
    condition: Expression | None
    amount: Expression | None
    share: float = 0.0
    description: str = ""

    @property
    def inputs(self) -> list[str]:
        """The raw columns that it is computed from."""
        return columns_of(*(output.expression for output in self.outputs))

    @property
    def formulas(self) -> dict[str, str]:
        """The name of each of its output columns, with the text that computes it."""
        return {output.name: text_of(output.expression) for output in self.outputs}

    def as_values(self) -> dict[str, Any]:
        """Plain data for JSON, in which each of the `outputs` is only its name."""
        parts = {"condition": self.condition, "amount": self.amount}
        texts = {field: part and text_of(part) for field, part in parts.items()}
        return vars(self) | texts | {"outputs": [output.name for output in self.outputs]}

    @classmethod
    def from_values(
        cls, values: dict[str, Any], formulas: Sequence[Formula], kinds: Mapping[str, str]
    ) -> Self:
        outputs = [formula for formula in formulas if formula.name in values["outputs"]]
        nodes = walk(*(output.expression for output in outputs))
        steps = {node.name: node for node in nodes if isinstance(node, Named)}
        parts: dict[str, Any] = {
            field: values[field] and parse(values[field], kinds, steps)
            for field in ("condition", "amount")
        }
        parts["outputs"] = outputs
        return cls(**values | parts)


def plain_feature(product: Product, number: int, taken: Sequence[str]) -> Feature:
    """The `number`th feature, with a name that is not `taken`."""
    words, expression = say(product)
    amount = say_amounts(product.amounts).expression if product.amounts else None
    # A bend is 0 on one side, so it covers only the other.
    covering: list[Expression] = []
    if amount and _kind(product) == "bend":
        covering.append(call(">", amount, 0))
    if product.conditions or product.either:
        covering.append(say_conditions(product).expression)
    (name,) = plain_names([_name(_kind(product), number, [expression])], taken)
    outputs = [Formula(name, expression, words)]
    return Feature(
        name, _kind(product), words, outputs, all_of(covering) if covering else None, amount
    )


def contrast_feature(
    contrast: Contrast, number: int, taken: Sequence[str], prepared: Sequence[Prepared], rows: Rows
) -> Feature:
    """The same for a contrast. Each column is held to the range that it has in these `rows`."""
    assert isinstance(rows.target, Classes)
    labels = rows.target.labels
    response, *predictors = (prepared[column] for column in contrast.columns)
    given = f", given {listed(column.words for column in predictors)}" if predictors else ""
    words = f"which class's usual {response.words} a row is nearest to{given}"

    scores = contrast.expressions({column: prepared[column].plain for column in contrast.columns})
    held = list(map(_within_range, scores, contrast.values(rows)))
    stem = _name("contrast", number, scores)
    names = plain_names(contrast_names(stem, labels), taken)
    if len(held) == 1:
        return Feature(
            names[0], "contrast", words, [Formula(names[0], held[0], words)], None, held[0]
        )
    outputs = [
        Formula(name, score, f"how near {response.words} is to that usual for {label}{given}")
        for name, score, label in zip(names, held, labels, strict=True)
    ]
    return Feature(stem, "contrast", words, outputs, None, None)


def _within_range(score: Expression, values: Floats) -> Expression:
    low, high = range_around(float(values.min()), float(values.max()), RANGE_SLACK)
    # A value so far out that its square overflows gives a gap.
    return call("fill", call("clip", score, low, high), min(max(0, low), high))


def _name(kind: str, number: int, expressions: list[Expression]) -> str:
    """As in rule_1_plan_calls, with as many of its columns as there is room for."""
    name = f"{kind}_{number}"
    for column in columns_of(*expressions):
        longer = "_".join([name, *re.findall(r"\w+", column)])
        if len(longer.encode()) > MOST_NAME_BYTES:
            break
        name = longer
    return name


def _kind(product: Product) -> str:
    match product.amounts:
        case []:
            return "rule"
        case [first, second]:
            return "square" if first == second else "product"
        case [amount] if amount.shape == "line":
            return "ratio" if amount.quantity.kind == "ratio" else "slope"
    return "logarithm" if product.amounts[0].shape == "log" else "bend"
