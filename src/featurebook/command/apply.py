"""`featurebook apply`: give a new table the predictions of a saved model."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from tqdm import tqdm

from featurebook.arrays import Integers
from featurebook.errors import InputError
from featurebook.evaluation.metrics import METRICS, score_all
from featurebook.features.columns import blocks, some_rows
from featurebook.features.model_file import model_path, read_model
from featurebook.features.threads import one_thread
from featurebook.names import unique_names
from featurebook.parameters import AUTO
from featurebook.tables.new_rows import NewRows, read_with_schema
from featurebook.tables.schema import Schema, locate_columns
from featurebook.tables.writing import PARQUET_SUFFIXES, write_table
from featurebook.wording import counted, listed, number, percent, quoted

if TYPE_CHECKING:
    from featurebook.features.model import Model

SUFFIXES = (".csv", *PARQUET_SUFFIXES)
BLOCK_CELLS = 1_000_000  # the output is never all in memory
SCORED_ROWS = 200_000  # the scores of this many rows are right to about a thousandth
FROM_PROBABILITIES = ("log_loss", "auc", "average_precision")  # these need no threshold


def apply(run_folder: Path, table: str, out: Path, sheet: str = AUTO) -> list[str]:
    """Write the predictions for `table` to a new file, and return the lines to print."""
    _check_out(out)
    with tqdm(desc="Reading", unit=" rows", unit_scale=True, leave=False, disable=None) as bar:
        model, rows = _model_and_rows(run_folder, table, sheet)
        count = len(rows.inputs)
        if count == 0:
            raise InputError(f"'{table}' has no rows to predict.")
        bar.reset(total=count)
        bar.set_description("Predicting")

        decisions = np.empty(count, dtype=np.int8)
        # Between its small products, BLAS's idle threads would spin on the cores that write.
        with _new_file(out) as draft, one_thread():
            write_table(_output(model, rows, decisions, bar.update), draft)

    lines = [*rows.notes, *_absent_identifiers(model, rows), *model.changes(rows.inputs)]
    caught = int(np.count_nonzero(decisions == model.positive_code))
    lines.append(
        f"Predicted {quoted(model.positive)} for {caught:,} of {counted(count, 'row')}: those "
        f"where its probability is at least {number(model.threshold, 3)}."
    )
    if rows.labels is not None:
        lines += _scores(model, rows.inputs, rows.labels, decisions)
    return [*lines, f"Predictions: {out}"]


def _check_out(out: Path) -> None:
    if out.exists() or out.is_symlink():
        raise InputError(f"{out} already exists, and is left as it is. Give --out a new name.")
    if out.suffix.lower() not in SUFFIXES:
        raise InputError(f"--out must end in .csv or .parquet, and '{out.name}' does not.")


def _model_and_rows(run_folder: Path, table: str, sheet: str) -> tuple[Model, NewRows]:
    """The model waits for scikit-learn to be imported, so the table is read meanwhile."""
    path = model_path(run_folder)
    saved = read_model(path)

    def build_model() -> Model:
        from featurebook.features.model import from_saved

        return from_saved(saved, path)

    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(build_model)
        try:
            rows = read_with_schema(table, Schema.from_values(saved["schema"]), sheet)
        finally:
            model = loading.result()  # a damaged model is the cause to report, whatever else failed
    return model, rows


@contextmanager
def _new_file(out: Path) -> Iterator[Path]:
    """A draft that becomes `out` once it is whole, unless that name has been taken since."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out.parent, prefix=".featurebook-apply-") as folder:
            draft = Path(folder, out.name)
            yield draft
            out.touch(exist_ok=False)
            draft.replace(out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror or error}.") from error


def _output(
    model: Model, rows: NewRows, decisions: Integers, advance: Callable[[int], object]
) -> Iterator[pd.DataFrame]:
    """The output, a block at a time. It fills in `decisions` as it goes."""
    classes = model.classes_.tolist()
    results = [*(f"probability_{label}" for label in classes), "prediction"]
    # The results keep their names, whatever the table's own columns are called.
    identifiers = unique_names(rows.identifiers.columns, taken=results)
    features = unique_names(model.transformer.get_feature_names_out(), [*results, *identifiers])
    names = [*identifiers, *results, *features]

    for block in blocks(len(decisions), BLOCK_CELLS // len(names)):
        values = model.features_of(rows.inputs.iloc[block])
        probabilities = model.probabilities(values)
        decisions[block] = model.decide(probabilities)
        parts = [
            rows.identifiers.iloc[block],
            pd.DataFrame(probabilities, values.index),
            pd.Series(pd.Categorical.from_codes(decisions[block], classes), values.index),
            values,
        ]
        yield pd.concat(parts, axis="columns").set_axis(names, axis="columns")
        advance(len(values))


def _absent_identifiers(model: Model, rows: NewRows) -> list[str]:
    expected = [column.name for column in model.schema.of_kind("identifier")]
    found = locate_columns(expected, list(rows.identifiers.columns))
    absent = [quoted(name) for name in expected if name not in found]
    if not absent:
        return []
    return [f"The table has no {listed(absent)} to identify its rows. They keep their order."]


def _scores(
    model: Model, inputs: pd.DataFrame, labels: pd.Series, decisions: Integers
) -> list[str]:
    """How the predictions compare with the classes that the table gives."""
    truth = labels.cat.set_categories(model.classes_.tolist()).cat.codes.to_numpy()
    known = truth >= 0
    lines = []
    unknown = labels[~known].dropna()
    if len(unknown):
        lines.append(
            f"The scores leave out {counted(len(unknown), 'row')} of a class that the model does "
            f"not have: {listed(map(quoted, unknown.unique()))}."
        )
    if not known.any():
        return lines

    wrong = float(np.mean(decisions[known] != truth[known]))
    is_positive = truth[known] == model.positive_code
    flagged = decisions[known] == model.positive_code
    false_alarms = int(np.sum(flagged & ~is_positive))
    lines.append(
        f"On the {counted(int(known.sum()), 'row')} with a class, the error is {percent(wrong)}. "
        f"It catches {np.sum(flagged & is_positive):,} of {np.sum(is_positive):,} in class "
        f"{quoted(model.positive)}, with {counted(false_alarms, 'false alarm')}."
    )
    return [*lines, _probability_scores(model, inputs, truth)]


def _probability_scores(model: Model, inputs: pd.DataFrame, truth: Integers) -> str:
    labelled = np.flatnonzero(truth >= 0)
    scored = labelled[some_rows(len(labelled), SCORED_ROWS)]
    block_rows = BLOCK_CELLS // len(model.centres)
    probabilities = [
        model.probabilities(model.features_of(inputs.iloc[scored[block]]))
        for block in blocks(len(scored), block_rows)
    ]
    scores = score_all(truth[scored], np.vstack(probabilities), model.positive_code)
    shown = [
        f"{METRICS[name].label} {scores[name]:.4f}"
        for name in FROM_PROBABILITIES
        if not math.isnan(scores[name])
    ]
    if len(scored) < len(labelled):
        return f"On {len(scored):,} of them, at random: {listed(shown)}."
    return f"Their probabilities have {listed(shown)}."
