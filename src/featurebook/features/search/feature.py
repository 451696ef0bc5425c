"""A feature that the search kept, as formulas of the raw columns, and what it says of the rows."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from featurebook.arrays import Booleans, Floats, Labels
from featurebook.features.contrasts import contrast_names
from featurebook.features.encodings.prepared import Prepared
from featurebook.features.search.contrasts import Contrast
from featurebook.features.search.factors import Condition, Product
from featurebook.features.search.phrases import all_of, say, say_amounts, say_condition
from featurebook.features.search.rounding import range_around, significant
from featurebook.features.search.rows import Rows
from featurebook.features.target import Classes, Target, as_target
from featurebook.formulas.compute import compute
from featurebook.formulas.text import text_of
from featurebook.formulas.tree import Expression, Formula, call, columns_of
from featurebook.names import plain_names
from featurebook.wording import counted, listed, number, percent

RANGE_SLACK = 0.01  # of its length, by which a contrast's range may grow to have round ends
ENDS = 0.25  # of the rows: an amount is described by the outcome at each of its ends


@dataclass(frozen=True)
class Feature:
    """A feature that the search kept.

    Attributes
    ----------
    name : str
        That of its output column, or the stem of them.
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

    def named_apart_from(self, taken: Sequence[str]) -> "Feature":
        names = plain_names([output.name for output in self.outputs], taken)
        outputs = [replace(one, name=name) for one, name in zip(self.outputs, names, strict=True)]
        name = names[0] if len(names) == 1 else plain_names([self.name])[0]
        return replace(self, name=name, outputs=outputs)


def plain_feature(product: Product) -> Feature:
    words, expression = say(product)
    # A bend is 0 on one side, so it covers only the other.
    covering = list(product.conditions)
    for bend in product.amounts:
        if bend.shape in ("over", "under"):
            covering.append(bend)
    tests = [
        say_condition(factor).expression
        if isinstance(factor, Condition)
        else call(">", say_amounts([factor]).expression, 0)
        for factor in covering
    ]
    amount = say_amounts(product.amounts).expression if product.amounts else None
    name = _name(words)
    outputs = [Formula(name, expression, words)]
    return Feature(name, _kind(product), words, outputs, all_of(tests), amount)


def _name(words: str) -> str:
    return words.replace(", ", " ").replace(",", "").replace(":", "h")


def _kind(product: Product) -> str:
    match product.amounts:
        case []:
            return "rule"
        case [first, second]:
            return "square" if first == second else "product"
        case [amount] if amount.shape == "line":
            return "ratio" if amount.quantity.kind == "ratio" else "slope"
    return "logarithm" if product.amounts[0].shape == "log" else "bend"


def contrast_feature(contrast: Contrast, prepared: Sequence[Prepared], rows: Rows) -> Feature:
    """Each column is held to the range that it has in these rows."""
    assert isinstance(rows.target, Classes)
    labels = rows.target.labels
    response, *predictors = (prepared[column] for column in contrast.columns)
    given = f", given {listed(column.words for column in predictors)}" if predictors else ""
    words = f"which class's usual {response.words} the row is nearer to{given}"
    stem = f"{response.name}_contrast"
    if predictors:
        stem += f"_on_{'+'.join(column.name for column in predictors)}"

    scores = contrast.expressions({column: prepared[column].plain for column in contrast.columns})
    names = contrast_names(stem, labels)
    outputs = []
    for name, label, score, line in zip(names, labels, scores, contrast.values(rows), strict=False):
        low, high = range_around(float(line.min()), float(line.max()), RANGE_SLACK)
        # A value so far out that it overflows is like no class.
        held = call(
            "fill", call("clip", score, low, high), significant(low, 6) if len(names) > 1 else 0
        )
        own = f"how near {response.words} is to that usual for {label}{given}"
        outputs.append(Formula(name, held, own if len(names) > 1 else words))
    amount = outputs[0].expression if len(outputs) == 1 else None
    return Feature(stem, "contrast", words, outputs, None, amount)


def describe(
    feature: Feature,
    X: pd.DataFrame,
    target: Labels | Target,
    target_name: str,
    positive: Hashable | None = None,
) -> str:
    """The feature in words, with the rows of `X` that it covers and the outcome there.

    Of two classes it speaks of `positive`, or else of the rarer. Of more, it speaks of the one that
    the feature favours most.
    """
    expressions = [output.expression for output in feature.outputs]
    values = compute([*expressions, *filter(None, [feature.condition])], X)
    return describe_values(feature, values, as_target(target), target_name, positive)


def describe_values(
    feature: Feature, values: Floats, target: Target, name: str, positive: Hashable | None = None
) -> str:
    """The same, from the values of its outputs, followed by those of any condition."""
    known = np.flatnonzero(target.strata >= 0)
    values, target = values[known], target.take(known)
    if isinstance(target, Classes) and feature.kind == "contrast":
        scores = values if values.shape[1] > 1 else np.column_stack([np.zeros(len(values)), values])
        right = np.mean(scores.argmax(axis=1) == target.codes)
        return f"{feature.words}: {name} matches the nearest in {_share(right)} of the rows"

    covered = np.ones(len(values), bool) if feature.condition is None else values[:, -1] == 1
    if not covered.any():
        return f"{feature.words}: no rows"
    rows = counted(int(covered.sum()), "row")
    if feature.kind == "rule":
        outcome = _Outcome(target, name, positive, covered, ~covered)
        return f"{feature.words}: {rows}; {outcome.said(covered)}, against {outcome.of()} overall"
    if feature.kind == "bend":
        outcome = _Outcome(target, name, positive, covered, ~covered)
        return f"{feature.words}: {rows}; {outcome.said(covered)}, against {outcome.of()} overall"

    amounts = values[:, 0]
    lowest, highest = np.quantile(amounts[covered], [ENDS, 1 - ENDS])
    low, high = covered & (amounts <= lowest), covered & (amounts >= highest)
    outcome = _Outcome(target, name, positive, high, low)
    ends = f"{outcome.said(high)} where it is high, and {outcome.of(low)} where it is low"
    return f"{feature.words}: {rows}; {ends}"


class _Outcome:
    """The mean of a number, or the share of one class: the `positive`, or the most telling."""

    def __init__(
        self, target: Target, name: str, positive: Hashable | None, rows: Booleans, others: Booleans
    ) -> None:
        self.is_share = isinstance(target, Classes)
        if not isinstance(target, Classes):
            self.values = target.values
            self.lead = f"{name} averages"
            return
        count = len(target.labels)
        if count > 2:
            here, there = (
                np.bincount(target.codes[part], minlength=count) / max(1, part.sum())
                for part in (rows, others)
            )
            code = int(np.argmax(here - there))
        elif positive is None:
            code = int(target.codes.mean() <= 0.5)
        else:
            code = list(map(str, target.labels)).index(str(positive))
        self.values = (target.codes == code).astype(float)
        self.lead = f"{name} is {target.labels[code]} in"

    def of(self, rows: Booleans | slice = slice(None)) -> str:
        mean = float(self.values[rows].mean())
        return _share(mean) if self.is_share else number(mean, 3)

    def said(self, rows: Booleans) -> str:
        return f"{self.lead} {self.of(rows)}"


def _share(share: float) -> str:
    """In whole percent, unless that would read as none or all."""
    return f"{share:.0%}" if share in (0, 1) or 0.01 <= share <= 0.99 else percent(share)
