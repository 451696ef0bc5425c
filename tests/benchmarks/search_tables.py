"""The public tables on which the search is measured, each with its target.

The `FRESH` lists were fixed before any of their tables was run: do not tune on them, and do not
drop a table from them. They were chosen by subject, as tables where bends and rules should matter.
"""

from public_tables import public_table
from sklearn.model_selection import train_test_split

TUNING_CLASSES = {
    "keel/phoneme": "class",
    "keel/banana": "class",
    "keel/spambase": "class",
    "keel/satimage": "class",
    "keel/vowel": "class",
    "modeldata/mlc_churn": "churn",
    "modeldata/cells": "class",
    "modeldata/credit_data": "Status",
    "modeldata/attrition": "Attrition",
    "keel/tic-tac-toe": "class",
    "keel/saheart": "class",
    "keel/australian": "class",
    "keel/wdbc": "class",
    "AER/HMDA": "deny",
    "DAAG/dengue": "NoYes",
    "Ecdat/Computers": "cd",
    "Stat2Data/Kershaw": "Class",
    "gapminder/gapminder": "continent",
    "islp/Bikeshare": "workingday",
    "nycflights13/weather": "origin",
    "keel/magic": "class",
    "keel/pima": "class",
    "keel/german": "class",
    "keel/chess": "class",
    "keel/contraceptive": "class",
    "keel/vehicle": "class",
    "keel/segment": "class",
    "keel/penbased": "class",
    "keel/letter": "class",
    "modeldata/hpc_data": "class",
    "modeldata/wa_churn": "churn",
    "modeldata/stackoverflow": "Remote",
    "modeldata/taxi": "tip",
    "islp/OJ": "Purchase",
    "keel/optdigits": "class",
    "keel/texture": "class",
    "keel/marketing": "class",
    "keel/splice": "class",
    "keel/page-blocks0": "class",
    "keel/yeast1": "class",
    "modeldata/leaf_id_flavia": "species",
    "ggplot2/diamonds": "cut",
    "openintro/email": "spam",
    "DAAG/nassCDS": "dead",
    "Ecdat/HI": "whi",
    "wooldridge/k401ksubs": "e401k",
    "AER/CPS1988": "parttime",
    "islp/Wage": "jobclass",
}
TUNING_NUMBERS = {
    "modeldata/concrete": "compressive_strength",
    "modeldata/deliveries": "time_to_delivery",
    "ggplot2/diamonds": "price",
    "Ecdat/Computers": "price",
    "modeldata/hotel_rates": "avg_price_per_room",
    "modeldata/ames": "Sale_Price",
}
FRESH_CLASSES = {
    "keel/ring": "class",
    "keel/ionosphere": "class",
    "keel/car-good": "class",
    "keel/kr-vs-k-zero-one_vs_draw": "class",
    "medicaldata/covid_testing": "drive_thru_ind",
    "ggplot2movies/movies": "Animation",
    "carData/MplsStops": "problem",
    "modeldata/lending_club": "term",
    "AER/PSID7682": "union",
    "fpp2/elecdemand": "WorkDay",
    "survival/rotterdam": "chemo",
    "islp/College": "Private",
    "openintro/nycflights": "origin",
    "dplyr/storms": "status",
    "ratdat/complete_old": "genus",
    "mosaicData/Weather": "city",
    "keel/movement_libras": "class",
}
FRESH_NUMBERS = {
    "mosaicData/SaratogaHouses": "price",
    "modeldata/Sacramento": "price",
    "islp/Boston": "medv",
    "ggplot2/txhousing": "median",
    "robustbase/NOxEmissions": "LNOx",
    "mosaicData/Births": "births",
    "Ecdat/BudgetFood": "wfood",
    "modeldata/check_times": "check_time",
    "wooldridge/airfare": "fare",
    "wooldridge/k401k": "prate",
    "islp/Auto": "mpg",
    "islp/Hitters": "Salary",
}
# EBM and OpenFE take minutes on a wide table, so they meet only these narrow ones.
TIMED = (
    "AER/PSID7682",
    "fpp2/elecdemand",
    "survival/rotterdam",
    "mosaicData/SaratogaHouses",
    "robustbase/NOxEmissions",
    "Ecdat/BudgetFood",
)
# Identifiers, times, and columns that record the target or something that follows from it.
NOT_FEATURES = {
    "modeldata/cells": ["case"],
    "Stat2Data/Kershaw": ["Outcome", "Result", "Swing", "Time", "ABEvent", "Batter"],
    "gapminder/gapminder": ["country"],
    "islp/Bikeshare": ["holiday", "weekday"],
    "nycflights13/weather": ["time_hour"],
    "openintro/email": ["time"],
    "DAAG/nassCDS": ["injSeverity", "caseid"],
    "wooldridge/k401ksubs": ["p401k"],
    "modeldata/hotel_rates": ["arrival_date"],
    "medicaldata/covid_testing": ["subject_id", "fake_first_name", "fake_last_name", "clinic_name"],
    "ggplot2movies/movies": ["title"],
    "carData/MplsStops": ["idNum", "date", "neighborhood", "citationIssued"],
    "AER/PSID7682": ["id"],
    "survival/rotterdam": ["pid", "rtime", "recur", "dtime", "death"],
    "openintro/nycflights": ["tailnum", "flight", "dest"],
    "dplyr/storms": ["name", "category"],
    "ratdat/complete_old": ["record_id", "species_id", "species", "taxa"],
    "mosaicData/Weather": ["date", "precip"],
    "modeldata/Sacramento": ["zip"],
    "ggplot2/txhousing": ["volume", "date"],
    "mosaicData/Births": ["date", "day_of_week"],
    "modeldata/check_times": ["package", "status"],
    "wooldridge/airfare": ["id", "lfare", "ldist", "ldistsq", "concen", "lpassen"],
    "wooldridge/k401k": ["totpart", "ltotemp"],
    "islp/Auto": ["name"],
}
MOST_ROWS = 6_000  # so that the peers finish in minutes
LEAST_CLASS_ROWS = 10  # a rarer class cannot be on both sides of every split, and is left out


def split_table(name, target, task, seed=0):
    """Training and test rows, two to one. Repeated rows are dropped, so none is on both sides."""
    table = public_table(name).drop(columns=NOT_FEATURES.get(name, [])).drop_duplicates()
    table = table.dropna(subset=target)
    table = table.sample(min(len(table), MOST_ROWS), random_state=seed)
    if task == "class":
        table = table[table.groupby(target)[target].transform("size") >= LEAST_CLASS_ROWS]
    y = table.pop(target).astype(str if task == "class" else float)
    words = table.select_dtypes(exclude="number").columns
    X = table.astype(dict.fromkeys(words, "category"))
    strata = y if task == "class" else None
    return train_test_split(X, y, test_size=1 / 3, stratify=strata, random_state=seed)
