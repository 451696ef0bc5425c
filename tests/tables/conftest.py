import io

import pytest
from openpyxl import Workbook

from featurebook import read_table
from featurebook.parameters import Settings
from featurebook.tables.dataset import open_dataset


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, in a folder with an awkward name."""

    def save(content, name="table.csv"):
        path = tmp_path / "my files [2] é" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(save):
    def read(content, name="table.csv", **options):
        return read_table(save(content, name), **options)

    return read


@pytest.fixture
def load(save):
    """Open a file's content as the command does before it starts a kernel."""

    def load(content, name="table.csv", **parameters):
        settings = Settings.from_values({"data": str(save(content, name))} | parameters)
        dataset = open_dataset(settings)
        dataset.roles(settings)
        return dataset

    return load


@pytest.fixture
def prepare(load):
    def prepare(frame, **parameters):
        return load(frame.to_csv(index=False), **parameters)

    return prepare


@pytest.fixture
def xlsx():
    """The bytes of a workbook whose first sheet holds these rows, after an optional `edit`."""

    def xlsx(rows, edit=None):
        workbook = Workbook()
        for row in rows:
            workbook.active.append(row)
        if edit:
            edit(workbook)
        workbook.save(content := io.BytesIO())
        return content.getvalue()

    return xlsx
