"""A sweep's settings, its answer, and its chart."""

import re
from itertools import combinations as pairs

import pytest
from matplotlib.text import Text
from report.samples import losses, sweep, words
from support import featurebook, page_of, results_of, write_notebook

from featurebook import InputError
from featurebook.command.jobs import Outcome
from featurebook.command.sweep import chart, combinations
from featurebook.command.sweep.groups import describe
from featurebook.command.sweep.page import render_index

NINE = ["degree=1,2,3", "scaler=variance,minmax,none"]
TWO_HUNDRED = [
    "degree=1,2,3,4,5,6,7,8,9,10",
    "predictor=" + ",".join(f"a_long_shared_start_{n}_and_a_long_shared_end" for n in range(10)),
    "drop_predictor=true,false",
]


def scores(recipe_by_degree, searched=None):
    def log_loss(settings):
        raw = losses(0.5, 0)
        return {
            "raw": raw,
            "recipe_without_predictor": losses(recipe_by_degree[settings.degree], settings.degree),
            "recipe_with_predictor": losses(0.01, 50),  # not this setting's form of the recipe
            "searched": losses(searched, 99) if searched else raw,
            "polynomial": losses(0.01, 51),  # a rival, which no setting writes
        }

    return log_loss


def answer_in(index):
    return words(re.search('<div class="verdict">.*?</div>', index, re.DOTALL)[0])


def ranking_in(index):
    table = re.search('<table class="ranking">.*?</table>', index, re.DOTALL)[0]
    rows = re.findall("<tr.*?</tr>", table, re.DOTALL)[1:]
    return [[words(cell) for cell in re.findall("<t[dh].*?</t[dh]>", row)] for row in rows]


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
    rows = [[row[0], row[1], row[2], row[4], row[5]] for row in ranking_in(index)]
    assert rows == [
        ["1", "searched features any setting", "0.2", "first", "better"],
        ["2", "recipe without the predictor degree=3", "0.4", "worse", "better"],
        ["3", "raw columns any setting", "0.5", "worse", "baseline"],
        ["4", "recipe without the predictor degree=2", "0.501", "worse", "too close to call"],
        ["5", "recipe without the predictor degree=1", "0.7", "worse", "worse"],
    ]
    answer = answer_in(index)
    assert answer.startswith("Use the searched features (the same in every setting)")
    assert "from 0.5 with the raw columns to 0.2" in answer
    assert "clearly ahead of the 3 other engineered sets" in answer
    assert "(degree=3), at 0.4: clearly better than the raw columns" in answer
    assert "Varying scaler does not change these log losses." in answer


def test_a_lead_within_the_noise_is_not_called_real():
    answer = answer_in(render_index(sweep(NINE, scores({1: 0.7, 2: 0.4, 3: 0.401}))))
    assert answer.startswith("Use the recipe without the predictor (degree=2)")
    assert "clearly ahead of 2 of the 3 other engineered sets, but not of them all" in answer


def test_the_raw_columns_may_win():
    answer = answer_in(render_index(sweep(NINE, scores({1: 0.7, 2: 0.499, 3: 0.6}))))
    assert answer.startswith("No setting clearly beats the raw columns")
    assert "(degree=2): within the noise" in answer


def test_beating_the_raw_columns_is_not_enough_if_guessing_does_as_well():
    outcomes = sweep(["degree=1,2", "seed=1,2"], scores({1: 0.7, 2: 0.4}))
    for outcome in outcomes[::2]:
        outcome.results["recommended"] = "none"
    index = render_index(outcomes)
    assert "in 1 of 2 groups" in answer_in(index)
    assert "Group 1: seed=1 No setting clearly beats guessing" in words(index)


def test_what_a_report_recommends_is_ranked_too():
    outcomes = sweep(["degree=1,2"], scores({1: 0.7, 2: 0.6}))
    outcomes[1].results["recommended"] = "recipe_with_predictor"
    assert ranking_in(render_index(outcomes))[0][1] == "recipe with the predictor degree=2"


@pytest.mark.parametrize("vary", ["seed=1,2", "data=banknotes,penguins"])
def test_settings_on_other_splits_or_tables_are_never_paired(vary):
    outcomes = sweep([vary, "degree=1,2"], scores({1: 0.7, 2: 0.4}), {"drop_predictor": True})
    for outcome in outcomes:
        outcome.results["source"]["sha256"] = outcome.request.settings.data
    index = render_index(outcomes)
    assert "in 2 of 2 groups" in answer_in(index)
    assert "cannot be paired" in answer_in(index)
    assert index.count('<table class="ranking">') == index.count('class="baseline"') == 2
    assert f"Group 1: {vary.partition(',')[0]} " in words(index)


def test_one_split_gives_no_interval_and_no_winner():
    outcomes = sweep(["degree=1,2"], lambda s: {"raw": [0.5], "searched": [s.degree / 10]})
    index = render_index(outcomes)
    assert [row[3] for row in ranking_in(index)] == ["-0.4", "-0.3", ""]
    assert answer_in(index).startswith("No setting clearly beats")


def test_a_failed_setting_is_named_and_shows_no_path():
    first, second = sweep(["target=<b>a</b>,$b_c_d$"], scores({2: 0.4}))
    failed = Outcome(first.request, error="07_x.ipynb failed: /home/me/t.csv")
    index = render_index([failed, second])
    assert "leaves out 1 of the 2 settings" in words(index)
    assert "target=<b>a</b> 07_x.ipynb failed" in words(index)
    assert "/home/me" not in index


@pytest.mark.parametrize("vary", [TWO_HUNDRED, ["seed=" + ",".join(map(str, range(200)))]])
def test_no_two_labels_collide_among_200_settings(vary, monkeypatch):
    def log_loss(settings):
        seed = sum(map(ord, settings.predictor)) * 10 + settings.degree
        return {
            "raw": losses(0.5, 0),
            "recipe_without_predictor": losses(0.3 + seed % 97 / 200, seed),
            "recipe_with_predictor": losses(0.3 + seed % 89 / 200, seed + 1),
        }

    drawings = []
    draw = chart.draw
    monkeypatch.setattr(chart, "draw", lambda *a: drawings.append(draw(*a)) or drawings[0])
    index = render_index(sweep(vary, log_loss))
    assert len(set(re.findall(r'href="([^"]*/report.html)"', index))) == 200

    (drawing,) = drawings
    named, overview = drawing.axes
    assert sum(len(line.get_xdata()) for line in overview.lines[:-1]) == 200
    assert len({text.get_text().partition(". ")[2] for text in named.texts}) == 12
    labels = [*drawing.texts, *named.texts, *drawing.legends[0].findobj(Text), named.xaxis.label]
    boxes = [label.get_window_extent() for label in labels if label.get_text()]
    assert not any(one.overlaps(other) for one, other in pairs(boxes, 2))
    assert all(box.x0 >= 0 and box.x1 <= drawing.bbox.x1 for box in boxes)
    markers = [line.get_window_extent() for line in named.lines if line.get_marker() != "None"]
    assert len(markers) == 12
    assert not any(box.overlaps(marker) for box in boxes for marker in markers)
    assert drawing.get_figheight() < 10


@pytest.mark.parametrize(("worst", "scale"), [(0.5, "linear"), (500, "symlog")])
def test_one_dreadful_setting_does_not_squash_the_others(worst, scale):
    good = chart.Point(1, ["good"], change=-0.5, margin=0.1, verdict="better")
    bad = chart.Point(2, ["bad"], change=worst, margin=0.1, verdict="worse")
    (ax,) = chart.draw([good, bad], "rank").axes
    assert ax.get_xscale() == scale
    assert ax.xaxis.get_major_formatter().format_ticks([-0.5, 0, 30]) == ["-50%", "0%", "+3000%"]


def test_each_setting_equals_a_separate_run(tmp_path, default_run):
    varied = ["--vary", "degree=1,2", "--vary", "scaler=none,variance"]
    featurebook("sweep", *varied, "--out", tmp_path)
    index = (tmp_path / "index.html").read_text(encoding="utf-8")
    folders = sorted(set(re.findall(r'href="([^"]*)/report.html"', index)))
    runs = [tmp_path / folder for folder in folders]
    assert len(runs) == 4
    assert index.count("<img") == 1
    for name in ("features.csv", "features_searched.csv", "results.json"):
        assert (runs[-1] / name).read_bytes() == (default_run / name).read_bytes()

    report = page_of(runs[-1])
    assert '<a href="../index.html">' in report
    setting = r' \(degree=2, scaler=variance\)| *<p class="setting">.*?</p>\n'
    assert re.sub(setting, "", report, flags=re.DOTALL) == page_of(default_run)

    assert len({str(results_of(run)["evaluation"]) for run in runs}) == 4
    assert "61.9%" in index
    assert "73.0%" in index
    assert answer_in(index).startswith("Use the searched features (the same in every setting)")


def test_a_dead_kernel_loses_only_its_own_setting(tmp_path):
    own = write_notebook(tmp_path / "own", "degree = 2", "import os; degree < 3 and os._exit(1)")
    arguments = ["--vary", "degree=1,2,3,4", "--notebooks", own, "--out", tmp_path / "out"]
    done = featurebook("sweep", *arguments, status=1)
    assert "degree=2: 01_own.ipynb failed" in done.stderr
    kept = sorted(path.parent.name for path in tmp_path.glob("out/*/report.html"))
    assert kept == ["3-degree-3", "4-degree-4"]
    assert (tmp_path / "out/index.html").read_text(encoding="utf-8").count("failed") == 2
