"""The appendix: every formula, every score, and the method."""

from collections.abc import Mapping

from featurebook.analysis.model import Model
from featurebook.analysis.report import opening, quality, terms
from featurebook.analysis.report.blocks import Block, bullets, code, heading, paragraph, table
from featurebook.analysis.report.cautions import cautions
from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.contenders import POLYNOMIAL, RAW, RECIPES, Contender
from featurebook.evaluation.importance import Importance
from featurebook.formulas.text import name_text, steps_of, text_of
from featurebook.formulas.tree import Named
from featurebook.wording import percent, quoted

MOST_COLUMNS = 12
LONGEST_FORMULA = 500  # characters
MOST_STEPS = 30
DIRECTIONS = {"up": "higher raises it", "down": "higher lowers it", "mixed": "both ways"}
METHOD = (
    "Everything that learns from rows is fitted again inside each split: filled gaps, encodings, "
    "the search and the penalty. A change is the mean difference on the same splits, ± half of "
    "its 95% interval, corrected for overlapping training rows. It is clear if it passes that "
    "margin or holds in each of five splits or more, and is at least 2% of the loss. A column's "
    "share is its part of the rise in held-out loss when each column is shuffled in turn; columns "
    "that repeat each other divide their share. The saved model is refitted with no row held out."
)


def section(assessment: Assessment, model: Model, ideas: Mapping[str, Named]) -> list[Block]:
    others = [caution.message for caution in cautions(assessment)[opening.MOST_CAUTIONS :]]
    others += opening.split_notes(assessment)[1]
    blocks: list[Block] = [heading("Appendix", kind="appendix")]
    if others:
        blocks += [heading("More about the table", 3), bullets(others)]
    blocks += _formulas(assessment, model, ideas)
    if assessment.leading:
        blocks += [heading("The columns", 3), *_columns(assessment)]
    blocks += [heading("Every score", 3), table(_scores(assessment))]
    return [*blocks, heading("Method", 3), paragraph(METHOD)]


def _formulas(assessment: Assessment, model: Model, ideas: Mapping[str, Named]) -> list[Block]:
    lines = [f"{name_text(name)} = {text_of(idea.expression)}" for name, idea in ideas.items()]
    described = [(words, feature.outputs) for feature, words in assessment.described]
    if assessment.chosen in RECIPES:
        prepared = {each.name for each in assessment.scores.search.preparation_.formulas_}
        described = [(each.words, [each]) for each in model.formulas if each.name not in prepared]
    for words, outputs in described:
        lines += ["", f"# {words}"]
        lines += [_definition(each.name, text_of(each.expression, brief=True)) for each in outputs]
    steps = steps_of(*(each.expression for _, outputs in described for each in outputs), brief=True)
    steps = {name: text for name, text in steps.items() if name not in ideas}
    if steps:
        lines += ["", "# The steps that those share"]
        lines += [_definition(name, text) for name, text in steps.items()][:MOST_STEPS]
    if not lines:
        return []
    about = (
        "The model has these beside the table's columns. A condition counts 1 where it holds and 0 "
        "elsewhere, and fill replaces a gap. Long ones are shortened here: model.json has them all."
    )
    return [heading("The formulas", 3), paragraph(about), code("\n".join(lines).strip())]


def _definition(name: str, text: str) -> str:
    line = f"{name_text(name)} = {text}"
    return line if len(line) <= LONGEST_FORMULA else f"{line[:LONGEST_FORMULA]}…"


def _columns(assessment: Assessment) -> list[Block]:
    ranked = assessment.importance[:MOST_COLUMNS]
    is_class = assessment.guessing.classes
    what = f"the probability of {terms.positive(assessment)}" if is_class else "the prediction"
    lines = [
        {"column": each.column, "share": percent(each.share), "effect": _effect(each)}
        for each in ranked
    ]
    return [paragraph(f"The effect is on {what}, with the other columns held still."), table(lines)]


def _effect(importance: Importance) -> str:
    if importance.highest is not None:
        return f"{quoted(importance.highest)} highest, {quoted(importance.lowest)} lowest"
    return DIRECTIONS.get(importance.direction, importance.direction)


def _scores(assessment: Assessment) -> list[dict[str, str]]:
    lines = []
    raw = assessment.of(RAW)
    for contender in [*quality.contenders_to_show(assessment), Contender(POLYNOMIAL)]:
        predictions = assessment.predictions[contender]
        line = quality.score_line(assessment, contender, predictions.metrics)
        change = "–" if predictions is raw else terms.change(predictions, raw)
        lines.append(line | {f"change in {terms.loss_name(raw)}": change})
    return lines
