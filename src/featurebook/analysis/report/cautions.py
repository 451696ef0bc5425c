"""What to check before acting on the answer."""

from featurebook.analysis.report import terms
from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.contenders import NONE
from featurebook.evaluation.leaks import Leak
from featurebook.evaluation.usefulness import by_period
from featurebook.findings import Caution
from featurebook.wording import listed, percent, quoted

# A period's mean prediction is off if its miss passes both of these.
STANDARD_ERRORS = 3
LARGE_MISS = 0.2  # as a share of the rarer outcome, or of a number's standard deviation


def cautions(assessment: Assessment) -> list[Caution]:
    return [
        *(_leak(leak, assessment) for leak in assessment.leaks),
        *_calibration(assessment),
        *_known_groups(assessment),
        *assessment.dataset.cautions,
    ]


def _leak(leak: Leak, assessment: Assessment) -> Caution:
    message = (
        f"{quoted(leak.column)} all but gives away {terms.target(assessment)}: alone, it removes "
        f"{percent(1 - leak.left)} of the error of guessing. Without "
        f"{listed(map(quoted, leak.left_out))}, the linear model has {terms.standing(leak.without)}"
        f", where guessing has {terms.loss(assessment.guessing)}. If it is known only after the "
        "outcome, name it in `ignore` and run again."
    )
    return Caution("leak", leak.column, message)


def _calibration(assessment: Assessment) -> list[Caution]:
    """The order of the rows and the level of the predictions can fail apart."""
    model = assessment.saved
    if not assessment.works(model):
        return []
    what = "probabilities" if model.classes else "figures"
    times = assessment.scores.rows.times
    if times is not None and (miss := _worst_period(assessment)):
        fault = f"the level of its {what} drifts with time: {miss}. Check it on recent rows"
    elif not assessment.beats_guessing(model):
        fault = (
            f"its {what} are not clearly better than guessing ({terms.loss_name(model)} "
            f"{terms.loss(model)} against {terms.loss(assessment.guessing)})"
        )
    else:
        return []
    message = f"The model's ranking of rows works, but {fault}."
    return [Caution("calibration", "" if times is None else str(times.name), message)]


def _worst_period(assessment: Assessment) -> str:
    model = assessment.saved
    periods = by_period(model)
    misses = (periods.predicted - periods.observed).abs()
    mean = periods.observed.mean()
    size = min(mean, 1 - mean) if model.classes else model.unit
    is_off = (misses > STANDARD_ERRORS * periods.error) & (misses > LARGE_MISS * size)
    if not is_off.any():
        return ""
    worst = periods.iloc[int(misses.where(is_off).argmax())]
    predicted, observed = (terms.outcome(assessment, x) for x in (worst.predicted, worst.observed))
    expected = f"{predicted} {terms.positive(assessment)}" if model.classes else predicted
    return f"in its worst period it expected {expected}, and the truth was {observed}"


def _known_groups(assessment: Assessment) -> list[Caution]:
    known, groups = assessment.for_known_groups, assessment.scores.rows.groups
    if known is None or groups is None:
        return []
    name = quoted(groups.name)
    message = (
        f"These scores are for a {name} that the model has never seen. If new rows bring the same "
        f"ones again, {name} itself helps: the linear model then has {terms.standing(known)}, "
        f"against {terms.standing(assessment.saved)}. To use it, name it in `categories`, and set "
        "`group` to none."
    )
    return [Caution("known_values", str(groups.name), message)]


def timing_question(assessment: Assessment) -> str:
    """No test on the data can tell whether a column is filled in after the event."""
    columns = list(map(quoted, assessment.leading))
    if not columns:
        return ""
    subject, them = ("Is", "it") if len(columns) == 1 else ("Are", "them")
    without = assessment.without_leading
    return (
        f"{subject} {listed(columns)} known at the moment when you would predict? If not, leave "
        f"{them} out with `ignore`, along with any column that comes as late, and run again. "
        f"Refitted without {them}, the model has "
        f"{terms.standing(without)}, against {terms.standing(assessment.saved)} now."
    )


def warnings_for_later(assessment: Assessment) -> list[str]:
    """What whoever applies the model must be told again."""
    warnings = [caution.message for caution in cautions(assessment)]
    if assessment.recommended == NONE:
        warnings.insert(0, "This model did not clearly beat guessing, so do not rely on it.")
    return warnings
