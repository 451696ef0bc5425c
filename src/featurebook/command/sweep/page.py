"""The page that compares a sweep's settings: the answer, cautions, a chart and a table."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from featurebook.command.jobs import REPORT, Outcome
from featurebook.command.report.templating import fill
from featurebook.command.sweep.ranking import Entry, Ranking, rank
from featurebook.command.sweep.settings import describe
from featurebook.parameters import with_flags
from featurebook.wording import listed, number

LOSS_DIGITS = 3
MARGIN_DIGITS = 2
MOST_DRAWN = 12
WORDS = {
    "raw": "raw columns",
    "searched": "searched features",
    "polynomial": "squares and products",
    "recipe_with_predictor": "recipe with the predictor",
    "recipe_without_predictor": "recipe without the predictor",
    "none": "nothing",
}
LOSS_WORDS = {"log loss": "log loss", "rmse": "root mean squared error"}


@dataclass(frozen=True)
class Row:
    """An entry in words. `share` and `share_margin` are its change as a share of the raw loss."""

    features: str
    where: str
    href: str
    loss: str
    change: str
    verdict: str
    against_first: str
    share: float
    share_margin: float


@dataclass(frozen=True)
class Group:
    """The page's part for settings that share their splits."""

    name: str
    loss_name: str
    answer: list[str]
    rows: list[Row]


def render_index(outcomes: Sequence[Outcome]) -> str:
    hrefs = {o.request.name: f"{quote(o.request.out.name)}/{REPORT}" for o in outcomes}
    finished = [outcome for outcome in outcomes if not outcome.error]
    rankings = rank(finished)
    groups = [_group(ranking, hrefs) for ranking in rankings]
    page = fill(
        "sweep.html",
        tables=listed(dict.fromkeys(o.results["source"]["name"] for o in finished), most=4),
        groups=groups,
        won=sum(map(_is_won, rankings)),
        cautions=_cautions(finished),
        bars=_bars(groups),
        most_drawn=MOST_DRAWN,
        outcomes=outcomes,
        hrefs=hrefs,
        words=WORDS,
    )
    return str(page)


def _group(ranking: Ranking, hrefs: Mapping[str, str]) -> Group:
    return Group(
        name=describe(ranking.settings, among=list(hrefs)),
        loss_name=LOSS_WORDS[ranking.loss_name],
        answer=_answer(ranking),
        rows=[_row(ranking, entry, hrefs) for entry in ranking.entries],
    )


def _is_won(ranking: Ranking) -> bool:
    return not ranking.is_useless and any(map(ranking.beats_raw, ranking.entries))


def _answer(ranking: Ranking) -> list[str]:
    """Which entry has the lowest loss, and whether its lead over the raw columns or any is real."""
    if ranking.is_useless:
        return ["No setting's report recommends any features. Read one to see why."]
    first, *others = ranking.entries
    lowest = f"The lowest {LOSS_WORDS[ranking.loss_name]} is {number(first.loss, LOSS_DIGITS)}"
    sentences = [f"{lowest}, with {_named(ranking, first)}."]
    raw = f"the raw columns' {number(ranking.baseline.loss, LOSS_DIGITS)}"
    winner = next(filter(ranking.beats_raw, ranking.entries), None)
    if winner is first:
        level = [entry for entry in others if ranking.compare(entry, first).verdict != "worse"]
        rest = listed((_named(ranking, entry) for entry in level), most=3)
        lead = f"but not clearly ahead of {rest}" if level else "and than all the others"
        sentences.append(f"That is clearly better than {raw}, {lead}.")
    elif winner:
        sentences.append(
            f"That may be luck. The best to beat {raw} clearly is {_named(ranking, winner)}."
        )
    else:
        sentences.append(f"No setting clearly beats {raw} by enough to matter.")
    best_varied = next(filter(ranking.where, ranking.entries), first)
    if best_varied is not first:
        loss = number(best_varied.loss, LOSS_DIGITS)
        named = _named(ranking, best_varied)
        sentences.append(f"Of what the settings change, the lowest is {loss}, with {named}.")
    if idle := ranking.idle_parameters():
        sentences.append(f"Varying {listed(idle)} changes none of these losses.")
    return sentences


def _named(ranking: Ranking, entry: Entry) -> str:
    where = ranking.where(entry)
    return f"the {WORDS[entry.features]}" + (f" ({where})" if where else "")


def _row(ranking: Ranking, entry: Entry, hrefs: Mapping[str, str]) -> Row:
    first = ranking.entries[0]
    comparison = ranking.compare(entry, ranking.baseline)
    change = number(comparison.change, LOSS_DIGITS)
    if 0 < comparison.margin < math.inf:  # one split alone gives no interval
        change += f" ± {number(comparison.margin, MARGIN_DIGITS)}"
    verdict: str = comparison.verdict
    if entry is ranking.baseline:
        change = ""
        verdict = "baseline"
    elif verdict == "better" and not ranking.beats_raw(entry):
        verdict = "better, but too little to matter"
    raw_loss = ranking.baseline.loss or math.inf  # no change is a share of a perfect fit
    return Row(
        features=WORDS[entry.features],
        where=ranking.where(entry),
        href=hrefs[entry.settings[0]],
        loss=number(entry.loss, LOSS_DIGITS),
        change=change,
        verdict=verdict,
        against_first="first" if entry is first else ranking.compare(entry, first).verdict,
        share=comparison.change / raw_loss,
        share_margin=comparison.margin / raw_loss,
    )


def _cautions(outcomes: Sequence[Outcome]) -> list[tuple[str, str]]:
    """Each caution once, after the settings that it is about, unless that is all of them."""
    settings = defaultdict[str, list[str]](list)
    for outcome in outcomes:
        for caution in outcome.results.get("cautions", []):
            settings[with_flags(caution["message"])].append(outcome.request.name)
    among = [outcome.request.name for outcome in outcomes]
    return [(describe(names, among), message) for message, names in settings.items()]


def _bars(groups: Sequence[Group]) -> list[dict[str, object]]:
    """One group's leading rows, or each group's best, with places across the chart in percent."""
    drawn = []
    for group in groups:
        rows = [row for row in group.rows if row.verdict != "baseline"]
        drawn += [(group, row) for row in (rows if len(groups) == 1 else rows[:1])]
    drawn = drawn[:MOST_DRAWN]
    # No loss falls by more than all of it. A greater rise goes at the edge, to squash no other.
    reach = min(max((abs(row.share) + row.share_margin for _, row in drawn), default=0), 1) or 1

    def place(share: float) -> str:
        return f"{50 + 48 * min(max(share / reach, -1), 1):.1f}%"

    return [
        {
            "name": ", ".join(filter(None, [group.name, row.where, row.features])),
            "change": f"{row.share:+z,.0%}",
            "verdict": row.verdict,
            "low": place(row.share - row.share_margin),
            "middle": place(row.share),
            "high": place(row.share + row.share_margin),
        }
        for group, row in drawn
    ]
