"""The public tables on which the search is measured, each with its class column.

The search was tuned on the first list. The second was fixed before any of its tables was run:
do not tune on it, and do not drop a table from it.
"""

from public_tables import public_table
from sklearn.model_selection import train_test_split

TUNING = {
    "keel/phoneme": "class",
    "keel/banana": "class",
    "keel/spambase": "class",
    "keel/satimage": "class",
    "keel/vowel": "class",
    "modeldata/mlc_churn": "churn",
    "modeldata/cells": "class",
    "modeldata/credit_data": "Status",
    "modeldata/attrition": "Attrition",
}
UNSEEN = {
    "keel/magic": "class",
    "keel/pima": "class",
    "keel/german": "class",
    "keel/chess": "class",
    "keel/contraceptive": "class",
    "keel/vehicle": "class",
    "keel/segment": "class",
    "keel/penbased": "class",
    "keel/letter": "class",
    "modeldata/hpc_data": "class",
    "modeldata/wa_churn": "churn",
    "modeldata/stackoverflow": "Remote",
    "modeldata/taxi": "tip",
    "islp/OJ": "Purchase",
}
NOT_FEATURES = {"modeldata/cells": ["case"]}  # the authors' own split into training and test rows
MOST_ROWS = 6_000  # so that the peers finish in minutes


def split_table(name, seed=0):
    """Training and test rows, two to one. Repeated rows are dropped, so none is on both sides."""
    table = public_table(name).drop(columns=NOT_FEATURES.get(name, [])).drop_duplicates()
    table = table.sample(min(len(table), MOST_ROWS), random_state=seed)
    y = table.pop((TUNING | UNSEEN)[name]).astype(str)
    words = table.select_dtypes(exclude="number").columns
    X = table.astype(dict.fromkeys(words, "category"))
    return train_test_split(X, y, test_size=1 / 3, stratify=y, random_state=seed)
