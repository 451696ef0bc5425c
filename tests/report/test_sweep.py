import re

from support import featurebook, results_of, write_notebook


def test_each_setting_equals_a_separate_run(tmp_path, default_run):
    varied = ["--vary", "degree=1,2", "--vary", "scaler=none,variance"]
    featurebook("sweep", *varied, "--out", tmp_path)
    index = (tmp_path / "index.html").read_text(encoding="utf-8")
    runs = [tmp_path / link for link in re.findall(r'href="([^"]*)/report.html"', index)]
    assert len(runs) == 4 and index.count("<img") == index.count("<table") == 1
    for name in ("features.csv", "features_searched.csv", "results.json", "report.html"):
        assert (runs[-1] / name).read_bytes() == (default_run / name).read_bytes()
    assert len({str(results_of(run)["evaluation"]) for run in runs}) == 4
    assert "61.9%" in index and "73.0%" in index


def test_a_dead_kernel_loses_only_its_own_setting(tmp_path):
    own = write_notebook(tmp_path / "own", "degree = 2", "import os; degree < 3 and os._exit(1)")
    arguments = ["--vary", "degree=1,2,3,4", "--notebooks", own, "--out", tmp_path / "out"]
    done = featurebook("sweep", *arguments, status=1)
    assert "degree=2: 01_own.ipynb failed" in done.stderr
    assert sorted(p.parent.name for p in tmp_path.glob("out/*/report.html")) == [
        "3-degree-3",
        "4-degree-4",
    ]
    assert (tmp_path / "out/index.html").read_text(encoding="utf-8").count("failed") == 2
