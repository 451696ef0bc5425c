"""Chapters 2 to 4 print no solution to their last task. Solved, each must show its lesson."""

import numpy as np
import pandas as pd
import pytest
from numpy.polynomial import Polynomial
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, RobustScaler, StandardScaler
from support import NOTEBOOKS, ROOT, tagged

SIZES = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


@pytest.fixture
def penguins():
    return pd.read_csv(ROOT / "data/penguins.csv").dropna(subset=SIZES).reset_index(drop=True)


def task(chapter):
    return next(text for text in tagged(NOTEBOOKS[chapter - 1], "exercise") if "To hand in" in text)


def test_the_species_helps_more_than_a_high_degree(penguins):
    assert "a line, a polynomial of degree 5 and a line with the species" in task(2)

    def typical_miss(columns, degree):
        model = make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression())
        X = pd.get_dummies(penguins[columns], drop_first=True)
        train, test = train_test_split(penguins.index, random_state=0)
        depth = penguins["bill_depth_mm"]
        misses = depth[test] - model.fit(X.loc[train], depth[train]).predict(X.loc[test])
        return np.sqrt(np.mean(misses**2))

    line = typical_miss(["bill_length_mm"], 1)
    curve = typical_miss(["bill_length_mm"], 5)
    assert typical_miss(["bill_length_mm", "species"], 1) < 0.7 * min(line, curve)


def test_the_residual_of_the_mass_wins_on_average_but_not_in_every_split(penguins):
    assert "either answer" in task(3) and "twenty splits" in task(3)

    def gain(seed):
        train, test = train_test_split(penguins.dropna(), random_state=seed)
        curve = Polynomial.fit(train["flipper_length_mm"], train["body_mass_g"], 1)
        for rows in (train, test):
            rows["residual"] = rows["body_mass_g"] - curve(rows["flipper_length_mm"])
        model = make_pipeline(StandardScaler(), LogisticRegression())
        mass, residual = (
            model.fit(train[[name]], train["sex"]).score(test[[name]], test["sex"])
            for name in ("body_mass_g", "residual")
        )
        return residual - mass

    gains = [gain(seed) for seed in range(20)]
    assert min(gains) < 0 and np.mean(gains) > 0.03


@pytest.mark.parametrize("bird", [0, 170, 340])
def test_one_wild_flipper_parts_the_scalers_only_where_the_flipper_is_needed(penguins, bird):
    assert "19,000 mm" in task(4) and "only the lengths of the flipper and the bill" in task(4)
    penguins.loc[bird, "flipper_length_mm"] = 19_000

    def errors(columns):
        fifths = StratifiedKFold(5, shuffle=True, random_state=0)
        for scaler in (StandardScaler(), MinMaxScaler(), RobustScaler()):
            model = make_pipeline(scaler, KNeighborsClassifier())
            scores = cross_val_score(model, penguins[columns], penguins["species"], cv=fifths)
            yield 1 - scores.mean()

    standard, min_max, robust = errors(["flipper_length_mm", "bill_length_mm"])
    assert 3 * robust < min(standard, min_max)
    assert np.ptp(list(errors(SIZES))) < 0.015
