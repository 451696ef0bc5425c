"""The generated tables on which speed is measured."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from featurebook.tables.writing import write_table

VOCABULARY = 5_000
WORDS_IN_A_TEXT = 8


def make_table(rows, columns=4, classes=2):
    """Classes that follow different noisy curves, with values to five decimals."""
    random = np.random.default_rng([rows, columns, classes])
    label, values = random.integers(classes, size=rows), random.normal(size=(columns, rows))
    values[0] += label / classes
    values[2] += 0.5 * values[1] ** 2 - values[1]
    values[3] += (3 * label / classes - 1) * values[1] - 0.3 * values[1] ** 2
    return pd.DataFrame({f"x{i}": v.round(5) for i, v in enumerate(values)} | {"class": label})


def make_mixed(table):
    """Add categories of 3, 40 and 2,000 levels, and empty a twentieth of two columns."""
    random = np.random.default_rng(0)
    for levels in (3, 40, 2_000):
        codes = (random.zipf(1.5, len(table)) + table["class"] * (table.x1 > 1)) % levels
        table.insert(0, f"kind_{levels}", "k" + codes.astype(str))
    for name in ("x0", "kind_40"):
        table[name] = table[name].mask(random.random(len(table)) < 0.05)
    return table


def make_worded(table):
    """Add a short text, in which one word goes with the class."""
    random = np.random.default_rng(0)
    words = np.array([f"word{number}" for number in range(VOCABULARY)], dtype=object)
    drawn = random.zipf(1.3, (len(table), WORDS_IN_A_TEXT)) % VOCABULARY
    drawn[(table["class"] == 1) & (random.random(len(table)) < 0.3), 0] = 77
    table.insert(0, "comment", [" ".join(row) for row in words[drawn]])
    return table


def make_coded(table):
    """Add a code with a level for every ten rows, which goes with the class."""
    random = np.random.default_rng(0)
    codes = random.integers(len(table) // 10, size=len(table))
    codes -= (codes % 2 != table["class"]) & (random.random(len(table)) < 0.5) & (codes > 0)
    table.insert(0, "product", "p" + pd.Series(codes).astype(str))
    return table


KINDS = {"numbers": pd.DataFrame, "mixed": make_mixed, "text": make_worded, "code": make_coded}


@cache
def table_file(rows, columns=4, classes=2, kind="numbers", suffix="csv"):
    """Write a table in the current folder, once."""
    path = Path(f"{kind}-{rows}x{columns}x{classes}.{suffix}")
    write_table([KINDS[kind](make_table(rows, columns, classes))], path)
    return path
