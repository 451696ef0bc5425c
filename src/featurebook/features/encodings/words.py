"""Give a text its length, and a flag for each word that says something of the target."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import chdtrc

from featurebook.arrays import Floats, Integers, Labels
from featurebook.features.columns import some_rows
from featurebook.features.encodings.levels import levels_in
from featurebook.features.encodings.numbers import NumberRule
from featurebook.features.encodings.prepared import Prepared, flag
from featurebook.features.splits import number_groups
from featurebook.features.target import Target
from featurebook.formulas.compute import FUNCTIONS, Levels
from featurebook.formulas.tree import Column, call

MOST_ROWS = 50_000  # a word that these cannot show to matter is too rare to matter much
FEWEST_WORDS = 1.5  # a text on average; with fewer, the values are names or codes
MIN_TEXTS = 5  # a word in fewer different texts only stands for those texts
MAX_WORDS = 100
FALSE_DISCOVERIES = 0.05  # the share of the flags that may be luck; also how often noise gets any


def prepare_words(column: pd.Series, target: Target, groups: Labels | None) -> list[Prepared]:
    """Nothing, for a column that is not made of words."""
    source, rows = str(column.name), some_rows(len(column), MOST_ROWS)
    levels = levels_in(column.iloc[rows])
    if not len(levels.words) >= FEWEST_WORDS * len(levels.texts) > 0:
        return []
    # Rows of one group, or with one text, are one piece of evidence.
    clusters = levels.codes if groups is None else number_groups(column.to_frame(), groups)[rows]
    lengths = NumberRule.fit(FUNCTIONS["length"](levels))
    length = call("length", Column(source))
    prepared = [lengths.prepared(f"{source}_length", source, length, f"length of {source}")]
    for word in _telling_words(levels, target.take(rows), clusters):
        condition = call("contains", Column(source), word)
        words = f"{source} contains '{word}'"
        opposite = f"{source} does not contain '{word}'"
        prepared.append(flag(f"{source}_has_{word}", source, condition, words, opposite))
    return prepared


def _telling_words(levels: Levels, target: Target, clusters: Integers) -> list[str]:
    """The words whose rows differ from the rest by more than luck explains, clearest first."""
    vocabulary = levels.words.cat.categories
    places = (levels.words.index, levels.words.cat.codes)
    shape = (len(levels.texts), len(vocabulary))
    in_text = sparse.csc_array((np.ones(len(levels.words)), places), shape).sign()
    common = np.flatnonzero(in_text.sum(axis=0) >= MIN_TEXTS)
    rows = np.flatnonzero(levels.codes >= 0)
    if len(common) == 0:
        return []

    in_row = in_text[:, common].tocsr()[levels.codes[rows]]
    outcomes = target.take(rows).observed
    scores = np.max([_chi_squared(in_row, line, clusters[rows]) for line in outcomes], axis=0)

    # Words that always come together have the same score, and one of them is enough.
    ranked = pd.Series(scores, vocabulary[common]).sort_index().drop_duplicates()
    ranked = ranked.sort_values(ascending=False, kind="stable")
    # Benjamini and Hochberg's rule, with every word tried once for each class.
    limits = FALSE_DISCOVERIES * np.arange(1, len(ranked) + 1) / (len(common) * len(outcomes))
    passing = np.flatnonzero(chdtrc(1, ranked.to_numpy()) <= limits)
    return ranked.index[: min(MAX_WORDS, passing.max(initial=-1) + 1)].tolist()


def _chi_squared(in_row: sparse.csr_array, outcome: Floats, clusters: Integers) -> Floats:
    """For each word, the squared sum of its rows' residuals over that sum's variance."""
    residuals = outcome - outcome.mean()
    places = (clusters, np.arange(len(clusters)))
    by_cluster = sparse.csr_array((residuals, places)) @ in_row
    # The clusters' own scatter allows for rows that are alike, and for outliers. But it is near 0
    # for a rare word that happens to miss a rare class, which the second estimate allows for.
    variance = np.maximum(by_cluster.power(2).sum(axis=0), in_row.sum(axis=0) * residuals.var())
    return by_cluster.sum(axis=0) ** 2 / np.where(variance > 0, variance, np.inf)
