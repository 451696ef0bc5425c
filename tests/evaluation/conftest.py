import pytest

from featurebook.evaluation import assess
from featurebook.lesson.run import Run
from featurebook.parameters import Settings
from featurebook.tables.dataset import open_dataset


@pytest.fixture
def assessed(tmp_path):
    """Save a frame as a user would, read it back, and assess it."""

    def assessed(frame, search=True, **parameters):
        path = tmp_path / "table.csv"
        frame.to_csv(path, index=False)
        settings = Settings.from_values({"data": path, **parameters})
        return assess(open_dataset(settings), settings, search=search)

    return assessed


@pytest.fixture
def run_of(tmp_path):
    def run_of(assessment, in_command=True):
        return Run(assessment.settings, assessment.dataset, tmp_path / "out", in_command)

    return run_of


@pytest.fixture(scope="session")
def on_banknotes():
    return assess(open_dataset(Settings()), Settings())


@pytest.fixture(scope="session")
def on_penguins():
    settings = Settings.from_values({"data": "penguins", "repeats": 1})
    return assess(open_dataset(settings), settings)
