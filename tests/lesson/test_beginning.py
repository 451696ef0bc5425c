"""From a parameters cell to a Run."""

from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from support import curved_table

from featurebook import InputError
from featurebook.lesson import Caption, begin

ROLES = {"predictor": "skewness", "residual_of": "kurtosis", "contrast_of": "entropy"}


def test_only_the_chapters_parameters_are_read_or_changed():
    namespace = {"data": "banknotes", "degree": "3", "folds": "my own", "names": [1]}
    settings = begin(namespace, "degree").settings
    assert (settings.degree, settings.folds, settings.names) == (3, 5, ())
    assert namespace == {"data": "banknotes", "degree": 3, "folds": "my own", "names": [1]}


def test_false_means_false():
    namespace = {"drop_predictor": "false"}
    begin(namespace, "drop_predictor")
    assert namespace["drop_predictor"] is False


def test_setting_data_is_enough_and_every_guess_is_told(tmp_path, capsys):
    curved_table().rename(columns={"class": "kind"}).to_csv(tmp_path / "mine.csv", index=False)
    namespace = {"data": str(tmp_path / "mine.csv"), "target": "auto"} | ROLES
    run = begin(namespace, *ROLES)
    assert [namespace[name] for name in ("target", *ROLES)] == ["kind", "m0", "m1", "m3"]

    first = capsys.readouterr().out
    assert "The table is ‘mine.csv’, and the target is ‘kind’." in first
    assert run.dataset.target_reason in first and run.dataset.target_reason
    assert "predictor = ‘m0’, residual_of = ‘m1’ and contrast_of = ‘m3’" in first
    assert str(tmp_path) not in first


def test_a_named_target_is_never_guessed_over(run_on):
    table = curved_table().assign(target=["a", "b", "c"] * 100)
    assert run_on(table, target="class").target == "class"
    assert run_on(table, target="target").target == "target"


def test_a_chapter_with_its_own_table_names_it_and_reads_nothing(capsys):
    namespace = {"seed": "3", "data": [1, 2], "target": 7}
    run = begin(namespace, "seed", table="flights", target="late")
    assert namespace == {"seed": 3, "data": [1, 2], "target": 7}
    assert run.out == Path("reports/notebook/flights")
    assert "The table is ‘flights’, and the target is ‘late’." in capsys.readouterr().out


def test_a_misspelt_role_is_refused():
    with pytest.raises(InputError, match="Did you mean 'body_mass_g'"):
        begin({"data": "penguins", "predictor": "body_mass"}, "predictor")


def test_jupyter_shows_one_sentence_in_a_notebooks_terms():
    with pytest.raises(InputError) as refusal:
        begin({"degree": 11}, "degree")
    expected = "`degree` must be a whole number from 1 to 10, not 11."
    assert refusal.value._render_traceback_() == [expected]


def test_each_table_has_its_own_folder_unless_one_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    curved_table().to_csv("mine.csv", index=False)
    for namespace in ({}, {"data": "mine.csv", "out": "auto"}, {"out": "here"}):
        run = begin(namespace)
        plt.plot([1, 2])
        run.show(Caption("figure", "Title"))
    folders = {path.parents[1].as_posix() for path in Path().rglob("figure.png")}
    assert folders == {"reports/notebook/banknotes", "reports/notebook/mine", "here"}


def test_what_is_said_stays_text(capsys):
    begin({}).say("<b>")
    assert "&lt;b&gt;" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("answer", "mark"), [(..., "Not answered yet"), (4, "Right."), (5, "Not right yet. Add.")]
)
def test_an_answer_is_marked(answer, mark, capsys):
    run = begin({}, table="sums", target="sum")
    capsys.readouterr()
    run.check(answer, lambda answer: answer - 4 == 0, "Add.")
    assert capsys.readouterr().out.startswith(mark)
