"""Score every set of features on one table, on the same splits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import pandas as pd
from threadpoolctl import threadpool_limits

from featurebook.arrays import Floats, Split
from featurebook.evaluation import advice
from featurebook.evaluation.contenders import (
    BOOSTING,
    GUESSING,
    LOGISTIC,
    POLYNOMIAL,
    RAW,
    RECIPE_WITH,
    RECIPE_WITHOUT,
    SEARCHED,
    Contender,
    Contest,
    Recipe,
)
from featurebook.evaluation.final import (
    FinalModel,
    fit_final,
    fit_fixed_features,
    fit_search,
    table_key,
)
from featurebook.evaluation.leaks import Leak, find_leaks
from featurebook.evaluation.metrics import METRICS
from featurebook.evaluation.predictions import Predictions
from featurebook.evaluation.scoring import Rows, outer_splits, rows_to_score
from featurebook.features.base import Transformer
from featurebook.features.search import FeatureSearch
from featurebook.parameters import Settings
from featurebook.sharing import shared, shared_pieces
from featurebook.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Assessment:
    """Every contender's held-out predictions on one table, and what follows from them.

    Attributes
    ----------
    dataset : Dataset
    settings : Settings
    rows : Rows
        The rows that were scored.
    predictions : dict
        `Predictions` for each `Contender`, a pair of a set of features and a model.

    Examples
    --------
    >>> from featurebook.tables.dataset import open_dataset
    >>> settings = Settings(repeats=1)
    >>> assessment = assess(open_dataset(settings), settings, search=False)
    >>> assessment.of("raw", "logistic").score("auc") > 0.99
    True
    """

    dataset: Dataset
    settings: Settings
    rows: Rows
    predictions: dict[Contender, Predictions]

    def of(self, features: str, model: str = LOGISTIC) -> Predictions:
        return self.predictions[Contender(features, model)]

    @property
    def guessing(self) -> Predictions:
        """The predictions that give every row the classes' shares of the training rows."""
        return self.of(RAW, GUESSING)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Each contender's scores, and its log loss against the raw columns' under its model.

        Boosting is compared with logistic regression on the raw columns.
        """
        contenders = [contender for contender in self.predictions if contender.model != GUESSING]
        return pd.DataFrame([self._summarise(contender) for contender in contenders])

    def _summarise(self, contender: Contender) -> dict[str, object]:
        predictions = self.predictions[contender]
        reference = Contender(RAW, LOGISTIC if contender.model == BOOSTING else contender.model)
        comparison = predictions.against(self.predictions[reference])
        return {
            **contender._asdict(),
            **{name: predictions.score(name) for name in METRICS},
            "change": comparison.change,
            "margin": comparison.margin,
            "verdict": "reference" if contender == reference else comparison.verdict,
            "against_guessing": advice.against_guessing(self.predictions, contender),
        }

    def earned(self, features: str) -> bool:
        """Whether these features beat the raw columns beyond the margin, by enough to matter."""
        if Contender(features, LOGISTIC) not in self.predictions:
            return False
        if not advice.earned(self.predictions, features):
            return False
        # The searches of the splits may have found what the search of the whole table does not.
        return features != SEARCHED or bool(self.search.features_)

    @cached_property
    def search(self) -> FeatureSearch:
        """The search of the whole table."""
        return fit_search(self.dataset, self.settings)

    def transformer(self, features: str) -> Transformer:
        """The transformer behind a set of features, fitted on every usable row."""
        if features == SEARCHED:
            return self.search
        return fit_fixed_features(features, self.dataset, self.settings)

    @cached_property
    def recommended(self) -> str:
        """The set of features to use, or "none" if logistic regression cannot beat guessing."""
        # Among near ties, the simpler set wins, and then the one that this run writes to a file.
        recipes = [RECIPE_WITH, RECIPE_WITHOUT]
        if self.settings.drop_predictor:
            recipes.reverse()
        return advice.recommend(self.predictions, filter(self.earned, [*recipes, SEARCHED]))

    @property
    def chosen(self) -> str:
        """The features of the model that is kept. With none recommended, the raw columns."""
        return RAW if self.recommended == advice.NONE else self.recommended

    @cached_property
    def final_model(self) -> FinalModel:
        """The chosen features and their logistic regression, fitted with no row held out."""

        def fit() -> FinalModel:
            return fit_final(self.transformer(self.chosen), self.rows, self.settings.seed)

        recipe = repr(_recipe(self.dataset, self.settings))
        return shared(("final", self.chosen, recipe, _key(self.dataset, self.settings)), fit)

    def with_columns(self, columns: Sequence[str]) -> Predictions:
        """Logistic regression on just these raw columns, on the same splits."""
        rows = replace(self.rows, X=self.rows.X[list(columns)])
        contests = (_contest(rows, split, self.settings) for split in self.guessing.splits)
        return replace(self.guessing, probabilities=[each.raw_logistic() for each in contests])

    @cached_property
    def leaks(self) -> list[Leak]:
        """The columns that all but give away the class."""

        def score_without(columns: list[str]) -> Predictions:
            return self.with_columns([name for name in self.rows.X.columns if name not in columns])

        return find_leaks(self.rows, self.guessing, score_without)


def assess(dataset: Dataset, settings: Settings, *, search: bool = True) -> Assessment:
    """Cross-validate the raw columns, the recipe, the rivals and, if asked, the search.

    Everything that learns from rows is fitted inside each split. Within a command, the chapters
    that call this divide the splits between them, and none is worked out twice.
    """
    rows = rows_to_score(dataset.X, dataset.y, settings.seed, dataset.groups, dataset.times)
    splits = outer_splits(rows, settings.folds, settings.repeats, settings.seed)
    recipe = _recipe(dataset, settings)

    def on_every_split(
        work: object, score: Callable[[Contest], dict[Contender, Floats]]
    ) -> dict[Contender, list[Floats]]:
        def piece(split: Split) -> dict[Contender, Floats]:
            return score(_contest(rows, split, settings))

        pieces = [partial(piece, split) for split in splits]
        # These fits are too small to gain from threads, and on a busy machine boosting's threads
        # wait for each other so long that a second becomes a minute.
        with threadpool_limits(1):
            results = shared_pieces((repr(work), _key(dataset, settings)), pieces)
        return {contender: [said[contender] for said in results] for contender in results[0]}

    probabilities = on_every_split(recipe, partial(Contest.without_search, recipe=recipe))
    if search:  # it ignores the recipe, so a sweep over degrees or roles searches only once
        probabilities |= on_every_split("search", Contest.with_search)

    classes = dataset.y.cat.categories.tolist()
    positive = classes.index(dataset.positive(settings))
    predictions = {
        contender: Predictions(classes, rows.codes, rows.weights, splits, said, positive)
        for contender, said in sorted(probabilities.items(), key=lambda item: _is_rival(item[0]))
    }
    return Assessment(dataset, settings, rows, predictions)


def _is_rival(contender: Contender) -> bool:
    return contender.features == POLYNOMIAL or contender.model == BOOSTING


def _contest(rows: Rows, split: Split, settings: Settings) -> Contest:
    return Contest(rows, split, settings.scaler, settings.seed)


def _recipe(dataset: Dataset, settings: Settings) -> Recipe:
    return Recipe(dataset.roles(settings), settings.degree)


def _key(dataset: Dataset, settings: Settings) -> tuple[object, ...]:
    """All that the scores depend on but the recipe. Other parameters may differ by chapter."""
    splitting = (settings.folds, settings.repeats, settings.seed)
    return table_key(dataset, settings), repr((settings.scaler, splitting))
