"""The computed sentences and captions of chapter 1."""

from itertools import combinations

import numpy as np
import pandas as pd

from featurebook.drawing.captions import Caption
from featurebook.findings import Finding
from featurebook.lesson.narration.common import class_name, excerpt, points_drawn, strength
from featurebook.lesson.plots.mixes import category_mix, class_shares, gap_patterns
from featurebook.lesson.run import Run
from featurebook.tables.dataset import Dataset
from featurebook.tables.notes import target_notes
from featurebook.wording import counted, listed, number, percent, quoted

CLEAR_REVERSAL = 0.2  # a weaker correlation within a class has no direction to speak of
FEWEST_FOR_SHAPE = 8  # rows of a class; the skew of fewer is mostly chance


def about(dataset: Dataset) -> Finding:
    X = dataset.X
    y = dataset.y
    sentences = [
        f"{quoted(dataset.source.name)} has {counted(len(y), 'usable row')} and "
        f"{counted(X.shape[1], 'column')} to learn from. The task is to predict {quoted(y.name)}, "
        f"which has {len(y.cat.categories)} classes."
    ]
    if dataset.target_reason:
        sentences.append(f"We took that column to be the class {dataset.target_reason}.")
    unused = len(dataset.labels) - len(y)
    if unused:
        sentences.append(f"{counted(unused, 'row')} could not be used.")
    if dataset.set_aside:
        sentences.append(f"{counted(len(dataset.set_aside), 'column')} had to be set aside.")
    numbers = {
        "rows": len(dataset.labels),
        "rows_used": len(y),
        "target": y.name,
        "columns": X.columns,
        "set_aside": dataset.set_aside,
        "unused_rows": dataset.unused_rows,
        "classes": y.value_counts(sort=False),
        "notes": dataset.notes,
    }
    return Finding(sentences, {"data": numbers})


def left_out(dataset: Dataset, rows_shown: int) -> Finding:
    """The choices made in reading the table, and any sampling."""
    already_said = target_notes(str(dataset.y.name), dataset.target_reason)
    sentences = [note for note in dataset.notes if note not in already_said]
    if rows_shown < len(dataset.y):
        sentences.append(f"This chapter's statistics come from a random {rows_shown:,} rows.")
    return Finding(sentences)


def balance(counts: pd.Series, copies: int) -> Finding:
    largest = counts.max() / counts.sum()
    sentences = [
        f"Always guessing the largest class is right for {percent(largest)} of these rows."
    ]
    if copies == 0:
        sentences.append("None is a copy of another.")
    elif copies == 1:
        sentences.append("One is a copy of an earlier row.")
    else:
        sentences.append(f"{copies:,} of them are copies of an earlier row.")
    return Finding(sentences, {"exploration": {"rows": counts.sum(), "repeated_rows": copies}})


def _category(run: Run, column: pd.Series, y: pd.Series) -> Caption:
    name = str(column.name)
    shares = class_shares(column, y)
    label = (shares.max() - shares.min()).round(9)[::-1].idxmax()  # of two, the second
    low = shares[label].min()
    high = shares[label].max()
    return Caption(
        f"01_category_{run.shown_categories.index(name) + 1}",
        f"By {quoted(name)}, the share of {class_name(label)} runs from "
        f"{percent(low)} to {percent(high)}",
        "One bar for each value, up to the eight commonest. Unlike bars mark a useful category.",
        f"It is highest for {quoted(shares[label].idxmax())}, and lowest for "
        f"{quoted(shares[label].idxmin())}.",
    )


def _gaps(gaps: pd.DataFrame) -> Caption:
    by_column = gaps.mean()
    return Caption(
        "01_gaps",
        f"Rows with a gap make up {percent(gaps.any(axis=1).mean())} of the table",
        "One bar for each common pattern of gaps. If the bars differ, a gap is itself a clue.",
        f"The gappiest column is {quoted(by_column.idxmax())}, at {percent(by_column.max())}.",
    )


def draw_categories_and_gaps(run: Run) -> None:
    """A figure for each telling category, and one for the gaps, where the table has any."""
    table = run.table()
    y = table[run.target]
    for name in run.shown_categories:
        run.show(_category(run, table[name], y), category_mix(table[name], y))
    gaps = table.isna()
    if gaps.to_numpy().any():
        run.show(_gaps(gaps), gap_patterns(gaps, y))


def penguin_bills() -> Caption:
    return Caption(
        "01_penguin_bills",
        "Longer bills are deeper in each species, and shallower overall",
        "Each species has its own line. The dashed one is fitted to all the birds together.",
    )


def categories_and_gaps(run: Run) -> Finding:
    table = run.table()
    categories = table.drop(columns=run.target).select_dtypes("category").shape[1]
    drawn = len(run.shown_categories)
    sentences = []
    if categories == 0:
        sentences.append("This table has no categories.")
    elif drawn < categories:
        sentences.append(
            f"Of its {counted(categories, 'category', 'categories')}, the figures show the "
            f"{drawn} most closely tied to the class."
        )
    if not table.isna().any(axis=None):
        sentences.append("None of these rows has a gap.")
    return Finding(sentences)


def rows_and_columns(run: Run, table: pd.DataFrame) -> Finding:
    return Finding([*excerpt(run, table), *points_drawn(run, table)])


def densities(table: pd.DataFrame, target: str) -> Caption:
    columns = table.drop(columns=target)
    means = columns.groupby(table[target]).mean()
    apart = (means.max() - means.min()) / columns.std()
    return Caption(
        "01_densities",
        f"For its spread, {quoted(apart.idxmax())} parts the class means furthest",
        "One curve for each class. The less they overlap, the more the column can tell.",
        f"They are {apart.max():.1f} standard deviations apart there, and {apart.min():.1f} in "
        f"{quoted(apart.idxmin())}.",
    )


def quantiles(table: pd.DataFrame, target: str) -> Caption:
    by_class = table.groupby(target)
    skews = by_class.skew()[by_class.size() >= FEWEST_FOR_SHAPE].abs().max().dropna()
    hint = "On the line: a bell curve. Bowed: lopsided. Ends that peel away: unusual tails."
    if skews.empty:
        return Caption("01_qq", "The classes have too few rows to show a shape", hint)
    title = f"Within a class, {quoted(skews.idxmax())} is the most lopsided column"
    return Caption("01_qq", title, hint, f"Its skew reaches {skews.max():.1f} in size.")


def scatter_matrix(table: pd.DataFrame, target: str) -> Caption:
    first, second, _ = _closest_pair(table.drop(columns=target).corr())
    return Caption(
        "01_scatter_matrix",
        f"{quoted(first)} and {quoted(second)} come closest to a straight line",
        "Each panel is one pair of columns. Look for bands, and for colours on different bands.",
    )


def correlations(r: pd.DataFrame) -> Caption:
    first, second, value = _closest_pair(r)
    return Caption(
        "01_correlations",
        f"The closest link is {strength(value)}: r = {value:z.2f}",
        "Red: the columns rise together. Blue: one falls as the other rises.",
        f"It is between {quoted(first)} and {quoted(second)}.",
    )


def _closest_pair(r: pd.DataFrame) -> tuple[str, str, float]:
    values = r.to_numpy()
    pairs = combinations(range(len(r)), 2)
    first, second = max(pairs, key=lambda pair: abs(values[pair]))
    return r.columns[first], r.columns[second], float(values[first, second])


def within_classes(r: pd.DataFrame, within: pd.DataFrame, column: str) -> Finding:
    """Simpson's paradox, where the table shows it. `within` is indexed by class and column."""
    overall = r[column].drop(column)
    by_class = within.xs(column, level=1)
    sentences = []
    reversals = []
    for other, pooled in zip(overall.index, overall, strict=True):
        inside = by_class[other].to_numpy()
        if np.all(-np.sign(pooled) * inside >= CLEAR_REVERSAL):
            reversals.append({"columns": [column, other], "pooled": pooled, "by_class": inside})
            sentences.append(
                f"Over all rows, {quoted(column)} and {quoted(other)} have r = {pooled:z.2f}, "
                f"but within the classes {listed(f'{value:z.2f}' for value in inside)}."
            )
    if reversals:
        sentences.append(
            "A link that reverses inside every group is called Simpson's paradox. It arises "
            "because the groups sit in different places."
        )
    return Finding(sentences, {"exploration": {"reversals": reversals}})


def spreads(deviations: pd.Series) -> Caption:
    ratio = deviations.max() / deviations.min()
    return Caption(
        "01_spreads",
        f"{quoted(deviations.idxmax())} has {number(ratio, 2)} times the spread of "
        f"{quoted(deviations.idxmin())}",
        "All on one axis. The line in a box is the median.",
    )


def finding(r: pd.DataFrame, deviations: pd.Series) -> Finding:
    first, second, value = _closest_pair(r)
    ratio = deviations.max() / deviations.min()
    sentence = (
        f"Among the {len(r)} number columns drawn, the closest link is between {quoted(first)} "
        f"and {quoted(second)} (r = {value:z.2f}, {strength(value)}), and the widest column has "
        f"{number(ratio, 2)} times the spread of the narrowest."
    )
    return Finding([sentence], {"exploration": {"correlations": r, "spreads": deviations}})
