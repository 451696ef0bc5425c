"""The report's first section: the answer, what to check, and what was left out."""

from featurebook.analysis.report import terms
from featurebook.analysis.report.blocks import Text, heading, paragraph
from featurebook.analysis.report.cautions import cautions, timing_question
from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.contenders import BOOSTING, NONE, RAW, SEARCHED
from featurebook.evaluation.usefulness import BANDS, by_tenth
from featurebook.wording import counted, listed, number, percent, quoted

FEWER_MISTAKES = 0.5  # of guessing's: with more, a model's ranking says more than its error
NEAR_A_TENTH = 0.02
PROMISING_GAIN = 0.1  # as a share of the loss
# What does not fit goes to the appendix.
MOST_CAUTIONS = 3
MOST_NOTE_WORDS = 160


def section(assessment: Assessment) -> list[Text]:
    messages = [caution.message for caution in cautions(assessment)]
    notes, other_notes = split_notes(assessment)
    more = "The appendix has more." if messages[MOST_CAUTIONS:] or other_notes else ""
    return [
        heading("The answer"),
        paragraph(*answer(assessment), kind="answer"),
        *(paragraph(message, kind="caution") for message in messages[:MOST_CAUTIONS]),
        paragraph(timing_question(assessment)),
        paragraph(_the_table(assessment), *notes, _what_is_saved(assessment), more),
    ]


def answer(assessment: Assessment) -> list[str]:
    """Three sentences: what matters, how well it can be predicted, and what to do."""
    matter = _the_outcome(assessment)
    if assessment.recommended == NONE:
        return [f"{matter}.", _no_use(assessment), _what_else(assessment)]
    columns = list(map(quoted, assessment.leading))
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
    which = "rows that it has not seen" if rows.times is None else "rows from later periods"
    new = "" if rows.groups is None else f" each with a new {quoted(rows.groups.name)},"
    return f"On {which},{new}"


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
        opening = f"{terms.target(assessment)} is {terms.positive(assessment)} in {high}"
        opening += f" of the {part(first.share)} that the model ranks highest"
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
        if cut := unsure_gain(assessment):
            return (
                f"the columns as they are{beside} make the safe choice; the searched features "
                f"score {cut} better, but that could be luck"
            )
        advice = f"use the columns as they are{beside}, since no searched feature clearly helps"
    else:
        which = terms.FEATURES[features]
        if features == SEARCHED:
            count = len(assessment.scores.search.features_)
            which = f"the {count} searched features" if count > 1 else "the searched feature"
        cut = percent(1 - ours.loss / raw.loss)
        advice = f"use the model with {which}, which scores {cut} better than the columns alone"

    boosting = assessment.of(RAW, BOOSTING)
    rival = "gradient boosting, the usual black box,"
    if boosting.clearly_beats(ours):
        return f"{advice}; but if accuracy matters more than reasons, {rival} does better"
    if ours.clearly_beats(boosting):
        return f"{advice}; {rival} does worse"
    return f"{advice}; {rival} does not do clearly better"


def unsure_gain(assessment: Assessment) -> str:
    """How far the searched features lower the loss, if that is far and yet may be luck."""
    searched, raw = assessment.of(SEARCHED), assessment.of(RAW)
    is_large = searched.loss < (1 - PROMISING_GAIN) * raw.loss
    is_unsure = searched.against(raw).verdict == "too close to call"
    return percent(1 - searched.loss / raw.loss) if is_large and is_unsure else ""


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


def split_notes(assessment: Assessment) -> tuple[list[str], list[str]]:
    """The choices made for the analyst, with lost rows and the target first: those that fit."""
    dataset = assessment.dataset

    def is_vital(note: str) -> bool:
        is_lost_rows = any(why in note for why in dataset.unused_rows)
        return is_lost_rows or quoted(dataset.y.name) in note

    notes = sorted([*dataset.notes, *_left_out(assessment)], key=is_vital, reverse=True)
    words = 0
    for count, note in enumerate(notes):
        words += len(note.split())
        if words > MOST_NOTE_WORDS and not is_vital(note):
            return notes[:count], notes[count:]
    return notes, []


def _the_table(assessment: Assessment) -> str:
    dataset = assessment.dataset
    columns = counted(dataset.X.shape[1] - len(assessment.settings.add), "column")
    rows = counted(len(dataset.labels), "row")
    table = f"The table {quoted(dataset.source.name)}" if dataset.source.path else "The table"
    return f"{table} has {rows}, and {columns} to predict {terms.target(assessment)} from."


def _left_out(assessment: Assessment) -> list[str]:
    names_by_reason: dict[str, list[str]] = {}
    for name, why in assessment.scores.search.preparation_.left_out_.items():
        names_by_reason.setdefault(why, []).append(quoted(name))
    return [
        f"Left out: {listed(names)}. {'It' if len(names) == 1 else 'Each'} {why}."
        for why, names in names_by_reason.items()
    ]


def _what_is_saved(assessment: Assessment) -> str:
    asked = assessment.settings.features
    if asked in ("auto", assessment.recommended):
        return ""
    if asked != assessment.chosen:
        return "`features` asks for the searched features, but the search found none."
    advised = "" if assessment.recommended == NONE else ", and not those that are advised"
    return (
        f"As `features` asks, the model that is saved and described here has "
        f"{terms.FEATURES[asked]}{advised}."
    )
