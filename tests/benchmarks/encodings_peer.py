"""skrub's predictions for one split. It runs in its own environment, in the split's folder."""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV


def linear_model(y):
    """The same on both sides, so that only the encodings differ."""
    if y.dtype.kind == "f":
        return RidgeCV(np.logspace(-2, 4, 13))
    return LogisticRegression(max_iter=1000)


def boosted_model(y):
    boosting = (
        HistGradientBoostingRegressor if y.dtype.kind == "f" else HistGradientBoostingClassifier
    )
    return boosting(random_state=0)


def predictions(model, test):
    return model.predict_proba(test) if hasattr(model, "predict_proba") else model.predict(test)


if __name__ == "__main__":
    from skrub import tabular_pipeline

    train, test = pd.read_parquet("train.parquet"), pd.read_parquet("test.parquet")
    y = pd.read_parquet("target.parquet")["target"]
    for name, model in {"linear": linear_model(y), "boosted": boosted_model(y)}.items():
        np.random.seed(0)  # noqa: NPY002, for the encoders that take no seed from the pipeline
        np.save(f"{name}.npy", predictions(tabular_pipeline(model).fit(train, y), test))
