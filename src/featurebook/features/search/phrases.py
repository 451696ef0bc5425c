"""Say a plain feature twice: in words, and as an expression of the raw columns."""

import math
from calendar import month_name
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from featurebook.features.search.factors import Amount, Condition, Product
from featurebook.formulas.tree import Call, Expression, call

GROUPED_FROM = 10_000  # a year takes no comma
NEW_YEARS_EVE = date(2022, 12, 31)  # before any year with no leap day


class Phrase(NamedTuple):
    words: str
    expression: Expression


def say(product: Product) -> Phrase:
    if not product.amounts:
        return say_conditions(product)
    amount = say_amounts(product.amounts)
    if not product.conditions:
        return amount
    where = say_conditions(product)
    return Phrase(f"{amount.words}, where {where.words}", amount.expression * where.expression)


def say_conditions(product: Product) -> Phrase:
    phrases = [_say_condition(condition) for condition in product.conditions]
    if product.either:
        words, expressions = zip(*map(_say_condition, product.either), strict=True)
        phrases.append(Phrase(f"either {' or '.join(words)}", call("or", *expressions)))
    expression = all_of([phrase.expression for phrase in phrases])
    return Phrase(", and ".join(phrase.words for phrase in phrases), expression)


def all_of(conditions: list[Expression]) -> Expression:
    parts: list[Expression] = []
    for condition in conditions:
        match condition:
            case Call("and", arguments):
                parts += arguments
            case _:
                parts.append(condition)
    return call("and", *parts) if len(parts) > 1 else parts[0]


def _say_condition(condition: Condition) -> Phrase:
    quantity = condition.quantity
    if quantity.kind == "flag":
        if condition.low > -math.inf:
            return Phrase(quantity.words, quantity.expression)
        return Phrase(quantity.opposite, call("not", quantity.expression))

    tests = [_side(side) for side in condition.sides]
    expression = tests[0].expression
    if len(tests) == 2:
        expression = call(
            "or" if condition.outside else "and", *(test.expression for test in tests)
        )
    words = f"{quantity.words} is {_range_words(condition, [test.words for test in tests])}"

    # A gap fails every comparison, which is right unless the typical value would pass.
    if condition.of(np.array([quantity.typical]))[0]:
        expression = _with_gaps(condition, expression)
        words += " or missing" if quantity.has_gaps else ""
    return Phrase(words, expression)


def _with_gaps(condition: Condition, expression: Expression) -> Expression:
    """The same test, which a gap passes too."""
    quantity = condition.quantity
    filled = call("fill", quantity.expression, quantity.typical)
    assert isinstance(expression, Call)
    if len(condition.limits) == 1:
        return Call(expression.function, (filled, expression.arguments[1]))
    return call("or", expression, call("missing", quantity.expression))


def _side(condition: Condition) -> Phrase:
    """Over or under one limit."""
    quantity = condition.quantity
    (limit,) = condition.limits
    x = quantity.expression
    if quantity.is_whole:
        limit = math.ceil(limit)
        if condition.low > -math.inf:
            return Phrase(f"{figure(limit)} or more", call(">=", x, limit))
        return Phrase(f"under {figure(limit)}", call("<", x, limit))
    if condition.low > -math.inf:
        return Phrase(f"over {figure(limit)}", call(">", x, limit))
    if (quantity.values == limit).any():
        return Phrase(f"{figure(limit)} or less", call("<=", x, limit))
    return Phrase(f"under {figure(limit)}", call("<", x, limit))


def _range_words(condition: Condition, sides: list[str]) -> str:
    quantity = condition.quantity
    if quantity.kind == "cycle" and len(sides) == 2:
        return _cycle_words(condition)
    covered = quantity.ordered[condition.of(quantity.ordered)]
    if len(covered) and covered[0] == covered[-1] and (quantity.is_whole or covered[0] == 0):
        return figure(covered[0])
    if len(sides) == 1:
        return sides[0]
    low, high = condition.limits
    if not quantity.is_whole:
        return f"between {figure(low)} and {figure(high)}"
    low, high = math.ceil(low), math.floor(high)
    if high == low + 1:
        return f"{figure(low)} or {figure(high)}"
    return f"from {figure(low)} to {figure(high)}"


def _cycle_words(condition: Condition) -> str:
    """As in "from 22:00 to 05:59" and "from 20 December to 5 January"."""
    start, end = condition.limits[::-1] if condition.outside else condition.limits
    first, last = math.ceil(start), math.floor(end)
    match condition.quantity.expression:
        case Call("hour"):
            return f"from {first:02}:00 to {last:02}:59"
    days = (NEW_YEARS_EVE + timedelta(min(day, 365)) for day in (first, last))
    return "from {} to {}".format(*(f"{day.day} {month_name[day.month]}" for day in days))


def say_amounts(amounts: list[Amount]) -> Phrase:
    first, *others = map(_say_amount, amounts)
    if not others:
        return first
    a, b = amounts
    if a == b:
        words = f"the square of how far {a.quantity.words} is from {figure(a.at)}"
        return Phrase(words, call("**", first.expression, 2))
    words = f"{a.quantity.words} times {b.quantity.words}{_start(a, b)}"
    return Phrase(words, first.expression * others[0].expression)


def _say_amount(amount: Amount) -> Phrase:
    quantity = amount.quantity
    x = quantity.expression
    if quantity.kind != "code":  # a look-up has no gaps
        x = call("fill", x, quantity.typical)
    held = call("clip", x, amount.low, amount.high)
    at = figure(amount.at)
    match amount.shape:
        case "log":
            ratio = held if amount.at == 1 else held / amount.at
            start = "" if amount.at == 1 else _start(amount)
            return Phrase(f"the logarithm of {quantity.words}{start}", call("log", ratio))
        case "over":
            cap = f" (up to {figure(amount.high)})" if amount.is_capped else ""
            return Phrase(f"how far {quantity.words} is over {at}{cap}", _minus(held, amount.at))
        case "under":
            cap = f" (down to {figure(amount.low)})" if amount.is_capped else ""
            return Phrase(
                f"how far {quantity.words} is under {at}{cap}", call("-", amount.at, held)
            )
    return Phrase(quantity.words + _start(amount), _minus(held, amount.at))


def _start(*amounts: Amount) -> str:
    if not any(amount.at for amount in amounts):
        return ""
    return f" (measured from {' and '.join(figure(amount.at) for amount in amounts)})"


def _minus(expression: Expression, value: float) -> Expression:
    if value == 0:
        return expression
    return expression - value if value > 0 else expression + -value


def figure(value: float) -> str:
    """Every digit of a number that is already round."""
    return f"{value:z,.12g}" if abs(value) >= GROUPED_FROM else f"{value:z.12g}"
