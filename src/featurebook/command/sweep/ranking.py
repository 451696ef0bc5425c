"""Rank the sets of features that a sweep scored, and say which differences are real."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featurebook.command.requests import Request
from featurebook.command.sweep.settings import describe, terms_of
from featurebook.evaluation.comparison import Comparison, compare, worthwhile
from featurebook.evaluation.contenders import NONE, RAW

CHANCE_OF_A_FALSE_DIFFERENCE = 0.05  # over all the settings tried for one set of features
ROUNDING = 1e-6  # losses that agree this closely, relative to their size, come from one model


@dataclass(eq=False)
class Entry:
    """A set of features, such as "raw", and the settings that gave it this loss on each split."""

    features: str
    losses: Sequence[float]
    settings: list[str]

    @property
    def loss(self) -> float:
        return float(np.mean(self.losses))

    def scores_like(self, other: "Entry") -> bool:
        return np.allclose(self.losses, other.losses, rtol=ROUNDING, atol=0)


class Ranking:
    """Every set of features of some settings that share their splits, in order of loss.

    Among many settings, some would differ by luck alone. So each interval is widened, by
    Bonferroni's rule, for the number of versions of its features that were tried. Settings that
    scored alike count once, so features that no setting changes keep the verdict of their report.
    """

    def __init__(self, requests: Sequence[Request], all_settings: Sequence[str]) -> None:
        self._splits = requests[0].results["split_losses"]
        self.settings = [request.name for request in requests]
        self.name = describe(self.settings, all_settings)
        self.loss_name: str = self._splits["loss"]
        self.is_useless = all(request.results["recommended"] == NONE for request in requests)
        entries = _distinct_entries(requests)
        raw = [entry for entry in entries if entry.features == RAW]
        self.baseline = min(raw, key=lambda entry: entry.loss)
        self.entries = sorted(entries, key=self._place)
        self._versions = Counter(entry.features for entry in entries)
        self.winner = None if self.is_useless else next(filter(self.beats_raw, self.entries), None)

    def _place(self, entry: Entry) -> tuple[float, bool]:
        """Features that add nothing tie with the raw columns, which go first as the simpler."""
        loss = self.baseline.loss if entry.scores_like(self.baseline) else entry.loss
        return loss, entry.features != RAW

    def compare(self, entry: Entry, reference: Entry) -> Comparison:
        """The verdict on `entry`, as against `reference`."""
        if entry.scores_like(reference):
            return Comparison("no different", 0.0, 0.0)
        tried = max(self._versions[entry.features], self._versions[reference.features])
        return compare(
            np.subtract(entry.losses, reference.losses),
            self._splits["test_ratio"],
            confidence=1 - CHANCE_OF_A_FALSE_DIFFERENCE / tried,
            large=worthwhile(reference.loss, self._splits["unit"]),
        )

    def beats_raw(self, entry: Entry) -> bool:
        """Whether it is better than the raw columns beyond noise, and by enough to matter."""
        comparison = self.compare(entry, self.baseline)
        return comparison.is_clear_gain(self.baseline.loss, self._splits["unit"])

    def where(self, entry: Entry) -> str:
        """The settings that gave an entry, in few words. Empty if all of them gave it."""
        return describe(entry.settings, among=self.settings)

    def idle_parameters(self) -> list[str]:
        """The parameters that vary among the settings, and yet change none of the losses."""
        idle = []
        for position, term in enumerate(terms_of(self.settings[0])):
            # For each value of the other parameters, the entries of each value of this one.
            scored = defaultdict[str, list[tuple[Entry, ...]]](list)
            for setting in self.settings:
                others = terms_of(setting)
                del others[position]
                scored[repr(others)].append(tuple(e for e in self.entries if setting in e.settings))
            varies = len(scored) < len(self.settings)
            if varies and all(len(set(entries)) == 1 for entries in scored.values()):
                idle.append(term.partition("=")[0])
        return idle


def rank(requests: Sequence[Request]) -> list[Ranking]:
    """A ranking for each set of splits. A setting that failed, or saved no scores, joins none."""
    by_splits = defaultdict[tuple[str, ...], list[Request]](list)
    for request in requests:
        if splits := request.results.get("split_losses"):
            table = request.results["source"]
            by_splits[table["sha256"], table["name"], splits["splits"]].append(request)
    all_settings = [request.name for request in requests]
    return [Ranking(members, all_settings) for members in by_splits.values()]


def _distinct_entries(requests: Sequence[Request]) -> list[Entry]:
    entries: list[Entry] = []
    for request in requests:
        for features, losses in request.results["split_losses"]["features"].items():
            new = Entry(features, losses, [])
            same_features = (entry for entry in entries if entry.features == features)
            entry = next(filter(new.scores_like, same_features), new)
            entry.settings.append(request.name)
            if entry is new:
                entries.append(new)
    return entries
