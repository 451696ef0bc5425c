"""The tasks to hand in print no solution. Solved here, each must show its lesson."""

import numpy as np
import pandas as pd
import pytest
from lessons import chapter
from numpy.polynomial import Polynomial
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler

from featurebook.evaluation import compare
from featurebook.lesson import DATA

pytestmark = pytest.mark.slow

LENGTH, DEPTH, FLIPPER, MASS = "bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"


@pytest.fixture
def sexed():
    return pd.read_csv(DATA / "penguins.csv").dropna(subset="sex")


def test_1_longer_bills_are_deeper_only_within_a_species():
    c = chapter(1, data="penguins")
    c.says("Simpson's paradox", "what the pair is worth")
    assert c.X[LENGTH].corr(c.X[DEPTH]) < -0.2
    assert all(birds[LENGTH].corr(birds[DEPTH]) > 0.3 for _, birds in c.X.groupby(c.y))
    alone = [c.judge(c.logistic, c.X[[name]]).mean() for name in (LENGTH, DEPTH)]
    assert 4 * c.judge(c.logistic, c.X[[LENGTH, DEPTH]]).mean() < min(alone)


def test_2_the_species_helps_more_than_a_high_degree():
    c = chapter(2, data="penguins")
    c.says("a line, a polynomial of degree 5 and a line for each species")
    train, test = train_test_split(c.table, random_state=0)

    def guesses(train, test, degree):
        model = make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression())
        return pd.Series(
            model.fit(train[[LENGTH]], train[DEPTH]).predict(test[[LENGTH]]), test.index
        )

    def miss(guessed):
        return root_mean_squared_error(test[DEPTH], guessed[test.index])

    each = [guesses(train[train.species == k], rows, 1) for k, rows in test.groupby("species")]
    pooled = [miss(guesses(train, test, degree)) for degree in (1, 5)]
    assert miss(pd.concat(each)) < 0.7 * min(pooled)


def test_3_the_residual_of_the_mass_wins_on_average_but_not_in_every_split(sexed):
    chapter(3).says("either answer", "twenty splits")

    def gain(seed):
        train, test = train_test_split(sexed, random_state=seed)
        curve = Polynomial.fit(train[FLIPPER], train[MASS], 1)
        for rows in (train, test):
            rows["residual"] = rows[MASS] - curve(rows[FLIPPER])
        model = make_pipeline(StandardScaler(), LogisticRegression())
        mass, residual = (
            model.fit(train[[name]], train["sex"]).score(test[[name]], test["sex"])
            for name in (MASS, "residual")
        )
        return residual - mass

    gains = [gain(seed) for seed in range(20)]
    assert min(gains) < 0 and np.mean(gains) > 0.03


@pytest.mark.parametrize("bird", [0, 170, 340])
def test_4_one_wild_flipper_parts_the_scalers_only_where_the_flipper_is_needed(bird):
    c = chapter(4, data="penguins")
    c.says("19,000 mm", "only the lengths of the flipper and the bill")
    X = c.X.copy()
    X.loc[bird, FLIPPER] = 19_000

    def mistakes(columns):
        scalers = [c.scalers[name] for name in ("standard", "minmax", "robust")]
        return [
            c.mistakes(make_pipeline(each, KNeighborsClassifier()), columns) for each in scalers
        ]

    standard, min_max, robust = mistakes(X[[FLIPPER, LENGTH]])
    assert 3 * robust < min(standard, min_max)
    assert np.ptp(mistakes(X)) <= 5


class SpeciesMedian(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.medians_ = X.groupby("species")[MASS].median()
        return self

    def transform(self, X):
        return X.fillna({MASS: X["species"].map(self.medians_)})


def test_5_a_flag_cannot_mend_a_gap_that_training_never_had(sexed):
    chapter(5).says("`add_indicator=True` changes nothing", "median of the bird's own species")
    gentoo = pd.DataFrame({MASS: [np.nan], "species": ["Gentoo"]})

    def chance_of_female(*steps, add_indicator=False):
        mass = make_pipeline(SimpleImputer(add_indicator=add_indicator), StandardScaler())
        columns = make_column_transformer((mass, [MASS]), (OneHotEncoder(), ["species"]))
        model = make_pipeline(*steps, columns, LogisticRegression())
        return model.fit(sexed[list(gentoo)], sexed["sex"]).predict_proba(gentoo)[0, 0]

    assert chance_of_female() == chance_of_female(add_indicator=True) > 0.95
    assert chance_of_female(SpeciesMedian()) == pytest.approx(0.5, abs=0.1)


def test_6_the_depth_is_a_real_gain_and_the_ratio_too_close_to_call():
    c = chapter(6, data="penguins")
    c.says("which change is real and which is too close to call")
    bill = c.X[[LENGTH, DEPTH]]
    rows = [bill[[LENGTH]], bill, bill.assign(ratio=bill[LENGTH] / bill[DEPTH])]
    changes = np.diff([c.judge(c.logistic, columns) for columns in rows], axis=0)
    verdicts = [compare(change, c.test_ratio).verdict for change in changes]
    assert verdicts == ["better", "too close to call"]
