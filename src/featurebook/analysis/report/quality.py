"""How good the model is, beside guessing, the raw columns and boosting; and each idea's gain."""

from collections.abc import Sequence

from featurebook.analysis.report import figures, terms
from featurebook.analysis.report.blocks import Block, heading, paragraph, table
from featurebook.analysis.report.opening import unsure_gain
from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.comparison import worthwhile
from featurebook.evaluation.contenders import (
    BOOSTING,
    GUESSING,
    LINEAR,
    POLYNOMIAL,
    RAW,
    RECIPES,
    SEARCHED,
    Contender,
)
from featurebook.evaluation.predictions import Predictions
from featurebook.parameters import AUTO
from featurebook.wording import counted, quoted

CLASS_SCORES = (
    "Log loss scores the probabilities: lower is better, and 0 is perfect. Error is how often the "
    "likeliest class is wrong. AUC is 1 for a perfect ranking, and 0.5 for a random one."
)
NUMBER_SCORES = (
    "The mean error is the average miss, in the target's units. RMSE is the same, with large "
    "misses counting extra. R² is the share of the variation that is explained."
)
LOGARITHM = "It predicts the target's logarithm, which suits it better, and converts back."


def section(assessment: Assessment, ideas: Sequence[str]) -> list[Block]:
    is_class = bool(assessment.guessing.classes)
    kind = "logistic" if is_class else "ridge"
    metrics = ("log_loss", "error", "auc") if is_class else ("rmse", "mae", "r2")
    blocks: list[Block] = [
        heading("How good the model is"),
        paragraph(
            f"The model is {kind} regression: it adds up a weight for each feature.",
            LOGARITHM if assessment.scores.logarithm else "",
            "Gradient boosting is the usual rival, accurate but with no formula to read.",
            *_how_scored(assessment),
        ),
        table([score_line(assessment, each, metrics) for each in contenders_to_show(assessment)]),
        paragraph(CLASS_SCORES if is_class else NUMBER_SCORES),
        paragraph(
            _the_search(assessment),
            _boosting(assessment),
            _features_for_boosting(assessment),
            _polynomial(assessment),
        ),
    ]
    if ideas:
        blocks += [heading("Your ideas", 3), *_ideas(assessment, ideas)]
    if not is_class:
        blocks.append(figures.misses(assessment))
    return blocks


def _how_scored(assessment: Assessment) -> list[str]:
    rows, splits = assessment.scores.rows, assessment.scores.splits
    total = len(assessment.dataset.y)
    which = f"all {total:,} usable rows"
    if len(rows) < total:
        which = f"a sample of {len(rows):,} of the {total:,} usable rows"
    sentences = [f"Scores are for held-out rows, over {counted(len(splits), 'split')} of {which}."]
    if rows.times is not None:
        sentences.append(f"Each period of {quoted(rows.times.name)} is predicted from its past.")
    return sentences


def contenders_to_show(assessment: Assessment) -> list[Contender]:
    """The recipe is among them only if it wins, or if its columns were named."""
    contenders = [Contender(RAW, GUESSING), Contender(RAW)]
    roles_were_named = set(assessment.settings.roles) != {AUTO}
    for recipe in RECIPES:
        if roles_were_named or recipe == assessment.recommended:
            contenders.append(Contender(recipe))
    contenders += [Contender(SEARCHED), Contender(RAW, BOOSTING), Contender(SEARCHED, BOOSTING)]
    return [contender for contender in contenders if contender in assessment.predictions]


def score_line(assessment: Assessment, which: Contender, metrics: Sequence[str]) -> dict[str, str]:
    predictions = assessment.predictions[which]
    name = "boosting" if which.model == BOOSTING else "linear model"
    if which.model == GUESSING:
        name = "guessing"
    elif which.features != RAW:
        name += f" with {terms.FEATURES[which.features]}"
    else:
        name += " on the columns and your ideas" if assessment.settings.add else " alone"
    line = {"model": f"{name} (saved)" if which == Contender(assessment.chosen) else name}
    for metric in metrics:
        line[terms.label(metric, predictions)] = terms.score(metric, predictions.score(metric))
    return line


def _evidence(predictions: Predictions, reference: Predictions) -> str:
    """As in "-0.19 ± 0.03, better in 10 of 10 splits"."""
    wins = predictions.against(reference).wins
    change = terms.change(predictions, reference)
    return f"{change}, better in {wins} of {counted(len(predictions.splits), 'split')}"


def _the_search(assessment: Assessment) -> str:
    searched, raw = assessment.of(SEARCHED), assessment.of(RAW)
    comparison = searched.against(raw)
    if comparison.verdict == "no different":
        return "The search found no feature worth adding."
    evidence = f"{terms.loss_name(raw)} {_evidence(searched, raw)}"
    if searched.clearly_beats(raw):
        if not assessment.scores.search.features_:
            return f"Searches of the splits helped ({evidence}), but one of all rows found nothing."
        return f"The searched features clearly help the linear model ({evidence})."
    if comparison.verdict == "better":
        return f"The searched features help too little to be worth their keep ({evidence})."
    if cut := unsure_gain(assessment):
        return (
            f"The searched features lower the loss by {cut}, but that could be luck ({evidence}). "
            "To use them all the same, set `features` to searched."
        )
    return f"The searched features do not clearly help the linear model ({evidence})."


def _boosting(assessment: Assessment) -> str:
    ours, boosting = assessment.saved, assessment.of(RAW, BOOSTING)
    if boosting.clearly_beats(ours):
        standing = "is clearly better than"
    elif ours.clearly_beats(boosting):
        standing = "is clearly worse than"
    else:
        standing = "is not clearly better or worse than"
    return f"Boosting alone {standing} the saved model ({_evidence(boosting, ours)})."


def _features_for_boosting(assessment: Assessment) -> str:
    searched, raw = assessment.of(SEARCHED, BOOSTING), assessment.of(RAW, BOOSTING)
    if searched.against(raw).verdict == "no different":
        return ""
    helps = "help boosting too" if searched.clearly_beats(raw) else "do not clearly help boosting"
    return f"The searched features {helps} ({_evidence(searched, raw)})."


def _polynomial(assessment: Assessment) -> str:
    polynomial = assessment.of(POLYNOMIAL)
    if not polynomial.clearly_beats(assessment.saved):
        return ""
    return (
        "Adding the squares and products of the columns does clearly better than the saved model "
        f"({terms.loss_name(polynomial)} {terms.loss(polynomial)}), but is too long to read, so it "
        "is never saved."
    )


def _ideas(assessment: Assessment, ideas: Sequence[str]) -> list[Block]:
    def gain(idea: str, model: str) -> str:
        with_it, without = assessment.of(RAW, model), assessment.of(RAW, model, idea)
        comparison = with_it.against(without)
        verdict: str = comparison.verdict
        if verdict == "better" and -comparison.change < worthwhile(without.loss, without.unit):
            verdict = "better, but only slightly"
        losses = f"{terms.loss(without)} to {terms.loss(with_it)}"
        return f"{verdict}: {losses} ({terms.change(with_it, without)})"

    def uses(idea: str) -> str:
        found = assessment.scores.search.features_ if assessment.chosen == SEARCHED else []
        return f"{sum(idea in each.inputs for each in found)} of {len(found)}" if found else "–"

    lines = [
        {
            "idea": idea,
            "linear model": gain(idea, LINEAR),
            "boosting": gain(idea, BOOSTING),
            "features built on it": uses(idea),
        }
        for idea in ideas
    ]
    about = (
        f"The {terms.loss_name(assessment.guessing)} without each idea and with it, on the same "
        "splits and with no searched feature. A plain sum or difference cannot help a linear "
        "model, which adds columns up already, but may help boosting and the search. Every other "
        "score in this report includes the ideas."
    )
    return [paragraph(about), table(lines)]
