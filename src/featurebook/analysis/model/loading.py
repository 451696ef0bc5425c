"""Read a saved model, and check that its parts fit together."""

from pathlib import Path
from typing import Any

import numpy as np

from featurebook.analysis.model import version_1
from featurebook.analysis.model.contributions import one_row
from featurebook.analysis.model.drift import Summary
from featurebook.analysis.model.file import damaged, read_model
from featurebook.analysis.model.model import Model
from featurebook.analysis.model.outcomes import ClassOutcome, NumberOutcome
from featurebook.formulas.parse import kinds_of
from featurebook.formulas.saving import formulas_from_values
from featurebook.tables.schema import Schema


def load(run_folder: str | Path) -> Model:
    """Read the model that `featurebook run` saved in a folder. It runs no code from the file.

    Parameters
    ----------
    run_folder : str or Path
        The folder, or the `model.json` itself.

    Raises
    ------
    InputError
        If the file is missing or damaged, or comes from a newer featurebook.
    """
    path = Path(run_folder).expanduser()
    path = path if path.is_file() else path / "model.json"
    version, values = read_model(path)
    try:
        model = _from_values(version_1.upgrade(values) if version == 1 else values)
        _check(model)
    except KeyError as error:
        raise damaged(path, f"{error} is missing or unknown") from None
    except (ValueError, TypeError, AttributeError, IndexError, ArithmeticError) as error:
        raise damaged(path, f"its parts do not fit together ({error})") from None
    return model


def _from_values(values: dict[str, Any]) -> Model:
    schema = Schema.from_values(values["schema"])
    outcome = ClassOutcome if schema.task == "class" else NumberOutcome
    linear = {name: np.array(part, dtype=float) for name, part in values["linear"].items()}
    return Model(
        schema=schema,
        features=values["features"]["set"],
        formulas=formulas_from_values(values["features"], kinds_of(one_row(schema, {}))),
        **linear,
        outcome=outcome(**values["outcome"]),
        training=[Summary(**fields) for fields in values["training"]],
        typical=dict(values["typical"]),
        warnings=list(map(str, values["warnings"])),
    )


def _check(model: Model) -> None:
    """Raise ValueError unless the parts agree, and a row of gaps gets through all of them."""
    classes, features = len(model.schema.classes), len(model.formulas)
    scores = classes if classes > 2 else 1
    shapes = [part.shape for part in (model.weights, model.intercepts, model.centres, model.scales)]
    if shapes != [(scores, features), (scores,), (features,), (features,)]:
        raise ValueError("the weights do not match the outcome and the features")
    one_row(model.schema, model.typical)
    gaps = one_row(model.schema, {})
    model.changes(gaps)
    with np.errstate(all="ignore"):
        if model.results_of(gaps).isna().any(axis=None):
            raise ValueError("a trial row gives no result")
