"""Bring a column from any source to one of three forms: numbers, dates or trimmed text."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featurebook.arrays import Integers

NOTHING = ("", "?", "na", "n/a", "nan", "null", "<na>", "\\n")
SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!")
INFINITIES = ("inf", "-inf", "+inf", "infinity", "-infinity", "∞", "-∞")
MIXED_CASE = {"NaN", "NaT", "-Inf", "+Inf", "-Infinity"}
# Among words, these may be meant: "None" can be a level, and "-" the opposite of "+".
NOTHING_AMONG_NUMBERS = ("none", "nil", "missing", "n.a.", ".", "..", "-", "--", "–", "—")

LARGEST_EXACT = 2**53  # a float cannot hold every whole number past this
SAMPLE_SIZE = 500  # enough cells to see what a column mostly holds
FEWEST_PROOFS = 2  # one odd cell decides nothing
CLEAR_LEAD = 4  # nor does a narrow majority
Choice = TypeVar("Choice")

CASES = (str.lower, str.upper, str.capitalize)
GAPS = {case(w) for w in NOTHING + SPREADSHEET_ERRORS + INFINITIES for case in CASES} | MIXED_CASE
NUMBER_GAPS = GAPS | {case(word) for word in NOTHING_AMONG_NUMBERS for case in CASES}
_ARROW_GAPS = pa.array(sorted(GAPS))


def is_text(column: pd.Series) -> bool:
    return column.dtype.kind == "O"


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def is_date(column: pd.Series) -> bool:
    return column.dtype.kind == "M"


def sample_of(column: pd.Series) -> pd.Series:
    """Filled cells from all parts of a column."""
    filled = column.dropna() if column.hasnans else column
    return filled.iloc[:: max(1, len(filled) // SAMPLE_SIZE)]


def is_whole(column: pd.Series) -> bool:
    """Whether a column of numbers has no fractions, and is small enough to show any."""
    values = column.to_numpy()
    if values.dtype.kind != "f":
        return True
    # Most measurements show a fraction at once, which saves a pass over a large column.
    has_fractions = np.any(values[:SAMPLE_SIZE] % 1 > 0) or np.any(values % 1 > 0)
    return not has_fractions and not np.any(np.abs(values) >= LARGEST_EXACT)


def narrowed(column: pd.Series) -> pd.Series:
    """Integers if a column is of floats and holds nothing else."""
    is_narrower = column.dtype.kind == "f" and not column.hasnans and is_whole(column)
    return column.astype("int64") if is_narrower else column


def cell_text(cell: object) -> str:
    """A value as a person would type it: 7, not 7.0."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < LARGEST_EXACT:
        return str(int(cell))
    return str(cell).strip()


def stored_text(cell: object) -> str:
    """A stored 1.234 is sure to be a fraction, so among text it must not pass for thousands."""
    text = cell_text(cell)
    return text + "0" if isinstance(cell, float) and len(text.partition(".")[2]) == 3 else text


def proven(proofs: Counter[Choice]) -> Choice | None:
    """The choice that enough cells allow alone, if few allow only another."""
    for choice, count in proofs.items():
        if count >= FEWEST_PROOFS and count > CLEAR_LEAD * (proofs.total() - count):
            return choice
    return None


def distinct_text(column: pd.Series) -> tuple[Integers, list[str]]:
    """Each row's position in a list of the column's distinct values, or -1 for a gap."""
    codes, distinct = pd.factorize(column)
    # macOS stores each accent apart from its letter.
    return codes, [unicodedata.normalize("NFC", cell_text(value)) for value in distinct.tolist()]


def count_codes(codes: Integers, size: int) -> Integers:
    """How many rows hold each distinct value."""
    return np.bincount(codes + 1, minlength=size + 1)[1:]


def categorical(codes: Integers, values: Sequence[str | int]) -> pd.Series:
    """The rows' values with sorted categories. Values that are equal become one category."""
    levels = sorted(set(values), key=lambda value: (isinstance(value, str), value))
    position = {level: index for index, level in enumerate(levels)}
    # The last entry is where the code -1 lands, so that a gap stays a gap.
    new_codes = np.array([*(position[value] for value in values), -1], dtype=np.int32)
    return pd.Series(pd.Categorical.from_codes(new_codes[codes], dtype=pd.CategoricalDtype(levels)))


def from_arrow(cells: pa.ChunkedArray) -> pd.Series:
    """Numbers or dates where the cells plainly are such, and otherwise text. Gaps are NaN."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return from_arrow(cells.cast(kind.value_type))
    if pa.types.is_decimal(kind) and kind.scale:  # a whole one may be a code, too long for a float
        return _floats(cells.cast("string"))
    if pa.types.is_floating(kind) or pa.types.is_null(kind):
        return _floats(cells)
    if pa.types.is_duration(kind):
        return cells.to_pandas().dt.total_seconds()
    if pa.types.is_integer(kind):
        return _whole_numbers(cells)
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return cells.to_pandas(date_as_object=False)
    if pa.types.is_boolean(kind):
        return pc.if_else(cells, "True", "False").to_pandas()
    return _text(cells.cast("large_string"))


def _floats(cells: pa.ChunkedArray) -> pd.Series:
    chunks = [chunk.to_numpy(zero_copy_only=False) for chunk in cells.cast("float64").chunks]
    values = np.concatenate([np.empty(0), *chunks])  # the one copy that can be changed
    values[np.isinf(values)] = np.nan
    return pd.Series(values, copy=False)


def _whole_numbers(cells: pa.ChunkedArray) -> pd.Series:
    try:
        return _floats(cells) if cells.null_count else pd.Series(np.asarray(cells.cast("int64")))
    except pa.ArrowInvalid:  # too many digits to hold exactly, as only codes have
        return cells.cast("string").to_pandas()


def _text(cells: pa.ChunkedArray) -> pd.Series:
    if (whole := _plain_whole_numbers(cells)) is None:
        cells = pc.utf8_trim_whitespace(cells)
        if pc.any(is_gap := pc.is_in(cells, _ARROW_GAPS)).as_py():
            cells = pc.if_else(is_gap, None, cells)
        whole = _plain_whole_numbers(cells)
    return cells.to_pandas() if whole is None else _whole_numbers(whole)


def _plain_whole_numbers(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The cells as integers, if that loses nothing that was typed: 007 is not 7."""
    try:
        cells[:SAMPLE_SIZE].cast("int64")  # a cast is slow to fail, so try a few cells first
        whole = cells.cast("int64")
    except pa.ArrowInvalid:
        return None
    padded = pc.and_(pc.starts_with(cells, "0"), pc.not_equal(cells, "0"))
    return None if pc.any(padded).as_py() else whole
