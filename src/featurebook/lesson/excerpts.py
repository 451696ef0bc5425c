"""The rows and columns that a lesson works on, when the table has too many."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from featurebook.arrays import Integers
from featurebook.features.roles import curve_columns
from featurebook.features.sampling import encode, sample_rows
from featurebook.parameters import AUTO, Settings
from featurebook.tables.dataset import Dataset

DRAWN_ROWS = 3_000  # more points would only hide each other
STATISTICS_ROWS = 100_000  # enough to get a correlation right to two decimals
STATISTICS_CELLS = 10_000_000  # a wide table gets fewer rows
SHOWN_COLUMNS = 5
FEWEST_ROWS = 12
FEWEST_VALUES = 3  # of a predictor: a parabola has three coefficients
INVISIBLE = "\N{ZERO WIDTH SPACE}"


def fair_sample(dataset: Dataset, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """The class beside the columns. Every row is equally likely, so statistics need no weights."""
    X = dataset.X
    size = min(STATISTICS_ROWS, STATISTICS_CELLS // X.shape[1])
    y = dataset.y
    if len(X) > size:
        rows = np.sort(np.random.default_rng(0).choice(len(X), size, replace=False))
        X = X.iloc[rows]
        y = y.iloc[rows]
    labels = y.cat.rename_categories(_safe_in_a_legend)
    if columns is None:
        return pd.concat([X, labels], axis=1)
    return pd.concat([X[list(dict.fromkeys(columns))], labels], axis=1).dropna()


def _safe_in_a_legend(label: object) -> object:
    """matplotlib leaves out of a legend any name that starts with an underscore."""
    if isinstance(label, str) and label.startswith("_"):
        return INVISIBLE + label
    return label


def stratified_rows(y: pd.Series, seed: int) -> Integers:
    codes, _ = encode(y)
    return sample_rows(codes, DRAWN_ROWS, seed)


def has_roles(dataset: Dataset, settings: Settings) -> bool:
    """Whether the roles are all named, or there are columns to choose them from."""
    return AUTO not in dataset.roles(settings) or len(curve_columns(dataset.X)) >= 2


def enough_for_curves(complete_rows: pd.DataFrame, target: str) -> bool:
    """Whether curves can be compared on these rows, whose first column is the predictor."""
    values = complete_rows.nunique()
    return (
        len(complete_rows) >= FEWEST_ROWS
        and values.iloc[0] >= FEWEST_VALUES
        and values[target] >= 2
        and values.min() >= 2
    )


def columns_to_show(table: pd.DataFrame, target: str, roles: Sequence[str]) -> list[str]:
    """The roles, then the number columns that best part the classes, in the table's order."""
    numbers = table.drop(columns=target).select_dtypes("number")
    class_means = numbers.groupby(table[target]).transform("mean")
    separation = (class_means.std() / numbers.std()).dropna()
    chosen = list(dict.fromkeys(roles))
    # Some lessons use only the rows that are complete in these columns, so most must be.
    fewest_rows = max(FEWEST_ROWS, len(numbers[chosen].dropna()) // 2)
    for name in separation.sort_values(ascending=False, kind="stable").index:
        if len(chosen) == SHOWN_COLUMNS:
            break
        if name not in chosen and _leaves_enough(table, [*chosen, name], target, fewest_rows):
            chosen.append(name)
    return [name for name in numbers.columns if name in chosen]


def _leaves_enough(table: pd.DataFrame, columns: list[str], target: str, fewest_rows: int) -> bool:
    complete_rows = table[[*columns, target]].dropna()
    return len(complete_rows) >= fewest_rows and enough_for_curves(complete_rows, target)
