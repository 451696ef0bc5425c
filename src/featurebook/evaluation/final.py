"""Once the scores are in, fit on the whole table: the features, and the model to keep."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from featurebook.evaluation.contenders import RAW, RECIPE_WITHOUT
from featurebook.evaluation.models import INNER_FOLDS, TunedLogistic
from featurebook.evaluation.scoring import Rows
from featurebook.features.base import Transformer
from featurebook.features.feature_files import fit_recipe
from featurebook.features.preparation import PrepareColumns
from featurebook.features.search import FeatureSearch
from featurebook.features.table_recipe import TableRecipe
from featurebook.parameters import Settings
from featurebook.sharing import shared
from featurebook.tables.dataset import Dataset


@dataclass(frozen=True)
class FinalModel:
    """Fitted features, their scaler, and the logistic regression that follows.

    Attributes
    ----------
    transformer : Transformer
        Fitted on every usable row.
    scaler : StandardScaler
    classifier : TunedLogistic
        Like the scaler, fitted on the rows that were scored.
    """

    transformer: Transformer
    scaler: StandardScaler
    classifier: TunedLogistic

    def weights(self) -> pd.Series:
        """How far one standard deviation of each feature moves the log odds, largest first."""
        sizes = np.linalg.norm(self.classifier.coef_, axis=0)
        by_feature = pd.Series(sizes, index=self.transformer.get_feature_names_out())
        return by_feature.sort_values(ascending=False, kind="stable")


def table_key(dataset: Dataset, settings: Settings) -> tuple[object, ...]:
    """What tells this table from any other in a command, for work that is shared."""
    return dataset.source.checksum, settings.table_key


def fit_search(dataset: Dataset, settings: Settings) -> FeatureSearch:
    """`FeatureSearch` fitted on every usable row, once for all the chapters of a command."""
    search = FeatureSearch(random_state=settings.seed)
    fit = partial(search.fit, dataset.X, dataset.y, groups=dataset.groups, times=dataset.times)
    return shared(("search", table_key(dataset, settings), settings.seed), fit)


def fit_fixed_features(features: str, dataset: Dataset, settings: Settings) -> Transformer:
    """The raw columns or either form of the recipe, fitted on every usable row."""
    if features == RAW:
        return PrepareColumns().fit(dataset.X)
    drop_predictor = features == RECIPE_WITHOUT
    recipe = TableRecipe(dataset.roles(settings), settings.degree, settings.scaler, drop_predictor)
    return fit_recipe(recipe, dataset.X, dataset.y)


def fit_final(transformer: Transformer, rows: Rows, seed: int) -> FinalModel:
    """Fit logistic regression on all the scored rows, just as it was fitted in each split."""
    values = np.asarray(transformer.transform(rows.X))
    scaler = StandardScaler().fit(values)
    classifier = TunedLogistic(rows.split(INNER_FOLDS, seed=seed))
    classifier.fit(scaler.transform(values), rows.codes, rows.weights)
    return FinalModel(transformer, scaler, classifier)
