"""Where the built-in notebooks and tables are."""

from pathlib import Path

from featurebook.errors import InputError

_PACKAGE = Path(__file__).parent
# A wheel holds notebooks/ and data/ inside the package; a checkout has them at its top.
HOME = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parents[1]
DATA = HOME / "data"
BUILT_IN = {"banknotes": "class", "penguins": "species"}  # each table, and its class


def locate(data: str) -> Path:
    """The file of a built-in table, or the user's own file."""
    if data in BUILT_IN:
        return DATA / f"{data}.csv"
    path = Path(data).expanduser()
    if not path.is_file():
        cause = "is a folder" if path.is_dir() else "does not exist"
        raise InputError(f"'{data}' {cause}. Give a table's file, or {' or '.join(BUILT_IN)}.")
    return path
