"""Tables whose truth is known, and a quick way to analyse them."""

import numpy as np
import pandas as pd

from featurebook import analyse


def analysed(table, **parameters):
    return analyse(table, **{"repeats": 1} | parameters)


def score_of(result, features="raw", model=None):
    """One line of `evaluation`: by default, that of the linear model."""
    models = [model] if model else ["logistic", "linear"]
    lines = result.results["evaluation"]
    (line,) = [each for each in lines if each["features"] == features and each["model"] in models]
    return line


def cautions_of(result, kind):
    return [caution for caution in result.results["cautions"] if caution["kind"] == kind]


def measures(rows, seed=0):
    random = np.random.default_rng(seed)
    return random, pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))


def linear_table(seed=0, strength=2.0, rows=400):
    random, X = measures(rows, seed)
    log_odds = strength * X @ [1.5, -1, 0.5, 0]
    return X.assign(label=(log_odds + random.logistic(size=rows) > 0).astype(int))


def priced_table(seed=0, strength=1.0, rows=400):
    random, X = measures(rows, seed)
    return X.assign(price=100 + 10 * (strength * X @ [1.5, -1, 0.5, 0] + random.normal(size=rows)))


def customers(rows=1500, seed=0):
    """They leave if their bill is high and they have no plan, or if they ring often."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "day_charge": random.normal(30, 9, rows).round(2),
            "eve_charge": random.normal(17, 6, rows).round(2),
            "calls": random.poisson(1.5, rows),
            "plan": random.choice(["no", "yes"], rows, p=[0.7, 0.3]),
            "region": random.choice(list("ABCDEFGHIJKL"), rows),
        }
    )
    dear = (table.day_charge + table.eve_charge > 58) & (table.plan == "no")
    leaves = (dear | (table.calls >= 4)) ^ (random.random(rows) < 0.02)
    return table.assign(churn=np.where(leaves, "yes", "no"))
