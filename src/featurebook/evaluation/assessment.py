"""Score every set of features on one table, on the same splits, and say which to use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from featurebook.arrays import Split
from featurebook.evaluation import usefulness
from featurebook.evaluation.comparison import worthwhile
from featurebook.evaluation.contenders import (
    GUESSING,
    LINEAR,
    NONE,
    RAW,
    RECIPES,
    SEARCHED,
    Contender,
)
from featurebook.evaluation.contest import Attempt, Contest, as_fitted
from featurebook.evaluation.importance import Importance, rank_importance
from featurebook.evaluation.leaks import Leak, find_leaks
from featurebook.evaluation.parallel import Progress, in_parallel
from featurebook.evaluation.predictions import Predictions
from featurebook.evaluation.scoring import Rows, outer_splits, rows_to_score, target_of
from featurebook.features.search import Feature, FeatureSearch, describe
from featurebook.names import fold
from featurebook.parameters import AUTO, Settings
from featurebook.tables.dataset import Dataset

MOST_LEADING = 3  # as many columns as a sentence can name
LEADING_SHARE = 0.05  # of all the importance
MUCH_LOWER = 0.95  # a loss under this share of another is worth a reader's attention

Attempts = dict[Contender, list[Attempt]]


class Scores(NamedTuple):
    """All that no parameter of the recipe, and no cost, can change."""

    rows: Rows
    splits: list[Split]
    attempts: Attempts  # each contender's, on each split
    search: FeatureSearch  # of the whole table
    logarithm: bool  # whether a model of the whole table predicts the target's logarithm


# The last table's scores. A sweep needs them again, as does an analyst who tries another cost.
_remembered: dict[object, Scores] = {}


def assess(
    dataset: Dataset,
    settings: Settings,
    ideas: Sequence[str] = (),
    progress: Progress = lambda words: None,
) -> "Assessment":
    """Cross-validate the raw columns, the search, the recipe and the rivals.

    Everything that learns from rows is fitted inside each split. `ideas` names the columns that
    the analyst added, each of which is also held back in turn.
    """
    roles = dataset.roles(settings)
    splitting = (settings.folds, settings.repeats, settings.seed)
    key = (dataset.source.checksum, settings.table_key, settings.add, splitting)
    scores = _remembered.get(key)
    if scores is None:
        _remembered.clear()
        scores = _remembered[key] = _score(dataset, settings, ideas, progress)

    def recipe(split: Split) -> dict[Contender, Attempt]:
        return Contest(scores.rows, split, settings.seed).recipe_attempts(roles, settings.degree)

    recipes: Attempts = {}
    if dataset.task == "class" or set(roles) != {AUTO}:
        recipes = _by_contender(in_parallel([partial(recipe, split) for split in scores.splits]))
    return Assessment(dataset, settings, scores, scores.attempts | recipes)


def _score(
    dataset: Dataset, settings: Settings, ideas: Sequence[str], progress: Progress
) -> Scores:
    seed = settings.seed
    target = target_of(dataset.y)
    rows = rows_to_score(dataset.X, target, seed, dataset.groups, dataset.times)
    splits = outer_splits(rows, settings.folds, settings.repeats, seed)
    logarithm = Contest.of_all(rows, seed).logarithm
    search = FeatureSearch(random_state=seed)

    def search_whole_table() -> dict[Contender, Attempt]:
        fitted = as_fitted(target, logarithm)
        search.fit(dataset.X, fitted, groups=dataset.groups, times=dataset.times)
        return {}

    def contest(split: Split) -> dict[Contender, Attempt]:
        return Contest(rows, split, seed).main_attempts(ideas)

    contests: list[Callable[[], dict[Contender, Attempt]]] = [partial(contest, s) for s in splits]
    *attempts, _ = in_parallel([*contests, search_whole_table], progress)
    return Scores(rows, splits, _by_contender(attempts), search, logarithm)


def _by_contender(by_split: Sequence[Mapping[Contender, Attempt]]) -> Attempts:
    return {contender: [each[contender] for each in by_split] for contender in by_split[0]}


@dataclass(frozen=True, eq=False)
class Assessment:
    """Every contender's held-out predictions on one table, and what follows from them."""

    dataset: Dataset
    settings: Settings
    scores: Scores
    attempts: Attempts

    @cached_property
    def predictions(self) -> dict[Contender, Predictions]:
        return {
            contender: self._predictions(attempts, self.scores.rows, self.scores.splits)
            for contender, attempts in self.attempts.items()
        }

    def of(self, features: str, model: str = LINEAR, without: str = "") -> Predictions:
        return self.predictions[Contender(features, model, without)]

    @property
    def guessing(self) -> Predictions:
        """The predictions that give every row the training rows' mix of classes, or their mean."""
        return self.of(RAW, GUESSING)

    @staticmethod
    def reference_for(contender: Contender) -> Contender:
        """The same model on the raw columns, which are themselves held against the linear one."""
        return Contender(RAW) if contender.features == RAW else Contender(RAW, contender.model)

    def beats_guessing(self, predictions: Predictions) -> bool:
        return usefulness.against_guessing(predictions, self.guessing) == "better"

    def works(self, predictions: Predictions) -> bool:
        """Whether a model beats guessing, or at least puts rows in a useful order."""
        return self.beats_guessing(predictions) or usefulness.ranks_rows(predictions)

    def earned(self, features: str) -> bool:
        """Whether these features clearly improve the linear model, to something of use."""
        if Contender(features) not in self.attempts:
            return False
        # The searches of the splits may have found what the search of the whole table does not.
        if features == SEARCHED and not self.scores.search.features_:
            return False
        return self.of(features).clearly_beats(self.of(RAW)) and self.works(self.of(features))

    @cached_property
    def recommended(self) -> str:
        """The best set of features that earns its place, or else "raw", or else "none"."""
        # Among near ties, the simpler set wins, and then the one that this run writes to a file.
        recipes = RECIPES[::-1] if self.settings.drop_predictor else RECIPES
        winners = list(filter(self.earned, [*recipes, SEARCHED]))
        if not winners:
            return RAW if self.works(self.of(RAW)) else NONE
        least = min(self.of(features).loss for features in winners)
        near = least + worthwhile(least, self.guessing.unit)
        return next(features for features in winners if self.of(features).loss < near)

    @property
    def chosen(self) -> str:
        """The features of the model that is saved: as asked, or as recommended, or else raw."""
        features = self.recommended if self.settings.features == AUTO else self.settings.features
        found_nothing = features == SEARCHED and not self.scores.search.features_
        return RAW if features == NONE or found_nothing else features

    @property
    def saved(self) -> Predictions:
        """Those of the model that is saved."""
        return self.of(self.chosen)

    @cached_property
    def described(self) -> list[tuple[Feature, str]]:
        """The saved model's searched features, each with what the whole table says of it."""
        if self.chosen != SEARCHED:
            return []
        data, search = self.dataset, self.scores.search
        target = target_of(data.y)
        fitted = as_fitted(target, self.scores.logarithm)
        held_out = search.held_out(data.X, fitted, data.groups, data.times)
        positive = data.positive(self.settings) if data.task == "class" else None
        return [
            (feature, describe(feature, data.X, target, str(data.y.name), positive, held_out))
            for feature in search.features_
        ]

    @cached_property
    def importance(self) -> list[Importance]:
        attempts = self.attempts[Contender(self.chosen)]
        return rank_importance(self.scores.rows.X, self.saved, attempts, self.settings.seed)

    @property
    def leading(self) -> list[str]:
        """The few columns that the saved model leans on most. A model of no use has none."""
        if not self.works(self.saved):
            return []
        columns = [each.column for each in self.importance if each.share >= LEADING_SHARE]
        return columns[:MOST_LEADING] or [self.importance[0].column]

    @cached_property
    def without_leading(self) -> Predictions:
        return self.without(self.leading, self.chosen)

    def without(self, columns: Sequence[str], features: str = RAW) -> Predictions:
        """The linear model, refitted on the features that need none of `columns`.

        It is scored for a reader's eye and not for a verdict, so the splits are not repeated.
        """
        rows, splits = self.scores.rows, self.scores.splits
        if rows.times is None:
            splits = splits[: self.settings.folds]

        def refit(split: Split, earlier: Attempt) -> Attempt:
            return Contest(rows, split, self.settings.seed).refit_without(columns, earlier.formulas)

        pairs = zip(splits, self.attempts[Contender(features)], strict=False)
        return self._predictions(
            in_parallel([partial(refit, *pair) for pair in pairs]), rows, splits
        )

    @cached_property
    def leaks(self) -> list[Leak]:
        """The columns that all but give away the target."""
        return find_leaks(self.scores.rows, self.guessing, self.without)

    @cached_property
    def for_known_groups(self) -> Predictions | None:
        """The linear model with the group as an input, if that helps much where it is known.

        Whether new rows bring the same products or new patients is the user's fact. So this is
        worked out only if the group was our own guess.
        """
        settings, groups = self.settings, self.dataset.groups
        if groups is None or fold(settings.group) != AUTO:
            return None
        name = str(groups.name)
        if name not in self.dataset.codes or fold(name) in map(fold, settings.id):
            return None
        scored = self.scores.rows
        code = self.dataset.codes[name].array.take(scored.positions)
        rows = replace(scored, X=scored.X.assign(**{name: code}), groups=None)
        splits = outer_splits(rows, settings.folds, 1, settings.seed)
        contests = (Contest(rows, split, settings.seed) for split in splits)
        known = self._predictions(in_parallel([c.raw_linear for c in contests]), rows, splits)
        best_so_far = min(self.saved.loss, self.guessing.loss)
        return known if known.loss < MUCH_LOWER * best_so_far else None

    def _predictions(
        self, attempts: Sequence[Attempt], rows: Rows, splits: Sequence[Split]
    ) -> Predictions:
        predicted = [attempt.predicted for attempt in attempts]
        return Predictions(rows.target, rows.weights, splits, predicted, self._positive)

    @cached_property
    def _positive(self) -> int:
        if self.dataset.task != "class":
            return 0
        classes = self.dataset.y.cat.categories.tolist()
        return classes.index(self.dataset.positive(self.settings))
