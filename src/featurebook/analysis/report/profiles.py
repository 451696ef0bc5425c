"""How the outcome varies with one column, over every usable row of the table."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from featurebook.arrays import Floats, Integers
from featurebook.features.columns import some_rows
from featurebook.features.encodings.dates import MONTHS, WEEKDAYS, is_monthly
from featurebook.features.encodings.prepared import Prepared
from featurebook.features.target import Classes, Target
from featurebook.formulas.compute import compute
from featurebook.formulas.tree import columns_of
from featurebook.wording import number

QUANTILES = (0.05, 0.2, 0.4, 0.6, 0.8, 0.95)  # the outer bands are narrow, where effects often lie
MOST_VALUES = 10  # a column with no more has a band for each
MOST_WORDS = 7
FEWEST_ROWS = 20
EDGE_ROWS = 100_000  # enough to place the bands
EDGE_DIGITS = 12  # an edge is rounded when it is chosen, and is then printed in full
ONE_WAY = 0.25  # steps against the trend may add up to this share of those along it
GAP = "missing"


@dataclass(frozen=True, eq=False)
class Profile:
    """The outcome in each band of a column. Bands with no rows are left out."""

    column: str
    rows: pd.Series  # how many each band has, by its name
    means: pd.DataFrame  # in each band, the share of each class, or the mean of the target
    ordered: bool  # whether the bands run from low values to high, with any gaps last
    overlapping: bool = False  # whether a row may be in several bands, or in none

    def outcome_to_show(self, positive: int) -> int:
        """The positive class of two, or of more the one that varies most from band to band."""
        return positive if self.means.shape[1] == 2 else int(self.spreads().argmax())

    def spreads(self) -> Floats:
        """For each class, or for the target, the sum of squares between the bands."""
        weights = self.rows.to_numpy()
        means = self.means.to_numpy()
        return weights @ (means - np.average(means, axis=0, weights=weights)) ** 2

    def trend(self, outcome: int) -> str:
        """Whether it "rises" or "falls", if either. Each step counts by the rows behind it."""
        known = self.rows.index != GAP
        if not self.ordered or known.sum() < 2:
            return ""
        rows = self.rows[known].to_numpy()
        steps = np.diff(self.means[known].iloc[:, outcome]) * np.sqrt(np.fmin(rows[1:], rows[:-1]))
        up, down = steps.clip(min=0).sum(), -steps.clip(max=0).sum()
        if down < ONE_WAY * up:
            return "rises"
        return "falls" if up < ONE_WAY * down else ""


def profile_of(
    X: pd.DataFrame, name: str, target: Target, prepared: Sequence[Prepared] = ()
) -> Profile:
    """A number by its size, a category by its levels, a date by its most telling part.

    `prepared` supplies a text's words, and the days from one date to another.
    """
    column = X[name]
    own = [each for each in prepared if name in columns_of(each.expression)]
    if column.dtype.kind == "f":
        return _profile(name, *_number_bands(column.to_numpy()), target, ordered=True)
    if column.dtype.kind == "M":
        parts = [_profile(name, *bands, target, ordered=False) for bands in _date_bands(column)]
        for span in (each for each in own if len(columns_of(each.expression)) > 1):
            days = compute([span.expression], X)[:, 0]
            parts.append(_profile(span.words, *_number_bands(days), target, ordered=True))
        # More bands would spread further by luck alone.
        return max(parts, key=lambda part: part.spreads().sum() / max(len(part.rows) - 1, 1))
    flags = [each for each in own if each.kind == "flag"][:MOST_WORDS]
    if column.dtype == "str" and flags:
        return _by_flags(column, target, flags)
    codes, levels = pd.factorize(column, sort=True)
    return _profile(name, codes, [f"‘{level}’" for level in levels], target, ordered=False)


def _profile(
    name: str, codes: Integers, bands: Sequence[str], target: Target, ordered: bool
) -> Profile:
    """`codes` gives each row's band, or -1 for a gap."""
    size = len(bands) + 1
    codes = np.where(codes < 0, len(bands), codes)
    rows = pd.Series(np.bincount(codes, minlength=size), [*bands, GAP])
    if isinstance(target, Classes):
        cells = codes * np.int64(len(target.labels)) + target.codes
        sums = np.bincount(cells, minlength=size * len(target.labels)).reshape(size, -1)
    else:
        sums = np.bincount(codes, target.values, minlength=size)[:, np.newaxis]
    means = pd.DataFrame(sums, rows.index).div(rows.to_numpy(), axis=0)
    filled = rows.to_numpy() > 0
    return Profile(name, rows[filled], means[filled], ordered)


def _by_flags(column: pd.Series, target: Target, flags: Sequence[Prepared]) -> Profile:
    """A row may hold several words, so these bands overlap."""
    name = str(column.name)
    holds = compute([flag.expression for flag in flags], column.to_frame()).T > 0
    bands = [flag.words.removeprefix(name).strip() for flag in flags]
    rest = "none of these" if len(flags) > 1 else flags[0].opposite.removeprefix(name).strip()
    codes, rows = np.nonzero([*holds, ~holds.any(axis=0)])  # a row comes once for each of its bands
    profile = _profile(name, codes, [*bands, rest], target.take(rows), ordered=False)
    return replace(profile, overlapping=True)


def _number_bands(values: Floats) -> tuple[Integers, list[str]]:
    gaps = np.isnan(values)
    known = values[~gaps]
    some = known[some_rows(len(known), EDGE_ROWS)]
    distinct, counts = np.unique(some, return_counts=True)
    if len(distinct) <= MOST_VALUES:
        # Each value starts a band, except that rare ones at the top join the one below.
        enough_above = counts[::-1].cumsum()[::-1] >= FEWEST_ROWS
        if enough_above.all() or enough_above.sum() < 2:
            codes, distinct = pd.factorize(values, sort=True)
            return codes, [_edge(value) for value in distinct]
        edges = distinct[enough_above][1:].tolist()
    else:
        edges = _round_edges(some, distinct)
    codes = np.where(gaps, -1, np.searchsorted(edges, values, side="right"))
    are_whole = bool((known % 1 == 0).all())
    first = _edge(known.min()) if (known[known < edges[0]] == known.min()).all() else ""
    inner = [_between(low, high, are_whole) for low, high in pairwise(edges)]
    return codes, [first or f"under {_edge(edges[0])}", *inner, f"{_edge(edges[-1])} or more"]


def _round_edges(values: Floats, distinct: Floats) -> list[float]:
    """Where each band after the first starts: a round number just past each quantile."""
    places = np.searchsorted(distinct, np.quantile(values, QUANTILES), side="right")
    starts = distinct[np.unique(places.clip(1, len(distinct) - 1))]
    spaces = np.diff([distinct[0], *starts])
    edges = set()
    for start, space in zip(starts, spaces, strict=True):
        digits = -math.floor(math.log10(space))
        edges.add(round(round(float(start), digits), EDGE_DIGITS + digits))
    return sorted(edges)


def _between(low: float, high: float, are_whole: bool) -> str:
    if not are_whole:
        return f"{_edge(low)} to {_edge(high)}"
    return _edge(low) if high - low == 1 else f"{_edge(low)} to {_edge(high - 1)}"


def _edge(value: float) -> str:
    return number(value, EDGE_DIGITS)


def _date_bands(dates: pd.Series) -> Iterator[tuple[Integers, list[str]]]:
    years, distinct = pd.factorize(dates.dt.year, sort=True)
    yield years, [f"in {year:.0f}" for year in distinct]
    parts = [(dates.dt.month - 1, [f"in {month}" for month in MONTHS])]
    if not is_monthly(dates):
        parts.append((dates.dt.day_of_week, [f"on a {day}" for day in WEEKDAYS]))
    parts.append((dates.dt.hour // 3, [f"from {at}:00 to {at + 2}:59" for at in range(0, 24, 3)]))
    for part, bands in parts:
        yield part.fillna(-1).to_numpy(dtype=int), bands
