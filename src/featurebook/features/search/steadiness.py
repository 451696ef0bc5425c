"""Drop features until a slight change in one column does the whole model little harm.

`Pool.is_steady` looks at each feature alone. Two features that pass it may still be near copies,
which the model then weighs against each other, and their difference is fragile.
"""

from featurebook.features.columns import some_rows
from featurebook.features.search.judge import Judge
from featurebook.features.search.pool import NUDGE
from featurebook.features.search.rows import Rows

MOST_HARM = 0.02  # of the raw columns' loss, beyond what the same nudge costs them
CHECKED_ROWS = 1_000  # enough, since each row is compared with itself


def steadied(judge: Judge, raw: Judge) -> Judge:
    """`raw` is a judge of the same rows with no features."""
    rows = judge.rows.take(some_rows(len(judge.rows), CHECKED_ROWS))
    while True:
        column = _fragile_column(judge, raw, rows)
        if column is None:
            return judge
        latest = [feature for feature in judge.features if column in feature.columns][-1]
        others = [feature for feature in judge.features if feature != latest]
        judge = Judge.fit(judge.rows, judge.inputs, others, start=judge)


def _fragile_column(judge: Judge, raw: Judge, rows: Rows) -> int | None:
    loss = judge.losses(rows).mean()
    raw_loss = raw.losses(rows).mean()
    used = {column for feature in judge.features for column in feature.columns}
    for column in sorted(used - judge.rows.flags):
        nudged = rows.scaled(column, NUDGE)
        harm = judge.losses(nudged).mean() - loss
        if harm <= MOST_HARM * raw_loss:
            continue
        raw_harm = max(0, raw.losses(nudged).mean() - raw_loss)
        if harm - raw_harm > MOST_HARM * raw_loss:
            return column
    return None
