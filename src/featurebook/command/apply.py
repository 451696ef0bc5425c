"""`featurebook apply`: give a new table the predictions of a saved model."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from featurebook.analysis.model import ClassOutcome, Model, load
from featurebook.analysis.model.reasons import check_count
from featurebook.arrays import Floats
from featurebook.command.new_file import new_file, refuse_existing
from featurebook.errors import InputError
from featurebook.evaluation import metrics
from featurebook.features.columns import BLOCK_ROWS, blocks, some_rows
from featurebook.features.threads import one_thread
from featurebook.names import unique_names
from featurebook.tables.new_rows import NewRows, read_with_schema
from featurebook.tables.schema import locate_columns
from featurebook.tables.writing import PARQUET_SUFFIXES, write_table
from featurebook.wording import counted, listed, number, percent, quoted

SUFFIXES = (".csv", *PARQUET_SUFFIXES)
BLOCK_CELLS = 2_000_000  # the output is never all in memory
SCORED_ROWS = 200_000  # the scores of this many rows are right to about a thousandth
# These need no threshold.
FROM_PROBABILITIES = {
    "log_loss": "log loss",
    "auc": "AUC",
    "average_precision": "average precision",
}


def apply(run_folder: Path, table: str, out: Path, reasons: int = 0, **overrides: str) -> list[str]:
    """Write the predictions for `table` to a new file, and return the lines to print.

    `overrides` say how the table is written, as for `read_with_schema`.
    """
    refuse_existing(out)
    if out.suffix.lower() not in SUFFIXES:
        raise InputError(f"--out must end in .csv or .parquet, and '{out.name}' does not.")
    check_count(reasons)
    model = load(run_folder)
    with tqdm(desc="Reading", unit=" rows", unit_scale=True, leave=False, disable=None) as bar:
        rows = read_with_schema(table, model.schema, **overrides)
        if len(rows.inputs) == 0:
            raise InputError(f"'{table}' has no rows to predict.")
        bar.reset(total=len(rows.inputs))
        bar.set_description("Predicting")
        kept = _Kept(rows)
        # Between its small products, BLAS's idle threads would spin on the cores that write.
        with new_file(out) as draft, one_thread():
            write_table(_output(model, rows, reasons, kept, bar.update), draft)

    lines = [*rows.notes, *rows.warnings, *_absent_identifiers(model, rows)]
    lines += model.changes(rows.inputs)
    if isinstance(model.outcome, ClassOutcome):
        lines += _class_lines(model.outcome, rows.labels, kept)
    else:
        lines += _number_lines(model.schema.target, rows.labels, pd.concat(kept.results))
    lines += [f"The run warned: {warning}" for warning in model.warnings]
    return [*lines, f"Predictions: {out}"]


class _Kept:
    """What the closing lines need of the output: little of every row, and all of a sample."""

    def __init__(self, rows: NewRows) -> None:
        self.results: list[pd.DataFrame] = []
        self.probabilities: list[Floats] = []
        self.is_scored = np.zeros(len(rows.inputs), dtype=bool)
        if rows.labels is not None:
            labelled = np.flatnonzero(rows.labels.notna())
            self.is_scored[labelled[some_rows(len(labelled), SCORED_ROWS)]] = True

    def add(self, results: pd.DataFrame, block: slice) -> None:
        is_probability = results.columns.str.startswith("probability_")
        self.results.append(results.loc[:, ~is_probability].copy())
        self.probabilities.append(results.loc[:, is_probability].to_numpy()[self.is_scored[block]])


def _output(
    model: Model, rows: NewRows, reasons: int, kept: _Kept, advance: Callable[[int], object]
) -> Iterator[pd.DataFrame]:
    # The results keep their names, whatever the table's own columns are called.
    results = [*model.outcome.names, *(f"reason_{rank + 1}" for rank in range(reasons))]
    identifiers = unique_names(rows.identifiers.columns, taken=results)
    features = unique_names((formula.name for formula in model.formulas), results + identifiers)
    names = [*identifiers, *results, *features]

    for block in blocks(len(rows.inputs), min(BLOCK_ROWS, BLOCK_CELLS // len(names))):
        inputs = rows.inputs.iloc[block]
        values = model.features_of(inputs)
        predicted = model.outcome.results(model.scores(values)).set_axis(inputs.index)
        kept.add(predicted, block)
        why = [model.reasons_of(inputs, reasons, values)] if reasons else []
        parts = [rows.identifiers.iloc[block], predicted, *why, values]
        yield pd.concat(parts, axis="columns").set_axis(names, axis="columns")
        advance(len(values))


def _absent_identifiers(model: Model, rows: NewRows) -> list[str]:
    found = locate_columns(model.schema.identifiers, list(rows.identifiers.columns))
    absent = [quoted(name) for name in model.schema.identifiers if name not in found]
    if not absent:
        return []
    return [f"The table has no {listed(absent)} to identify its rows. They keep their order."]


def _class_lines(outcome: ClassOutcome, labels: pd.Series | None, kept: _Kept) -> list[str]:
    """What was predicted, and how that compares with any classes that the table gives."""
    decisions = pd.concat(kept.results)["prediction"].cat.codes.to_numpy()
    flagged = decisions == outcome.positive_code
    lines = [
        f"Predicted {quoted(outcome.positive)} for {flagged.sum():,} of "
        f"{counted(len(flagged), 'row')}: those where its probability is at least "
        f"{number(outcome.threshold, 3)}."
    ]
    if labels is None:
        return lines
    truth = labels.cat.set_categories(list(outcome.classes)).cat.codes.to_numpy()
    known = truth >= 0
    unknown = labels[~known].dropna()
    if len(unknown):
        lines.append(
            f"The scores leave out {counted(len(unknown), 'row')} of a class that the model does "
            f"not have: {listed(map(quoted, unknown.unique()))}."
        )
    scored = known[kept.is_scored]
    if not scored.any():
        return lines

    wrong = float(np.mean(decisions[known] != truth[known]))
    is_positive = truth == outcome.positive_code
    false_alarms = int(np.sum(flagged & known & ~is_positive))
    lines.append(
        f"On the {counted(int(known.sum()), 'row')} with a class, the error is {percent(wrong)}. "
        f"It catches {np.sum(flagged & is_positive):,} of {np.sum(is_positive):,} in class "
        f"{quoted(outcome.positive)}, with {counted(false_alarms, 'false alarm')}."
    )
    probabilities = np.vstack(kept.probabilities)[scored]
    scores = metrics.score_all(truth[kept.is_scored][scored], probabilities, outcome.positive_code)
    shown = listed(
        f"{label} {scores[name]:.4f}"
        for name, label in FROM_PROBABILITIES.items()
        if not math.isnan(scores[name])
    )
    if len(outcome.classes) > 2 and not math.isnan(scores["auc"]):
        shown += " (the last two are means over the classes)"
    if scored.sum() < known.sum():
        return [*lines, f"On {scored.sum():,} of them, at random: {shown}."]
    return [*lines, f"Their probabilities have {shown}."]


def _number_lines(target: str, labels: pd.Series | None, results: pd.DataFrame) -> list[str]:
    predicted = results["prediction"]
    lines = [
        f"Predicted {quoted(target)} for {counted(len(results), 'row')}: from "
        f"{number(predicted.min())} to {number(predicted.max())}, with a mean of "
        f"{number(predicted.mean())}."
    ]
    if labels is None or not labels.count():
        return lines
    observed, known = labels.dropna(), results[labels.notna()]
    scores = metrics.score_numbers(observed.to_numpy(), known["prediction"].to_numpy())
    r2 = f" R² is {scores['r2']:z.3f}." if observed.nunique() > 1 else ""
    covered = observed.between(known["low"], known["high"]).mean()
    return [
        *lines,
        f"On the {counted(len(observed), 'row')} with a value, the root mean squared error is "
        f"{number(scores['rmse'])}, and the mean absolute error is {number(scores['mae'])}.{r2}",
        f"The range from low to high holds {percent(covered)} of them. It is meant to hold 90%.",
    ]
