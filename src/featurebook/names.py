"""Look up the names that people type, and keep new names apart from old ones."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from featurebook.errors import InputError

REFUSED_BY_BOOSTERS = re.compile(r'[",:\[\]{}<\r\n]')


def fold(name: object) -> str:
    """A name without the case and surrounding spaces that people do not mean to matter."""
    return str(name).strip().casefold()


def match_name(name: object, choices: Iterable[str], kind: str = "column") -> str:
    """Find `name` whatever its case and surrounding spaces, or suggest the nearest choice."""
    choices = list(choices)
    if name in choices:
        return str(name)
    matches = [choice for choice in choices if fold(choice) == fold(name)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"'{name}' could be any of {matches}. Type the {kind} exactly.")
    if not choices:
        raise InputError(f"There is no {kind} '{name}'.")
    by_folded_name = {fold(choice): choice for choice in choices}
    (nearest,) = get_close_matches(fold(name), by_folded_name, n=1, cutoff=0)
    raise InputError(f"There is no {kind} '{name}'. Did you mean '{by_folded_name[nearest]}'?")


def unique_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Number any name that is already in use: a, a_2, a_3."""
    used = set(taken)
    return [_claim(name, used) for name in names]


def _claim(name: str, used: set[str]) -> str:
    candidate = name
    copy = 1
    while candidate in used:
        copy += 1
        candidate = f"{name}_{copy}"
    used.add(candidate)
    return candidate


def plain_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Names that LightGBM and XGBoost accept, and still tell apart: LightGBM reads a space as _."""
    used = {name.replace(" ", "_") for name in taken}
    plain = []
    for name in names:
        stem = REFUSED_BY_BOOSTERS.sub("_", name)
        apart = _claim(stem.replace(" ", "_"), used)
        plain.append(stem + apart[len(stem) :])
    return plain
