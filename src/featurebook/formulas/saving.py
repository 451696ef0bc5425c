"""Formulas as plain data that JSON can hold, and back."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from featurebook.formulas.parse import parse
from featurebook.formulas.text import steps_of, text_of
from featurebook.formulas.tree import Formula, Named

SavedFormulas: TypeAlias = dict[str, list[dict[str, str]]]


def formulas_as_values(formulas: Sequence[Formula]) -> SavedFormulas:
    steps = steps_of(*(formula.expression for formula in formulas))
    return {
        "steps": [{"name": name, "formula": text} for name, text in steps.items()],
        "outputs": [
            {"name": formula.name, "words": formula.words, "formula": text_of(formula.expression)}
            for formula in formulas
        ],
    }


def formulas_from_values(values: SavedFormulas, kinds: Mapping[str, str]) -> list[Formula]:
    """`kinds` gives the raw columns, as for `parse`."""
    steps: dict[str, Named] = {}
    for step in values["steps"]:
        steps[step["name"]] = Named(step["name"], parse(step["formula"], kinds, steps))
    return [
        Formula(output["name"], parse(output["formula"], kinds, steps), output["words"])
        for output in values["outputs"]
    ]
