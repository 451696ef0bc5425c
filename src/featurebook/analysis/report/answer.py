"""The answer in three sentences: what matters, how well it can be predicted, and what to do."""

from featurebook.analysis.report import terms
from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.contenders import BOOSTING, NONE, RAW, SEARCHED
from featurebook.evaluation.usefulness import BANDS, by_tenth
from featurebook.wording import counted, listed, number, percent, quoted

FEWER_MISTAKES = 0.5  # of guessing's: with more, a model's ranking says more than its error
NEAR_A_TENTH = 0.02


def answer(assessment: Assessment) -> list[str]:
    if assessment.recommended == NONE:
        return [_the_outcome(assessment) + ".", _no_use(assessment), _what_else(assessment)]
    columns = list(map(quoted, assessment.leading))
    matter = _the_outcome(assessment)
    if len(columns) == 1:
        matter += f", and the column that says most about it is {columns[0]}"
    elif columns:
        matter += f", and the columns that say most about it are {listed(columns)}"
    return [f"{matter}.", _how_well(assessment), _what_to_do(assessment)]


def _the_outcome(assessment: Assessment) -> str:
    y = assessment.dataset.y
    target, rows = terms.target(assessment), counted(len(y), "row")
    classes = assessment.guessing.classes
    if not classes:
        return f"{target} averages {number(y.mean())} over {rows}"
    if len(classes) > 2:
        return f"{target} has {len(classes)} classes in {rows}"
    share = (y == classes[assessment.guessing.positive]).mean()
    return f"{target} is {terms.positive(assessment)} in {percent(share)} of {rows}"


def _unseen(assessment: Assessment) -> str:
    rows = assessment.scores.rows
    which = "rows that it has not seen" if rows.times is None else "later rows"
    if rows.groups is not None:
        return f"On {which}, each with a new {quoted(rows.groups.name)},"
    return f"On {which},"


def _how_well(assessment: Assessment) -> str:
    model, guessing = assessment.saved, assessment.guessing
    if not model.classes:
        miss, guessing_miss = (number(each.score("mae"), 3) for each in (model, guessing))
        return (
            f"{_unseen(assessment)} the model misses by {miss} on average, where guessing the mean "
            f"misses by {guessing_miss}."
        )
    error, guessing_error = model.score("error"), guessing.score("error")
    mistakes = (
        f"the model's likeliest class is wrong for {percent(error)}, where guessing the commonest "
        f"is wrong for {percent(guessing_error)}"
    )
    if len(model.classes) > 2 or error < FEWER_MISTAKES * guessing_error:
        return f"{_unseen(assessment)} {mistakes}."
    return f"{_unseen(assessment)} {ranking(assessment)}."


def ranking(assessment: Assessment) -> str:
    """What happens in the rows that the model puts first, and in those that it puts last."""
    bands = by_tenth(assessment.saved)
    first, last = bands.iloc[-1], bands.iloc[0]

    def part(share: float) -> str:
        return "tenth" if abs(share - 1 / BANDS) < NEAR_A_TENTH else percent(share)

    high, low = (terms.outcome(assessment, band.observed) for band in (first, last))
    if assessment.saved.classes:
        opening = f"{high} of the {part(first.share)} that the model ranks highest"
        opening += f" are {terms.positive(assessment)}"
        return f"{opening}, against {low} of the lowest {part(last.share)}"
    opening = f"the {part(first.share)} that the model ranks highest average {high}"
    return f"{opening}, against {low} for the lowest {part(last.share)}"


def _what_to_do(assessment: Assessment) -> str:
    advice = _which_features(assessment)
    if not assessment.beats_guessing(assessment.of(assessment.recommended)):
        what = "probabilities" if assessment.guessing.classes else "figures"
        advice = f"use the model to rank rows, but do not take its {what} at face value"
    if assessment.leaks:
        suspects = listed(quoted(leak.column) for leak in assessment.leaks)
        return f"First check {suspects}, which may give the answer away; if all is well, {advice}."
    return f"{advice[0].upper()}{advice[1:]}."


def _which_features(assessment: Assessment) -> str:
    features = assessment.recommended
    ours, raw = assessment.of(features), assessment.of(RAW)
    if features == RAW:
        beside = ", with your ideas beside them" if assessment.settings.add else ""
        advice = f"use the columns as they are{beside}, since no searched feature clearly helps"
    else:
        which = terms.FEATURES[features]
        if features == SEARCHED:
            count = len(assessment.scores.search.features_)
            which = f"the {count} searched features" if count > 1 else "the searched feature"
        cut = percent(1 - ours.loss / raw.loss)
        advice = f"use the model with {which}, whose loss is {cut} below that of the columns alone"

    boosting = assessment.of(RAW, BOOSTING)
    rival = "gradient boosting, the usual black box,"
    if boosting.clearly_beats(ours):
        return f"{advice}; but if accuracy matters more than reasons, {rival} does better"
    if ours.clearly_beats(boosting):
        return f"{advice}; {rival} does worse"
    return f"{advice}; {rival} does not do clearly better"


def _no_use(assessment: Assessment) -> str:
    return (
        f"{_unseen(assessment)} a linear model does not clearly beat guessing "
        f"({terms.loss_name(assessment.guessing)} {terms.loss(assessment.of(RAW))} against "
        f"{terms.loss(assessment.guessing)}), and no feature earns a place."
    )


def _what_else(assessment: Assessment) -> str:
    if assessment.for_known_groups and assessment.scores.rows.groups is not None:
        group = quoted(assessment.scores.rows.groups.name)
        return f"Do not rely on it for a new {group}; for a known one, see the caution."
    if assessment.beats_guessing(assessment.of(RAW, BOOSTING)):
        return "Do not rely on it: gradient boosting does beat guessing, so use that."
    return "Do not rely on it: gradient boosting does not clearly beat guessing either."
