"""Answer a sweep's questions: does anything beat the raw columns, and is the best really best?"""

from collections.abc import Sequence

from featurebook.command.sweep.groups import Group
from featurebook.evaluation.contenders import WORDS
from featurebook.evaluation.ranking import Entry
from featurebook.wording import listed, number

LOSS_DIGITS = 3
AGAINST_RAW = {
    "better": "clearly better than the raw columns",
    "worse": "clearly worse than the raw columns",
    "too close to call": "within the noise of the raw columns",
    "no different": "the same as the raw columns",
}


def loss(value: float) -> str:
    return number(value, LOSS_DIGITS)


def answer(group: Group) -> list[str]:
    """A few short paragraphs on settings that share their splits."""
    if not group.engineered:
        return ["Only the raw columns were scored, so there is nothing to rank."]
    if group.useless.issuperset(group.settings):
        return ["No setting clearly beats guessing, so do not rely on any of these features."]
    if group.winners:
        leader = group.winners[0]
        lead = _lead(group, leader, group.engineered, "engineered set")
        paragraphs = [f"{_beats_raw(group, leader)} {lead}"]
    else:
        leader = group.engineered[0]
        paragraphs = [_nothing_beats_raw(group, leader)]

    recipes = group.recipes
    if len(recipes) > 1 and recipes[0] is not leader:
        lead = _lead(group, recipes[0], recipes, "recipe")
        paragraphs.append(f"{_best_recipe(group, recipes[0])} {lead}")

    idle = group.idle_parameters()
    if idle:
        paragraphs.append(f"Varying {listed(idle)} does not change these log losses.")
    return paragraphs


def answer_across(groups: Sequence[Group]) -> list[str]:
    """What can be said of settings that do not share their splits."""
    won = sum(bool(group.winners) for group in groups)
    return [
        f"Engineered features clearly beat the raw columns in {won} of {len(groups)} groups.",
        "The groups were scored on different tables, rows or splits, so their scores cannot be "
        "paired, and no group is ranked above another. Each has its own baseline.",
    ]


def _named(group: Group, entry: Entry) -> str:
    where = group.where(entry)
    if where:
        return f"the {WORDS[entry.features]} ({where})"
    if len(group.settings) > 1:
        return f"the {WORDS[entry.features]} (the same in every setting)"
    return f"the {WORDS[entry.features]}"


def _beats_raw(group: Group, leader: Entry) -> str:
    return (
        f"Use {_named(group, leader)}: log loss falls from "
        f"{loss(group.ranking.baseline.log_loss)} with the raw columns to {loss(leader.log_loss)}, "
        "which is more than noise would explain."
    )


def _nothing_beats_raw(group: Group, closest: Entry) -> str:
    verdict = group.ranking.against_raw(closest).verdict
    standing = "a gain too small to matter" if verdict == "better" else AGAINST_RAW[verdict]
    return (
        "No setting clearly beats the raw columns by enough to matter. Their log loss is "
        f"{loss(group.ranking.baseline.log_loss)}. The best of the rest is "
        f"{loss(closest.log_loss)}, for {_named(group, closest)}: {standing}."
    )


def _best_recipe(group: Group, recipe: Entry) -> str:
    verdict = group.ranking.against_raw(recipe).verdict
    return (
        f"Of the recipes, the best is {_named(group, recipe)}, at {loss(recipe.log_loss)}: "
        f"{AGAINST_RAW[verdict]}."
    )


def _lead(group: Group, leader: Entry, field: Sequence[Entry], noun: str) -> str:
    """Whether the leader is really better than the rest of its field."""
    others = [entry for entry in field if entry is not leader]
    if not others:
        return ""
    level = group.ranking.level_with(leader, others)
    rest = f"other {noun}" if len(others) == 1 else f"{len(others)} other {noun}s"
    if not level:
        return f"That is clearly ahead of the {rest}."
    if len(level) == len(others):
        return f"That is not clearly ahead of the {rest}."
    return (
        f"That is clearly ahead of {len(others) - len(level)} of the {rest}, but not of them all."
    )
