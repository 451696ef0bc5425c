"""Put each row's largest contributions into words. Arrow joins them, a column at a time."""

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featurebook.analysis.model.drift import values_of
from featurebook.arrays import Floats, Integers
from featurebook.errors import InputError
from featurebook.formulas.tree import Call, Column, Constant

if TYPE_CHECKING:
    from featurebook.analysis.model.model import Model

MOST_REASONS = 20
ROUNDING = 1e-12  # a smaller contribution moved nothing
TELLING_SHARE = 1 / 3  # of a text's contribution: a word that gives this much is named
DIGITS = 6
CHARACTERS = 60  # of a text


def reason_names(count: int) -> list[str]:
    if not 0 <= count <= MOST_REASONS:
        raise InputError(f"`reasons` must be from 0 to {MOST_REASONS}, not {count}.")
    return [f"reason_{rank + 1}" for rank in range(count)]


def reasons_in_words(
    model: "Model", inputs: pd.DataFrame, features: Floats, count: int
) -> pd.DataFrame:
    """As in "calls is 5 (typically 1): points to churn = yes". A row may have fewer."""
    names = reason_names(count)
    codes = model.attribution.codes(features)
    parts = model.attribution.parts(inputs, features, codes)
    chosen = _largest(np.abs(parts.to_numpy(), order="C"), count)
    effects = pa.array(model.outcome.effects(model.schema.target))
    words = _flags_for_words(model)
    sentences = [pa.nulls(1, pa.string())]
    places = np.zeros(chosen.shape, dtype=int)
    for position in np.flatnonzero(np.bincount(chosen[chosen >= 0])):
        name = parts.columns[int(position)]
        ranks, rows = np.divmod(np.flatnonzero(chosen == position), len(inputs))
        places[ranks, rows] = sum(map(len, sentences)) + np.arange(len(rows))
        part = parts[name].to_numpy()[rows]
        fact = _value(values_of(name, inputs).iloc[rows], model.attribution.usual.get(name))
        if flags := list(words[name].values()):
            slopes = model.attribution.slopes[:, flags][codes[rows]]
            shares = slopes * features[:, flags][rows] / part[:, np.newaxis]
            strongest = pa.array(list(words[name])).take(shares.argmax(axis=1))
            fact = pc.if_else(shares.max(axis=1) >= TELLING_SHARE, strongest, fact)
        sentences.append(_joined(f"{name} ", fact, effects.take(2 * codes[rows] + (part > 0))))
    every = pa.concat_arrays(sentences)
    reasons = (pd.array(every.take(line), dtype="str") for line in places)
    return pd.DataFrame(dict(zip(names, reasons, strict=True)), inputs.index)


def _flags_for_words(model: "Model") -> dict[str, dict[str, int]]:
    """For each column, what each of its flags for a word says, and its place in the features."""
    words: dict[str, dict[str, int]] = defaultdict(dict)
    for place, expression in enumerate(model.expressions):
        match expression:
            case Call("contains", (Column(name), Constant(word))):
                words[name][f"contains '{word}'"] = place
    return words


def _largest(sizes: Floats, count: int) -> Integers:
    """A line for each rank, with each row's column, or -1 when it has no more. Spoils `sizes`."""
    chosen = np.empty((count, len(sizes)), dtype=int)
    for line in chosen:
        rows, largest = np.arange(len(sizes)), sizes.argmax(axis=1)
        line[:] = np.where(sizes[rows, largest] > ROUNDING, largest, -1)
        sizes[rows, largest] = 0
    return chosen


def _value(column: pd.Series, typical: float | str | None) -> pa.Array:
    if column.dtype.kind == "M":
        moments = pa.array(column.to_numpy(dtype="datetime64[s]")).cast(pa.string())
        texts = pc.replace_substring(moments, " 00:00:00", "")
    elif column.dtype.kind == "f":
        texts = _numbers(column.to_numpy())
        if isinstance(typical, float):
            (usual,) = _numbers(np.array([typical])).to_pylist()
            texts = _joined(texts, pc.if_else(pc.equal(texts, usual), "", f" (typically {usual})"))
    else:
        whole = pa.chunked_array([pa.array(column)]).cast(pa.string()).combine_chunks()
        start = pc.utf8_slice_codeunits(whole, 0, CHARACTERS)
        texts = pc.if_else(pc.equal(start, whole), whole, _joined(start, "..."))
    return _joined("is ", texts.fill_null("missing"))


def _numbers(values: Floats) -> pa.Array:
    """Rounded to a few significant digits, but never to less than a whole number."""
    with np.errstate(all="ignore"):
        scale = 10 ** np.clip(DIGITS - np.ceil(np.log10(np.abs(values))), 0, 22)
    return pa.array(np.rint(values * scale) / scale + 0.0, from_pandas=True).cast(pa.string())


def _joined(*pieces: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, "")
