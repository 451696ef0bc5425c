"""The page that compares a sweep's settings: the answer, cautions, a chart and a table."""

import math
from collections import defaultdict
from collections.abc import Sequence

from featurebook.command.report.page import TEMPLATES
from featurebook.command.requests import REPORT, Request
from featurebook.command.sweep.ranking import Entry, Ranking, rank
from featurebook.command.sweep.settings import describe
from featurebook.parameters import with_flags
from featurebook.wording import listed, number

DIGITS = 3
MOST_DRAWN = 12  # of one group's leading rows, or of each group's best
WORDS = {
    "raw": "raw columns",
    "searched": "searched features",
    "polynomial": "squares and products",
    "recipe_with_predictor": "recipe with the predictor",
    "recipe_without_predictor": "recipe without the predictor",
    "none": "nothing",
    "log loss": "log loss",
    "rmse": "root mean squared error",
}


class Row:
    """An entry in words. `share` and `margin` are its change as a share of the raw loss."""

    def __init__(self, ranking: Ranking, entry: Entry) -> None:
        self.entry = entry
        self.setting = ", ".join(filter(None, [ranking.name, ranking.where(entry)]))
        self.loss = number(entry.loss, DIGITS)
        first = ranking.entries[0]
        self.against_first = "first" if entry is first else ranking.compare(entry, first).verdict

        comparison = ranking.compare(entry, ranking.baseline)
        self.verdict: str = comparison.verdict
        self.change = number(comparison.change, DIGITS)
        if 0 < comparison.margin < math.inf:  # one split alone gives no interval
            self.change += f" ± {number(comparison.margin, DIGITS - 1)}"
        if entry is ranking.baseline:
            self.verdict = "baseline"
            self.change = ""
        elif self.verdict == "better" and not ranking.beats_raw(entry):
            self.verdict = "better, but too little to matter"
        raw_loss = ranking.baseline.loss or math.inf  # no change is a share of a perfect fit
        self.share = comparison.change / raw_loss
        self.margin = comparison.margin / raw_loss


def render_index(requests: Sequence[Request]) -> str:
    finished = [request for request in requests if request.error is None]
    rankings = rank(requests)
    rows = {ranking: [Row(ranking, entry) for entry in ranking.entries] for ranking in rankings}
    rivals = [[row for row in group if row.verdict != "baseline"] for group in rows.values()]
    drawn = (rivals[0] if len(rivals) == 1 else [each[0] for each in rivals if each])[:MOST_DRAWN]
    # No loss falls by more than all of it. A greater rise goes at the edge, to squash no other.
    reach = min(max((abs(row.share) + row.margin for row in drawn), default=0), 1) or 1
    return TEMPLATES.get_template("sweep.html").render(
        tables=listed(dict.fromkeys(each.results["source"]["name"] for each in finished), most=4),
        answers={ranking: " ".join(_answer(ranking)) for ranking in rankings},
        cautions=_cautions(finished),
        rows=rows,
        drawn=drawn,
        place=lambda share: f"{50 + 48 * min(max(share / reach, -1), 1):.1f}%",
        requests=requests,
        links={request.name: f"{request.folder}/{REPORT}" for request in requests},
        words=WORDS,
    )


def _answer(ranking: Ranking) -> list[str]:
    """Which entry has the lowest loss, and whether its lead over the raw columns or any is real."""

    def named(entry: Entry) -> str:
        where = ranking.where(entry)
        return f"the {WORDS[entry.features]}" + (f" ({where})" if where else "")

    def scored(entry: Entry) -> str:
        return f"{number(entry.loss, DIGITS)}, with {named(entry)}"

    if ranking.is_useless:
        return ["No setting's report recommends any features. Read one to see why."]
    first, *others = ranking.entries
    sentences = [f"The lowest {WORDS[ranking.loss_name]} is {scored(first)}."]
    raw = f"the raw columns' {number(ranking.baseline.loss, DIGITS)}"
    if ranking.winner is first:
        level = [named(e) for e in others if ranking.compare(e, first).verdict != "worse"]
        lead = (
            f"but not clearly ahead of {listed(level, 3)}" if level else "and than all the others"
        )
        sentences.append(f"That is clearly better than {raw}, {lead}.")
    elif ranking.winner:
        winner = named(ranking.winner)
        sentences.append(f"That may be luck. The best to beat {raw} clearly is {winner}.")
    else:
        sentences.append(f"No setting clearly beats {raw} by enough to matter.")
    best_varied = next(filter(ranking.where, ranking.entries), first)
    if best_varied is not first:
        sentences.append(f"Of what the settings change, the lowest is {scored(best_varied)}.")
    if idle := ranking.idle_parameters():
        sentences.append(f"Varying {listed(idle)} changes none of these losses.")
    return sentences


def _cautions(requests: Sequence[Request]) -> list[tuple[str, str]]:
    """Each caution once, after the settings that it is about, unless that is all of them."""
    settings = defaultdict[str, list[str]](list)
    for request in requests:
        for caution in request.results.get("cautions", []):
            settings[with_flags(caution["message"])].append(request.name)
    among = [request.name for request in requests]
    return [(describe(names, among), message) for message, names in settings.items()]
