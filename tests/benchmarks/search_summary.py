"""Sum up the search's results, and draw the README's figure."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from featurebook.drawing.captions import Caption
from featurebook.drawing.finishing import render
from featurebook.drawing.style import GREY, INK, PALE, colour, use_style

WIDE_GAP = 0.1  # boosting's lead over the raw columns, from which there is a gap to close
NOISE = 2  # standard errors of the difference, over the test rows
FIGURE_LIMIT = 1.5  # times the raw columns' loss: a worse score is drawn at the edge
OURS = "30 features"


def loss_table(results):
    """`results` maps each table's name to each method's Score."""
    losses = {
        name: {method: score.losses.mean() for method, score in scores.items()}
        for name, scores in results.items()
    }
    return pd.DataFrame(losses).T


def gap_closed(losses):
    """Each method's share of the way from the raw columns to boosting, where that is far."""
    gap = losses.raw - losses.boosting
    closed = losses.rsub(losses.raw, axis=0).div(gap, axis=0)[gap >= WIDE_GAP * losses.raw]
    return closed.drop(columns=["raw", "boosting"])


def summary(results, two_classes):
    """Lines of Markdown."""
    closed = gap_closed(loss_table(results))
    yield f"- Median share of the gap closed: {_medians(closed)}."
    if two_classes:
        yield f"- With two classes: {_medians(closed[closed.index.isin(two_classes)])}."
    for ours in ("8 features", OURS):
        worse = [name for name, scores in results.items() if _worse_than_raw(scores, ours)]
        yield f"- With {ours}, clearly worse than raw on: {', '.join(worse) or 'none'}."
    for peer in ("EBM", "OpenFE"):
        timed = [scores for scores in results.values() if peer in scores]
        if timed:
            ratios = [f"{scores[peer].seconds / scores[OURS].seconds:.1f}" for scores in timed]
            yield f"- {peer}'s fit times, over the search's: {', '.join(ratios)}."


def _medians(closed):
    counted = closed.dropna(axis="columns", how="all")
    return "; ".join(
        f"{method} {shares.median():.0%} on {shares.count()} tables"
        for method, shares in counted.items()
    )


def _worse_than_raw(scores, method):
    change = scores[method].losses - scores["raw"].losses
    return change.mean() > NOISE * change.std() / np.sqrt(len(change))


def draw(results, path):
    losses = loss_table(results)
    relative = losses.div(losses.raw, axis=0).sort_values("boosting", ascending=False)
    looks = {
        "splines": {"marker": "^", "color": PALE},
        "RuleFit 8": {"marker": "x", "color": colour(3)},
        "boosting": {"marker": "|", "color": INK, "markersize": 13, "markeredgewidth": 2},
        "8 features": {"marker": "o", "color": colour(0), "markerfacecolor": "none"},
        OURS: {"marker": "o", "color": colour(0)},
    }
    use_style()
    figure, ax = plt.subplots(figsize=(7.6, 1 + 0.26 * len(relative)))
    tables = [name.split("/")[1] for name in relative.index]
    for method, look in looks.items():
        ax.plot(relative[method].clip(upper=FIGURE_LIMIT), tables, ls="", label=method, **look)
    ax.axvline(1, color=GREY, ls=":")
    ax.grid(axis="y", color=PALE, alpha=0.3)
    ax.set(xlim=(0, FIGURE_LIMIT + 0.03), xlabel="held-out loss, over that of the raw columns")
    ax.set_ylim(-0.7, len(tables) - 0.3)
    ax.legend()

    closed = gap_closed(losses)[OURS]
    caption = Caption(
        "search_benchmark",
        f"Where boosting leads, the search closes a median {closed.median():.0%} of the gap",
        f"It leads by {WIDE_GAP:.0%} or more on {len(closed)} of these {len(losses)} tables, none "
        f"of which was tuned on. Further left is better. A score past {FIGURE_LIMIT} is drawn "
        "there.",
    )
    path.write_bytes(render(figure, caption))
