"""A random table is written in one dialect, and its later rows in another.

The model's inputs, and so its predictions, must be the true values, or the file must be refused.
"""

import io
import json
import random

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from featurebook import InputError
from featurebook.tables.new_rows import read_with_schema
from featurebook.tables.schema import Schema

FIRST_ROWS = 80
FLAGS = [("yes", "no"), ("Y", "N"), ("TRUE", "FALSE"), ("1", "0")]
ORDERS = {"day": ["%d/%m/%Y", "%d-%m-%y"], "month": ["%m/%d/%Y", "%m/%d/%y"]}
CLEAR_DAYS = ["%Y-%m-%d", "%d %b %Y", "%d.%m.%Y"]


def random_table(rng, rows):
    minutes = rng.integers(0, 700 * 24 * 60, rows)
    return pd.DataFrame(
        {
            "thickness": rng.uniform(1, 9, rows).round(3),
            "income": rng.lognormal(10, 0.7, rows).round(),
            "weight": rng.normal(0, 30, rows).round(1),
            "share": rng.uniform(2, 90, rows).round(1),
            "wait": rng.integers(60, 9000, rows).astype(float),
            "member": rng.random(rows) < 0.5,
            "town": rng.choice(["Zürich", "None", "Nîmes, Gard"], rows),
            "day": pd.Timestamp("2022") + pd.to_timedelta(rng.integers(0, 700, rows), "D"),
            "moment": pd.Timestamp("2022") + pd.to_timedelta(minutes, "min"),
            "class": rng.choice(["kept", "lost"], rows),
        }
    )


def written(table, pick, days):
    """The table in a random dialect, as a file's content and its name."""
    suffix = pick([".csv", ".csv", ".csv", ".xlsx", ".parquet"])
    marks = str.maketrans(",.", pick([",.", ".,"]))
    thousands = pick(["", ","])

    def text(values, form, dress="{}"):
        return [dress.format(f"{value:{thousands}{form}}".translate(marks)) for value in values]

    def either(stored, typed):
        return typed if suffix == ".csv" or pick([True, False]) else stored

    zone = pick(["UTC", "Etc/GMT-2", "Etc/GMT+5"])
    moments = table.moment.dt.tz_localize("UTC").dt.tz_convert(zone)
    flags = pick(FLAGS)
    frame = table.assign(
        thickness=either(table.thickness, text(table.thickness, ".3f")),
        income=either(table.income, text(table.income, ".0f", pick(["{}", "€{}", "{} EUR"]))),
        weight=either(table.weight, text(table.weight, ".1f", pick(["{}", "{} kg", "{}kg"]))),
        share=pick([text(table.share, ".1f", "{}%"), text(table.share / 100, ".3f")]),
        wait=[f"{s // 3600:.0f}:{s // 60 % 60:02.0f}:{s % 60:02.0f}" for s in table.wait],
        member=np.where(table.member, *flags),
        day=either(table.day, table.day.dt.strftime(pick(days))),
        moment=moments if suffix == ".parquet" else moments.map(pd.Timestamp.isoformat),
    )
    if suffix == ".parquet":
        return frame.to_parquet(index=False), "t.parquet"
    if suffix == ".xlsx":
        frame.to_excel(content := io.BytesIO(), index=False)
        return content.getvalue(), "t.xlsx"
    content = frame.to_csv(index=False, sep=pick(",;\t"))
    return content.encode(pick(["utf-8", "utf-8-sig", "utf-16", "cp1252"])), "t.csv"


def outcome(seed, load, save):
    rng = np.random.default_rng(seed)
    pick = random.Random(seed).choice
    table = random_table(rng, FIRST_ROWS)
    order = pick(list(ORDERS))
    dataset = load(*written(table, pick, CLEAR_DAYS[:2] + ORDERS[order]))
    assert_frame_equal(
        dataset.X[["thickness", "income", "weight", "wait"]],
        table[["thickness", "income", "weight", "wait"]],
    )
    assert dataset.X.day.tolist() == table.day.tolist()

    rows = rng.choice(FIRST_ROWS, pick([1, 3, 30]))
    # Only its own cells can show that a file has changed its order of dates, which takes some rows.
    days = CLEAR_DAYS + (ORDERS["day"] + ORDERS["month"] if len(rows) > 3 else ORDERS[order])
    later = table.iloc[rows, rng.permutation(table.shape[1])]
    schema = Schema.from_values(json.loads(json.dumps(dataset.schema.as_values())))
    try:
        inputs = read_with_schema(save(*written(later, pick, days)), schema).inputs
    except InputError:
        return "refused"
    expected = dataset.inputs.iloc[rows].reset_index(drop=True)
    assert_frame_equal(inputs.astype(object), expected.astype(object), rtol=1e-12, obj=f"{seed}")
    return "equal"


@pytest.mark.slow
def test_later_rows_in_another_dialect_are_equal_or_refused(load, save):
    outcomes = [outcome(seed, load, save) for seed in range(40)]
    assert outcomes.count("equal") >= 30
