"""Set the search's results against each of its targets, and draw the README's figure."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from featurebook.drawing.captions import Caption
from featurebook.drawing.finishing import render
from featurebook.drawing.style import GREY, INK, PALE, colour, use_style

WIDE_GAP = 0.1  # boosting's lead over the raw columns, from which there is a gap to close
NOISE = 2  # standard errors of the difference, over the test rows
FIGURE_LIMIT = 1.5  # times the raw columns' loss: a worse score is drawn at the edge


def loss_table(results):
    """`results` maps each table's name to each method's Score."""
    losses = {
        name: {method: score.loss for method, score in scores.items()}
        for name, scores in results.items()
    }
    return pd.DataFrame(losses).T


def gap_closed(losses):
    """Each method's share of the way from the raw columns to boosting, where that is far."""
    gap = losses.raw - losses.boosting
    return losses.rsub(losses.raw, axis=0).div(gap, axis=0)[gap >= WIDE_GAP * losses.raw]


def met(condition):
    return "met" if condition else "MISSED"


def summary(results):
    """Lines of Markdown, one for each target."""
    losses = loss_table(results)
    yield from _gap_lines(gap_closed(losses))

    worse = [name for name, scores in results.items() if _worse_than_raw(scores)]
    named = f" ({', '.join(worse)})" if worse else ""
    yield (
        f"- Worse than the raw columns by over {NOISE} standard errors on {len(worse)} of "
        f"{len(results)} tables{named}. Target none: {met(not worse)}."
    )
    for rival in losses.columns.intersection(["polynomial", "splines", "OpenFE", "EBM"]):
        both = losses[["FeatureSearch", rival]].dropna()
        if both.empty:
            continue
        ours, theirs = both.mean()
        verdict = "No target." if rival == "EBM" else f"Target lower: {met(ours < theirs)}."
        yield (
            f"- Mean log loss {ours:.3f} against {theirs:.3f} for {rival}, on the {len(both)} "
            f"tables that it finished; lower on {(both.FeatureSearch < both[rival]).sum()}. "
            f"{verdict}"
        )
    for peer in losses.columns.intersection(["OpenFE", "EBM"]):
        yield _speed_line(peer, results)


def _gap_lines(closed):
    if closed.empty:
        return
    ours = closed.FeatureSearch.median()
    yield (
        f"- Boosting leads the raw columns by {WIDE_GAP:.0%} or more on {len(closed)} tables. The "
        f"search closes a median {ours:.1%} of that gap. Target 95%: {met(ours >= 0.95)}."
    )
    for rival in closed.columns.drop(["raw", "FeatureSearch", "boosting"]):
        both = closed[["FeatureSearch", rival]].dropna()
        if len(both):
            ours, theirs = both.median()
            yield f"  - {rival} closes {theirs:.0%} on {len(both)} of them; the search, {ours:.0%}."


def _worse_than_raw(scores):
    change = scores["FeatureSearch"].losses - scores["raw"].losses
    return change.mean() > NOISE * change.std() / np.sqrt(len(change))


def _speed_line(peer, results):
    timed = [scores for scores in results.values() if scores[peer].seconds]
    if not timed:
        return f"- {peer} failed on every table."
    ratios = [scores[peer].seconds / scores["FeatureSearch"].seconds for scores in timed]
    stopped = sum(scores[peer].losses is None for scores in timed)
    return (
        f"- {peer} takes a median {np.median(ratios):.0f} times as long to fit (least "
        f"{min(ratios):.1f}). It was stopped on {stopped} of {len(timed)} tables, which count at "
        f"the limit. Target 10: {met(np.median(ratios) >= 10)}."
    )


def draw(results, path):
    losses = loss_table(results)
    relative = losses.div(losses.raw, axis=0).sort_values("boosting", ascending=False)
    looks = {
        "polynomial": {"marker": "s", "color": PALE},
        "splines": {"marker": "^", "color": PALE},
        "OpenFE": {"marker": "x", "color": colour(3)},
        "EBM": {"marker": "D", "color": colour(1)},
        "boosting": {"marker": "|", "color": INK, "markersize": 13, "markeredgewidth": 2},
        "FeatureSearch": {"marker": "o", "color": colour(0), "markersize": 7},
    }
    use_style()
    figure, ax = plt.subplots(figsize=(7.6, 1 + 0.26 * len(relative)))
    tables = [name.split("/")[1] for name in relative.index]
    for method, look in looks.items():
        ax.plot(relative[method].clip(upper=FIGURE_LIMIT), tables, ls="", label=method, **look)
    ax.axvline(1, color=GREY, ls=":")
    ax.grid(axis="y", color=PALE, alpha=0.3)
    ax.set(xlim=(0, FIGURE_LIMIT + 0.03), xlabel="held-out log loss, over that of the raw columns")
    ax.set_ylim(-0.7, len(tables) - 0.3)
    ax.legend()

    closed = gap_closed(losses).FeatureSearch
    caption = Caption(
        "search_benchmark",
        f"Where boosting leads, the search closes a median {closed.median():.0%} of the gap",
        f"It leads by {WIDE_GAP:.0%} or more on {len(closed)} of these {len(losses)} tables, which "
        f"are outside the tuning set. Further left is better. A score past {FIGURE_LIMIT} is "
        "drawn there, and a peer that did not finish has no mark.",
    )
    path.write_bytes(render(figure, caption))
