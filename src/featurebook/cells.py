"""Decide whether a column holds numbers, and name the cell that spoils one that should."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from featurebook.errors import InputError

MISSING = {"", "?", "na", "n/a", "nan", "null", "<na>", "#n/a", "#div/0!", "#value!", "#num!"}
MISSING |= {"#ref!", "#name?", "#null!", "inf", "-inf", "+inf", "infinity", "-infinity", "∞", "-∞"}
NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
# Numbers as people dress them: (1,234.5), 12 %, $3, 4.5-, <0.1, 7 kg. Dates do not match.
LOOKS_NUMERIC = (
    r"[-−–+(<>]?[$€£]?-?[0-9]+([,.' \xa0][0-9]{2,3})*?([,.][0-9]+)?([eE][-−+]?[0-9]+)?"
    r"( ?[-%)$€£]| [a-zA-Z]{1,3})?"
)
DATE = r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4}([ T].*)?"


def clean_column(
    column: pd.Series, is_label: bool, decimal: str, place: Callable[[int], str]
) -> pd.Series:
    """Numbers if the column holds numbers, else trimmed text. `place` says where a row is."""
    if column.dtype.kind == "f":
        return column.mask(infinite) if (infinite := np.isinf(column)).any() else column
    if column.dtype.kind != "O":
        return column
    codes, distinct = pd.factorize(column)  # each distinct value is examined once
    text = pd.Series(distinct, dtype=object).astype(str).str.strip()
    text = text.mask(text.str.lower().isin(MISSING))
    digits = text.str.replace("−", "-")
    if decimal == ",":  # a point may then separate thousands, so it must not pass
        digits = digits.str.replace(".", " ").str.replace(",", ".")
    stray = text.notna() & ~digits.str.fullmatch(NUMBER)
    if not stray.any() and not (is_label and text.str.match("0[0-9]").any()):
        numbers = digits.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
        values = np.append(np.where(np.isinf(numbers), np.nan, numbers), np.nan)[codes]
        whole = codes.min() >= 0 and np.all((numbers == numbers.round()) & (abs(numbers) < 2**53))
        return pd.Series(values.astype(int) if whole else values, name=column.name)
    if not is_label:
        counts = np.bincount(codes + 1, minlength=len(text) + 1)[1:]
        word = stray & (~text.str.fullmatch(LOOKS_NUMERIC) | text.str.fullmatch(DATE))
        share = counts[word].sum() / counts[text.notna()].sum()
        # Ticket numbers and grades mix digits with many different words, and are text.
        codes_or_grades = share > 0.1 and word.sum() > min(5, (text.notna() & ~word).sum() - 2)
        if share < 0.9 and not codes_or_grades:
            row = int(np.isin(codes, np.flatnonzero(stray)).argmax())
            raise InputError(_stray_message(str(column.name), place(row), text[codes[row]]))
    return pd.Series(text.array.take(codes, allow_fill=True), name=column.name)


def _stray_message(name: str, place: str, value: str) -> str:
    remedy = "Correct or empty that cell (delete the line if it is a units row or a second header)"
    if re.fullmatch(LOOKS_NUMERIC, value):
        remedy = "Write numbers as -1234.5: no decimal comma, thousands separator, brackets or unit"
    return (
        f"column '{name}', {place}: '{value}' is not a number. {remedy}, "
        "or name the column in --ignore or --target."
    )
