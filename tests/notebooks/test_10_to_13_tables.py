"""The later chapters' tables are what data/README.md says they are."""

import pandas as pd
from support import ROOT


def test_flights():
    flights = pd.read_csv(ROOT / "data/flights.csv.gz", parse_dates=["scheduled"])
    assert flights.shape == (101_140, 8)
    assert flights.notna().all(axis=None)
    assert flights["scheduled"].is_monotonic_increasing
    assert set(flights["scheduled"].dt.year) == {2013}
    assert round((flights["arrival_delay"] > 15).mean(), 3) == 0.224
    assert flights[["plane", "destination"]].nunique().tolist() == [2931, 68]


def test_artworks():
    artworks = pd.read_csv(ROOT / "data/artworks.csv")
    assert artworks.shape == (4284, 4)
    assert artworks.notna().all(axis=None)
    assert artworks["artist"].nunique() == 701
    assert artworks["year"].agg(["min", "max"]).tolist() == [1990, 2012]
    assert round(artworks["medium"].str.contains("paper", case=False).mean(), 2) == 0.76
    assert artworks.duplicated().sum() == 995


def test_concrete():
    concrete = pd.read_csv(ROOT / "data/concrete.csv")
    assert concrete.shape == (1030, 9)
    assert concrete.notna().all(axis=None)
    assert len(concrete.drop(columns=["age", "strength"]).drop_duplicates()) == 427
    assert concrete.duplicated().sum() == 25
