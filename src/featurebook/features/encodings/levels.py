"""Give each common level of a category a column of 0s and 1s."""

import numpy as np
import pandas as pd

from featurebook.features.encodings.prepared import Prepared, flag
from featurebook.formulas.compute import Levels
from featurebook.formulas.tree import Column, call

MIN_LEVEL_ROWS = 5  # fewer rows say next to nothing about a level
MAX_LEVELS = 60  # room for a country's regions
FLAGGED_SHARE = 0.95  # of the rows; a thin tail of rare levels, such as slips, makes no code


def levels_in(column: pd.Series) -> Levels:
    """The levels that these rows have, each once. A dtype may list those of held-out rows too."""
    listed = Levels.of(column)
    occurs = np.bincount(listed.codes[listed.codes >= 0], minlength=len(listed.texts)) > 0
    places, texts = pd.factorize(listed.texts.where(occurs))
    # The code of a gap is -1, which looks up the last entry.
    return Levels(np.append(places, -1)[listed.codes], pd.Series(texts))


def rows_of_levels(levels: Levels) -> pd.Series:
    """How many rows each level has, by its text."""
    rows = np.bincount(levels.codes[levels.codes >= 0], minlength=len(levels.texts))
    return pd.Series(rows, index=levels.texts)


def suits_flags(levels: Levels) -> bool:
    """Whether a flag for each common level says nearly all. If not, it is a code or a text."""
    rows = rows_of_levels(levels)
    common = rows[rows >= MIN_LEVEL_ROWS]
    is_covered = len(common) <= MAX_LEVELS and common.sum() >= FLAGGED_SHARE * rows.sum()
    return len(rows) <= MAX_LEVELS or bool(is_covered)


def prepare_levels(source: str, levels: Levels) -> list[Prepared]:
    """A flag for each common level, and one for all the others if there are any."""
    rows = rows_of_levels(levels).sort_index().sort_values(ascending=False, kind="stable")
    if len(rows) == 2:
        # One column says it all. It marks the rarer level, so a gap reads as the commoner.
        commoner, rarer = rows.index
        has_gaps = rows.sum() < len(levels.codes)
        return [_level_flag(source, rarer, otherwise=f"not {rarer}" if has_gaps else commoner)]

    common = sorted(rows.index[rows >= MIN_LEVEL_ROWS][:MAX_LEVELS])
    flags = [_level_flag(source, level, otherwise=f"not {level}") for level in common]
    if len(common) < len(rows):
        flags.append(_other_flag(source, common))
    return flags


def _level_flag(source: str, level: str, otherwise: str) -> Prepared:
    condition = call("==", Column(source), level)
    words = f"{source} is {level}"
    return flag(f"{source}={level}", source, condition, words, f"{source} is {otherwise}")


def _other_flag(source: str, common: list[str]) -> Prepared:
    covered = call("missing", Column(source))
    if common:
        covered = call("or", covered, call("in", Column(source), *common))
    words = f"{source} is a rare level"
    opposite = f"{source} is not a rare level"
    return flag(f"{source}_other", source, call("not", covered), words, opposite)
