"""Turn a model of version 1 into version 2, by writing out its fitted steps as formulas.

This is all that remains of the code that computed those steps. What it computes must not change.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from featurebook.formulas.saving import formulas_as_values
from featurebook.formulas.text import text_of
from featurebook.formulas.tree import Column, Constant, Expression, Formula, Named, call
from featurebook.names import unique_names

Saved: TypeAlias = dict[str, Any]
Namer: TypeAlias = Callable[[str, Expression], Named]

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
# These parts of a date were categories, and are now numbers.
PART_LEVELS = {
    "month": {name: number for number, name in enumerate(MONTHS, start=1)},
    "weekday": {name: number for number, name in enumerate(WEEKDAYS)},
}
EXACT_FIT = 1e-10  # a curve that leaves less of the response's spread than this fits exactly,
EXACT_RESIDUAL = 1e-8  # and then a residual smaller than this much of it is zero

SHAPES: dict[str, Callable[[Expression, float, float], Expression]] = {
    "line": lambda x, at, width: x - at,
    "bend_up": lambda x, at, width: call("max", 0, x - at),
    "bend_down": lambda x, at, width: call("max", 0, call("-", at, x)),
    "ramp_up": lambda x, at, width: call("clip", x - at, 0, width),
    "ramp_down": lambda x, at, width: call("clip", call("-", at, x), 0, width),
    "bump": lambda x, at, width: call("exp", call("-", 0, call("**", (x - at) / width, 2))),
    "log": lambda x, at, width: call("log", call("max", 0, x) / width + 1),
    "yes": lambda x, at, width: x,
    "no": lambda x, at, width: call("-", 1, x),
}


def upgrade(old: Saved) -> Saved:
    columns = [dict(column) for column in old["schema"]["columns"]]
    taken = [column["name"] for column in columns]
    inputs: dict[str, Expression] = {name: Column(name) for name in taken}
    edges = {summary["name"]: summary.get("edges", []) for summary in old["training"]}
    for column in columns:
        # How large its numbers were settles whether a later 55.779 has a decimal point.
        # The edge just above a common zero is not one of them.
        sizes = sorted(size for size in map(abs, edges.get(column["name"], [])) if size > 1e-300)
        if len(sizes) > 1:
            column["sizes"] = sizes
        for part, name in column.pop("parts").items():
            inputs[name] = call(part, Column(column["name"]))

    def step(name: str, expression: Expression) -> Named:
        taken.extend(unique_names([name], taken))
        return Named(taken[-1], expression)

    features = old["features"]
    lower = {"prepared": _prepared, "recipe": _recipe, "search": _search}[features["kind"]]
    outputs = zip(features["names"], lower(features["fit"], inputs, step), strict=True)
    formulas = [Formula(name, expression, name) for name, expression in outputs]
    training, typical = _memory(old["training"], inputs)
    return {
        "outcome": {key: old[key] for key in ("classes", "positive", "threshold")},
        "warnings": [],
        "features": {"set": features["set"], **formulas_as_values(formulas)},
        "linear": old["logistic"],
        "schema": old["schema"] | {"columns": columns},
        "typical": typical,
        "training": training,
    }


def _memory(summaries: list[Saved], inputs: dict[str, Expression]) -> tuple[list[Saved], Saved]:
    """The summaries for drift, but for a date's month and weekday, and the typical values."""
    training = []
    typical = {}
    for summary in map(dict, summaries):
        is_number, source = summary.pop("kind") == "number", inputs[summary["name"]]
        if not isinstance(source, Column):
            training += [summary | {"name": text_of(source)}] if is_number else []
        elif is_number:
            training.append(summary)
            typical[source.name] = summary["median"]
        else:
            training.append(summary | {"levels": summary["levels"][: len(summary["counts"]) - 2]})
            typical[source.name] = next(iter(summary["levels"]), None)
    return training, typical


def _prepared(fit: Saved, inputs: dict[str, Expression], step: Namer) -> Iterator[Expression]:
    for name, rule in zip(fit["inputs"], fit["rules"], strict=True):
        x = inputs[name]
        if rule["kind"] == "number":
            low, high, reach = rule["low"], rule["high"], rule["reach"]
            tamed = call("where", call(">", x, high + reach), high, call("fill", x, rule["median"]))
            yield step(f"{name}_filled", call("where", call("<", x, low - reach), low, tamed))
        else:
            numbers = PART_LEVELS.get(getattr(x, "function", ""), {})
            levels = [numbers.get(level, level) for level in rule["levels"]]
            yield from (call("==", x, level) for level in levels)
            if rule["pooled"]:
                gap = call("missing", x)
                yield call("not", call("or", gap, call("in", x, *levels)) if levels else gap)
        if rule["flagged"]:
            yield call("missing", x)


def _curve(curve: Saved, predictors: list[Expression]) -> Expression:
    """A polynomial in centred and scaled predictors. Its first term is the constant."""
    terms: list[Expression] = [Constant(curve["weights"][0])]
    for term, weight in zip(curve["terms"][1:], curve["weights"][1:], strict=True):
        spread = math.prod(curve["spreads"][place] for place in term)
        centred = [predictors[place] - curve["centres"][place] for place in term]
        terms.append(call("*", weight / spread, *centred))
    return call("+", *terms)


def _recipe(fit: Saved, inputs: dict[str, Expression], step: Namer) -> list[Expression]:
    outputs = list(_prepared(fit["preparation"], inputs, step))
    if recipe := fit["recipe"]:
        prepared = dict(zip(recipe["inputs"], outputs, strict=True))
        outputs = _scaled(list(_with_curves(recipe, prepared, step)), recipe)
    return _scaled(outputs, fit)


def _scaled(outputs: list[Expression], fit: Saved) -> list[Expression]:
    scales = zip(outputs, fit["offsets"], fit["divisors"], strict=True)
    return [x if (offset, by) == (0, 1) else (x - offset) / by for x, offset, by in scales]


def _with_curves(fit: Saved, prepared: dict[str, Expression], step: Namer) -> Iterator[Expression]:
    x = [prepared[fit["predictor"]]]
    replaced = [fit["residual_of"], fit["contrast_of"]]
    if fit["drop_predictor"]:
        replaced.append(fit["predictor"])
    for name, column in prepared.items():
        if name == fit["residual_of"]:
            residual: Expression = column - _curve(fit["curve"], x)
            spread = fit["curve"]["response_spread"]
            if fit["curve"]["residual_spread"] <= EXACT_FIT * spread:
                is_rounding = call("<=", call("abs", residual), EXACT_RESIDUAL * spread)
                residual = call("where", is_rounding, 0, residual)
            yield residual
        if name == fit["contrast_of"]:
            distances: list[Expression] = [
                step(f"distance_{label}", call("abs", column - _curve(curve, x)))
                for label, curve in zip(fit["classes"], fit["class_curves"], strict=True)
            ]
            for own in distances[1:] if len(distances) == 2 else distances:
                others = [other for other in distances if other is not own]
                yield (call("min", *others) if others[1:] else others[0]) - own
        if name not in replaced:
            yield column


def _search(fit: Saved, inputs: dict[str, Expression], step: Namer) -> Iterator[Expression]:
    prepared = list(_prepared(fit["preparation"], inputs, step))
    yield from prepared
    for kept in fit["features"]:
        definition = kept["definition"]
        if definition["kind"] == "contrast":
            outputs = _contrast(definition, prepared)
        else:
            outputs = [call("*", *(_factor(factor, prepared) for factor in definition["factors"]))]
        for output, low, high in zip(outputs, kept["lows"], kept["highs"], strict=True):
            yield call("clip", output, low, high)


def _factor(factor: Saved, prepared: list[Expression]) -> Expression:
    x, *others = (prepared[place] for place in factor["columns"])
    if factor["quantity"] == "sum":
        x = x + call("*", factor["constant"], others[0])
    elif factor["quantity"] == "ratio":
        x = x / call("max", others[0], factor["constant"])
    return SHAPES[factor["shape"]](x, factor["at"], factor["width"])


def _contrast(contrast: Saved, prepared: list[Expression]) -> list[Expression]:
    """Each class's log density under Student's t, or the second's minus the first's."""
    predictors = [prepared[place] for place in contrast["predictors"]]
    scores: list[Expression] = []
    for curve, width in zip(contrast["curves"], contrast["widths"], strict=True):
        distance = (prepared[contrast["response"]] - _curve(curve, predictors)) / width
        surprise = call("*", contrast["power"], call("log", call("**", distance, 2) + 1))
        scores.append(call("-", -math.log(width), surprise))
    return [scores[1] - scores[0]] if len(scores) == 2 else scores
