"""Put each row's largest contributions into words. Arrow joins them, a column at a time."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featurebook.arrays import Floats, Integers
from featurebook.errors import InputError

MOST_REASONS = 20
ROUNDING = 1e-12  # a smaller contribution moved nothing
DIGITS = 6
CHARACTERS = 60  # of a text


def check_count(count: int) -> None:
    if not 0 <= count <= MOST_REASONS:
        raise InputError(f"`reasons` must be from 0 to {MOST_REASONS}, not {count}.")


def reasons_in_words(
    parts: pd.DataFrame,
    inputs: pd.DataFrame,
    typical: Mapping[str, float | str | None],
    effects: Sequence[tuple[str, str]],
    codes: Integers,
    count: int,
) -> pd.DataFrame:
    """As in "calls is 5 (typically 1): points to churn = yes". A row may have fewer than `count`.

    `effects` has the words for a fall and a rise in each score, and `codes` each row's score.
    """
    check_count(count)
    chosen = _largest(np.abs(parts.to_numpy(), order="C"), count)
    endings = pa.array([words for pair in effects for words in pair])
    sentences = [pa.nulls(1, pa.string())]
    places = np.zeros(chosen.shape, dtype=int)
    for position, name in enumerate(parts.columns):
        ranks, rows = np.divmod(np.flatnonzero(chosen == position), len(parts))
        if len(rows):
            places[ranks, rows] = sum(map(len, sentences)) + np.arange(len(rows))
            rises = parts[name].to_numpy()[rows] > 0
            values = _values(inputs[name].iloc[rows], typical.get(name))
            ending = endings.take(2 * codes[rows] + rises)
            sentences.append(_joined(f"{name} is ", values, ": ", ending))
    every = pa.concat_arrays(sentences)
    reasons = {
        f"reason_{rank}": pd.array(every.take(line), dtype="str")
        for rank, line in enumerate(places, start=1)
    }
    return pd.DataFrame(reasons, index=parts.index)


def _largest(sizes: Floats, count: int) -> Integers:
    """A line for each rank, with each row's column, or -1 when it has no more. Spoils `sizes`."""
    rows = np.arange(len(sizes))
    chosen = np.empty((count, len(sizes)), dtype=np.int32)
    for line in chosen:
        largest = sizes.argmax(axis=1)
        line[:] = np.where(sizes[rows, largest] > ROUNDING, largest, -1)
        sizes[rows, largest] = 0
    return chosen


def _values(column: pd.Series, typical: float | str | None) -> pa.Array:
    if column.dtype.kind == "M":
        moments = pa.array(column.to_numpy(dtype="datetime64[s]")).cast(pa.string())
        texts = pc.replace_substring(moments, " 00:00:00", "")
    elif column.dtype.kind == "f":
        texts = _numbers(column.to_numpy())
        if isinstance(typical, float):
            (usual,) = _numbers(np.array([typical])).to_pylist()
            texts = pc.if_else(
                pc.equal(texts, usual), texts, _joined(texts, f" (typically {usual})")
            )
    else:
        whole = pa.chunked_array([pa.array(column)]).cast(pa.string()).combine_chunks()
        start = pc.utf8_slice_codeunits(whole, 0, CHARACTERS)
        texts = pc.if_else(pc.equal(start, whole), whole, _joined(start, "..."))
    return texts.fill_null("missing")


def _numbers(values: Floats) -> pa.Array:
    """Rounded to a few significant digits, but never to less than a whole number."""
    with np.errstate(all="ignore"):
        scale = 10 ** np.clip(DIGITS - np.ceil(np.log10(np.abs(values))), 0, 22)
    return pa.array(np.rint(values * scale) / scale + 0.0, from_pandas=True).cast(pa.string())


def _joined(*pieces: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, "")
