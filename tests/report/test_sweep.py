"""A sweep's settings, its answer, and its chart."""

import re
from dataclasses import replace

import numpy as np
import pytest
from report.samples import losses, sweep, words
from scipy import stats

from featurebook import InputError
from featurebook.command.sweep.page import render_index
from featurebook.command.sweep.ranking import rank
from featurebook.command.sweep.settings import combinations, describe
from featurebook.evaluation.comparison import compare

NINE = ["degree=1,2,3", "scaler=variance,minmax,none"]
TEN = "degree=1,2,3,4,5,6,7,8,9,10"
TWO_HUNDRED = [
    TEN,
    "predictor=" + ",".join(f"a_long_shared_start_{n}_and_a_long_shared_end" for n in range(10)),
    "drop_predictor=true,false",
]


def scores(recipe_by_degree, searched=None, **others):
    def split_losses(settings):
        raw = losses(0.5, 0)
        return {
            "raw": raw,
            "recipe_without_predictor": losses(recipe_by_degree[settings.degree], settings.degree),
            "searched": losses(searched, 99) if searched else raw,
        } | {name: losses(mean, 50) for name, mean in others.items()}

    return split_losses


def answer_in(index):
    return words(re.search('<div class="answer">.*?</div>', index, re.DOTALL)[0])


def ranking_in(index):
    table = re.search('<table class="ranking">.*?</table>', index, re.DOTALL)[0]
    rows = re.findall("<tr.*?</tr>", table, re.DOTALL)[1:]
    return [[words(cell) for cell in re.findall("(?s)<t[dh].*?</t[dh]>", row)] for row in rows]


def test_every_combination_is_named():
    settings = combinations({"seed": 7}, ["degree=1, 2,01", "drop-predictor=yes,no"])
    assert list(settings) == [
        "degree=1, drop_predictor=True",
        "degree=1, drop_predictor=False",
        "degree=2, drop_predictor=True",
        "degree=2, drop_predictor=False",
    ]
    last = settings["degree=2, drop_predictor=False"]
    assert (last.degree, last.drop_predictor, last.seed) == (2, False, 7)


def test_tables_with_one_name_stay_apart_and_show_no_folder(tmp_path):
    paths = [tmp_path / folder / "t.csv" for folder in "ab"]
    for path in paths:
        path.parent.mkdir()
        path.touch()
    settings = combinations({}, [f"data={paths[0]},{paths[1]}"])
    assert [setting.data for setting in settings.values()] == list(map(str, paths))
    assert list(settings) == ["data=t.csv", "data=t.csv_2"]


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        (["degree"], "--vary degree=1,2,3"),
        (["degree=1", "degree=2"], "once"),
        (["categories=a,b"], "single-valued"),
        (["degre=1"], "Did you mean 'degree'"),
        (["degree=1,99"], "must be a whole number"),
        ([*TWO_HUNDRED, "seed=1,2"], "limited to 200 settings, and this one has 400"),
    ],
)
def test_what_cannot_be_varied(vary, message):
    with pytest.raises(InputError, match=message):
        combinations({}, vary)


def test_settings_are_named_by_what_singles_them_out():
    among = list(combinations({}, NINE))
    assert describe(among, among) == ""
    assert describe(among[3:6], among) == "degree=2"
    assert describe(among[4:5], among) == "degree=2, scaler=minmax"
    assert describe(among[3:5], among) == "degree=2, scaler=variance and 1 more"


def test_the_ranking_has_an_order_a_baseline_and_verdicts():
    index = render_index(sweep(NINE, scores({1: 0.7, 2: 0.501, 3: 0.4}, searched=0.2)))
    assert [[name, loss, *verdicts] for name, loss, _, *verdicts in ranking_in(index)] == [
        ["searched features any setting", "0.2", "better", "first"],
        ["recipe without the predictor degree=3", "0.4", "better", "worse"],
        ["raw columns any setting", "0.5", "baseline", "worse"],
        ["recipe without the predictor degree=2", "0.501", "too close to call", "worse"],
        ["recipe without the predictor degree=1", "0.7", "worse", "worse"],
    ]
    assert answer_in(index) == (
        "The lowest log loss is 0.2, with the searched features. That is clearly better than the "
        "raw columns' 0.5, and than all the others. Of what the settings change, the "
        "lowest is 0.4, with the recipe without the predictor (degree=3). "
        "Varying scaler changes none of these losses."
    )


def test_a_lead_within_the_noise_is_not_called_real():
    answer = answer_in(render_index(sweep(NINE, scores({1: 0.7, 2: 0.4, 3: 0.401}))))
    assert "is 0.4, with the recipe without the predictor (degree=2)" in answer
    assert "not clearly ahead of the recipe without the predictor (degree=3)." in answer


def test_the_raw_columns_may_win():
    answer = answer_in(render_index(sweep(NINE, scores({1: 0.7, 2: 0.499, 3: 0.6}))))
    assert "No setting clearly beats the raw columns' 0.5" in answer


def test_nothing_is_named_best_that_a_settings_own_report_beats():
    requests = sweep(["degree=1,2"], scores({1: 0.3, 2: 0.2}, recipe_with_predictor=0.1))
    assert "is 0.1, with the recipe with the predictor" in answer_in(render_index(requests))


def test_beating_the_raw_columns_is_not_enough_if_guessing_does_as_well():
    requests = sweep(["degree=1,2", "seed=1,2"], scores({1: 0.7, 2: 0.4}))
    for request in requests[::2]:
        request.results["recommended"] = "none"
    index = render_index(requests)
    assert "in 1 of 2 groups" in answer_in(index)
    assert "seed=1. No setting's report recommends any features" in words(index)


def test_each_caution_is_kept_once_with_its_settings():
    requests = sweep(NINE, scores({1: 0.7, 2: 0.5, 3: 0.4}))
    for request in requests:
        request.results["cautions"].append({"message": "<x> leaks: see `ignore`."})
    for request in requests[3:6]:
        request.results["cautions"].append({"message": "Odd."})
    text = words(render_index(requests))
    assert "<x> leaks: see --ignore. With degree=2: Odd." in text and text.count("leaks") == 1


def test_an_error_in_tiny_units_is_judged_in_those_units():
    def tiny(settings):
        return {
            "raw": np.multiply(losses(0.5, 0), 1e-6),
            "searched": np.multiply(losses(0.3, 1), 1e-6),
        }

    answer = answer_in(render_index(sweep(["degree=1,2"], tiny, loss="rmse", unit=1e-6)))
    assert "lowest root mean squared error is 3e-07" in answer and "clearly better" in answer


@pytest.mark.parametrize("vary", ["seed=1,2", "data=banknotes,penguins"])
def test_settings_on_other_splits_or_tables_are_never_paired(vary):
    index = render_index(sweep([vary, "degree=1,2"], scores({1: 0.7, 2: 0.4})))
    assert "in 2 of 2 groups" in answer_in(index) and "cannot be paired" in answer_in(index)
    assert [row[3] for row in ranking_in(index)].count("baseline") == 2
    assert f"{vary.partition(',')[0]}. The lowest" in words(index)


def test_one_split_gives_no_interval_and_no_winner():
    requests = sweep(["degree=1,2"], lambda s: {"raw": [0.5], "searched": [s.degree / 10]})
    index = render_index(requests)
    assert [row[2] for row in ranking_in(index)] == ["-0.4", "-0.3", ""]
    assert "No setting clearly beats" in answer_in(index)
    assert not re.search('"(nan|inf)%"', index)


def test_a_failed_setting_is_named_and_shows_no_path():
    first, second = sweep(["target=<b>a</b>,$b_c_d$"], scores({2: 0.4}))
    failed = replace(first, results={}, error=RuntimeError("report.ipynb failed: /home/me/t.csv"))
    index = render_index([failed, second])
    assert "leaves out 1 of the 2 settings" in words(index)
    assert "target=<b>a</b>: failed" in words(index)
    assert "/home/me" not in index


def places_in(index):
    return [float(place) for place in re.findall('<circle cx="(.*?)%"', index)]


def test_one_dreadful_setting_does_not_squash_the_chart():
    index = render_index(sweep(["degree=1,2"], scores({1: 0.25, 2: 500})))
    assert places_in(index) == [26, 50, 98]  # half the loss, no change, and off the scale
    assert "+99,900%, worse" in words(index)


def test_200_settings_are_all_linked_and_the_leading_ones_drawn():
    def by_setting(settings):
        seed = sum(map(ord, settings.predictor)) * 10 + settings.degree
        return {"raw": losses(0.5, 0), "searched": losses(0.3 + seed % 97 / 200, seed)}

    index = render_index(sweep(TWO_HUNDRED, by_setting))
    assert len(set(re.findall(r'href="([^"]*/report.html)"', index))) == 200
    assert places_in(index) == sorted(places_in(index)) and len(places_in(index)) == 12


def test_the_interval_is_a_corrected_t_interval_shared_among_the_entries():
    (ranking,) = rank(sweep([TEN], scores({n: 0.4 + n / 100 for n in range(1, 11)})))
    first = ranking.entries[0]
    comparison = ranking.compare(first, ranking.baseline)

    differences = np.subtract(first.losses, ranking.baseline.losses)
    spread = differences.std(ddof=1) * np.sqrt(1 / 25 + 0.25)
    low, high = stats.t.interval(1 - 0.05 / 10, 24, differences.mean(), spread)
    assert comparison.change - comparison.margin == pytest.approx(low)
    assert comparison.change + comparison.margin == pytest.approx(high)


def test_the_luckiest_of_many_equal_settings_is_seldom_called_a_winner():
    random = np.random.default_rng(0)
    false_wins = 0
    for _ in range(100):
        # Independent splits, for which no correction for overlap is needed.
        drawn = 0.5 + random.normal(scale=0.05, size=(11, 25))
        requests = sweep(
            [TEN], lambda s, d=drawn: {"raw": d[0], "searched": d[s.degree]}, test_ratio=0
        )
        (ranking,) = rank(requests)
        false_wins += any(map(ranking.beats_raw, ranking.entries))
    assert false_wins <= 5


def test_features_that_no_setting_changes_keep_the_verdict_of_their_report():
    (ranking,) = rank(sweep([TEN], scores(dict.fromkeys(range(1, 11), 0.6), searched=0.49)))
    alone = compare(np.subtract(losses(0.49, 99), losses(0.5, 0)), test_ratio=0.25)
    assert ranking.compare(ranking.entries[0], ranking.baseline) == alone


def test_features_that_add_nothing_count_once_and_rank_behind_the_raw_columns():
    def rounding_apart(settings):
        raw = losses(0.5, 0)
        return {"searched": np.multiply(raw, 1 - settings.degree * 1e-8), "raw": raw}

    (ranking,) = rank(sweep([TEN], rounding_apart))
    raw, searched = ranking.entries
    assert raw is ranking.baseline and ranking.compare(searched, raw).verdict == "no different"


def test_the_baseline_is_the_strongest_raw_model():
    def by_degree(settings):
        return {"raw": losses(0.8 - settings.degree / 5, 0), "searched": losses(0.5, 2)}

    index = render_index(sweep(["degree=1,2"], by_degree))
    assert [row[3] for row in ranking_in(index)] == ["baseline", "worse", "worse"]


def test_a_real_gain_may_be_too_small_to_matter():
    close = {"raw": losses(0.5, 0, noise=1e-5), "searched": losses(0.499, 1, noise=1e-5)}
    index = render_index(sweep(["degree=1,2"], lambda settings: close))
    assert ranking_in(index)[0][3] == "better, but too little to matter"
    assert "No setting clearly beats" in answer_in(index)
