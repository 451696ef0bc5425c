"""Put numbers into words. A verdict needs an effect of some size, not just a small p-value."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any

import pandas as pd

from featurebook.lesson.diagnostics import LEVEL, Gain, gain

WORDS = {
    "raw": "raw columns",
    "recipe_without_predictor": "recipe without the predictor",
    "recipe_with_predictor": "recipe with the predictor",
    "searched": "searched features",
    "logistic": "logistic regression",
    "naive_bayes": "naive Bayes",
    "knn": "5 nearest neighbours",
    "svm": "support-vector machine",
    "balanced_error": "balanced error",
}
MEANINGS = (
    "columns rebuilt as distances from curves fitted to the data",
    "the raw columns, plus a few computed from curves fitted to each class",
)
WORTHWHILE = 0.02  # the least gain in R² that justifies a more complicated curve


def mark(name: object) -> str:
    """Flag a column's name or a label, so that `say` sets it apart."""
    return f"\x02{name}\x03"


def percent(share: float) -> str:
    """Enough digits that a rare error never reads as none, nor a near-perfect fit as perfect."""
    edge = min(abs(share), abs(1 - share))
    if 1e-12 < share < 0.00005:
        return "under 0.01%"
    return f"{share:z.{0 if edge < 1e-12 else 2 if edge < 0.01 else 1}%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def listed(items: Iterable[Any], most: int = 8) -> str:
    words = [str(item) for item in items]
    words = words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def small_number(p: float) -> str:
    return "< 1e-300" if p < 1e-300 else f"{p:.2g}"


def strength(r: float) -> str:
    steps = [(0.999, "all but exact"), (0.7, "strong"), (0.4, "moderate"), (0.2, "weak")]
    return next((word for least, word in steps if abs(r) >= least), "negligible")


def worthwhile(step: Gain) -> bool:
    return step.p < LEVEL and step.after - step.before >= WORTHWHILE


def improvement(step: Gain) -> str:
    if worthwhile(step):
        return "a clear gain" if step.after - step.before >= 0.05 else "a small gain"
    if step.after - step.before < 0.0005:
        return "no visible gain"
    return "a gain too small to matter" if step.p < LEVEL else "no more than chance could add"


def enough_degree(ladder: Mapping[int, Any]) -> int:
    """The lowest degree that no higher one improves on to any purpose."""
    beaten = {
        d for d, higher in combinations(ladder, 2) if worthwhile(gain(ladder[d], ladder[higher]))
    }
    return min(set(ladder) - beaten)


def centred(drift: float, rows: int) -> str:
    """`drift` is the largest slice mean in standard deviations, and `rows` a slice's size."""
    if drift <= 1 / 3:
        return "the residual stays close to zero"
    if drift <= 1 / 2:
        return "the residual wobbles around zero, without straying far"
    if drift <= 3 / rows**0.5:
        return "chance could do that in slices this small"
    return "the residual drifts, so the curve misses part of the shape"


def spread(narrowest: float, widest: float, p: float) -> str:
    """Judge the slices' spreads together with Breusch-Pagan's p-value."""
    if widest <= 1.25 * narrowest:
        return "the spread is practically constant"
    if p < LEVEL:
        return "the spread is not constant, so read this curve's p-values with caution"
    if widest < 2 * narrowest:
        return "the spread is roughly constant"
    return "the spread looks uneven, though the test does not confirm it"


def outcomes(summary: pd.DataFrame, features: str) -> str:
    """How one set of features fared against the raw columns, model by model."""
    models = summary[summary.features == features].groupby("verdict", sort=False).model
    if models.ngroups == 1:
        return f"{next(iter(models.groups))} for every model"
    return "; ".join(f"{verdict} for {listed(WORDS[m] for m in ms)}" for verdict, ms in models)


def advice(summary: pd.DataFrame, metric: str, baseline: float, files: Mapping[str, str]) -> str:
    """Which features to use, and why. `files` says which sets this run has saved, and where."""
    ranked, error = summary.sort_values(metric, kind="stable"), WORDS.get(metric, metric)
    plain = ranked[ranked.features == "raw"].iloc[0]
    useful = ranked[ranked.against_guessing == "better"]
    guessing = f"Always guessing the largest class gives {percent(baseline)} {error}"
    if useful.empty:
        return (
            f"Do not rely on any of these features to predict the class. {guessing}, and no model "
            "does clearly better, with the raw columns or with engineered ones."
        )
    at_best = f"the best model, {WORDS[plain.model]}, has {percent(plain[metric])} {error}"
    keep = f"Keep the raw columns. With them {at_best} on unseen rows, and no engineered features "
    keep += "clearly improve on that."
    if (gains := useful[useful.verdict == "better"]).empty:
        return f"{keep} {guessing}."
    # Among near ties, a set that is already in a file saves the reader a run.
    tied = gains[gains[metric] <= gains[metric].iloc[0] + gains.margin.iloc[0] / 4]
    saved = tied[tied.features.isin(files) & (tied[metric] < plain[metric])]
    best = (saved if len(saved) else gains).iloc[0]
    span = f"from {percent(best[metric] - best.change)} to {percent(best[metric])}"
    cut = f"cuts the {error} of {WORDS[best.model]} on unseen rows {span}"
    if best[metric] >= plain[metric]:
        return f"{keep} A weaker model does gain: using the {WORDS[best.features]} {cut}."
    flag = "--drop-predictor" if "without" in best.features else "--keep-predictor"
    where = f"in {files[best.features]}" if best.features in files else f"rerun with {flag}"
    sure = "only just more" if -best.change < 1.25 * best.margin else "more"
    other = f" With the raw columns {at_best}." * (plain.model != best.model)
    use = f"Use the {WORDS[best.features]} ({where}): {MEANINGS[best.features == 'searched']}."
    return f"{use} That {cut}, {sure} than chance would explain.{other}"
