import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from featurebook.features.model import Model
from featurebook.parameters import Settings
from featurebook.tables.dataset import open_dataset


@pytest.fixture(scope="session")
def loans():
    """Makes a table with an identifier, a date, gaps, a placeholder, categories and curves."""

    def make(rows=600, seed=0, classes=("bad", "good")):
        random = np.random.default_rng(seed)
        income = random.lognormal(3, 0.7, rows).round(2)
        age = random.uniform(18, 80, rows).round(1)
        home = random.choice(["own", "rent", "other", "boat"], rows, p=[0.5, 0.4, 0.095, 0.005])
        risk = np.abs(age - 45) / 5 - 2 * np.log(income) + (home == "rent")
        risk += random.logistic(scale=0.5, size=rows)
        code = pd.qcut(-risk, len(classes), labels=False)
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
                "class": np.array(classes)[code],
            }
        )
        table.loc[::25, "income"] = np.nan
        table.loc[3::30, "age"] = -999
        return table

    return make


@pytest.fixture(scope="session")
def save_model():
    """Saves a model as a run would, and returns its dataset and scikit-learn's probabilities."""

    def save(folder, table, transformer, threshold=0.5, features="raw"):
        table.to_csv(folder / "training.csv", index=False)
        dataset = open_dataset(Settings.from_values({"data": folder / "training.csv"}))
        values = transformer.fit(dataset.X, dataset.y).transform(dataset.X).to_numpy()
        scaler = StandardScaler().fit(values)
        classifier = LogisticRegression().fit(scaler.transform(values), dataset.y.cat.codes)
        decision = {"positive": dataset.y.cat.categories[0], "threshold": threshold}
        model = Model.build(dataset, transformer, scaler, classifier, features=features, **decision)
        model.save(folder / "model.json")
        return dataset, classifier.predict_proba(scaler.transform(values))

    return save
