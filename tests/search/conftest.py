import numpy as np
import pandas as pd
import pytest

from featurebook import FeatureSearch, read_table


def customers(rows, seed):
    """Leaving depends on a bend, a step, a ratio, and a number that matters only on one plan."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "day minutes": random.normal(180, 55, rows),
            "calls": random.poisson(1.8, rows),
            "debt": random.lognormal(8, 0.8, rows),
            "income": random.lognormal(10, 0.8, rows),
            "plan": random.choice(["basic", "plus", "world"], rows),
            "abroad": random.normal(10, 3, rows),
        }
    )
    score = (
        0.06 * np.maximum(0, X["day minutes"] - 220)
        + 3 * (X.calls > 3)
        + 3 * (X.debt / X.income).clip(upper=1.5)
        + 0.9 * (X.plan == "world") * (X.abroad - 10)
    )
    X.loc[random.random(rows) < 0.03, "abroad"] = np.nan
    return X, pd.Series(np.where(score + random.logistic(size=rows) > 3, "left", "stayed"))


def clouds(rows, seed):
    """Four classes, each with a slope of its own and a scatter of its own about it."""
    random = np.random.default_rng(seed)
    y = random.integers(4, size=rows)
    year = random.uniform(-20, 20, rows)
    price = 100 + np.array([-3, -1, 1, 3])[y] * year + random.normal(size=rows) * (4 + 3 * y)
    X = pd.DataFrame({"log": year, "price (`$`)": price, "noise": random.normal(size=rows)})
    return X, pd.Series(np.array(list("abcd"))[y])


def banknotes(rows, seed):
    table = read_table("banknotes").sample(frac=1, random_state=0).reset_index(drop=True)
    half = table[seed % 2 :: 2].head(rows).reset_index(drop=True)
    return half.drop(columns="class"), half["class"]


class Case:
    """A fitted search, its training rows, and fresh rows from the same source."""

    def __init__(self, make, rows):
        self.X, self.y = make(rows, seed=0)
        self.new_X, self.new_y = make(rows, seed=1)
        self.search = FeatureSearch().fit(self.X, self.y)
        assert self.search.features_


@pytest.fixture(scope="session")
def cases():
    return {
        "customers": Case(customers, 4000),
        "clouds": Case(clouds, 1200),
        "banknotes": Case(banknotes, 686),
    }


@pytest.fixture(params=["customers", "clouds", "banknotes"])
def case(cases, request):
    return cases[request.param]
