"""The analyst's own features: parsed into the tree, and then columns like any other."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from featurebook.errors import InputError
from featurebook.formulas.compute import compute
from featurebook.formulas.parse import kinds_of, parse_definition
from featurebook.formulas.tree import Expression, Named, columns_of
from featurebook.tables.dataset import Dataset


def read_ideas(definitions: Sequence[str], dataset: Dataset) -> dict[str, Named]:
    """Each definition, such as "bill = day + night", by its name. One may use an earlier one."""
    X = dataset.X
    barred = {name: f"is set aside ({why})" for name, why in dataset.set_aside.items()}
    barred[str(dataset.y.name)] = "is the target, and would give the answer away"
    # Barred columns are known to the parser, so that the refusal can say why they are barred.
    kinds = dict.fromkeys(barred, "number") | kinds_of(X) | kinds_of(dataset.y.to_frame())
    levels = {name: X[name].cat.categories.tolist() for name in X.select_dtypes("category").columns}
    ideas: dict[str, Named] = {}
    for definition in definitions:
        name, expression = parse_definition(definition, kinds, ideas, levels)
        for column in columns_of(expression):
            if column in barred:
                raise InputError(f"`add` cannot use '{column}' in {name}: it {barred[column]}.")
        ideas[name] = Named(name, expression)
    return ideas


def with_ideas(dataset: Dataset, ideas: Mapping[str, Expression]) -> Dataset:
    if not ideas:
        return dataset
    values = compute(list(ideas.values()), dataset.inputs)
    added = pd.DataFrame(values, dataset.inputs.index, list(ideas))
    usable = added[dataset.usable].set_axis(dataset.X.index)
    for name, column in usable.items():
        if not column.hasnans and np.ptp(column.to_numpy()) == 0:
            raise InputError(f"`add` makes '{name}' the same in every row. Check its formula.")
        if not column.count():
            raise InputError(f"`add` makes '{name}' a gap in every row. Check its formula.")
    return replace(dataset, inputs=dataset.inputs.join(added), X=dataset.X.join(usable))
