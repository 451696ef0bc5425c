"""From predictions to action: where to draw the line, some rows with their reasons, and how."""

import shlex
from pathlib import Path

import numpy as np

from featurebook.analysis.fitting import COVERAGE
from featurebook.analysis.model import Model, NumberOutcome
from featurebook.analysis.report import figures, terms
from featurebook.analysis.report.blocks import Block, code, heading, paragraph, table
from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.thresholds import tally, threshold_for
from featurebook.wording import counted, number, percent, quoted

OTHER_COSTS = (1.0, 3.0, 10.0)
EXAMPLE_ROWS = 2_000  # the examples are chosen among this many
EXAMPLES = (0.99, 0.8, 0.1)  # their places in the order of the predictions
REASONS = 2
MOST_ARE_MISSED = (
    "So this line misses most of them. If a miss is worse than that, choose a line from the table, "
    "and run again with its `cost`."
)


def section(assessment: Assessment, model: Model) -> list[Block]:
    if not assessment.works(assessment.saved):
        warning = "This model does not clearly beat guessing, so there is no line worth drawing."
        return [heading("Acting on it"), paragraph(warning)]
    if isinstance(model.outcome, NumberOutcome):
        blocks = _interval(assessment, model.outcome)
    else:
        blocks = _line(assessment)
    return [*blocks, *_examples(assessment, model)]


def _line(assessment: Assessment) -> list[Block]:
    cost = assessment.settings.cost
    positive = terms.positive(assessment)
    counts = tally(assessment.saved, threshold_for(cost))
    positives, others = counts.caught + counts.missed, counts.false_alarms + counts.cleared
    alarms = "one false alarm" if cost == 1 else f"{number(cost)} false alarms"
    lines = [_at_cost(assessment, each) for each in sorted({cost, *OTHER_COSTS})]
    return [
        heading("Where to draw the line"),
        paragraph(
            f"If missing one {positive} is as bad as {alarms}, flag a row when its probability of "
            f"{positive} is {percent(threshold_for(cost))} or more. The saved model does so.",
            f"Among held-out rows, that catches {counts.caught:,} of {positives:,}, with "
            f"{counted(counts.false_alarms, 'false alarm')} among the other {others:,}.",
            MOST_ARE_MISSED if counts.missed > counts.caught else "Set `cost` to move the line.",
            _which_rows(assessment),
        ),
        table(lines),
        figures.tenths(assessment),
    ]


def _at_cost(assessment: Assessment, cost: float) -> dict[str, str]:
    counts = tally(assessment.saved, threshold_for(cost))
    flagged = counts.caught + counts.false_alarms
    return {
        "cost of a miss, in false alarms": number(cost),
        "flag from": percent(threshold_for(cost)),
        "caught": f"{counts.caught:,}",
        "missed": f"{counts.missed:,}",
        "false alarms": f"{counts.false_alarms:,}",
        "flags that are right": percent(counts.caught / flagged) if flagged else "–",
    }


def _which_rows(assessment: Assessment) -> str:
    """Why the counts may not add up to the table's."""
    rows = assessment.scores.rows
    reasons = []
    if len(rows) < len(assessment.dataset.y):
        reasons.append("are for the sample, at the table's own mix of classes")
    if rows.times is not None:
        reasons.append("leave out the first period, which only trains")
    if copies := int(np.count_nonzero(rows.weights == 0)):
        reasons.append(f"leave out {counted(copies, 'exact copy', 'exact copies')} of other rows")
    return f"These counts {', and '.join(reasons)}." if reasons else ""


def _interval(assessment: Assessment, outcome: NumberOutcome) -> list[Block]:
    write = number if outcome.logarithm else terms.signed
    how = "times" if outcome.logarithm else "from"
    span = f"between {write(outcome.low, 3)} and {write(outcome.high, 3)} {how} the prediction"
    return [
        heading("How far off one prediction may be"),
        paragraph(
            f"In about {COVERAGE:.0%} of held-out rows, the true {terms.target(assessment)} lies "
            f"{span}. The saved model gives that range with each prediction."
        ),
    ]


def _examples(assessment: Assessment, model: Model) -> list[Block]:
    dataset = assessment.dataset
    scored = assessment.scores.rows.positions
    places = scored[:: len(scored) // EXAMPLE_ROWS + 1]
    results = model.results_of(dataset.X.take(places))
    is_class = bool(assessment.guessing.classes)
    ranked = results[f"probability_{model.positive}" if is_class else "prediction"].to_numpy()
    order = np.argsort(ranked, kind="stable")
    chosen = order[[round(place * (len(order) - 1)) for place in EXAMPLES]]
    reasons = model.reasons_of(dataset.X.take(places[chosen]), REASONS)
    in_table = np.flatnonzero(dataset.usable)[places[chosen]] + 1

    lines = []
    for place, row, (_, why) in zip(chosen, in_table, reasons.iterrows(), strict=True):
        truth = dataset.y.iloc[places[place]]
        if is_class:
            said = f"{percent(ranked[place])} {terms.positive(assessment)}"
        else:
            result = results.iloc[place]
            said = f"{number(result.prediction)} ({number(result.low)} to {number(result.high)})"
        lines.append(
            {
                "row": f"{row:,}",
                "model says": said,
                "truth": quoted(truth) if is_class else number(truth),
                "main reasons": "; ".join(filter(None, why.dropna())),
            }
        )
    return [paragraph("Three of the rows that the saved model learned from:"), table(lines)]


def use(assessment: Assessment, folder: Path) -> list[Block]:
    run = shlex.quote(str(folder))
    where = "In the folder that holds this report, the" if folder == Path() else "The"
    gives = "its probabilities" if assessment.guessing.classes else "a prediction, its range"
    searched = f"features_searched{assessment.dataset.source.suffix}"
    return [
        heading("How to use it"),
        paragraph(
            f"{where} first command gives each row of a new file {gives} and its reasons. The "
            "others write the same model as one SQL query, and as a Python module."
        ),
        code(
            f"featurebook apply {run} new.csv --out scored.csv --reasons 3",
            f"featurebook export {run} --to sql --dialect postgres --table rows --out model.sql",
            f"featurebook export {run} --to python --out model.py",
        ),
        paragraph(
            f"{searched} has the columns ready for a model of your own, predictions.csv the "
            "held-out predictions, and results.json the scores."
        ),
    ]
