"""Rank sets of features that were scored on the same splits, and say which differences are real."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from featurebook.evaluation.comparison import Comparison, compare
from featurebook.evaluation.contenders import RAW

CHANCE_OF_A_FALSE_DIFFERENCE = 0.05  # over all the settings tried for one set of features
ROUNDING = 1e-6  # losses that agree this closely, relative to their size, come from one model


@dataclass(eq=False)
class Entry:
    """A set of features, and the settings under which it scored alike.

    Attributes
    ----------
    features : str
        Its key in `results.json`, such as "raw".
    losses : sequence of float
        The held-out log loss on each split.
    settings : list of str
        The names of the settings that gave these losses.
    """

    features: str
    losses: Sequence[float]
    settings: list[str] = field(default_factory=list)

    @property
    def log_loss(self) -> float:
        return float(np.mean(self.losses))

    def scores_like(self, other: "Entry") -> bool:
        return np.allclose(self.losses, other.losses, rtol=ROUNDING, atol=0)


class Ranking:
    """Sets of features in order of log loss, with paired comparisons between them.

    Among many settings, some would differ by luck alone. So each interval is widened, by
    Bonferroni's rule, for the number of versions of its features that were tried. Settings that
    scored alike count once, so features that no setting changes keep the verdict of their report.

    Parameters
    ----------
    entries : iterable of Entry
        Scores on the very same splits. One at least is for the raw columns.
    test_ratio : float
        The held-out rows of a split, as a multiple of its training rows.

    Attributes
    ----------
    entries : list of Entry
        The distinct entries, best first.
    baseline : Entry
        The best entry for the raw columns.

    Examples
    --------
    >>> raw = Entry("raw", [0.50, 0.52, 0.48, 0.51], ["degree=2"])
    >>> searched = Entry("searched", [0.30, 0.31, 0.29, 0.30], ["degree=2"])
    >>> Ranking([raw, searched], test_ratio=1 / 3).beats_raw(searched)
    True
    """

    def __init__(self, entries: Iterable[Entry], test_ratio: float) -> None:
        distinct = _merge_alike(entries)
        raw = [entry for entry in distinct if entry.features == RAW]
        self.baseline = min(raw, key=lambda entry: entry.log_loss)
        self.entries = sorted(distinct, key=self._place)
        self._versions = Counter(entry.features for entry in distinct)
        self._test_ratio = test_ratio

    def _place(self, entry: Entry) -> tuple[float, bool]:
        """Features that add nothing tie with the raw columns, which go first as the simpler."""
        is_tied = entry.scores_like(self.baseline)
        log_loss = self.baseline.log_loss if is_tied else entry.log_loss
        return log_loss, entry.features != RAW

    def compare(self, entry: Entry, reference: Entry) -> Comparison:
        """The verdict on `entry`, as against `reference`."""
        differences = np.subtract(entry.losses, reference.losses)
        if entry.scores_like(reference):
            differences = np.zeros_like(differences)
        tried = max(self._versions[entry.features], self._versions[reference.features])
        confidence = 1 - CHANCE_OF_A_FALSE_DIFFERENCE / tried
        return compare(differences, self._test_ratio, confidence)

    def against_raw(self, entry: Entry) -> Comparison:
        return self.compare(entry, self.baseline)

    def beats_raw(self, entry: Entry) -> bool:
        """Whether it is better than the raw columns beyond noise, and by enough to matter."""
        return self.against_raw(entry).is_clear_gain(self.baseline.log_loss)

    def level_with(self, leader: Entry, others: Iterable[Entry]) -> list[Entry]:
        """Those of the others that are not clearly worse than the leader."""
        return [other for other in others if self.compare(other, leader).verdict != "worse"]


def _merge_alike(entries: Iterable[Entry]) -> list[Entry]:
    merged: list[Entry] = []
    for entry in entries:
        same_features = (kept for kept in merged if kept.features == entry.features)
        twin = next(filter(entry.scores_like, same_features), None)
        if twin is None:
            merged.append(Entry(entry.features, entry.losses, list(entry.settings)))
        else:
            twin.settings += entry.settings
    return merged
