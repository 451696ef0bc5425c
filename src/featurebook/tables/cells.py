"""Decide whether a column holds numbers, and name the cell that spoils one that should."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from featurebook.errors import InputError
from featurebook.limits import MAX_CLASSES

MISSING = {"", "?", "na", "n/a", "nan", "null", "<na>", "#n/a", "#div/0!", "#value!", "#num!"}
MISSING |= {"#ref!", "#name?", "#null!", "inf", "-inf", "+inf", "infinity", "-infinity", "∞", "-∞"}
NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
# Numbers as people dress them: (1,234.5), 12 %, $3, 4.5-, <0.1, 7 kg. Dates do not match.
LOOKS_NUMERIC = (
    r"[-−–+(<>]?[$€£]?-?[0-9]+([,.' \xa0][0-9]{2,3})*?([,.][0-9]+)?([eE][-−+]?[0-9]+)?"
    r"( ?[-%)$€£]| [a-zA-Z]{1,3})?"
)
DATE = r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4}([ T].*)?"


def clean_column(cells: Any, name: str, is_label: bool, decimal: str, place: Callable) -> pd.Series:
    """Numbers if this Arrow column holds numbers, else trimmed text. `place` locates a row."""
    if pa.types.is_floating(cells.type) or pa.types.is_null(cells.type):
        parts = [chunk.to_numpy(zero_copy_only=False) for chunk in cells.cast("float64").chunks]
        values = np.concatenate([np.empty(0), *parts])
        values[np.isinf(values)] = np.nan
        return pd.Series(values, name=name, copy=False)
    column = cells.to_pandas(date_as_object=False).rename(name)
    if column.dtype.kind != "O":
        return column
    column = column.astype(str) if pa.types.is_nested(cells.type) else column
    codes, distinct = pd.factorize(column)  # each distinct value is examined once
    text = pd.Series(distinct, dtype=object).astype(str).str.strip()
    text = text.mask(text.str.lower().isin(MISSING))
    digits = text.str.replace("−", "-")
    if decimal == ",":  # a point may then separate thousands, so it must not pass
        digits = digits.str.replace(".", " ").str.replace(",", ".")
    stray = text.notna() & ~digits.str.fullmatch(NUMBER)
    numbers = digits.mask(stray).astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    fractions = np.any(numbers[np.isfinite(numbers)] % 1)
    # As labels, 007 is not 7 and 1.10 is not 1.1.
    merged = is_label and fractions and text.nunique() > pd.Series(numbers).nunique()
    as_typed = is_label and (merged or text.str.match("0[0-9]").any()) and len(text) <= MAX_CLASSES
    if not stray.any() and not as_typed:
        if codes.min() >= 0 and not fractions and np.all(abs(numbers) < 2**53):
            return pd.Series(numbers.astype(int)[codes], name=name, copy=False)
        numbers = np.append(np.where(np.isinf(numbers), np.nan, numbers), np.nan)
        return pd.Series(numbers[codes], name=name, copy=False)
    if not is_label:
        counts = np.bincount(codes + 1, minlength=len(text) + 1)[1:]
        word = stray & (~text.str.fullmatch(LOOKS_NUMERIC) | text.str.fullmatch(DATE))
        share = counts[word].sum() / counts[text.notna()].sum()
        # Ticket numbers and grades mix whole numbers with many different words, and are text.
        varied = word.sum() > min(5, (text.notna() & ~word).sum() - 2)
        if share < 0.9 and (fractions or share <= 0.1 or not varied):
            row = int(np.isin(codes, np.flatnonzero(stray)).argmax())
            raise InputError(_stray_message(name, place(row), text[codes[row]]))
    return pd.Series(text.array.take(codes, allow_fill=True), name=column.name)


def _stray_message(name: str, place: str, value: str) -> str:
    remedy = "Correct or empty that cell (delete the line if it is a units row or a second header)"
    if re.fullmatch(LOOKS_NUMERIC, value):
        remedy = "Write numbers as -1234.5: no decimal comma, thousands separator, brackets or unit"
    return (
        f"column '{name}', {place}: '{value}' is not a number. {remedy}, "
        "or name the column in --ignore or --target."
    )
