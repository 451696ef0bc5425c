"""The advice in words: which features, and how the model stands beside its rivals."""

import math

from featurebook.evaluation import Assessment, Predictions
from featurebook.evaluation.advice import NONE, beats_guessing, clearly_better
from featurebook.evaluation.contenders import (
    BOOSTING,
    LOGISTIC,
    POLYNOMIAL,
    RAW,
    RECIPE_WITHOUT,
    SEARCHED,
    WORDS,
    Contender,
)
from featurebook.features.preparation import PrepareColumns
from featurebook.features.table_recipe import TableRecipe
from featurebook.lesson import files
from featurebook.lesson.narration.scores import (
    loss,
    score_in_words,
)
from featurebook.lesson.run import Run
from featurebook.wording import counted, listed, percent, quoted

MAIN_FEATURES = 3  # as many as a sentence can name
ROOM_FOR_NAMES = 90  # characters; the table of features that follows has the rest
NARROW_WIN = 1.25  # margins: a gain under this may not survive another seed
PROMISING_GAIN = 0.1  # as a share of the log loss
LOPSIDED_ERROR = 0.1  # if guessing errs this little, a useful model may err hardly less
LOG_LOSS = "(Log loss scores the predicted probabilities: lower is better, and 0 is perfect.)"
MINOR_WEIGHT = 0.1  # a column with under this share of the largest weight is not a main one


def what_to_do(run: Run, assessment: Assessment) -> list[str]:
    sentences = []
    if assessment.leaks:
        suspects = listed(quoted(leak.column) for leak in assessment.leaks)
        sentences.append(f"First read the caution on {suspects}: these scores may be too good.")
    if assessment.recommended == NONE:
        return sentences + _nothing_works(assessment)
    return sentences + _which_features(run, assessment)


def how_it_stands(assessment: Assessment) -> list[str]:
    """The recommended model beside guessing and its rivals."""
    sentences = []
    if assessment.recommended != NONE:
        sentences += _how_good(assessment)
    if assessment.recommended == RAW:
        sentences += _unproven(assessment, assessment.of(RAW))
    return sentences + _rivals(assessment)


def _nothing_works(assessment: Assessment) -> list[str]:
    opening = "Do not rely on any of these features to predict the class."
    if beats_guessing(assessment.predictions, Contender(RAW, BOOSTING)):
        opening = "Do not rely on logistic regression with any of these features."
    return [
        opening,
        f"On unseen rows, logistic regression has a log loss of {loss(assessment.of(RAW))}, not "
        f"clearly below the {loss(assessment.guessing)} of guessing, and neither the recipe nor "
        "the search earns a place.",
        LOG_LOSS,
        *_unproven(assessment, assessment.guessing),
    ]


def _which_features(run: Run, assessment: Assessment) -> list[str]:
    raw = assessment.of(RAW)
    if assessment.recommended == RAW:
        return [
            "Keep the raw columns: neither the recipe nor the search improves on them both "
            "clearly and by enough to matter.",
            f"The model leans most on {listed(map(quoted, _main_columns(assessment)))}.",
            f"On unseen rows, logistic regression has a log loss of {loss(raw)}, against "
            f"{loss(assessment.guessing)} for guessing.",
            LOG_LOSS,
        ]
    if assessment.recommended == SEARCHED:
        sentences = _use_the_search(run, assessment)
    else:
        sentences = _use_the_recipe(run, assessment)
    return [
        *sentences,
        f"That cuts the log loss of logistic regression on unseen rows from {loss(raw)} to "
        f"{loss(assessment.of(assessment.recommended))}, {_how_sure(assessment)}; "
        f"guessing has {loss(assessment.guessing)}.",
        LOG_LOSS,
    ]


def _how_sure(assessment: Assessment) -> str:
    engineered = assessment.of(assessment.recommended)
    raw = assessment.of(RAW)
    if (engineered.by_split("log_loss") < raw.by_split("log_loss")).all():
        return f"with a gain in each of the {len(raw.splits)} splits"
    comparison = engineered.against(raw)
    if -comparison.change < NARROW_WIN * comparison.margin:
        return "only just more than chance would explain"
    return "more than chance would explain"


def _unproven(assessment: Assessment, holder: Predictions) -> list[str]:
    """A large gain on `holder` that the splits could not confirm is worth a word."""
    losses = {
        features: predictions.score("log_loss")
        for (features, model), predictions in assessment.predictions.items()
        if model == LOGISTIC and features != POLYNOMIAL
    }
    features = min(losses, key=losses.__getitem__)
    best = assessment.of(features)
    comparison = best.against(holder)
    is_large = -comparison.change > PROMISING_GAIN * holder.score("log_loss")
    if not is_large or comparison.verdict != "too close to call":
        return []
    return [
        f"The lowest loss is {loss(best)}, with the {WORDS[features]}, but "
        f"{counted(len(best.splits), 'split')} cannot rule out luck: more rows, `folds` or "
        "`repeats` might settle it."
    ]


def _use_the_search(run: Run, assessment: Assessment) -> list[str]:
    kept = assessment.search.features_
    names = [feature.name for feature in kept[:MAIN_FEATURES]]
    while len(names) > 1 and sum(map(len, names)) > ROOM_FOR_NAMES:
        names.pop()
    main = listed(map(quoted, names))
    if len(kept) > len(names):
        main = f"chiefly {main}"
    file = files.place(run, run.out / f"features_searched{run.dataset.source.suffix}")
    return [
        f"Use the searched features, in {file}: the raw columns and "
        f"{counted(len(kept), 'formula')}, {main}."
    ]


def _use_the_recipe(run: Run, assessment: Assessment) -> list[str]:
    recipe = assessment.final_model.transformer
    assert isinstance(recipe, TableRecipe)
    sentences = [f"Use the {WORDS[assessment.recommended]}."]
    if recipe.recipe_ is not None:
        new = listed(map(quoted, recipe.recipe_.new_features_), most=MAIN_FEATURES + 1)
        predictor = quoted(recipe.predictor_)
        sentences.append(f"Its new columns, {new}, are distances from curves in {predictor}.")
    return [*sentences, _where_the_recipe_is(run, assessment.recommended == RECIPE_WITHOUT)]


def _where_the_recipe_is(run: Run, drop_predictor: bool) -> str:
    if not run.in_command:
        return f"Chapter 5 saves it, if you set `drop_predictor` to {drop_predictor} there."
    if drop_predictor == run.settings.drop_predictor:
        return f"It is in {quoted('features' + run.dataset.source.suffix)}."
    flag = "--drop-predictor" if drop_predictor else "--keep-predictor"
    return f"To save it, rerun with {flag}."


def _main_columns(assessment: Assessment) -> list[str]:
    """The table's columns behind the largest weights of the model on the raw columns."""
    model = assessment.final_model
    assert isinstance(model.transformer, PrepareColumns)
    weights = model.weights()
    major = weights[weights >= MINOR_WEIGHT * weights.max()]
    sources = dict.fromkeys(model.transformer.sources_[name] for name in major.index)
    return list(sources)[:MAIN_FEATURES]


def _how_good(assessment: Assessment) -> list[str]:
    model = assessment.of(assessment.recommended)
    sentences = [
        f"This model's likeliest class is wrong for {percent(model.score('error'))} of unseen "
        f"rows, where guessing is wrong for {percent(assessment.guessing.score('error'))}."
    ]
    if assessment.guessing.score("error") <= LOPSIDED_ERROR:
        sentences.append("With one class so common, the threshold matters more than that.")
    auc = model.score("auc")
    if math.isfinite(auc):
        sentences.append(
            f"Its AUC is {score_in_words('auc', auc)}, where 1 is a perfect ranking of the rows "
            "and 0.5 is a random one."
        )
    return sentences


def _rivals(assessment: Assessment) -> list[str]:
    ours = assessment.of(assessment.chosen)
    boosting = assessment.of(RAW, BOOSTING)
    opening = "Gradient boosting, which has no formula to read,"
    if assessment.recommended == NONE:
        if not beats_guessing(assessment.predictions, Contender(RAW, BOOSTING)):
            return [f"{opening} does not clearly beat guessing either ({loss(boosting)})."]
        return [f"{opening} does beat guessing ({loss(boosting)}), so there is a pattern to find."]

    if clearly_better(boosting, ours):
        standing = f"is clearly better, with a log loss of {loss(boosting)}: prefer it if you "
        standing += "need only the predictions"
    elif clearly_better(ours, boosting):
        standing = f"is clearly worse than this model, with a log loss of {loss(boosting)}"
    else:
        standing = f"has a log loss of {loss(boosting)}, which is not clearly better or worse"
    sentences = [f"{opening} {standing}."]
    polynomial = assessment.of(POLYNOMIAL)
    if clearly_better(polynomial, ours):
        sentences.append(
            "Adding the columns' squares and products, with scikit-learn's PolynomialFeatures, "
            f"does clearly better than this advice ({loss(polynomial)})."
        )
    return sentences
