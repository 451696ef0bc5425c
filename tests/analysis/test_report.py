"""The report's words, against pandas."""

import re

import numpy as np
import pandas as pd
import pytest
from made_up import analysed, customers, linear_table, measures
from support import ROOT

from featurebook.analysis.report.profiles import profile_of
from featurebook.features.target import Numbers

BODY = ("answer", "drivers", "quality", "decision", "use")


@pytest.fixture(scope="module")
def on_customers():
    return analysed(customers())


def numbers_in(text):
    return [float(found.replace(",", "")) for found in re.findall(r"\d[\d,]*\.?\d*", text)]


def test_the_answer_is_three_sentences_in_the_targets_own_terms(on_customers):
    advice = on_customers.results["advice"]
    share = (customers().churn == "yes").mean()
    assert advice.startswith(f"‘churn’ is ‘yes’ in {share:.1%} of 1,500 rows")
    assert len(re.findall(r"\.(?: [A-Z]|$)", advice)) == 3


def test_the_sections_come_in_order_and_speak_of_no_lesson(on_customers, report_of):
    report = report_of(on_customers)
    titles = ["The answer", "What goes with", "How good", "Where to draw", "How to use", "Appendix"]
    assert sorted(titles, key=report.index) == titles
    assert not re.search(r"banknote|penguin|chapter|notebook|\bcell\b", report, re.IGNORECASE)


def test_a_features_rows_and_outcome_are_those_of_its_formula(on_customers):
    table = customers()
    values = on_customers.model.transform(table)
    rules = 0
    for feature in on_customers.results["explanation"]["features"]:
        (name,) = feature["formulas"]
        if set(values[name]) == {0, 1}:
            covered = table[values[name] == 1]
            rows, share, *_ = numbers_in(feature["description"].rpartition(": ")[2])
            assert rows == len(covered)
            assert share == pytest.approx(100 * (covered.churn == "yes").mean(), abs=0.51)
            rules += 1
    assert rules >= 2


@pytest.mark.slow
def test_a_claim_about_a_category_covers_all_its_levels(report_of):
    random = np.random.default_rng(0)
    grade = np.minimum(random.geometric(0.12, 3000), 30)
    good = random.random(3000) > grade / 45
    table = pd.DataFrame(
        {"grade": [f"G{g}" for g in grade], "x": random.random(3000), "good": good}
    )
    line = re.search(r"- ‘grade’.*", report_of(analysed(table, positive=True), "drivers"))[0]
    levels = table.groupby("grade").good.agg(["mean", "size"])
    for name in (levels["mean"].idxmin(), levels["mean"].idxmax()):
        share, rows = levels.loc[name]
        assert f"{share:.1%} (‘{name}’; {rows:.0f} rows)" in line


def rows_in(band, column):
    ends = [float(end) for end in re.findall(r"-?[\d.]+(?:e[-+]\d+)?", band)]
    if band == "missing":
        return column.isna()
    if band.startswith("under"):
        return column < ends[0]
    if band.endswith("or more"):
        return column >= ends[0]
    is_whole = (column.dropna() % 1 == 0).all()
    return column.between(ends[0], ends[-1], "both" if is_whole or len(ends) == 1 else "left")


RANDOM = np.random.default_rng(0)
COLUMNS = {
    "bell": RANDOM.normal(50, 10, 2000),
    "skewed": RANDOM.lognormal(8, 2, 2000),
    "counts": RANDOM.poisson(1.5, 2000),
    "years": RANDOM.integers(1950, 2020, 2000),
    "mostly zero": RANDOM.exponential(30, 2000) * (RANDOM.random(2000) < 0.1),
    "tiny": RANDOM.normal(0, 1e-9, 2000),
    "far from zero": RANDOM.normal(1e6, 0.01, 2000),
    "gaps": np.where(RANDOM.random(2000) < 0.2, np.nan, RANDOM.normal(size=2000)),
    "halves": RANDOM.poisson(1.5, 2000) / 2,
    "a rare flag": np.arange(2000) < 5,
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_each_band_holds_the_rows_that_its_name_says(kind):
    column = pd.Series(COLUMNS[kind], dtype=float, name=kind)
    y = pd.Series(np.random.default_rng(1).normal(size=2000))
    profile = profile_of(column.to_frame("x"), "x", Numbers(y.to_numpy()))
    assert profile.rows.sum() == 2000 and 2 <= len(profile.rows) <= 11
    for band, rows in profile.rows.items():
        assert rows == rows_in(band, column).sum()
        assert profile.means.loc[band, 0] == pytest.approx(y[rows_in(band, column)].mean())


@pytest.mark.slow
def test_a_column_that_peaks_in_the_middle_has_no_direction(report_of):
    random, table = measures(1500)
    table["label"] = (table.a.abs() + random.normal(0, 0.2, 1500) < 0.6).astype(int)
    result = analysed(table)
    assert result.results["explanation"]["columns"][0]["direction"] == "mixed"
    assert re.search(r"- ‘a’ \(\d+% .*\): the share of ‘1’ varies", report_of(result, "drivers"))


@pytest.mark.slow
def test_a_column_that_the_model_reads_the_other_way_says_so(report_of):
    random, table = measures(2000)
    table["b"] = table.a + 0.5 * table.b
    table["label"] = (6 * table.a - 3 * table.b + random.logistic(size=2000) > 1).astype(int)
    line = re.search(r"- ‘b’.*", report_of(analysed(table, positive=1), "drivers"))[0]
    assert "mostly rises with it" in line and "the model finds the reverse" in line


def test_the_counts_at_the_line_add_up_to_the_table(on_customers, report_of):
    leavers = (customers().churn == "yes").sum()
    sentence = re.search(r"that catches .*?\.", report_of(on_customers, "decision"))[0]
    caught, positives, alarms, negatives = numbers_in(sentence)
    assert (positives, negatives) == (leavers, 1500 - leavers)
    decision = on_customers.results["decision"]
    assert (caught, alarms) == (decision["caught"], decision["false_alarms"])


@pytest.mark.slow
def test_the_example_rows_are_rows_of_the_table(report_of):
    table = linear_table().astype({"label": "Int64"})
    table.loc[:20, "label"] = pd.NA
    result = analysed(table, positive=1)
    examples = re.findall(r"^(\d+) \| (.*?)% ‘1’ \| ‘(\d)’", report_of(result, "decision"), re.M)
    assert len(examples) == 3
    for row, said, truth in examples:
        own = table.iloc[[int(row) - 1]]
        assert own.label.item() == int(truth)
        assert numbers_in(said)[0] == pytest.approx(
            100 * result.model.predict_proba(own)[0, 1], abs=0.06
        )


def test_a_mean_over_classes_is_called_one(on_penguins, report_of):
    report = report_of(on_penguins)
    assert "| mean AUC | mean average precision |" in report
    assert not re.search(r"(?<!mean )(AUC|average precision) (\d|\|)", report)


@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_an_untidy_table_keeps_to_its_words_and_names_a_dropped_class(report_of):
    table = customers()
    table.loc[:2, "churn"] = "suspended"
    for number in range(25):
        table[f"reading_{number}"] = np.where(table.index % 50 == number, -999, table.index % 7)
    result = analysed(table.assign(order_id=table.index, notes=""), target="churn", folds=2)
    assert len(report_of(result, *BODY).replace("|", "").split()) < 1400
    assert "a class too small to score (‘suspended’)" in report_of(result, "answer")
    whole = report_of(result)
    told = [*result.results["data"]["notes"], *(c["message"] for c in result.results["cautions"])]
    assert len(told) > 25 and [sentence for sentence in told if sentence not in whole] == []


@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_dates_and_words_can_lead(report_of):
    table = pd.read_csv(ROOT / "data/artworks.csv").drop_duplicates("title")[:1200]
    random = np.random.default_rng(0)
    table["seen"] = pd.Timestamp("2020") + pd.to_timedelta(random.integers(900, size=1200), "D")
    is_study = table.title.str.contains(r"\bthe\b", case=False)
    table["label"] = (table.seen.dt.day_of_week == 5) | is_study
    report = report_of(analysed(table[["title", "seen", "label"]], positive=True), "drivers")
    assert f"100% (on a Saturday; {(table.seen.dt.day_of_week == 5).sum()} rows)" in report
    assert f"100% (contains 'the'; {is_study.sum()} rows)" in report


@pytest.mark.slow
def test_one_word_is_set_against_its_absence_and_two_dates_by_the_days_between(report_of):
    random = np.random.default_rng(0)
    ordered = pd.Timestamp("2020") + pd.to_timedelta(random.integers(900, size=800), "D")
    wait = random.integers(20, size=800)
    is_urgent = random.random(800) < 0.3
    notes = [
        f"{'urgent ' * urgent}parcel for {row}" for row, urgent in enumerate(is_urgent.tolist())
    ]
    table = pd.DataFrame({"ordered": ordered, "note": notes})
    table["shipped"] = ordered + pd.to_timedelta(wait, "D")
    table["cost"] = wait + 15 * is_urgent + random.normal(size=800)
    report = report_of(analysed(table, target="cost"), "drivers")
    assert "mostly rises with the days from ordered to shipped" in report
    assert f"{table.cost[~is_urgent].mean():.4g} (" in report
    assert (
        f"{table.cost[is_urgent].mean():.4g} (contains 'urgent'; {is_urgent.sum()} rows)" in report
    )
