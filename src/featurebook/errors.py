"""The error for input that cannot be used, the limits on input, and look-up of names."""

from collections.abc import Iterable
from difflib import get_close_matches

LIMITS = {"rows": 20_000_000, "columns": 2_000, "cells": 500_000_000}
MAX_CLASSES = 50


class InputError(ValueError):
    """A table or parameter cannot be used. The message names the cause and the remedy."""


def check_size(rows: int, columns: int) -> None:
    for (unit, limit), size in zip(LIMITS.items(), (rows, columns, rows * columns), strict=True):
        if size > limit:
            raise InputError(f"the table is past the limit of {limit:,} {unit}. Use a part of it.")


def fold(name: object) -> str:
    return str(name).strip().casefold()


def match_name(name: object, choices: Iterable[str], kind: str = "column") -> str:
    """Find `name` whatever its case and surrounding spaces, or suggest the nearest choice."""
    choices = list(choices)
    if name in choices:
        return str(name)
    matches = [choice for choice in choices if fold(choice) == fold(name)]
    if len(matches) > 1:
        raise InputError(f"'{name}' could be any of {matches}. Type the {kind} exactly.")
    if matches:
        return matches[0]
    folded = {fold(choice): choice for choice in choices}
    nearest = folded[get_close_matches(fold(name), folded, n=1, cutoff=0)[0]]
    raise InputError(f"There is no {kind} '{name}'. Did you mean '{nearest}'?")


def unique_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Number any name that is already in use: a, a_2, a_3."""
    used, result = set(taken), []
    for name in names:
        candidate, copy = name, 1
        while candidate in used:
            copy += 1
            candidate = f"{name}_{copy}"
        used.add(candidate)
        result.append(candidate)
    return result
