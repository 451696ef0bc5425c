import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from featurebook.analysis.model import ClassOutcome, Model, NumberOutcome
from featurebook.analysis.model.contributions import typical_values
from featurebook.analysis.model.drift import summarise
from featurebook.features.preparation import PrepareColumns
from featurebook.formulas.compute import compute
from featurebook.parameters import Settings
from featurebook.tables.dataset import open_dataset


@pytest.fixture(scope="session")
def loans():
    """Makes a table with an identifier, a date, gaps, a placeholder, categories and curves.

    With no classes, its target is a positive number.
    """

    def make(rows=600, seed=0, classes=("bad", "good")):
        random = np.random.default_rng(seed)
        income = random.lognormal(3, 0.7, rows).round(2)
        age = random.uniform(18, 80, rows).round(1)
        home = random.choice(["own", "rent", "other", "boat"], rows, p=[0.5, 0.4, 0.095, 0.005])
        risk = np.abs(age - 45) / 5 - 2 * np.log(income) + (home == "rent")
        risk += random.logistic(scale=0.5, size=rows)
        code = pd.qcut(-risk, len(classes) or 2, labels=False)
        hours = pd.to_timedelta(random.integers(24 * 365, size=rows), unit="h")
        table = pd.DataFrame(
            {
                "customer_id": [f"{number:05}" for number in random.permutation(rows)],
                "applied": (pd.Timestamp("2024-01-01") + hours).astype(str),
                "income": income,
                "age": age,
                "debt": ((age - 45) * (code - 0.5) / 8 + random.normal(20, 1, rows)).round(2),
                "home": home,
                "smoker": random.choice(["yes", "no"], rows),
                "class": np.array(classes)[code] if classes else np.exp(5 + risk / 4).round(3),
            }
        )
        table.loc[::25, "income"] = np.nan
        table.loc[3::30, "age"] = -999
        return table

    return make


@pytest.fixture(scope="session")
def save_model():
    """Saves a model as a run would, and returns scikit-learn's probabilities or scores.

    `more` are formulas to use beside the transformer's.
    """

    def save(
        folder, table, transformer=None, more=(), threshold=0.5, logarithm=False, warnings=(), **how
    ):
        table.to_csv(folder / "training.csv", index=False)
        how = {"data": folder / "training.csv", "target": "class"} | how
        dataset = open_dataset(Settings.from_values(how))
        fitted = (transformer or PrepareColumns()).fit(dataset.X, dataset.y)
        added = compute([formula.expression for formula in more], dataset.X)
        values = np.hstack([fitted.transform(dataset.X), added])
        scaler = StandardScaler().fit(values)
        values = scaler.transform(values)
        if dataset.task == "class":
            linear = LogisticRegression().fit(values, dataset.y.cat.codes)
            classes = dataset.schema.classes
            outcome = ClassOutcome(classes, classes[0], threshold)
            expected = linear.predict_proba(values)
        else:
            linear = Ridge().fit(values, np.log(dataset.y) if logarithm else dataset.y)
            expected = linear.predict(values)
            range_ = (0.5, 2) if logarithm else (-20, 30)
            outcome = NumberOutcome(logarithm, 1.1 if logarithm else 1, 4.5, *range_)
        Model(
            schema=dataset.schema,
            features="raw",
            formulas=[*fitted.formulas_, *more],
            centres=scaler.mean_,
            scales=scaler.scale_,
            weights=np.atleast_2d(linear.coef_),
            intercepts=np.atleast_1d(linear.intercept_),
            outcome=outcome,
            training=summarise(dataset.X, fitted.formulas_),
            typical=typical_values(dataset.X),
            warnings=list(warnings),
        ).save(folder / "model.json")
        return expected

    return save
