import matplotlib as mpl
import matplotlib.pyplot as plt
import pytest

from featurebook.lesson import begin


@pytest.fixture(autouse=True)
def tidy_figures():
    with mpl.rc_context():
        yield
    plt.close("all")


@pytest.fixture
def run_on(tmp_path):
    """Begin a chapter on a table, as a notebook would."""

    def run_on(table, **parameters):
        table.to_csv(tmp_path / "table.csv", index=False)
        namespace = {"data": str(tmp_path / "table.csv"), "out": str(tmp_path)} | parameters
        return begin(namespace, *parameters)

    return run_on
