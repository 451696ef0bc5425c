"""What drives the outcome: the features in words, and the leading columns."""

from featurebook.analysis.report import figures, terms
from featurebook.analysis.report.blocks import Block, bullets, heading, paragraph
from featurebook.analysis.report.profiles import GAP, Profile, profile_of
from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.contenders import RECIPES
from featurebook.evaluation.importance import Importance
from featurebook.evaluation.scoring import target_of
from featurebook.wording import counted, listed, percent, quoted

MOST_FEATURES = 6
MOST_COLUMNS = 4
LEAST_SHARE = 0.02  # of all the importance: a column with less is not worth a picture
MANY_LEVELS = 60  # among more, some level of one or two rows is always at 0% or 100%
FEWEST_LEVEL_ROWS = 20
MOST_REPEATS = 2
RECIPE = (
    "The recipe fits curves of two columns against a third, its predictor. It replaces one by "
    "what its curve misses, and the other by which class's own curve the row lies nearest to. "
    "The appendix has their formulas."
)


def section(assessment: Assessment) -> list[Block]:
    title = heading(f"What goes with {terms.target(assessment)}")
    if not assessment.leading:
        return [title, paragraph("No column can be named, since the model finds nothing reliable.")]
    return [title, *_features(assessment), *_columns(assessment)]


def _features(assessment: Assessment) -> list[Block]:
    if assessment.chosen in RECIPES:
        return [paragraph(RECIPE)]
    described = assessment.described
    if not described:
        return []
    shown = described[:MOST_FEATURES]
    which = "The feature" if len(described) == 1 else "The features, strongest first"
    if len(shown) < len(described):
        share = percent(sum(feature.share for feature, _ in shown))
        which = (
            f"The {len(shown)} strongest of {len(described)} features, with {share} of their help"
        )
    blocks: list[Block] = [
        paragraph(f"{which}:"),
        bullets([description for _, description in shown]),
        paragraph(_repeats(assessment)),
    ]
    contrasts = [feature for feature, _ in shown if feature.kind == "contrast"]
    if contrasts:
        blocks.append(figures.contrast(assessment, contrasts[0]))
    return blocks


def _repeats(assessment: Assessment) -> str:
    repeats = assessment.scores.search.repeats_
    pairs = [f"{quoted(copy)} repeats {quoted(used)}" for copy, used in repeats.items()]
    if len(pairs) > MOST_REPEATS:
        pairs = [f"{pairs[0]} (one of {len(pairs)} such pairs)"]
    return f"{listed(pairs)}: what is said of one holds for the other." if pairs else ""


def _columns(assessment: Assessment) -> list[Block]:
    ranked = [each for each in assessment.importance[:MOST_COLUMNS] if each.share >= LEAST_SHARE]
    ranked = ranked or assessment.importance[:1]
    target = target_of(assessment.dataset.y)
    prepared = assessment.scores.search.preparation_.formulas_
    profiles = [profile_of(assessment.dataset.X, each.column, target, prepared) for each in ranked]
    findings = [_finding(assessment, profile) for profile in profiles]
    sentences = [
        f"{quoted(each.column)} ({each.share:.0%} of the model's skill): {finding}."
        + _unlike(assessment, each, profile)
        for each, profile, finding in zip(ranked, profiles, findings, strict=True)
    ]
    title = f"{quoted(ranked[0].column)} leads: {_finding(assessment, profiles[0], in_full=False)}"
    return [
        paragraph(
            "The columns that the model leans on most, and what the whole table shows for each. "
            "These are patterns, which need not be causes."
        ),
        bullets(sentences),
        figures.profiles(assessment, profiles, title, " ".join(sentences)),
    ]


def _finding(assessment: Assessment, profile: Profile, in_full: bool = True) -> str:
    """The outcome in the column's lowest band and its highest, and any trend between them."""
    outcome = profile.outcome_to_show(assessment.guessing.positive)
    classes = assessment.guessing.classes
    what = f"the share of {quoted(classes[outcome])}" if classes else "the average"

    means = profile.means.iloc[:, outcome]
    trend = profile.trend(outcome)
    if trend:
        means = means.drop(GAP, errors="ignore")
    elif len(means) > MANY_LEVELS and (profile.rows >= FEWEST_LEVEL_ROWS).sum() > 1:
        means = means[profile.rows.to_numpy() >= FEWEST_LEVEL_ROWS]
        what = f"among its {len(means):,} values with {FEWEST_LEVEL_ROWS} rows or more, {what}"
    elif profile.overlapping:
        what = f"by the words in the figure, {what}"

    def band(name: str) -> str:
        at = "at " if name[0].isdigit() or name[0] == "-" else ""
        where = f" ({at}{name}; {counted(int(profile.rows[name]), 'row')})" if in_full else ""
        return terms.outcome(assessment, means[name]) + where

    # Of bands that tie, the one nearest to its end of the trend is named.
    order = means[::-1] if trend == "falls" else means
    low, high = band(str(order.idxmin())), band(str(order[::-1].idxmax()))
    is_span = profile.column not in assessment.dataset.X
    it = f"the {profile.column}" if is_span else "it"
    if trend == "rises":
        return f"{what} mostly rises with {it}, from {low} to {high}"
    if trend == "falls":
        grows = f"{it} grow" if is_span else "it rises"
        return f"{what} mostly falls as {grows}, from {high} to {low}"
    return f"{what} varies between {low} and {high}" + (f", by {it}" if is_span else "")


def _unlike(assessment: Assessment, importance: Importance, profile: Profile) -> str:
    """A column may go one way with the outcome only because of the company that it keeps."""
    positive = assessment.guessing.positive
    directions = (profile.trend(positive), importance.direction)
    is_about_positive = profile.outcome_to_show(positive) == positive
    if is_about_positive and directions in (("rises", "down"), ("falls", "up")):
        return " With the other columns held still, the model finds the reverse."
    return ""
