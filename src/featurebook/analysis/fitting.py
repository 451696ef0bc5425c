"""Once the scores are in, fit on the whole table: the features, and the model to keep."""

from collections.abc import Mapping, Sequence

import numpy as np

from featurebook.analysis.model import ClassOutcome, Model, NumberOutcome
from featurebook.analysis.model.contributions import typical_values
from featurebook.analysis.model.drift import summarise
from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.contenders import RAW, RECIPE_WITHOUT, SEARCHED
from featurebook.evaluation.contest import INNER_FOLDS, as_fitted
from featurebook.evaluation.linear import Linear, fit_linear
from featurebook.evaluation.scoring import target_of
from featurebook.evaluation.thresholds import threshold_for
from featurebook.features.base import FormulaTransformer
from featurebook.features.table_recipe import TableRecipe
from featurebook.features.target import Target
from featurebook.formulas.tree import Formula, Named, substitute
from featurebook.tables.dataset import Dataset

COVERAGE = 0.9  # of the interval round a predicted number


def fit_features(assessment: Assessment, features: str) -> tuple[FormulaTransformer, Target]:
    """The transformer behind a set of features, fitted on every usable row, and its target."""
    dataset, settings, scores = assessment.dataset, assessment.settings, assessment.scores
    target = target_of(dataset.y)
    if features in (RAW, SEARCHED):
        transformer = scores.search if features == SEARCHED else scores.search.preparation_
        return transformer, as_fitted(target, scores.logarithm)
    drop_predictor = features == RECIPE_WITHOUT
    recipe = TableRecipe(*dataset.roles(settings), settings.degree, settings.scaler, drop_predictor)
    return recipe.fit(dataset.X, target, dataset.groups, dataset.times), target


def fit_model(
    assessment: Assessment, table: Dataset, ideas: Mapping[str, Named], warnings: Sequence[str]
) -> Model:
    """Fit the linear model on all the scored rows, just as it was fitted in each split.

    `table` is the dataset as it was read, without the `ideas`.
    """
    dataset, rows = assessment.dataset, assessment.scores.rows
    transformer, target = fit_features(assessment, assessment.chosen)
    encodings = transformer.held_out(dataset.X, target, dataset.groups, dataset.times)
    counted = rows.take(np.flatnonzero(rows.weights))
    values = encodings.take(counted.positions).compute(transformer.formulas_, counted.X)
    splits = counted.split(INNER_FOLDS, seed=assessment.settings.seed)
    linear = fit_linear(
        values, counted.target, counted.weights, splits, assessment.scores.logarithm
    )
    formulas = [  # a new table has only the raw columns
        Formula(each.name, substitute(each.expression, ideas), each.words)
        for each in transformer.formulas_
    ]
    return Model(
        schema=table.schema,
        features=assessment.chosen,
        formulas=formulas,
        centres=linear.scale.mean,
        scales=linear.scale.spread,
        weights=linear.coefficients[1:].T,
        intercepts=linear.coefficients[0],
        outcome=_outcome(assessment, linear),
        training=summarise(table.X, formulas),
        typical=typical_values(table.X),
        warnings=list(warnings),
    )


def _outcome(assessment: Assessment, linear: Linear) -> ClassOutcome | NumberOutcome:
    dataset, settings = assessment.dataset, assessment.settings
    if linear.of_classes:
        classes = dataset.y.cat.categories.tolist()
        return ClassOutcome(classes, dataset.positive(settings), threshold_for(settings.cost))

    answers = assessment.saved.pooled()
    logarithm = linear.logarithm
    if logarithm is None:
        misses = answers.truth - answers.predicted
    else:  # a split that took no logarithm may have predicted less than any row has
        misses = answers.truth / answers.predicted.clip(min=answers.truth.min())
    # A new row is one more than were seen, so few rows need a little more than their own range.
    tail = max((1 - COVERAGE) / 2 - 1 / (answers.weights.sum() + 1), 0)
    ends = np.quantile(misses, [tail, 1 - tail], weights=answers.weights, method="inverted_cdf")
    low, high = ends.tolist()
    if logarithm is None:
        return NumberOutcome(False, 1.0, 0.0, low, high)
    return NumberOutcome(True, logarithm.factor, logarithm.ceiling, low, high)
