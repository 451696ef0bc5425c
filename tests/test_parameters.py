"""Parameters arrive from flags, YAML and papermill, and none of those keeps their types."""

import pytest
import yaml
from support import ROOT

from featurebook import InputError
from featurebook.features import scaling
from featurebook.parameters import PARAMETERS, SCALERS, Settings, read_parameters, with_flags
from featurebook.wording import counted, listed, percent


def test_every_setting_has_a_check_that_accepts_its_default():
    assert list(Settings().as_values()) == list(PARAMETERS)
    assert Settings.from_values(Settings().as_values()) == Settings()


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("degree", " 3", 3),
        ("drop_predictor", "false", False),
        ("drop_predictor", "Yes", True),
        ("scaler", "MinMax", "minmax"),
        ("ignore", 'a, "b,c"', ("a", "b,c")),
        ("ignore", [2020, "b"], ("2020", "b")),
        ("scaler", None, "none"),
        ("group", None, "none"),
        ("header_row", 3, "3"),
        ("header_row", None, "none"),
        ("degree", 3.0, 3),
        ("positive", 1, "1"),
        ("cost", "2.5", 2.5),
    ],
)
def test_values_take_their_declared_type(name, given, expected):
    assert getattr(Settings.from_values({name: given}), name) == expected


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"degree": 11}, "from 1 to 10, not 11"),
        ({"degree": 2.5}, "whole number"),
        ({"degree": True}, "whole number"),
        ({"scaler": "big"}, "must be one of"),
        ({"header_row": 0}, "from 1 up"),
        ({"encoding": "latin-99"}, "such as windows-1250"),
        ({"encoding": "base64"}, "such as windows-1250"),
        ({"cost": 0}, "above 0"),
        ({"cost": "nan"}, "above 0"),
        ({"cost": "dear"}, "above 0"),
        ({"drop_predictor": "maybe"}, "true or false"),
        ({"target": " "}, "must be a name"),
        ({"degre": 3}, "Did you mean 'degree'"),
        ({"data": "absent.csv"}, "does not exist"),
    ],
)
def test_bad_values_are_named(given, message):
    with pytest.raises(InputError, match=message):
        Settings.from_values(given)


def test_another_table_has_its_own_defaults():
    settings = Settings.from_values({"data": "penguins"})
    assert settings.target == "species"
    assert settings.roles == ("auto", "auto", "auto")
    assert not settings.drop_predictor


@pytest.mark.parametrize("name", ["010", "no", "1.10", "1e3", "12:30", "2020-01-01", "null"])
def test_a_name_in_a_parameters_file_stays_as_typed(tmp_path, name):
    path = tmp_path / "parameters.yaml"
    path.write_text(f"target: {name}\nignore: [{name}]\n")
    settings = Settings.from_values(read_parameters(path))
    assert settings.target == name
    assert settings.ignore == (name,)


@pytest.mark.parametrize("stored", sorted(ROOT.glob("tests/stored/*.yaml")), ids=lambda p: p.name)
def test_stored_parameters_open_whole(stored):
    expected = yaml.safe_load(stored.read_bytes())
    assert Settings.from_values(read_parameters(stored)).as_values().items() >= expected.items()


def test_the_command_rewords_parameters_and_nothing_else():
    message = "Set `residual_of`, not `other`, for ‘`id`’."
    assert with_flags(message) == "Set --residual-of, not `other`, for ‘`id`’."


def test_a_rare_error_never_reads_as_none():
    shares = [0, 1e-6, 0.0004, 0.156, 0.9996, 1 - 1e-6, 1]
    expected = ["0%", "under 0.01%", "0.04%", "15.6%", "99.96%", "over 99.99%", "100%"]
    assert [percent(share) for share in shares] == expected


def test_counts_and_lists():
    assert [counted(1, "row"), counted(1372, "row")] == ["1 row", "1,372 rows"]
    assert counted(2, "class", "classes") == "2 classes"
    assert [listed("a"), listed("abc")] == ["a", "a, b and c"]
    assert listed("abcde", most=3) == "a, b and 3 more"


def test_every_scaler_that_can_be_named_can_be_made():
    # The names stand twice, so that the command can check one without importing scikit-learn.
    assert list(SCALERS) == list(scaling.SCALERS)


def test_names_on_several_lines_are_refused_with_a_remedy():
    with pytest.raises(InputError, match="`ignore` must have commas between its names"):
        Settings.from_values({"ignore": "variance\nentropy"})
