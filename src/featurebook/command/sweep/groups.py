"""Sort a sweep's settings into groups that can be compared, and name the parts of a group."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from featurebook.command.jobs import Outcome
from featurebook.command.report.page import Results
from featurebook.command.sweep.settings import BETWEEN_TERMS
from featurebook.evaluation.advice import NONE
from featurebook.evaluation.contenders import RAW, RECIPE_WITH, RECIPE_WITHOUT, SEARCHED
from featurebook.evaluation.ranking import Entry, Ranking


@dataclass(frozen=True)
class Group:
    """Settings that were scored on the same rows and splits, and so can be compared in pairs.

    Attributes
    ----------
    name : str
        What sets them apart from the rest of the sweep, such as "seed=1".
    settings : list of str
        Their names.
    ranking : Ranking
        Their features, best first.
    useless : set of str
        The settings whose reports found nothing that beats guessing.
    """

    name: str
    settings: list[str]
    ranking: Ranking
    useless: set[str]

    @property
    def engineered(self) -> list[Entry]:
        return [entry for entry in self.ranking.entries if entry.features != RAW]

    @property
    def winners(self) -> list[Entry]:
        """The entries that beat the raw columns, and guessing too."""
        better = filter(self.ranking.beats_raw, self.engineered)
        return [entry for entry in better if not self.useless.issuperset(entry.settings)]

    @property
    def recipes(self) -> list[Entry]:
        forms = (RECIPE_WITH, RECIPE_WITHOUT)
        return [entry for entry in self.ranking.entries if entry.features in forms]

    def where(self, entry: Entry) -> str:
        """The settings that gave an entry, in few words. Empty if the whole group gave it."""
        return describe(entry.settings, among=self.settings)

    def idle_parameters(self) -> list[str]:
        """The parameters that vary within the group, and yet change none of its scores."""
        scored = defaultdict[str, set[Entry]](set)
        for entry in self.ranking.entries:
            for setting in entry.settings:
                scored[setting].add(entry)

        idle = []
        for position, term in enumerate(split_terms(self.settings[0])):
            otherwise_equal = defaultdict[tuple[str, ...], list[str]](list)
            for setting in self.settings:
                terms = split_terms(setting)
                del terms[position]
                otherwise_equal[tuple(terms)].append(setting)
            pairs = [(first, other) for first, *rest in otherwise_equal.values() for other in rest]
            if pairs and all(scored[first] == scored[other] for first, other in pairs):
                idle.append(term.partition("=")[0])
        return idle


def own_recipe(outcome: Outcome) -> str:
    """The form of the recipe that a setting wrote to its feature file."""
    if outcome.request.settings.drop_predictor:
        return RECIPE_WITHOUT
    return RECIPE_WITH


def make_groups(outcomes: Sequence[Outcome]) -> list[Group]:
    """A setting that failed, or whose notebooks saved no scores, joins no group."""
    by_splits = defaultdict[tuple[str, str], list[Outcome]](list)
    for outcome in outcomes:
        results: Results = outcome.results
        if "split_losses" in results:
            key = results["source"]["sha256"], results["split_losses"]["splits"]
            by_splits[key].append(outcome)

    every_setting = [outcome.request.name for outcome in outcomes]
    groups = []
    for members in by_splits.values():
        settings = [member.request.name for member in members]
        entries = [entry for member in members for entry in _entries(member)]
        first: Results = members[0].results
        ranking = Ranking(entries, first["split_losses"]["test_ratio"])
        useless = {m.request.name for m in members if m.results.get("recommended") == NONE}
        groups.append(Group(describe(settings, among=every_setting), settings, ranking, useless))
    return groups


def _entries(outcome: Outcome) -> list[Entry]:
    """What a setting offers: the raw columns, its two feature files, and what it recommends."""
    results: Results = outcome.results
    offered = {RAW, own_recipe(outcome), SEARCHED, results.get("recommended")}
    return [
        Entry(features, losses, [outcome.request.name])
        for features, losses in results["split_losses"]["log_loss"].items()
        if features in offered
    ]


def describe(settings: Sequence[str], among: Sequence[str]) -> str:
    """Name some settings by the terms that single them out, or failing that by the first."""
    if len(settings) == len(among):
        return ""
    shared = [term for term in _shared_terms(settings) if term not in _shared_terms(among)]
    matching = [setting for setting in among if set(shared) <= set(split_terms(setting))]
    if len(matching) == len(settings):
        return BETWEEN_TERMS.join(shared)
    return f"{settings[0]} and {len(settings) - 1} more"


def split_terms(setting: str) -> list[str]:
    return setting.split(BETWEEN_TERMS)


def _shared_terms(settings: Sequence[str]) -> list[str]:
    first, *others = map(split_terms, settings)
    return [term for term in first if all(term in other for other in others)]
