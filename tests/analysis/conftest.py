import pytest

from featurebook import analyse


@pytest.fixture
def report_of(capsys):
    """The text of some sections of a result's report, or of all."""

    def report_of(result, *sections):
        capsys.readouterr()
        result.show(*sections)
        return capsys.readouterr().out

    return report_of


@pytest.fixture(scope="session")
def on_banknotes():
    return analyse("banknotes")


@pytest.fixture(scope="session")
def on_penguins():
    return analyse("penguins", repeats=1)
