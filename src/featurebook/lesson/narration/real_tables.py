"""The computed sentences and captions of chapter 8."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from featurebook.arrays import Split
from featurebook.drawing.captions import Caption
from featurebook.evaluation.comparison import Comparison, compare
from featurebook.findings import Finding
from featurebook.lesson.narration.common import LEVEL, class_name
from featurebook.lesson.run import Run
from featurebook.wording import counted, listed, percent, quoted

SHUFFLES = 2_000  # enough to tell a p-value of 1% from one of 2%
LEAST_SHOWN = 0.001  # a smaller change in log loss may not show in the three decimals
STAGES = {
    "numbers": "the numbers",
    "categories": "the categories",
    "logarithms": "the logarithms",
    "ratio": "the ratio",
}


def reason_to_borrow(run: Run) -> str:
    """Why the run's table cannot show the lesson, or nothing if it can."""
    table = run.table()
    X = table.drop(columns=run.target)
    if X.select_dtypes("category").columns.empty and not X.isna().any(axis=None):
        return "This table has no categories or gaps, so the lesson borrows the penguins."
    sample = run.thin(table)
    y = sample[run.target]
    if not any(y.iloc[train].nunique() == y.nunique() for train, _ in run.splits(sample)):
        return "No fold of this table trains on every class, so the lesson borrows the penguins."
    return ""


def broken_scale(counts: pd.DataFrame) -> Caption:
    """`counts` has a row for each species, before and after dropping the incomplete rows."""
    before, after = (counts[name] for name in counts.columns)
    worst = str((after / before).idxmin())
    return Caption(
        "08_penguins_dropped",
        f"Dropping incomplete rows leaves {after[worst]} of {before[worst]} {worst} penguins",
        "An experiment: every mass above 4.5 kg was blanked out.",
        f"The other species keep {after.drop(worst).sum()} of {before.drop(worst).sum()} birds.",
    )


def bills() -> Caption:
    return Caption(
        "08_penguins_ratio",
        "Length and depth each confuse two species; their ratio does not",
        "The density of each species. Humps that overlap are hard to tell apart.",
    )


def dropping(run: Run, mix: pd.DataFrame) -> Finding:
    """`mix` counts each class among the rows that are "complete" and "incomplete"."""
    rows = int(mix.to_numpy().sum())
    incomplete = int(mix.sum(axis="columns").get("incomplete", 0))
    numbers = {"real_tables": {"rows": rows, "incomplete_rows": incomplete}}
    which = counted(rows, "row")
    if rows < len(run.dataset.y):
        which = f"a random {which}"

    if incomplete == 0:
        return Finding([f"There is no gap in {which}, so none would be dropped."], numbers)
    if incomplete == rows:
        return Finding([f"Each of {which} has a gap, so dropping them would leave none."], numbers)
    loss = (
        f"Dropping incomplete rows would lose {incomplete:,} of {which} "
        f"({percent(incomplete / rows)})."
    )
    return Finding([loss, _who_is_lost(mix)], numbers)


def _who_is_lost(mix: pd.DataFrame) -> str:
    # A few incomplete rows are common, and there Pearson's test would see patterns too readily.
    counts = mix.loc[:, mix.any()].to_numpy()
    expected = stats.contingency.expected_freq(counts)
    tables = stats.random_table(counts.sum(axis=1), counts.sum(axis=0))
    shuffled = tables.rvs(SHUFFLES, random_state=0)
    distances = np.sum((shuffled - expected) ** 2 / expected, axis=(1, 2))
    if np.mean(distances >= np.sum((counts - expected) ** 2 / expected)) >= LEVEL:
        return "Their mix of classes differs from that of the rest by no more than chance could."

    shares = mix.div(mix.sum(axis="columns"), axis="index").T
    excess = shares["incomplete"] - shares["complete"]
    most_lost = shares.iloc[int(excess.argmax())]
    return (
        f"They are not a fair sample: {class_name(most_lost.name)} makes up "
        f"{percent(most_lost['incomplete'])} of them, against "
        f"{percent(most_lost['complete'])} of the rest."
    )


def chosen_columns(
    run: Run, X: pd.DataFrame, long_tailed: Sequence[str], pair: Sequence[str]
) -> Finding:
    sentences = []
    rows, columns = run.dataset.X.shape
    if len(X) < rows:
        sentences.append(f"This step uses a random sample of {len(X):,} rows.")
    if X.shape[1] < columns:
        sentences.append(f"There is time for the first {X.shape[1]} of {columns:,} columns.")
    if long_tailed:
        sentences.append(f"The rule takes the logarithm of {listed(map(quoted, long_tailed))}.")
    else:
        sentences.append("No column is both long-tailed and never negative, so none is logged.")
    if pair:
        sentences.append(f"The ratio is {quoted(pair[0])} over {quoted(pair[1])}.")
    else:
        sentences.append("No two positive columns grow together, so there is no ratio.")
    return Finding(sentences)


def stages(losses: pd.DataFrame, splits: Sequence[Split]) -> Caption:
    """`losses` has a row for each split, and a column for guessing and for each stage."""
    first = STAGES[losses.columns[1]]
    if _helpful(losses, splits):
        title = f"Adding {_helpful(losses, splits)} lowers the loss"
    elif _additions(losses, splits):
        title = f"Nothing clearly improves on {first} alone"
    else:
        title = f"Only {first} apply to this table"
    hint = "Each stage keeps the parts to its left. Grey marks a fold, and black the mean."
    return Caption("08_stages", title, hint, stage_scores(losses, splits).text)


def stage_scores(losses: pd.DataFrame, splits: Sequence[Split]) -> Finding:
    means = losses.mean()
    first = losses.columns[1]
    sentences = [
        f"In this quick, untuned trial, the log loss is {means['guessing']:.3f} for guessing and "
        f"{means[first]:.3f} with {STAGES[first]}."
    ]
    for name, step in _additions(losses, splits).items():
        verdict = step.verdict if abs(step.change) >= LEAST_SHOWN else "about the same"
        sentences.append(f"Adding {STAGES[name]} gives {means[name]:.3f} ({verdict}).")
    return Finding(sentences, {"real_tables": {"log_loss": means}})


def finding(run: Run, mix: pd.DataFrame, losses: pd.DataFrame, splits: Sequence[Split]) -> Finding:
    """Nothing for a borrowed table, since the report's opening is about the run's own."""
    if run.borrowed:
        return Finding()
    sentences = []
    if "incomplete" in mix.index:
        share = mix.loc["incomplete"].to_numpy().sum() / mix.to_numpy().sum()
        sentences.append(f"Filling the gaps saves {percent(share)} of the rows.")
    if _helpful(losses, splits):
        first = STAGES[losses.columns[1]]
        sentences.append(f"Beside {first}, {_helpful(losses, splits)} helped in a quick trial.")
    return Finding(sentences)


def _helpful(losses: pd.DataFrame, splits: Sequence[Split]) -> str:
    additions = _additions(losses, splits)
    better = {name: step for name, step in additions.items() if step.verdict == "better"}
    return listed(STAGES[name] for name, step in better.items() if -step.change >= LEAST_SHOWN)


def _additions(losses: pd.DataFrame, splits: Sequence[Split]) -> dict[str, Comparison]:
    """Each stage after the first, against the one before it."""
    test_ratio = float(np.mean([len(test) / len(train) for train, test in splits]))
    return {
        name: compare((losses[name] - losses[before]).to_numpy(), test_ratio)
        for before, name in pairwise(losses.columns[1:])
    }
