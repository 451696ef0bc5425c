"""Turn a parameter's value into its declared type: flags, YAML and papermill only guess at it.

Each check takes the parameter's name and a value, and returns the value or raises InputError.
"""

import csv
import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import TypeAlias, TypeVar

from featurebook.errors import InputError
from featurebook.names import fold

Value = TypeVar("Value")
Check: TypeAlias = Callable[[str, object], Value]

YES = ("true", "yes", "on", "1")
NO = ("false", "no", "off", "0")


def text(name: str, value: object) -> str:
    """A name may look like a number, and papermill then hands it over as one."""
    if not isinstance(value, str | Real | Path) or not fold(value):
        raise InputError(f"`{name}` must be a name, not {value!r}.")
    return str(value)


def text_or_none(name: str, value: object) -> str:
    """papermill hands over the word None as Python's None."""
    return "none" if value is None else text(name, value)


def row(name: str, value: object) -> str:
    word = fold(value)
    if word not in ("auto", "none") and not re.fullmatch("[1-9][0-9]{0,8}", word):
        raise InputError(f"`{name}` must be a row's number from 1 up, none or auto, not {value!r}.")
    return word


def encoding(name: str, value: object) -> str:
    word = fold(text(name, value))
    with suppress(LookupError, ValueError):
        "".encode("utf-8" if word == "auto" else word)
        return word
    raise InputError(f"`{name}` must be auto or an encoding, such as windows-1250, not {value!r}.")


def texts(name: str, value: object) -> tuple[str, ...]:
    """A list of names, or one text with commas between them."""
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return tuple(text(name, item) for item in value)
    if value in ("", None):
        return ()
    try:
        (items,) = csv.reader([text(name, value)], skipinitialspace=True)
    except csv.Error:
        raise InputError(f"`{name}` must have commas between its names, on one line.") from None
    return tuple(items)


def formulas(name: str, value: object) -> tuple[str, ...]:
    """A list of formulas, or just one. A comma belongs to its formula."""
    if isinstance(value, list | tuple):
        return tuple(text(name, item) for item in value)
    return (text(name, value),) if value != "" else ()


def yes_or_no(name: str, value: object) -> bool:
    if fold(value) not in YES + NO:
        raise InputError(f"`{name}` must be true or false, not {value!r}.")
    return fold(value) in YES


def positive_number(name: str, value: object) -> float:
    with suppress(ValueError):
        if 0 < float(str(value)) < math.inf:
            return float(str(value))
    raise InputError(f"`{name}` must be a number above 0, not {value!r}.")


def whole_number(low: int, high: int) -> Check[int]:
    def check(name: str, value: object) -> int:
        digits = str(value).strip().removesuffix(".0")
        if not digits.isdecimal() or not low <= int(digits) <= high:
            raise InputError(f"`{name}` must be a whole number from {low} to {high}, not {value}.")
        return int(digits)

    return check


def one_of(*choices: str) -> Check[str]:
    def check(name: str, value: object) -> str:
        if fold(value) not in choices:
            raise InputError(f"`{name}` must be one of {', '.join(choices)}, not {value!r}.")
        return fold(value)

    return check
