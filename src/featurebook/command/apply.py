"""`featurebook apply`: give a new table the predictions of a saved model."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from featurebook.analysis.model import ClassOutcome, load
from featurebook.analysis.model.reasons import reason_names, reasons_in_words
from featurebook.command.new_file import new_file, refuse_existing
from featurebook.errors import InputError
from featurebook.evaluation import metrics
from featurebook.features.columns import blocks, some_rows
from featurebook.features.threads import one_thread
from featurebook.formulas.compute import compute
from featurebook.names import plain_names, unique_names
from featurebook.tables.new_rows import read_with_schema
from featurebook.tables.schema import locate_columns
from featurebook.tables.writing import PARQUET_SUFFIXES, write_table
from featurebook.wording import counted, listed, number, percent, quoted

SUFFIXES = (".csv", *PARQUET_SUFFIXES)
BLOCK_CELLS = 2_000_000  # the output is never all in memory
SCORED_ROWS = 200_000  # the scores of this many rows are right to about a thousandth
SCORES = ("log_loss", "auc", "average_precision")  # these need no threshold


def apply(run_folder: Path, table: str, out: Path, reasons: int = 0, **overrides: str) -> list[str]:
    """Write the predictions for `table` to a new file, and return the lines to print.

    `overrides` say how the table is written, as for `read_with_schema`.
    """
    refuse_existing(out)
    if out.suffix.lower() not in SUFFIXES:
        raise InputError(f"--out must end in .csv or .parquet, and '{out.name}' does not.")
    model = load(run_folder)
    results = [*model.outcome.names, *reason_names(reasons)]
    rows = read_with_schema(table, model.schema, **overrides)
    if len(rows.inputs) == 0:
        raise InputError(f"'{table}' has no rows to predict.")
    # The results keep their names, whatever the table's own columns are called.
    identifiers = unique_names(rows.identifiers.columns, taken=results)
    features = plain_names((formula.name for formula in model.formulas), results + identifiers)
    names = [*identifiers, *results, *features]
    # The closing lines need every row's prediction, but the probabilities of only a sample.
    kept, sampled = [], []
    labelled = np.flatnonzero([] if rows.labels is None else rows.labels.notna())
    is_sampled = np.isin(rows.inputs.index, labelled[some_rows(len(labelled), SCORED_ROWS)])

    def output() -> Iterator[pd.DataFrame]:
        pieces = list(blocks(len(rows.inputs), BLOCK_CELLS // len(names)))
        for block in tqdm(pieces, "Predicting", unit=" blocks", leave=False, disable=None):
            inputs = rows.inputs.iloc[block]
            values = compute(model.expressions, inputs)
            predicted = model.results_from(values).set_axis(inputs.index)
            kept.append(predicted.filter(["prediction", "low", "high"]))
            sampled.append(predicted[is_sampled[block]])
            why = [reasons_in_words(model, inputs, values, reasons)] if reasons else []
            given = pd.DataFrame(values, inputs.index, copy=False)
            parts = [rows.identifiers.iloc[block], predicted, *why, given]
            yield pd.concat(parts, axis="columns").set_axis(names, axis="columns")

    # Between its small products, BLAS's idle threads would spin on the cores that write.
    with new_file(out) as draft, one_thread():
        write_table(output(), draft)

    lines = [*rows.notes, *rows.warnings]
    found = locate_columns(model.schema.identifiers, list(rows.identifiers.columns))
    if absent := listed(quoted(name) for name in model.schema.identifiers if name not in found):
        lines.append(f"The table has no {absent} to identify its rows. They keep their order.")
    lines += model.changes(rows.inputs)
    if isinstance(model.outcome, ClassOutcome):
        lines += _class_lines(model.outcome, rows.labels, pd.concat(kept), pd.concat(sampled))
    else:
        lines += _number_lines(model.schema.target, rows.labels, pd.concat(kept))
    lines += [f"The run warned: {warning}" for warning in model.warnings]
    return [*lines, f"Predictions: {out}"]


def _class_lines(
    outcome: ClassOutcome, labels: pd.Series | None, results: pd.DataFrame, sample: pd.DataFrame
) -> list[str]:
    """What was predicted, and how that compares with any classes that the table gives."""
    decisions = results["prediction"].cat.codes.to_numpy()
    positive = outcome.classes.index(outcome.positive)
    flagged = decisions == positive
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
    sample = sample[known[sample.index]]
    if sample.empty:
        return lines

    wrong = float(np.mean(decisions[known] != truth[known]))
    is_positive = truth == positive
    false_alarms = int(np.sum(flagged & known & ~is_positive))
    lines.append(
        f"On the {counted(int(known.sum()), 'row')} with a class, the error is {percent(wrong)}. "
        f"It catches {np.sum(flagged & is_positive):,} of {np.sum(is_positive):,} in class "
        f"{quoted(outcome.positive)}, with {counted(false_alarms, 'false alarm')}."
    )
    scores = metrics.score_all(truth[sample.index], sample.iloc[:, :-1].to_numpy(), positive)
    defined = [name for name in SCORES if not math.isnan(scores[name])]
    shown = listed(f"{metrics.METRICS[name].label} {scores[name]:.4f}" for name in defined)
    if len(outcome.classes) > 2 and "auc" in defined:
        shown += " (the last two are means over the classes)"
    if len(sample) < known.sum():
        return [*lines, f"On {len(sample):,} of them, at random: {shown}."]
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
