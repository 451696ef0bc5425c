"""The rows and columns that a lesson works on, when the table has too many."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from featurebook.arrays import Integers
from featurebook.features.columns import some_rows
from featurebook.features.encodings import NumberRule
from featurebook.features.sampling import encode, sample_rows
from featurebook.tables.dataset import FEWEST_ROWS, Dataset

DRAWN_ROWS = 3_000  # more points would only hide each other
EXPERIMENT_ROWS = 2_000
TOKEN_ROWS = 5  # of a very rare class: one for each fold, and too few to move an error
FEWEST_TO_TRAIN = 5  # the neighbours need five voters
STATISTICS_ROWS = 100_000  # enough to get a correlation right to two decimals
STATISTICS_CELLS = 10_000_000  # a wide table gets fewer rows
SHOWN_COLUMNS = 5
COLUMNS_TRIED = 20  # for those places, since some may have too many gaps
SHOWN_CATEGORIES = 3
FAR_FROM_ZERO = (
    1_000  # standard deviations: beyond this, a raw quadratic's errors lose their digits
)
FEWEST_VALUES = 3  # of a predictor: a parabola has three coefficients
INVISIBLE = "\N{ZERO WIDTH SPACE}"


def fair_sample(dataset: Dataset, most: int) -> pd.DataFrame:
    """The columns and the class. Every row is equally likely, so statistics need no weights."""
    rows = some_rows(len(dataset.y), min(most, STATISTICS_CELLS // dataset.X.shape[1]))
    labels = dataset.y.iloc[rows].cat.rename_categories(_safe_in_a_legend)
    return pd.concat([dataset.X.iloc[rows], labels], axis=1)


def complete_sample(dataset: Dataset, columns: Sequence[str], most: int) -> pd.DataFrame:
    """Some number columns and the class, without gaps or wild values."""
    names = list(dict.fromkeys(columns))  # one column may have two roles
    table = fair_sample(dataset, STATISTICS_ROWS)[[*names, dataset.y.name]].dropna()
    codes, _ = encode(table[dataset.y.name])
    table = table.iloc[sample_rows(codes, most, seed=0, rare_rows=TOKEN_ROWS)]
    for name in names:
        table[name] = NumberRule.fit(table[name]).tame(table[name].to_numpy())
    return table


def origin(x: pd.Series) -> float:
    """Zero, or a round number near `x` if that is too far from zero for raw powers."""
    if abs(x.mean()) < FAR_FROM_ZERO * x.std():
        return 0.0
    digits = -int(np.floor(np.log10(x.std()))) - 1
    return round(float(x.mean()), digits)


def _safe_in_a_legend(label: object) -> object:
    """matplotlib leaves out of a legend any name that starts with an underscore."""
    if isinstance(label, str) and label.startswith("_"):
        return INVISIBLE + label
    return label


def stratified_rows(y: pd.Series) -> Integers:
    codes, _ = encode(y)
    return sample_rows(codes, DRAWN_ROWS, seed=0)


def enough_for_curves(complete_rows: pd.DataFrame) -> bool:
    """Whether curves can be compared on these rows of the predictor, responses and class."""
    return (
        len(complete_rows) >= FEWEST_ROWS
        and complete_rows.iloc[:, 0].nunique() >= FEWEST_VALUES
        and all(_varies(column) for _, column in complete_rows.items())
    )


def _varies(column: pd.Series) -> bool:
    return bool((column != column.iloc[0]).any())


def can_train(y: pd.Series) -> bool:
    return len(y) >= FEWEST_TO_TRAIN and y.nunique() >= 2


def columns_to_show(table: pd.DataFrame, target: str, roles: Sequence[str]) -> list[str]:
    """The roles, then the number columns that best part the classes, in the table's order."""
    numbers = table.drop(columns=target).select_dtypes("number")
    class_means = numbers.groupby(table[target]).transform("mean")
    separation = (class_means.std() / numbers.std()).dropna()
    chosen = list(dict.fromkeys(roles))
    # Some lessons use only the rows that are complete in these columns, so most must be.
    fewest_rows = max(FEWEST_ROWS, len(numbers[chosen].dropna()) // 2)
    for name in separation.nlargest(COLUMNS_TRIED).index:
        if len(chosen) == SHOWN_COLUMNS:
            break
        if name not in chosen and _leaves_enough(table, [*chosen, name], target, fewest_rows):
            chosen.append(name)
    return [name for name in numbers.columns if name in chosen]


def _leaves_enough(table: pd.DataFrame, columns: list[str], target: str, fewest_rows: int) -> bool:
    complete_rows = table[[*columns, target]].dropna()
    return len(complete_rows) >= fewest_rows and enough_for_curves(complete_rows)


def categories_to_show(table: pd.DataFrame, target: str) -> list[str]:
    """The categories whose link with the class is furthest beyond chance, the strongest first."""
    categories = table.drop(columns=target).select_dtypes("category")
    evidence = {}
    for name in categories.columns:
        counts = pd.crosstab(table[name], table[target])
        if min(counts.shape) >= 2:
            test = stats.chi2_contingency(counts.to_numpy(), correction=False)
            evidence[name] = (test.statistic - test.dof) / np.sqrt(test.dof)
    return sorted(evidence, key=evidence.__getitem__, reverse=True)[:SHOWN_CATEGORIES]
