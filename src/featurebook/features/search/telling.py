"""Turn a rule so that it names the rows that stand out, and not all the others.

The model has an intercept and every level's flag. So "on the plan, and an ordinary caller" gives
it exactly what "on the plan, and either a rare or a long caller" does, but tells a reader less.
"""

import numpy as np

from featurebook.features.search.factors import Amount, Product
from featurebook.features.search.rows import Rows

EITHER = 0.4  # a rule with "either" in it is harder to say, so it counts for this much


def most_telling(product: Product, rows: Rows) -> Product:
    match product.factors:
        case (Amount(_, "line") as line,):  # alone, it may as well start from zero
            return Product.of(line._replace(at=0.0))
        case (Amount(_, "log") as logarithm,):
            return Product.of(logarithm._replace(at=1.0))
    if product.amounts:
        return product
    forms = [product, _turned(Product(), product)]
    for place, condition in enumerate(product.conditions):
        if condition.quantity.distinct == 2 and len(product.factors) > 1:
            forms.append(_turned(Product.of(condition), product.without(place)))
    forms = [form for form in forms if _is_easily_said(form)] or [product]
    return max(forms, key=lambda form: _surprise(form, rows) * (EITHER if form.either else 1))


def _is_easily_said(rule: Product) -> bool:
    has_holes = any(condition.has_a_hole for condition in [*rule.conditions, *rule.either])
    return not has_holes and len(rule.either) <= 2


def _turned(within: Product, rest: Product) -> Product:
    """The rows `within` one rule that the `rest` of another leaves out."""
    opposites = tuple(condition.opposite() for condition in rest.conditions)
    if len(opposites) == 1:
        return within.times(opposites[0])
    return within._replace(either=opposites)


def _surprise(rule: Product, rows: Rows) -> float:
    """The rows that it covers, times the square of how far their outcome is from the overall."""
    (covered,) = rule.values(rows)
    observed = rows.target.observed
    excess = (observed - observed.mean(axis=1, keepdims=True)) @ covered
    return float(np.sum(excess**2) / max(covered.sum(), 1))
