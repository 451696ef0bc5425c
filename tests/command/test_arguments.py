"""Flags, default folders, and bad input."""

import os
import sys

import psutil
import pytest
from support import COMMAND, execute

from featurebook.command.arguments import parse
from featurebook.command.requests import read_requests
from featurebook.parameters import PARAMETERS, flag

FILES = {
    "empty.csv": "",
    "misspelt.yaml": "degre: 3",
    "no.yaml": "target: no",
    "broken/01.ipynb": "{",
    "incomplete/01.ipynb": '{"cells": [{}]}',
}


def request_for(line):
    (request,), _ = read_requests(parse(line.split()))
    return request


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --degree 11", "--degree must be a whole number from 1 to 10"),
        ("run --degree 2.5", "--degree must be"),
        ("run --degre 3", "Did you mean '--degree'"),
        ("run --scaler unit", "--scaler must be one of"),
        ("run --cost 0", "--cost must be a number above 0"),
        ("run banknotes penguins", "'penguins' is not expected"),
        ("run banknotes --data penguins", "Give the table once"),
        ("run --predictor skewnes", "Did you mean 'skewness'"),
        ("run penguins --lessons --predictor island", "cannot be 'island'"),
        ("run penguins --lessons --target body_mass_g", "Chapters 1 to 6 need a class"),
        ("run penguins --lessons --positive Adelia", "--positive cannot be 'Adelia'"),
        ("run absent.csv", "does not exist"),
        ("run empty.csv --lessons", "is empty"),
        ("run --parameters misspelt.yaml", "Did you mean 'degree'"),
        ("run --parameters no.yaml", "There is no column 'no'"),
        ("run --parameters absent.yaml", "absent.yaml"),
        ("run --notebooks .", "holds no notebooks"),
        ("run --notebooks broken", "01.ipynb is not a valid notebook"),
        ("run --notebooks incomplete", "01.ipynb is not a valid notebook"),
        ("run --out empty.csv", "is a file"),
        ("run penguins --out empty.csv/run", "is a file"),
        ("sweep --vary degree=1,2,99", "--degree must be"),
        ("sweep --vary predictor=skewness,kurtosis", "cannot predict itself"),
        ("sweep --vary degree", "--vary degree=1,2,3"),
        ("sweep --vary add=a,b", "single-valued"),
        ("export reports --to excel --out x", "--to"),
        ("apply reports new.csv --out x.csv --reasons few", "--reasons"),
        ("apply reports new.csv", "--out"),
        ("apply reports new.csv --out x.csv --shet 2", "Did you mean '--sheet'"),
    ],
)
def test_bad_input_gets_one_message_before_any_notebook(
    command, tmp_path, temporary, monkeypatch, line, message
):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr("featurebook.command.execution.execute_all", None)
    monkeypatch.setattr("featurebook.command.terminal.LOG_SECONDS", 1e6)
    children = psutil.Process().children()
    (error,) = command(*line.split(), status=2).err.splitlines()
    assert message in error
    assert not (tmp_path / "reports").exists() and os.listdir(temporary) == []
    assert set(psutil.Process().children()) <= set(children)


@pytest.mark.parametrize(("arguments", "status"), [(["--help"], 0), (["run", "--degree", "0"], 2)])
def test_quick_answers_load_no_heavy_library(arguments, status):
    line = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    imported = execute(line, status=status).stderr
    assert "featurebook.command.cli" in imported
    assert "numpy" not in imported and "jupyter" not in imported


def test_every_parameter_has_a_flag(capsys):
    with pytest.raises(SystemExit):
        parse(["run", "--help"])
    words = capsys.readouterr().out.split()
    assert [name for name in PARAMETERS if flag(name) not in words] == []


def test_flags_win_over_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.yaml").write_text("degree: 3\nseed: 4\ndata: penguins")
    line = "run banknotes --parameters p.yaml --seed=0 --keep-predictor --id a,b --id c"
    settings = request_for(line).settings
    assert (settings.data, settings.degree, settings.seed) == ("banknotes", 3, 0)
    assert settings.drop_predictor is False and settings.id == ("a", "b", "c")


def test_a_formula_keeps_its_commas_and_the_flag_repeats():
    (request,), _ = read_requests(parse(["run", "--add", "a = max(b, 0)", "--add", "c = a * 2"]))
    assert request.settings.add == ("a = max(b, 0)", "c = a * 2")


@pytest.mark.parametrize(
    ("line", "lessons"),
    [
        ("run", True),
        ("run --degree 3 --ignore entropy", True),
        ("run penguins", False),
        ("run penguins --lessons", True),
        ("sweep --vary degree=1,2", False),
    ],
)
def test_only_a_run_on_the_banknotes_has_lessons_unasked(line, lessons):
    assert read_requests(parse(line.split()))[1].lessons is lessons


def test_different_runs_have_different_default_folders(tmp_path, monkeypatch):
    def out(line):
        return read_requests(parse(line.split()))[1].out

    monkeypatch.chdir(tmp_path)
    (tmp_path / "other").mkdir()
    for name in ("banknotes.csv", "other/banknotes.csv"):
        (tmp_path / name).touch()
    assert out("run").as_posix() == "reports/banknotes"
    assert out("run --degree 2").as_posix() == "reports/banknotes"
    assert out("run penguins").as_posix() == "reports/penguins"
    variants = ["", "--degree 1", "--no-code", "--notebooks a", "--notebooks b", "--ignore a.b"]
    variants += ["--ignore a/b", "--ignore a:b", "banknotes.csv", "other/banknotes.csv"]
    variants += ["penguins", "penguins --lessons"]
    folders = {out(f"run {variant}") for variant in variants}
    assert len(folders) == len(variants)
    assert {folder.parent.name for folder in folders} == {"reports"}
