"""What drives the outcome: the features in words, and the leading columns."""

from featurebook.analysis.report import figures, terms
from featurebook.analysis.report.blocks import Block, bullets, heading, paragraph
from featurebook.analysis.report.profiles import GAP, Profile, profile_of
from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.contenders import RECIPES, SEARCHED
from featurebook.evaluation.importance import Importance
from featurebook.evaluation.scoring import target_of
from featurebook.features.search import Feature, describe
from featurebook.features.target import Target
from featurebook.wording import counted, listed, percent, quoted

MOST_FEATURES = 5
MOST_COLUMNS = 4
LEAST_SHARE = 0.02  # of all the importance: a column with less is not worth a picture
MOST_WORD_FLAGS = 8
MANY_LEVELS = 60  # among more, some level of one or two rows is always at 0% or 100%
FEWEST_LEVEL_ROWS = 20
MOST_REPEATS = 2
RECIPE = (
    "The recipe fits curves of two columns against a third, its predictor. It replaces one by "
    "what its curve misses, and the other by which class's own curve the row lies nearest to. "
    "The appendix has their formulas."
)


def described_features(assessment: Assessment) -> list[tuple[Feature, str]]:
    """The searched features that the saved model has, each with what the whole table says of it."""
    if assessment.chosen != SEARCHED:
        return []
    dataset = assessment.dataset
    target = target_of(dataset.y)
    positive = dataset.positive(assessment.settings) if assessment.guessing.classes else None
    return [
        (feature, describe(feature, dataset.X, target, str(dataset.y.name), positive))
        for feature in assessment.scores.search.features_
    ]


def section(assessment: Assessment) -> list[Block]:
    title = heading(f"What goes with {terms.target(assessment)}")
    if not assessment.leading:
        return [title, paragraph("No column can be named, since the model finds nothing reliable.")]
    return [title, *_features(assessment), *_columns(assessment)]


def _features(assessment: Assessment) -> list[Block]:
    if assessment.chosen in RECIPES:
        return [paragraph(RECIPE)]
    described = described_features(assessment)
    if not described:
        return []
    shown = described[:MOST_FEATURES]
    which = "The feature" if len(described) == 1 else "The features, strongest first"
    if len(shown) < len(described):
        share = percent(sum(feature.share for feature, _ in shown))
        which = f"The {len(shown)} strongest of {len(described)} features, with {share} of the gain"
    blocks: list[Block] = [
        paragraph(f"{which}:"),
        bullets([description for _, description in shown]),
        paragraph(*_repeats(assessment)),
    ]
    contrasts = [feature for feature, _ in shown if feature.kind == "contrast"]
    if contrasts:
        blocks.append(figures.contrast(assessment, contrasts[0]))
    return blocks


def _repeats(assessment: Assessment) -> list[str]:
    repeats = assessment.scores.search.repeats_
    pairs = [f"{quoted(copy)} repeats {quoted(used)}" for copy, used in repeats.items()]
    if not pairs:
        return []
    if len(pairs) > MOST_REPEATS:
        pairs = [pairs[0], f"{len(pairs) - 1} more columns repeat others"]
    return [f"{listed(pairs)}: what is said of one holds for the other."]


def _columns(assessment: Assessment) -> list[Block]:
    ranked = [each for each in assessment.importance[:MOST_COLUMNS] if each.share >= LEAST_SHARE]
    ranked = ranked or assessment.importance[:1]
    target = target_of(assessment.dataset.y)
    profiles = [_profile(assessment, each.column, target) for each in ranked]
    sentences = [_sentence(assessment, *pair) for pair in zip(ranked, profiles, strict=True)]
    return [
        paragraph(
            "The columns that the model leans on most, with their share of its skill, and what "
            "the whole table shows for each. These are patterns, which need not be causes."
        ),
        bullets(sentences),
        figures.profiles(assessment, profiles, " ".join(sentences)),
    ]


def _profile(assessment: Assessment, name: str, target: Target) -> Profile:
    prepared = assessment.scores.search.preparation_.formulas_
    flags = [each for each in prepared if each.source == name and each.kind == "flag"]
    return profile_of(assessment.dataset.X[name], target, flags[:MOST_WORD_FLAGS])


def _sentence(assessment: Assessment, importance: Importance, profile: Profile) -> str:
    outcome = profile.outcome_to_show(assessment.guessing.positive)
    classes = assessment.guessing.classes
    what = f"the share of {quoted(classes[outcome])}" if classes else "the average"
    opening = f"{quoted(profile.column)} ({importance.share:.0%}):"

    means = profile.means.iloc[:, outcome]
    trend = profile.trend(outcome)
    among = ""
    if trend:
        means = means.drop(GAP, errors="ignore")
    elif len(means) > MANY_LEVELS and (profile.rows >= FEWEST_LEVEL_ROWS).sum() > 1:
        means = means[profile.rows.to_numpy() >= FEWEST_LEVEL_ROWS]
        among = f" among its {len(means):,} values with {FEWEST_LEVEL_ROWS} rows or more,"
    elif profile.overlapping:
        among = f" among the {counted(len(means), 'word')} drawn below,"

    def band(name: object) -> str:
        rows = counted(int(profile.rows[name]), "row")
        return f"{terms.outcome(assessment, means[name])} ({name}; {rows})"

    low, high = band(means.idxmin()), band(means.idxmax())
    if not trend:
        return f"{opening}{among} {what} runs from {low} to {high}."
    way = f"rises with it, from {low} to {high}"
    if trend == "falls":
        way = f"falls as it rises, from {high} to {low}"
    return f"{opening} {what} mostly {way}.{_unlike(assessment, importance, trend, outcome)}"


def _unlike(assessment: Assessment, importance: Importance, trend: str, outcome: int) -> str:
    """A column may go one way with the outcome only because of the company that it keeps."""
    opposite = "down" if trend == "rises" else "up"
    if importance.direction == opposite and outcome == assessment.guessing.positive:
        return " With the other columns held still, the model finds the reverse."
    return ""
