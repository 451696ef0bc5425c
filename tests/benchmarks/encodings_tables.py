"""The tables of the encodings' benchmark. They were fixed before any method was run on them."""

import pandas as pd
from public_tables import public_table

MOST_ROWS = 20_000


def movielens():
    """A viewer's rating of a film, from its title, genres and year, and who rated it when."""
    table = public_table("dslabs/movielens")
    X = table[["title", "year", "genres"]].assign(
        viewer="viewer" + table["userId"].astype(str),
        rated=pd.to_datetime(table["timestamp"], unit="s"),
    )
    return X, table["rating"].astype(float)


def lectures():
    """A student's mark for a lecture, as one of five classes."""
    table = public_table("lme4/InstEval")
    X = table[["studage", "lectage", "service"]].assign(
        student="student" + table["s"].astype(str),
        lecturer="lecturer" + table["d"].astype(str),
        department="department" + table["dept"].astype(str),
    )
    return X, table["y"].astype(str)


def hotel_rates():
    """A room's price, from the booking, with its country, agent, company and date."""
    table = public_table("modeldata/hotel_rates")
    table["arrival_date"] = pd.to_datetime(table["arrival_date"])
    y = table.pop("avg_price_per_room").astype(float)
    return table.drop(columns=["arrival_date_num", "historical_adr"]), y


def tweets():
    """Whether a tweet was sent from an Android phone, from its text and time."""
    table = public_table("dslabs/trump_tweets")
    X = table[["text"]].assign(sent=pd.to_datetime(table["created_at"]).dt.tz_localize(None))
    return X, (table["source"] == "Twitter for Android").astype(str)


def pets():
    """Whether a licensed pet is a cat, from its name, its postcode and the licence's date."""
    table = public_table("openintro/seattlepets")
    X = table[["animal_name", "zip_code"]].assign(
        licensed=pd.to_datetime(table["license_issue_date"])
    )
    return X, (table["species"] == "Cat").astype(str)


TABLES = [movielens, lectures, hotel_rates, tweets, pets]
