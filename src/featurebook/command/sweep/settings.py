"""List the settings of a sweep, and name them and their folders."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, product
from pathlib import Path

from featurebook.errors import InputError
from featurebook.names import match_name, unique_names
from featurebook.parameters import PARAMETERS, Settings

MAX_SETTINGS = 200
LONGEST_FOLDER_NAME = 120  # leaves room in a path of 260 characters
BETWEEN_TERMS = ", "  # no value holds a comma, as commas part the values of --vary


def combinations(given: Mapping[str, object], vary: Sequence[str]) -> dict[str, Settings]:
    """The checked parameters of each combination, under a name such as "degree=2, scaler=none"."""
    options: dict[str, dict[str, object]] = {}
    for text in vary:
        typed_name, _, values = text.partition("=")
        name = match_name(typed_name.replace("-", "_"), PARAMETERS, "parameter")
        is_list = isinstance(getattr(Settings, name), tuple)
        if not values or is_list or name in options:
            remedy = "Name each single-valued parameter once, as in --vary degree=1,2,3."
            raise InputError(f"Cannot vary '{text}'. {remedy}")
        options[name] = _values_by_term(name, values)

    count = math.prod(map(len, options.values()))
    if count > MAX_SETTINGS:
        limit = f"A sweep is limited to {MAX_SETTINGS} settings, and this one has {count:,}."
        raise InputError(f"{limit} Vary fewer values.")

    settings = {}
    for terms in product(*options.values()):
        varied = {name: options[name][term] for name, term in zip(options, terms, strict=True)}
        settings[BETWEEN_TERMS.join(terms)] = Settings.from_values({**given, **varied})
    return settings


def _values_by_term(name: str, typed: str) -> dict[str, object]:
    """A parameter's distinct values, each under the words that name it, such as "degree=2"."""
    checked = (PARAMETERS[name].check(name, value.strip()) for value in typed.split(","))
    values = list(dict.fromkeys(checked))
    words = [str(value) for value in values]
    if name == "data":  # a page that is passed on should not show the user's folders
        words = unique_names(Path(path).name for path in words)
    return {f"{name}={word}": value for word, value in zip(words, values, strict=True)}


def describe(settings: Sequence[str], among: Sequence[str]) -> str:
    """Name some settings by the terms that single them out, or failing that by the first."""
    if len(settings) == len(among):
        return ""
    own, every = (Counter(chain(*map(terms_of, names))) for names in (settings, among))
    shared = [term for term in own if own[term] == len(settings) and every[term] < len(among)]
    matching = [setting for setting in among if set(shared) <= set(terms_of(setting))]
    if len(matching) == len(settings):
        return BETWEEN_TERMS.join(shared)
    return f"{settings[0]} and {len(settings) - 1} more"


def terms_of(setting: str) -> list[str]:
    return setting.split(BETWEEN_TERMS)


def folder_name(name: str) -> str:
    return re.sub(r"[^\w.]+", "-", name)[:LONGEST_FOLDER_NAME].strip("-.")
