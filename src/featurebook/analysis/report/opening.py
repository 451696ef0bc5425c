"""The report's first section: the answer, what to check, and what was left out."""

from featurebook.analysis.report import terms
from featurebook.analysis.report.answer import answer
from featurebook.analysis.report.blocks import Text, heading, paragraph
from featurebook.analysis.report.cautions import cautions, timing_question
from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.contenders import NONE
from featurebook.wording import counted, listed, quoted

# What does not fit goes to the appendix.
MOST_CAUTIONS = 3
MOST_NOTE_WORDS = 160


def section(assessment: Assessment) -> list[Text]:
    shown_cautions, other_cautions = split_cautions(assessment)
    notes, other_notes = split_notes(assessment)
    more = "The appendix has more." if other_cautions or other_notes else ""
    return [
        heading("The answer"),
        paragraph(*answer(assessment), kind="answer"),
        *(paragraph(message, kind="caution") for message in shown_cautions),
        paragraph(timing_question(assessment)),
        paragraph(_the_table(assessment), *notes, _what_is_saved(assessment), more),
    ]


def split_cautions(assessment: Assessment) -> tuple[list[str], list[str]]:
    messages = [caution.message for caution in cautions(assessment)]
    return messages[:MOST_CAUTIONS], messages[MOST_CAUTIONS:]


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
