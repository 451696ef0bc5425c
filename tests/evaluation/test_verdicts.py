"""Every branch that chooses a verdict."""

import re

import numpy as np
import pandas as pd
import pytest

from featurebook import verdicts
from featurebook.lesson.diagnostics import Gain, every_degree


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (verdicts.improvement, [Gain(0.6, 0.7, 1e-9)], "a clear gain"),
        (verdicts.improvement, [Gain(0.6, 0.63, 1e-9)], "a small gain"),
        (verdicts.improvement, [Gain(0.6, 0.605, 1e-200)], "too small to matter"),
        (verdicts.improvement, [Gain(0.6, 0.6001, 1e-200)], "no visible gain"),
        (verdicts.improvement, [Gain(0.1, 0.4, 0.2)], "chance"),
        (verdicts.spread, [1, 1.1, 1e-200], "practically constant"),
        (verdicts.spread, [1, 1.6, 0.001], "not constant"),
        (verdicts.spread, [1, 1.6, 0.03], "roughly constant"),
        (verdicts.spread, [1, 3, 0.3], "does not confirm"),
        (verdicts.centred, [0.1, 10**6], "close to zero"),
        (verdicts.centred, [0.4, 200], "wobbles"),
        (verdicts.centred, [0.6, 10], "chance"),
        (verdicts.centred, [0.6, 200], "drifts"),
        (verdicts.strength, [-1], "exact"),
        (verdicts.strength, [-0.8], "strong"),
        (verdicts.strength, [0.5], "moderate"),
        (verdicts.strength, [0.25], "weak"),
        (verdicts.strength, [0.1], "negligible"),
    ],
)
def test_wording(function, arguments, words):
    assert words in function(*arguments)


def test_a_rare_error_never_reads_as_none():
    shares = [0, 1e-6, 0.0004, 0.156, 0.9996]
    assert [*map(verdicts.percent, shares)] == ["0%", "under 0.01%", "0.04%", "15.6%", "99.96%"]


@pytest.mark.parametrize(
    ("shape", "enough"),
    [
        (np.zeros_like, 0),
        (lambda x: x + 0.01 * x**2, 1),
        (np.square, 2),
        (lambda x: x**3 - 3 * x, 3),
    ],
)
def test_enough_degree_rests_on_size_even_with_many_rows(shape, enough):
    x, noise = np.random.default_rng(0).normal(size=(2, 500_000))
    assert verdicts.enough_degree(every_degree(x, shape(x) + noise, 5)) == enough


def summary(*engineered, guessing="better", margin=0.02):
    rows = [("raw", "logistic", 0.2, "reference"), ("raw", "knn", 0.1, "reference"), *engineered]
    table = pd.DataFrame(rows, columns=["features", "model", "error", "verdict"])
    change = table.error - table.model.map({"logistic": 0.2, "knn": 0.1})
    return table.assign(against_guessing=guessing, change=change, margin=margin)


SEARCHED = ("searched", "logistic", 0.05, "better")
DROPPED, KEPT = "recipe_without_predictor", "recipe_with_predictor"


@pytest.mark.parametrize(
    ("table", "pattern"),
    [
        (summary(SEARCHED), r"Use the searched.*in s.csv.*20.0% to 5.0%, more than.*has 10.0%"),
        (summary(SEARCHED, margin=0.14), "Use the searched.*only just more than chance"),
        (summary((DROPPED, "knn", 0.05, "better")), "Use the recipe without.*--drop-predictor"),
        (summary((DROPPED, "knn", 0.05, "better"), (KEPT, "knn", 0.051, "better")), "Use.*k.csv"),
        (summary(("searched", "logistic", 0.15, "better")), "Keep the raw.*weaker.*20.0% to 15.0%"),
        (summary(("searched", "knn", 0.05, "too close to call")), "Keep the raw.*gives 50.0%"),
        (summary(SEARCHED, guessing="worse"), "Do not rely.*50.0%"),
    ],
)
def test_advice(table, pattern):
    advice = verdicts.advice(table, "error", 0.5, {"searched": "s.csv", KEPT: "k.csv"})
    assert re.match(pattern, advice) and advice.count(". ") in (1, 2)


def test_outcomes():
    table = summary(("searched", "logistic", 0, "better"), ("searched", "knn", 0, "worse"))
    expected = "better for logistic regression; worse for 5 nearest neighbours"
    assert verdicts.outcomes(table, "searched") == expected
    assert verdicts.outcomes(table.assign(verdict="worse"), "searched") == "worse for every model"
