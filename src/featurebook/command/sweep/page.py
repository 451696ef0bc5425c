"""The page that compares a sweep's settings: the answer, the ranking, and every report."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from featurebook.command.jobs import Outcome
from featurebook.command.report.page import Results
from featurebook.command.report.templating import fill
from featurebook.command.sweep.answer import answer, answer_across, loss
from featurebook.command.sweep.chart import chart
from featurebook.command.sweep.groups import Group, make_groups, own_recipe
from featurebook.evaluation.advice import NONE
from featurebook.evaluation.contenders import WORDS
from featurebook.evaluation.ranking import Entry
from featurebook.wording import listed, number, percent

MARGIN_DIGITS = 2


@dataclass(frozen=True)
class RankedRow:
    """A line of a group's ranking, in words."""

    features: str
    where: str
    href: str
    log_loss: str
    change: str
    against_best: str
    against_raw: str


@dataclass(frozen=True)
class Section:
    """One group's part of the page."""

    name: str
    answer: list[str]
    rows: list[RankedRow]


@dataclass(frozen=True)
class SettingRow:
    """A line of the list of reports. A failed setting has a `failure`, and no measures."""

    name: str
    href: str
    failure: str
    measures: Mapping[str, str]


def render_index(outcomes: Sequence[Outcome]) -> str:
    settings = [_setting_row(outcome) for outcome in outcomes]
    hrefs = {setting.name: setting.href for setting in settings}
    groups = make_groups(outcomes)
    sections = [_section(group, hrefs) for group in groups]
    finished: list[Results] = [outcome.results for outcome in outcomes if not outcome.error]
    page = fill(
        "sweep.html",
        tables=listed(dict.fromkeys(results["source"]["name"] for results in finished), most=4),
        across=answer_across(groups) if len(groups) > 1 else [],
        chart=chart(groups),
        sections=sections,
        settings=settings,
        measures=list(dict.fromkeys(name for setting in settings for name in setting.measures)),
    )
    return str(page)


def _section(group: Group, hrefs: Mapping[str, str]) -> Section:
    rows = [_ranked_row(group, entry, hrefs) for entry in group.ranking.entries]
    return Section(group.name, answer(group), rows)


def _ranked_row(group: Group, entry: Entry, hrefs: Mapping[str, str]) -> RankedRow:
    ranking = group.ranking
    best = ranking.entries[0]
    comparison = ranking.against_raw(entry)
    change = loss(comparison.change)
    if 0 < comparison.margin < math.inf:  # one split alone gives no interval
        change += f" ± {number(comparison.margin, MARGIN_DIGITS)}"
    against_raw: str = comparison.verdict
    if entry is ranking.baseline:
        change = ""
        against_raw = "baseline"
    elif against_raw == "better" and not ranking.beats_raw(entry):
        against_raw = "better, but too little to matter"
    return RankedRow(
        features=WORDS[entry.features],
        where=group.where(entry),
        href=hrefs[entry.settings[0]],
        log_loss=loss(entry.log_loss),
        change=change,
        against_best="first" if entry is best else ranking.compare(entry, best).verdict,
        against_raw=against_raw,
    )


def _setting_row(outcome: Outcome) -> SettingRow:
    failure, _, _ = outcome.error.partition(":")  # the cause that follows may hold local paths
    href = f"{quote(outcome.request.out.name)}/report.html"
    return SettingRow(outcome.request.name, href, failure, _measures(outcome))


def _measures(outcome: Outcome) -> dict[str, str]:
    """What a setting's report recommends, how well its curves fit, and its recipe's errors."""
    results: Results = outcome.results
    measures = {}
    if "recommended" in results:
        recommended = results["recommended"]
        measures["recommends"] = "none" if recommended == NONE else WORDS[recommended]
    fit = results.get("regression", {})
    for key, heading in {"r2": "curve: R²", "class_r2": "class curves: R²"}.items():
        if fit.get(key) is not None:
            measures[heading] = percent(fit[key])
    for row in results.get("evaluation", []):
        if row["features"] == own_recipe(outcome):
            measures[f"{WORDS[row['model']]}: error"] = percent(row["error"])
    return measures
